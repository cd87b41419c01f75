"""Follows each of Dynamo's compilations, and explains the miss that led to it.

Dynamo compiles only when no entry has matched, so none of this runs on a hit.
"""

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
from guardkit._dynamo import seam, tree, versions
from guardkit._dynamo_reports import invalidation, names, notes, variables
from guardkit._dynamo_reports.explainer import STRICT_GUARD, STRICT_NOTE, Explainer, explainer_of
from guardkit._dynamo_reports.notes import Notes
from guardkit._hooks import Hook, is_on
from guardkit._reports import files, journal, spelling
from guardkit._reports.findings import Finding, harmless
from guardkit.reports import Compilation, Guard, Miss


def _identify(
    code: types.CodeType, scope: dict[str, Any]
) -> tuple[journal.Place, variables.Wrapped | None]:
    """Dynamo compiles PyTorch's own modules and functions through a wrapper, which is no name."""
    name, wrapped = code.co_qualname, None
    if code.co_filename == external_utils.__file__ and name.startswith("wrap_inline."):
        function = scope.get("fn")
        if is_module := issubclass(type(function), torch.nn.Module):
            name = f"{type(function).__qualname__}.forward"
            function = inspect.getattr_static(type(function), "forward")
        else:
            name = spelling.identify(function).removeprefix("function ")
        if type(function) is types.FunctionType:
            code, wrapped = function.__code__, variables.Wrapped(function, is_module)
    return (name, code.co_filename, code.co_firstlineno), wrapped


def _innermost(backend: Any) -> Any:
    while inner := getattr(backend, "_torchdynamo_orig_backend", None):
        backend = inner
    return backend


def _state_of(entry: Any, given: dict[str, Any]) -> _guards.Checker | Finding:
    """Its checks, or else why it was of no use."""
    guards = entry.guard_manager
    if finding := invalidation.cause(guards):
        return finding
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
        self.place, wrapped = _identify(given["code"], given["locals"])
        self.compile_id = str(given["compile_id"])
        self.notes = Notes()
        self.explainer = Explainer([self.notes], wrapped)
        self.limit: str | None = None
        self.report: _guards.Report | None = None
        self.nearest: Any = None  # Its GuardManagerWrapper.
        self.left_before = seam.state.left_to_dynamo.copy()
        self.index: int | None = None  # In the run's log.
        with harmless:
            self._explain(given)
        self.began = time.monotonic()
        if journal.run_log:
            with harmless:
                self._record(journal.run_log, "unfinished", self._miss(0.0), None)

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
        for earlier in filter(None, map(explainer_of, managers.values())):
            self.explainer.notes += earlier.notes
        states = tuple((str(entry.compile_id), _state_of(entry, given)) for entry in entries)
        title = "{} ({}:{})".format(*self.place)
        inquiry = title, self.compile_id, given["locals"], states, self.explainer
        self.report = _guards.Report(*inquiry)
        if any(each.strict for each in self.explainer.notes):
            causes = json.loads(self.report.json())["causes"]
            if len({cause["note"] == STRICT_NOTE for cause in causes}) > 1:  # Stock misses too.
                self.explainer.strict_note = STRICT_GUARD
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
        self, run_log: journal.RunLog, outcome: str, miss: Miss | None, checker: Any
    ) -> None:
        times = self.began - run_log.began, time.monotonic() - self.began
        listed = json.loads(_guards.list_guards(checker, self.explainer)) if checker else []
        guards = tuple(files.convert(Guard, each) for each in listed)
        compilation = Compilation(*self.place, self.compile_id, *times, outcome, miss, guards)
        with journal.lock:
            if self.index is None:
                self.index = len(run_log.compilations)
            run_log.compilations[self.index : self.index + 1] = [compilation]
        run_log.on_change()

    def finish(self, result: Any) -> None:
        """`result` is None if Dynamo raised."""
        seconds = time.monotonic() - self.began
        guards = getattr(getattr(result, "guarded_code", None), "guard_manager", None)
        checker = getattr(guards, "checker", None)
        before = getattr(self.nearest, "checker", None) or invalidation.requirements(self.nearest)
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
                own = Explainer([self.notes], self.explainer.wrapped)
                vars(guards)["report_data"] = own, journal.Meter(checker, account)
            if miss:
                account.charge(miss)
                journal.recent.append(miss)
        if journal.run_log:
            outcome = "compiled" if guards else "skipped" if result else "failed"
            self._record(journal.run_log, "limit reached" if self.limit else outcome, miss, checker)


def _follow(compile_frame: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(compile_frame)

    def compile_and_report(*args: Any, **keywords: Any) -> Any:
        given = signature.bind(*args, **keywords).arguments
        keywords["skip"] = keywords.get("skip", 0) + 1  # Keeps this frame out of Dynamo's logs.
        is_followed = is_on("reports") and not given["export"]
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
    def note_and_refer(self: Any, obj: object, obj_str: str, *a: Any, **k: Any) -> int:
        notes.object_guarded(obj, obj_str)
        return id_ref(self, obj, obj_str, *a, **k)

    return note_and_refer


def _note_cells(finish: Callable[..., None]) -> Callable[..., None]:
    def note_and_finish(self: Any, builder: Any, guards: list[Any], *a: Any, **k: Any) -> None:
        if notes.state.notes:
            with harmless:
                variables.note_cells(notes.state.notes, builder, guards)
        finish(self, builder, guards, *a, **k)

    return note_and_finish


def _note_clauses(add: Callable[..., None]) -> Callable[..., None]:
    def note_and_add(
        self: Any, code_parts: Any, verbose_code_parts: Any, *a: Any, **k: Any
    ) -> None:
        if notes.state.notes:
            notes.state.notes.clauses.update(zip(code_parts, verbose_code_parts, strict=False))
        add(self, code_parts, verbose_code_parts, *a, **k)

    return note_and_add


def hooks() -> list[Hook]:
    if notes not in tree.listeners:
        tree.listeners.append(notes)
    maker, add_clauses = CheckFunctionManager, "add_python_lambda_leaf_guard_to_root"
    needed = "* code locals compiler_fn cache_size compile_id export skip"
    return [
        Hook(convert_frame, "_compile", needed, _follow),
        Hook(maker, "id_ref", "self obj obj_str", _note_objects),
        Hook(maker, "invalidate", "self obj_str", invalidation.observe),
        Hook(maker, "compile_check_fn", "self builder _", _note_cells),
        Hook(GuardBuilder, add_clauses, "self code_parts verbose_code_parts", _note_clauses),
    ]
