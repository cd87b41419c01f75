"""Follows each of Dynamo's compilations, and explains the miss that led to it.

Dynamo compiles only when no entry has matched, so none of this runs on a hit.
"""

import functools
import inspect
import json
import time
import types
from collections.abc import Callable
from typing import Any

import torch
from torch._dynamo import cache_size, convert_frame, external_utils
from torch._dynamo.guards import CheckFunctionManager, GuardBuilder

from guardkit import _guards
from guardkit._dynamo import seam, versions
from guardkit._dynamo.entry import ServedGuards
from guardkit._reports import files, journal, names, notes, spelling
from guardkit._reports.notes import Finding, Notes, harmless
from guardkit._reports.speaker import STRICT_GUARD, STRICT_NOTE, Speaker, redefinition_remedy
from guardkit.reports import Compilation, Guard, Miss

# The attribute in which the stand-in for an invalidated entry says what died.
_DEATH = "guardkit_death"


def _place_of(code: types.CodeType, scope: dict[str, Any]) -> journal.Place:
    """Dynamo compiles PyTorch's own modules and functions through a wrapper, which is no name."""
    name = code.co_qualname
    if code.co_filename == external_utils.__file__ and name.startswith("wrap_inline."):
        wrapped = scope.get("fn")
        if issubclass(type(wrapped), torch.nn.Module):
            name = f"{type(wrapped).__qualname__}.forward"
            wrapped = inspect.getattr_static(type(wrapped), "forward")
        else:
            name = spelling.identify(wrapped).removeprefix("function ")
        code = wrapped.__code__ if type(wrapped) is types.FunctionType else code
    return name, code.co_filename, code.co_firstlineno


def _notes_of(guards: Any) -> Notes | None:
    return guards.annex[0] if isinstance(guards, ServedGuards) and guards.annex else None


def _innermost(backend: Any) -> Any:
    while inner := getattr(backend, "_torchdynamo_orig_backend", None):
        backend = inner
    return backend


def _state_of(entry: Any, given: dict[str, Any]) -> _guards.Checker | Finding:
    """Its checks, or else why it was of no use."""
    guards = entry.guard_manager
    if reason := getattr(guards, "invalidation_reason", None):
        return getattr(guards, _DEATH, Finding(None, "invalidated", None, names.for_user(reason)))
    if _innermost(entry.backend) != _innermost(given["compiler_fn"]):
        actual = "it was compiled with another backend, or with other options"
        remedy = "make the backend once, and give that same object to every torch.compile"
        return Finding("torch.compile", "backend", None, actual, remedy)
    if checker := getattr(guards, "checker", None):
        return checker  # type: ignore[no-any-return]
    failure = guards.check_verbose(given["locals"])
    first = next(iter(failure.verbose_code_parts), "none fails now")
    actual = f"the first to fail is {names.code_of(first)}"
    return Finding("guards that Dynamo checks", None, None, actual, stack=failure.user_stack)


class _Compilation:
    def __init__(self, given: dict[str, Any]) -> None:
        self.place = _place_of(given["code"], given["locals"])
        self.compile_id = str(given["compile_id"])
        self.notes = Notes()
        self.speaker = Speaker([self.notes])
        self.limit: str | None = None
        self.report: _guards.Report | None = None
        self.nearest: Any = None  # Its GuardManagerWrapper.
        self.left_before = seam.state.left_to_dynamo.copy()
        self.index: int | None = None  # In the recording.
        with harmless:
            self._explain(given)
        self.began = time.monotonic()
        if journal.recording:
            with harmless:
                self._record(journal.recording, "unfinished", self._miss(0.0), None)

    def _explain(self, given: dict[str, Any]) -> None:
        exceeded, limit = cache_size.exceeds_recompile_limit(
            given["cache_size"], given["compile_id"]
        )
        self.limit = limit if exceeded else None
        entries = given.get("cache_entries_for_reasons") or list(versions.earlier_entries(given))
        entries = sorted(
            (entry for entry in entries if entry.compile_id),
            key=lambda entry: entry.compile_id.frame_compile_id or 0,
        )
        if not entries:
            return
        managers = {str(entry.compile_id): entry.guard_manager for entry in entries}
        self.speaker.notes += filter(None, map(_notes_of, managers.values()))
        states = tuple((str(entry.compile_id), _state_of(entry, given)) for entry in entries)
        title = "{} ({}:{})".format(*self.place)
        inquiry = title, self.compile_id, given["locals"], states, self.speaker
        self.report = _guards.Report(*inquiry)
        if any(each.strict for each in self.speaker.notes):
            causes = json.loads(self.report.json())["causes"]
            if len({cause["note"] == STRICT_NOTE for cause in causes}) > 1:  # Stock misses too.
                self.speaker.strict_note = STRICT_GUARD
                self.report = _guards.Report(*inquiry)
        self.nearest = managers[self.report.nearest()]

    def _miss(self, seconds: float) -> Miss | None:
        if self.report is None:
            return None
        known = dict(zip(("function", "file", "line"), self.place, strict=True), seconds=seconds)
        text = self.report.text().rstrip("\n")
        if self.limit:
            text += f"\n  It reached {self.limit}, and is compiled no more."
        return files.convert(Miss, {**json.loads(self.report.json()), **known, "text": text})

    def _record(
        self, recording: journal.Recording, outcome: str, miss: Miss | None, checker: Any
    ) -> None:
        times = self.began - recording.began, time.monotonic() - self.began
        listed = json.loads(_guards.list_guards(checker, self.speaker)) if checker else []
        guards = tuple(files.convert(Guard, each) for each in listed)
        compilation = Compilation(*self.place, self.compile_id, *times, outcome, miss, guards)
        with journal.lock:
            if self.index is None:
                self.index = len(recording.compilations)
            recording.compilations[self.index : self.index + 1] = [compilation]
        recording.on_change()

    def finish(self, result: Any) -> None:
        """`result` is None if Dynamo raised."""
        seconds = time.monotonic() - self.began
        guards = getattr(getattr(result, "guarded_code", None), "guard_manager", None)
        checker = getattr(guards, "checker", None)
        before = getattr(self.nearest, "checker", None)
        if self.report and before and checker:
            self.report.compare(before, checker)
        miss = self._miss(seconds)
        with journal.lock:
            account = journal.account_of(self.place)
            account.entries += guards is not None
            account.seconds += seconds
            account.limit = self.limit or account.limit
            account.left_to_dynamo.update(seam.state.left_to_dynamo - self.left_before)
            if checker:
                vars(guards)["annex"] = self.notes, journal.Meter(checker, account)
            if miss:
                account.charge(miss)
                journal.recent.append(miss)
        if journal.recording:
            outcome = "compiled" if guards else "skipped" if result else "failed"
            self._record(
                journal.recording, "limit reached" if self.limit else outcome, miss, checker
            )


def _follow(compile_frame: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(compile_frame)

    def compile_and_report(*args: Any, **keywords: Any) -> Any:
        given = signature.bind(*args, **keywords).arguments
        keywords["skip"] = keywords.get("skip", 0) + 1  # Keeps this frame out of Dynamo's logs.
        is_followed = seam.state.mode is not None and not given["export"]
        compilation = _Compilation(given) if is_followed else None
        outer, notes.state.notes = notes.state.notes, compilation.notes if compilation else None
        result = None
        try:
            result = compile_frame(*args, **keywords)
            return result
        finally:
            notes.state.notes = outer
            if compilation:
                with harmless:
                    compilation.finish(result)
                names.for_user.cache_clear()

    return compile_and_report


def _note_objects(id_ref: Callable[..., int]) -> Callable[..., int]:
    def note_and_refer(self: Any, obj: object, obj_str: str) -> int:
        notes.object_guarded(obj, obj_str)
        return id_ref(self, obj, obj_str)

    return note_and_refer


def _note_death(invalidate: Callable[..., None]) -> Callable[..., None]:
    def invalidate_and_note(self: Any, obj_str: str) -> None:
        old = getattr(self, "guard_manager", None)
        known = _notes_of(old)
        invalidate(self, obj_str)
        address = known.watched.get(obj_str, 0) if known else 0
        if known and address in known.identities and self.guard_manager is not old:
            dead = known.identities[address]
            finding = Finding(
                names.for_user(obj_str).removesuffix(".__code__"),
                "invalidated",
                actual=f"{dead.name}{dead.definition} was freed",
                remedy=redefinition_remedy(dead.name),
                note=STRICT_NOTE if address in known.strict else None,
                stack=known.first_uses.get(address),
            )
            setattr(self.guard_manager, _DEATH, finding)

    return invalidate_and_note


def _note_clauses(add: Callable[..., None]) -> Callable[..., None]:
    def note_and_add(
        self: Any, code_parts: Any, verbose_code_parts: Any, *a: Any, **k: Any
    ) -> None:
        if notes.state.notes:
            notes.state.notes.clauses.update(zip(code_parts, verbose_code_parts, strict=False))
        add(self, code_parts, verbose_code_parts, *a, **k)

    return note_and_add


@functools.cache
def install() -> None:
    for owner, name, wrap in (
        (convert_frame, "_compile", _follow),
        (CheckFunctionManager, "id_ref", _note_objects),
        (CheckFunctionManager, "invalidate", _note_death),
        (GuardBuilder, "add_python_lambda_leaf_guard_to_root", _note_clauses),
    ):
        original = getattr(owner, name)
        setattr(owner, name, functools.wraps(original)(wrap(original)))
