"""Verify mode: Dynamo's own tree as one more opinion, and the way out for a disagreement.

No exception gets out of a guard. So the check gives Dynamo's verdict, and the disagreement is
raised when the compiled function next hands control back to its caller.
"""

import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from torch._dynamo import eval_frame

from guardkit._dynamo import full_tree
from guardkit._guards import Checker, DisagreementError
from guardkit._hooks import Function, Hook

# State can change between two opinions, through a guard's own Python code or another thread. That
# is no fault of an evaluator, and does not come out the same way time after time.
_ATTEMPTS = 8

# Wrapped only while a disagreement waits, since every compiled call goes through it.
_WAY_OUT = Hook(eval_frame, "_maybe_set_eval_frame", "")

listeners: list[Callable[[Checker, dict[str, Any], bool], None]] = []
"""Told of each check that Dynamo asks for: the entry's checker, the locals, and the verdict."""


class _Pending:
    """The disagreements that have yet to be raised, by thread."""

    def __init__(self) -> None:
        self._errors: dict[threading.Thread, DisagreementError] = {}
        self._unwrap: Callable[[], None] | None = None
        self._lock = lock = threading.RLock()  # A finalizer may check while it is held.
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )

    def hold(self, message: str) -> None:
        with self._lock:
            self._errors.setdefault(threading.current_thread(), DisagreementError(message))
            self._unwrap = self._unwrap or _WAY_OUT.replace(_raise_on_return)

    def take(self) -> DisagreementError | None:
        with self._lock:
            error = self._errors.pop(threading.current_thread(), None)
            if self._unwrap and not any(thread.is_alive() for thread in list(self._errors)):
                unwrap, self._unwrap = self._unwrap, None
                self._errors.clear()
                unwrap()
        return error


_pending = _Pending()


def raise_pending() -> None:
    if error := _pending.take():
        raise error


def _raise_on_return(set_eval_frame: Function) -> Function:
    def set_and_raise(callback: Any) -> Any:
        try:
            # Dynamo also calls this while it compiles, where it would take the error for its own.
            if sys._getframe(1).f_code.co_name == "compile_wrapper":
                raise_pending()
        finally:
            previous = set_eval_frame(callback)
        return previous

    return set_and_raise


def hooks() -> list[Hook]:
    return [_WAY_OUT]


class Verifier:
    def __init__(self, checker: Checker, root: Any) -> None:
        self._checker, self._root = checker, root

    def _compare(self, scope: dict[str, Any]) -> tuple[bool, str | None]:
        """Dynamo's verdict, and the disagreement if there is one."""
        try:
            failed = self._checker.failed_guard(scope)
        except DisagreementError as error:
            return full_tree.check(self._root, scope), str(error)
        if (passes := full_tree.check(self._root, scope)) == (failed is None):
            return passes, None
        if passes:
            return passes, f"Dynamo's tree passes, but guardkit misses on the guard {failed}"
        guard = "; ".join(full_tree.check_verbose(self._root, scope).verbose_code_parts)
        return passes, f"guardkit passes, but Dynamo's tree misses on the guard {guard}"

    def __call__(self, scope: dict[str, Any]) -> bool:
        passes = self._decide(scope)
        for listener in listeners:
            listener(self._checker, scope, passes)
        return passes

    def _decide(self, scope: dict[str, Any]) -> bool:
        passes, first = self._compare(scope)
        for _ in range(_ATTEMPTS - 1 if first else 0):
            passes, again = self._compare(scope)
            if again is None:
                return passes
        if first:
            _pending.hold(first)
        return passes
