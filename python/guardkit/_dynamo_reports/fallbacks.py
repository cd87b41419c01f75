"""The misses that lead to no compilation: calls that run eagerly, and calls that are refused.

Where Dynamo will not compile, it runs "run only": a miss falls back to eager in C, and no Python
hears of it. So guardkit has Dynamo call back instead, and gives the answer that run-only would.
"""

import functools
import sys
import traceback
import types
from collections.abc import Callable
from typing import Any

from torch._C._dynamo.eval_frame import _FrameAction, _FrameExecStrategy, set_code_exec_strategy
from torch._dynamo import aot_compile, convert_frame, decorators, eval_frame, trace_rules, utils
from torch._dynamo.types import ConvertFrameReturn

from guardkit import _guards
from guardkit._dynamo import frame_cache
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
    outcome: str,
    reason: str,
    backend: Any = None,
    tried: list[entries.Entry] | None = None,
) -> None:
    """`tried` is for entries that are not in Dynamo's cache."""
    if not is_following():
        return
    with harmless:
        function = functions.identify(code, scope)
        is_explained = outcome != "eager" or journal.wants_causes(function.place)
        if not (is_explained or listeners.is_anyone_listening()):
            journal.count_fallback(function.place)
            return
        caller, tried = inquiry.calling_line(), tried or entries.of(code)
        tried = entries.own(tried, function) or tried
        how: dict[str, Any] = {"outcome": outcome, "reason": reason}
        if is_explained:
            miss = inquiry.Inquiry(function, scope, tried, backend=backend).miss(caller, **how)
        else:
            miss = inquiry.unexplained(function.place, caller, len(tried), **how)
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
    if not entries.exist(code):
        _limits._remove_id(id(code))
    elif limit := _limits[code].get(entries.region()):
        backend = backends.innermost(callback)
        report(code, frame.f_locals, "eager", limit_reason(limit), backend)
        return _RUN_EAGERLY
    return None


@functools.cache
def _can_read_strategies() -> bool:
    """Dynamo has no getter for what it has decided about a code object."""
    with harmless:
        if frame_cache.LAYOUT:
            frame_cache.bind()
            return True
    return False


def adopt_limit(code: types.CodeType) -> None:
    """If `code`, which has entries, reached a limit while the reports were not following."""
    if code in _limits or not _can_read_strategies():
        return
    if cache := _guards.read_frame_cache(code, entries.SHARED_REGION):
        *_, is_skipped, restricts_callees = cache
        if restricts_callees and not is_skipped:
            _limits[code] = {entries.SHARED_REGION: "a recompile limit"}
            set_code_exec_strategy(code, _CALL_BACK)


class _EagerCallback:
    """Stands for run-only under the stance eager_on_recompile."""

    _torchdynamo_orig_backend = False  # As in run-only, the entries of any backend serve.

    def __call__(self, frame: Any, *_: object) -> ConvertFrameReturn:
        is_known = entries.exist(frame.f_code)
        if is_disabled_for(sys._getframe(1)) or not (is_known or _would_compile(frame)):
            return ConvertFrameReturn(apply_to_code=False)
        report(frame.f_code, frame.f_locals, "eager", _EAGER_STANCE)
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
            backend = backends.innermost(self)
            report(frame.f_code, frame.f_locals, "refused", _FAILING_STANCE, backend)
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
    report(
        artifacts[0].original_code, scope, "refused", "It was compiled ahead of time", tried=tried
    )


def hooks() -> list[Hook]:
    return [
        _CHOICE,
        Hook(eval_frame, "_stance", ""),
        Hook(decorators, "_set_stance", "stance", _follow_stance),
        Hook(decorators, "_nonrecursive_disable_wrapper_code", ""),
        Hook(aot_compile.AOTCompiledFunction, "__call__", "self", _follow_refusals),
        Hook(aot_compile.AOTCompiledModel, "__call__", "self", _follow_refusals),
    ]
