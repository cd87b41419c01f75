"""Follows each of Dynamo's compilations, and explains the miss that led to it.

Dynamo calls back only when no entry has matched, so none of this runs on a hit.
"""

import contextlib
import inspect
import sys
import threading
import time
import types
from collections.abc import Callable, Iterator
from typing import Any

from torch._C._dynamo.eval_frame import _FrameAction
from torch._dynamo import aot_compile, cache_size, convert_frame, package
from torch._dynamo.guards import CheckFunctionManager, GuardBuilder
from torch._dynamo.types import ConvertFrameReturn

from guardkit._dynamo import seam, tree
from guardkit._dynamo_reports import (
    backends,
    entries,
    fallbacks,
    functions,
    inquiry,
    invalidation,
    names,
    notes,
    variables,
)
from guardkit._dynamo_reports.notes import Notes
from guardkit._hooks import Hook, table
from guardkit._reports import journal
from guardkit._reports.findings import harmless
from guardkit.reports import Miss


class _Callback:
    """One call of Dynamo's callback, which may or may not lead to a compilation."""

    def __init__(self, callback: Any) -> None:
        self.callback, self.arrival = callback, time.monotonic()
        self.compilation: _Compilation | None = None


class _Thread(threading.local):
    callback: _Callback | None = None


_thread = _Thread()


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


class _Compilation:
    def __init__(self, given: dict[str, Any], called: _Callback) -> None:
        code, scope, compile_id = given["code"], given["locals"], str(given["compile_id"])
        self.function, self.caller = functions.identify(code, scope), inquiry.calling_line()
        self.notes = Notes()
        exceeded, limit = cache_size.exceeds_recompile_limit(
            given["cache_size"], given["compile_id"]
        )
        self.limit = limit if exceeded else None
        self.left_before = seam.state.left_to_dynamo.copy()
        self.guards: Any = None  # The new entry's GuardManagerWrapper.
        self.meter: journal.Meter | None = None
        self.failure: str | None = None
        self.inquiry: inquiry.Inquiry | None = None
        tried = entries.of(code)
        if tried := entries.own(tried, self.function) or (tried if exceeded else []):
            with harmless:
                self.inquiry = inquiry.Inquiry(
                    self.function,
                    scope,
                    tried,
                    backend=backends.innermost(called.callback),
                    compile_id=compile_id,
                    new_notes=self.notes,
                    arrival=called.arrival,
                )
        self.entry_count = len(tried)
        early = self._miss() if journal.on_change else None  # For a job that is killed meanwhile.
        self.record = journal.Compiling(self.function.place, compile_id, self.caller, early)

    def _miss(self, **how: Any) -> Miss | None:
        with harmless:
            if self.inquiry:
                return self.inquiry.miss(self.caller, **how)
        if not self.entry_count:
            return None
        return inquiry.unexplained(self.function.place, self.caller, self.entry_count, **how)

    def compiled(self, result: Any) -> None:
        self.guards = getattr(result.guarded_code, "guard_manager", None)
        if self.guards is not None:
            self.meter = entries.attach(self.guards, self.function, self.notes)

    def finish(self, is_refused: bool) -> None:
        """After Dynamo has let go of its lock, since the user's callbacks run here."""
        how: dict[str, Any] = {"seconds": self.record.seconds}
        if self.guards is None:
            failure = f"Dynamo made no entry ({self.failure or 'nothing to compile'})"
            failure += "" if is_refused else ", and skips the function from now on"
            how["outcome"] = "refused" if is_refused else "eager"
            how["reason"] = fallbacks.limit_reason(self.limit) if self.limit else failure
        elif self.inquiry:
            with harmless:
                self.inquiry.compare(self.guards)
        with journal.lock:
            account = journal.account_of(self.function.place)
            account.limit = self.limit or account.limit
            account.left_to_dynamo.update(seam.state.left_to_dynamo - self.left_before)
        outcome = "compiled" if self.guards else "failed" if self.failure else "skipped"
        self.record.finish(
            "limit reached" if self.limit else outcome, self._miss(**how), self.meter
        )
        names.for_user.cache_clear()


@contextlib.contextmanager
def _taking(new: Notes | None) -> Iterator[None]:
    outer, notes.state.notes = notes.state.notes, new
    try:
        yield
    finally:
        notes.state.notes = outer


def _follow_compile(compile_frame: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(compile_frame)

    def compile_and_report(*args: Any, **keywords: Any) -> Any:
        given, called = signature.bind(*args, **keywords).arguments, _thread.callback
        # Keeps this frame, and that of the callback's wrapper, out of Dynamo's logs.
        keywords["skip"] = keywords.get("skip", 0) + 1 + (called is not None)
        compilation = None
        if called and fallbacks.is_following() and not given["export"]:
            with harmless:
                compilation = called.compilation = _Compilation(given, called)
        try:
            with _taking(compilation.notes if compilation else None):
                result = compile_frame(*args, **keywords)
        except BaseException as error:
            if compilation:
                compilation.failure = _first_line(error)
            raise
        if compilation:
            with harmless:
                compilation.compiled(result)
        return result

    return compile_and_report


def _follow_callback(call: Callable[..., Any]) -> Callable[..., Any]:
    def call_and_report(self: Any, frame: Any, *args: Any, **keywords: Any) -> Any:
        if fallbacks.is_disabled_for(sys._getframe(1)):
            return ConvertFrameReturn(apply_to_code=False)
        if eager := fallbacks.past_the_limit(frame, self):
            return eager
        outer, called, result = _thread.callback, _Callback(self), None
        _thread.callback = called
        try:
            result = call(self, frame, *args, **keywords)
        finally:
            _thread.callback = outer
            if compilation := called.compilation:
                with harmless:
                    compilation.finish(is_refused=result is None)
        if result.guarded_code or not entries.of(frame.f_code):
            return result
        if not compilation:
            why = getattr(result, "skip_reason", None)
            reason = "Dynamo would not compile it" + (f" ({why})" if why else "")
            backend = backends.innermost(self)
            fallbacks.report(frame.f_code, frame.f_locals, "eager", reason, backend)
        elif compilation.limit and result.frame_exec_strategy.cur_action == _FrameAction.RUN_ONLY:
            return fallbacks.keep_calling_back(frame.f_code, compilation.limit)
        return result

    return call_and_report


def _add_entry(guards: Any, code: types.CodeType, scope: dict[str, Any], taken: Notes) -> None:
    """One that no call compiled: it was loaded, or compiled ahead of time."""
    function = functions.identify(code, scope)
    entries.attach(guards, function, taken, is_loaded=True)
    # Its values are stand-ins, from which the owner cannot always be told.
    entries.set_origin(guards, entries.Origin())
    with journal.lock:
        journal.account_of(function.place).entries += 1


def _follow_loading(load: Callable[..., Any]) -> Callable[..., Any]:
    def load_and_note(guards_state: Any, target_code: Any, *args: Any, **keywords: Any) -> Any:
        with _taking(taken := Notes() if fallbacks.is_following() else None):
            guards = load(guards_state, target_code, *args, **keywords)
        if taken:
            with harmless:
                _add_entry(guards, target_code, guards_state.output_graph.local_scope, taken)
        return guards

    return load_and_note


def _follow_ahead_of_time(compile_ahead: Callable[..., Any]) -> Callable[..., Any]:
    def compile_and_note(model: Any, example_inputs: Any, *args: Any, **keywords: Any) -> Any:
        with _taking(taken := Notes() if fallbacks.is_following() else None):
            compiled = compile_ahead(model, example_inputs, *args, **keywords)
        if taken and not entries.origin_of(guards := compiled._artifacts.guard_manager):
            with harmless:
                receiver = [model.__self__] if type(model) is types.MethodType else []
                given, named = example_inputs
                scope = compiled.prepare_f_locals(*receiver, *given, **named)
                _add_entry(guards, compiled._artifacts.original_code, scope, taken)
        return compiled

    return compile_and_note


def _adopt(code: types.CodeType) -> None:
    found = entries.of(code, in_any_region=True)
    if found:
        fallbacks.adopt_limit(code)
    if unknown := [entry for entry in found if not entry.origin]:
        for entry in unknown:
            entries.set_origin(entry.guards, entries.Origin())
        place = functions.identify(code, {}).place
        with journal.lock:
            account = journal.account_of(place)
            account.entries += len(unknown)
            account.earlier_entries += len(unknown)


def catch_up() -> str | None:
    """With what Dynamo has done while the reports were not following it.

    Returns why they cannot follow it, if something has taken the place of their hooks since.
    """
    fallbacks.match_stance()
    for code in filter(None, (reference() for reference in list(convert_frame.input_codes.seen))):
        with harmless:
            _adopt(code)
    for row in table["reports"][:2]:  # Those through which every compilation goes.
        if not any(
            layer.__globals__.get("__package__") == __package__
            for layer in functions.layers(row.target())
        ):
            return f"something else has replaced {row}"
    return None


def _note_objects(id_ref: Callable[..., int]) -> Callable[..., int]:
    def note_and_refer(self: Any, obj: object, obj_str: str, *a: Any, **k: Any) -> int:
        notes.object_guarded(obj, obj_str)
        return id_ref(self, obj, obj_str, *a, **k)

    return note_and_refer


def _note_variables(finish: Callable[..., None]) -> Callable[..., None]:
    def note_and_finish(self: Any, builder: Any, guards: list[Any], *a: Any, **k: Any) -> None:
        if notes.state.notes:
            with harmless:
                variables.note_cells(notes.state.notes, builder, guards)
                variables.note_inputs(notes.state.notes, self.output_graph)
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
    needed = "* code locals cache_size compile_id export skip"
    return [
        Hook(convert_frame.CatchErrorsWrapper, "__call__", "self frame", _follow_callback),
        Hook(convert_frame, "_compile", needed, _follow_compile),
        Hook(package, "load_guard_manager", "guards_state target_code", _follow_loading),
        Hook(aot_compile, "aot_compile_fullgraph", "model example_inputs", _follow_ahead_of_time),
        Hook(maker, "id_ref", "self obj obj_str", _note_objects),
        Hook(maker, "invalidate", "self obj_str", invalidation.observe),
        Hook(maker, "compile_check_fn", "self builder _", _note_variables),
        Hook(GuardBuilder, add_clauses, "self code_parts verbose_code_parts", _note_clauses),
        Hook(convert_frame, "input_codes", ""),
        *entries.hooks(),
        *fallbacks.hooks(),
    ]
