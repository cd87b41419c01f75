"""Verify mode: Dynamo's own tree as one more opinion, and the way out for a disagreement.

No exception gets out of a guard. So the check gives Dynamo's verdict, and the disagreement is
raised when the compiled function next hands control back to its caller.
"""

import sys
import threading
from typing import Any

from torch._dynamo import eval_frame

from guardkit._guards import Checker, DisagreementError

# State can change between two opinions, through a guard's own Python code or another thread. That
# is no fault of an evaluator, and does not come out the same way time after time.
_ATTEMPTS = 8

_pending: dict[int, DisagreementError] = {}
_lock = threading.Lock()
_set_eval_frame = eval_frame._maybe_set_eval_frame


def raise_pending() -> None:
    with _lock:
        error = _pending.pop(threading.get_ident(), None)
        if not _pending:
            eval_frame._maybe_set_eval_frame = _set_eval_frame
    if error:
        raise error


def _set_eval_frame_and_raise(callback: Any) -> Any:
    try:
        # Dynamo also calls this while it compiles, where it would take the error for its own.
        if sys._getframe(1).f_code.co_name == "compile_wrapper":
            raise_pending()
    finally:
        previous = _set_eval_frame(callback)
    return previous


def _hold(message: str) -> None:
    with _lock:
        _pending.setdefault(threading.get_ident(), DisagreementError(message))
        eval_frame._maybe_set_eval_frame = _set_eval_frame_and_raise


class Verifier:
    def __init__(self, checker: Checker, root: Any) -> None:
        self._checker, self._root = checker, root

    def _compare(self, scope: dict[str, Any]) -> tuple[bool, str | None]:
        """Dynamo's verdict, and the disagreement if there is one."""
        try:
            failed = self._checker.failed_guard(scope)
        except DisagreementError as error:
            return self._root.check(scope), str(error)
        if (passes := self._root.check(scope)) == (failed is None):
            return passes, None
        if passes:
            return passes, f"Dynamo's tree passes, but guardkit misses on the guard {failed}"
        guard = "; ".join(self._root.check_verbose(scope).verbose_code_parts)
        return passes, f"guardkit passes, but Dynamo's tree misses on the guard {guard}"

    def __call__(self, scope: dict[str, Any]) -> bool:
        passes, first = self._compare(scope)
        for _ in range(_ATTEMPTS - 1 if first else 0):
            passes, again = self._compare(scope)
            if again is None:
                return passes
        if first:
            _hold(first)
        return passes
