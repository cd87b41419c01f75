"""The misses that lead to no compilation: calls that run eagerly, and calls that are refused.

Where Dynamo will not compile, it runs "run only": a miss falls back to eager in C, and no Python
hears of it. So guardkit has Dynamo call back instead, and gives the answer that run-only would.
"""

import sys
import traceback
import types
from collections.abc import Callable
from typing import Any

from torch._C._dynamo.eval_frame import _FrameAction, _FrameExecStrategy, set_code_exec_strategy
from torch._dynamo import aot_compile, convert_frame, decorators, eval_frame, trace_rules, utils
from torch._dynamo.types import ConvertFrameReturn

from guardkit._dynamo_reports import backends, entries, functions, inquiry
from guardkit._hooks import Hook, is_on
from guardkit._reports import journal, listeners
from guardkit._reports.findings import harmless

_EAGER_STANCE = "The stance is eager_on_recompile"
_FAILING_STANCE = "The stance is fail_on_recompile"

# Dynamo calls back for this frame, and only runs what it has for the frames that this one calls.
_CALL_BACK = _FrameExecStrategy(_FrameAction.DEFAULT, _FrameAction.RUN_ONLY)
_RUN_EAGERLY = ConvertFrameReturn(_CALL_BACK, apply_to_code=False)

_limits = utils.ExactWeakKeyDictionary()  # By code: for each region, the limit that it reached.


def is_following() -> bool:
    return is_on("reports") or bool(listeners.blocks)


def limit_reason(limit: str) -> str:
    return f"It reached {limit}, and is compiled no more"


def report(
    code: types.CodeType,
    scope: dict[str, Any],
    tried: list[entries.Entry],
    outcome: str,
    reason: str,
    backend: Any = None,
) -> None:
    if not is_following():
        return
    with harmless:
        function, caller = functions.identify(code, scope), inquiry.calling_line()
        tried = entries.own(tried, function) or tried
        how: dict[str, Any] = {"outcome": outcome, "reason": reason}
        if outcome == "eager" and not journal.wants_causes(function.place):
            miss = inquiry.unexplained(function, caller, len(tried), **how)
        else:
            miss = inquiry.Inquiry(function, scope, tried, backend=backend).miss(caller, **how)
        journal.add_miss(miss)


def is_disabled_for(caller: types.FrameType) -> bool:
    """Dynamo tells disable(recursive=False) by its callback's caller, which is now guardkit."""
    return caller.f_code is decorators._nonrecursive_disable_wrapper_code


def keep_calling_back(code: types.CodeType, limit: str) -> ConvertFrameReturn:
    """The answer to give Dynamo in place of its own, when `code` has reached a limit."""
    _limits[code] = {**_limits.get(code, {}), entries.region(): limit}
    return ConvertFrameReturn(_CALL_BACK)


def past_the_limit(frame: Any, callback: Any) -> ConvertFrameReturn | None:
    """None unless the frame's code has reached a limit, since Dynamo was last reset."""
    code = frame.f_code
    if code not in _limits:
        return None
    if not entries.of(code, in_any_region=True):
        _limits._remove_id(id(code))
    elif limit := _limits[code].get(entries.region()):
        backend = backends.innermost(callback)
        report(code, frame.f_locals, entries.of(code), "eager", limit_reason(limit), backend)
        return _RUN_EAGERLY
    return None


def reopen(code: types.CodeType, found: list[entries.Entry]) -> None:
    """If the last compilation of `code` made no entry, Dynamo may have stopped calling back for it.

    That cannot be read, so it is undone. At the next miss Dynamo decides again, and is heard.
    """
    frame_id, _, number = found[-1].name.partition("/") if found else ("", "", "")
    if code in _limits or not (frame_id + number).isdecimal():
        return
    if convert_frame.FRAME_COMPILE_COUNTER[int(frame_id)] > int(number) + 1:
        set_code_exec_strategy(code, _FrameExecStrategy(_FrameAction.DEFAULT, _FrameAction.DEFAULT))


class _EagerCallback:
    """Stands for run-only under the stance eager_on_recompile."""

    _torchdynamo_orig_backend = False  # As in run-only, the entries of any backend serve.

    def __call__(self, frame: Any, *_: object) -> ConvertFrameReturn:
        tried = entries.of(frame.f_code)
        if is_disabled_for(sys._getframe(1)) or not (tried or _would_compile(frame)):
            return ConvertFrameReturn(apply_to_code=False)
        report(frame.f_code, frame.f_locals, tried, "eager", _EAGER_STANCE)
        return _RUN_EAGERLY


def _would_compile(frame: Any) -> bool:
    return not trace_rules.check(frame.f_code) and convert_frame.has_tensor_in_frame(frame)


class _FailingCallback:
    """Reports the calls that Dynamo's callback for the stance fail_on_recompile refuses."""

    def __init__(self, callback: Callable[..., Any]) -> None:
        self._torchdynamo_orig_backend = callback

    def __call__(self, frame: Any, *args: object) -> Any:
        if is_disabled_for(sys._getframe(1)):
            return ConvertFrameReturn(apply_to_code=False)
        if eager := past_the_limit(frame, self):
            return eager
        try:
            return self._torchdynamo_orig_backend(frame, *args)
        except RuntimeError:
            tried, backend = entries.of(frame.f_code), backends.innermost(self)
            report(frame.f_code, frame.f_locals, tried, "refused", _FAILING_STANCE, backend)
            raise


_eager_callback = _EagerCallback()


def _follow_choice(choose: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def choose_one_that_reports(callback: Any) -> Any:
        chosen = choose(callback)
        if not callback or not is_following():
            return chosen
        if chosen is False:
            return _eager_callback
        is_failing = eval_frame._stance.stance == "fail_on_recompile"
        return _FailingCallback(chosen) if is_failing else chosen

    return choose_one_that_reports


# Wrapped only under the stances that do not recompile, since every compiled call goes through it.
_CHOICE = Hook(eval_frame, "_callback_from_stance", "callback")
_unwrap_choice: list[Callable[[], None]] = []


def match_stance() -> None:
    is_wanted = eval_frame._stance.stance in ("eager_on_recompile", "fail_on_recompile")
    with journal.lock:
        if is_wanted and not _unwrap_choice:
            _unwrap_choice.append(_CHOICE.replace(_follow_choice))
        elif _unwrap_choice and not is_wanted:
            _unwrap_choice.pop()()


def _follow_stance(set_stance: Callable[..., Any]) -> Callable[..., Any]:
    def set_and_match(stance: Any) -> Any:
        previous = set_stance(stance)
        match_stance()
        return previous

    return set_and_match


def _follow_refusals(call: Callable[..., Any]) -> Callable[..., Any]:
    """Of a function or a model that was compiled ahead of time. It raises when no entry fits."""

    def call_and_report(self: Any, /, *args: Any, **keywords: Any) -> Any:
        try:
            return call(self, *args, **keywords)
        except RuntimeError as error:
            if len(list(traceback.walk_tb(error.__traceback__))) == 2:  # Not from compiled code.
                with harmless:
                    _report_refusal(self, args, keywords)
            raise

    return call_and_report


def _report_refusal(callee: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    compiled = getattr(callee, "compiled_results", [callee])
    args = (callee.model, *args) if hasattr(callee, "compiled_results") else args
    artifacts = [each._artifacts for each in compiled]
    tried = [entries.Entry(f"aot-{at}", each.guard_manager) for at, each in enumerate(artifacts)]
    scope = compiled[0].prepare_f_locals(*args, **keywords)
    report(artifacts[0].original_code, scope, tried, "refused", "It was compiled ahead of time")


def hooks() -> list[Hook]:
    return [
        _CHOICE,
        Hook(eval_frame, "_stance", ""),
        Hook(convert_frame, "FRAME_COMPILE_COUNTER", ""),
        Hook(decorators, "_set_stance", "stance", _follow_stance),
        Hook(decorators, "_nonrecursive_disable_wrapper_code", ""),
        Hook(aot_compile.AOTCompiledFunction, "__call__", "self", _follow_refusals),
        Hook(aot_compile.AOTCompiledModel, "__call__", "self", _follow_refusals),
    ]
