"""Asks Dynamo's own tree of an entry that guardkit checks.

Stock runs that tree on every call, and learns from its failures: it moves the guards that fail to
the front, and takes them for those that tell entries apart. Here the tree seldom runs, so what
stock would have learnt has to be made up for.
"""

import collections
import contextlib
from collections.abc import Container
from typing import Any

import torch
from torch._C._dynamo import guards as native

from guardkit._dynamo import delegates


def _torch_functions_as_they_are() -> Any:
    """A context that restores them. A tree turns them off, and leaves them so if it raises."""
    if torch._C._is_torch_function_all_disabled():
        return torch._C.DisableTorchFunction()
    if torch._C._is_torch_function_enabled():
        return torch._C._EnableTorchFunction()
    return torch._C.DisableTorchFunctionSubclass()


def _run(root: Any, method: str, scope: dict[str, Any]) -> Any:
    with _torch_functions_as_they_are():
        try:
            return getattr(root, method)(scope)
        except Exception:
            # Its aliasing guards still remember this call. An ordinary failure makes them forget.
            with contextlib.suppress(Exception):
                root.check_verbose({})
            raise


def check(root: Any, scope: dict[str, Any]) -> bool:
    """A guard that raises has failed. In its own order, stock might never have come to it."""
    try:
        return bool(_run(root, "check", scope))
    except Exception:
        return False


def check_verbose(root: Any, scope: dict[str, Any]) -> Any:
    """Like check(), but returns Dynamo's GuardDebugInfo."""
    try:
        return _run(root, "check_verbose", scope)
    except Exception as error:
        reason = f"a guard raised {type(error).__name__}: {error}".partition("\n")[0]
    refusing = delegates.private_root()
    refusing.add_lambda_guard(lambda _: False, [reason], None)
    return refusing.check_verbose(scope)


def _guards_by_source(root: Any, ignored: Container[str]) -> dict[str, set[str]]:
    """The code of each guard, without the comment that says which line made it."""
    found: dict[str, set[str]] = collections.defaultdict(set)
    pending = [root]
    while pending:
        manager = pending.pop()
        if (source := manager.get_source()) not in ignored:
            parts = (
                part for leaf in manager.get_leaf_guards() for part in leaf.verbose_code_parts()
            )
            found[source].update(part.partition("  # ")[0].rstrip() for part in parts)
        pending += manager.get_child_managers()
        if isinstance(manager, native.DictGuardManager):
            pairs = manager.get_key_value_managers().values()
            pending += (child for pair in pairs for child in pair if child is not None)
    return found


def differing_sources(first: Any, second: Any, ignored: Container[str]) -> list[str]:
    """Those that two trees guard differently, or that only one guards.

    A call that passes one of the trees can fail the other only there.
    """
    a, b = _guards_by_source(first, ignored), _guards_by_source(second, ignored)
    return [source for source in a | b if a.get(source) != b.get(source)]
