"""Dynamo's own accessors and leaves, one at a time, for what guardkit does not decide itself.

Each is put in a root of its own and run through that, because it is the root that reads the
thread's state. A leaf that is called directly would use the state of an earlier check.
"""

import threading
from collections.abc import Callable
from typing import Any

from torch._C._dynamo import guards as native

from guardkit._dynamo import versions

Predicate = Callable[[object], bool]


def private_root(like: Any = None) -> Any:
    root: Any = native.RootGuardManager()
    versions.copy_thread_state(like, root)
    return root


def leaf(method: Callable[..., None], like: Any, *args: object) -> Predicate:
    root = private_root(like)
    method(root, *args)
    check: Predicate = root.check
    return check


class LazyLeaf:
    """A leaf that is seldom needed, and whose meaning does not depend on when it is made."""

    __slots__ = ("_check", "_method", "_operand")

    def __init__(self, method: Callable[..., None], operand: object) -> None:
        self._method, self._operand = method, operand
        self._check: Predicate | None = None

    def __call__(self, value: object) -> bool:
        if self._check is None:
            self._check = leaf(self._method, None, self._operand, [], None)
        return self._check(value)


def accessor(method: Callable[..., Any], arguments: dict[str, object]) -> Callable[[object], Any]:
    """A function that loads what the accessor does, or raises."""
    loaded = threading.local()

    def keep(value: object) -> bool:
        loaded.value = value
        return True

    root = private_root()
    method(root, **{**arguments, "example_value": None}).add_lambda_guard(keep, [], None)

    def load(base: object) -> Any:
        root.check(base)
        return vars(loaded).pop("value")

    return load


def storage_overlap(install: Callable[..., None], overlapping: int, count: int) -> Predicate:
    """Takes a list of `count` tensors, of which the first `overlapping` are to overlap."""
    from torch._dynamo.guards import GuardManagerType

    root = private_root()
    items = [
        root.list_getitem_manager(index, f"[{index}]", None, GuardManagerType.GUARD_MANAGER)
        for index in range(count)
    ]
    install(items[:overlapping], items[overlapping:], [], None)
    check: Predicate = root.check
    return check
