"""What differs between the versions of Dynamo, besides the signatures in `leaves.LEAVES`.

What concerns the tracer is in functions, so that a change to it can cost only strict mode. What
must work without importing Dynamo is in `guardkit._versions`.
"""

import sys
import weakref
from collections.abc import Iterator
from typing import Any

import torch._dynamo
from torch._dynamo import variables
from torch._dynamo.guards import CheckFunctionManager, GuardManagerType, GuardManagerWrapper

# The attribute of a wrapper that Dynamo sets when it caches it, and clears when it invalidates it.
CACHE_LINK = "code_ref" if hasattr(GuardManagerWrapper(), "code_ref") else "cache_entry"


def _ignores_empty_dicts() -> bool:
    root: Any = GuardManagerWrapper().root
    manager = root.list_getitem_manager(0, "empty", {}, GuardManagerType.DICT_GUARD_MANAGER)
    manager.add_dict_contains_guard(True, "absent", [], None)
    return bool(root.check([{}]))


# Whether the tree looks no further than the type and length of an ordered dict that is empty.
IGNORES_EMPTY_DICTS = _ignores_empty_dicts()


class _Maker(CheckFunctionManager):
    """A CheckFunctionManager that holds its wrapper weakly.

    When the wrapper dies it turns back into a plain one without any, which Dynamo allows for.
    """

    @property
    def guard_manager(self) -> Any:
        if wrapper := self._wrapper():
            return wrapper
        raise AttributeError("guard_manager")

    @guard_manager.setter
    def guard_manager(self, wrapper: Any) -> None:
        self._wrapper = weakref.ref(wrapper, self._become_plain)

    def _become_plain(self, _: object) -> None:
        object.__setattr__(self, "__class__", CheckFunctionManager)


def leave_to_its_entry(maker: CheckFunctionManager) -> None:
    """Make the cache entry the only owner of the wrapper that `maker` has built.

    `code_ref` is not cleared when the entry is dropped, and `maker` lives as long as any class
    that it guards. So this is what frees the checker after a reset.
    """
    if CACHE_LINK == "code_ref":
        wrapper = vars(maker).pop("guard_manager")
        maker.__class__ = _Maker
        maker.guard_manager = wrapper


def existing_settings(settings: dict[str, bool]) -> dict[str, bool]:
    return {name: value for name, value in settings.items() if hasattr(torch._dynamo.config, name)}


def earlier_entries(given: dict[str, Any]) -> Iterator[Any]:
    """The cache entries among the arguments of CheckFunctionManager: a list, or a linked one."""
    yield from given.get("cache_entries") or ()
    linked = given.get("cache_entry")
    while linked is not None:
        yield linked
        linked = linked.next


def copy_thread_state(source: Any, root: Any) -> None:
    """Where roots can be given one, a loaded entry has the thread state that it was saved with."""
    if hasattr(source, "get_local_state"):
        root.set_local_state(source.get_local_state())


def set_variable() -> Any:
    """The tracer's class for sets and frozen sets. Its module differs too."""
    plain: type = variables.SetVariable  # type: ignore[attr-defined,unused-ignore]
    return next((base for base in plain.__mro__ if base.__name__ == "BaseSetVariable"), plain)


def hashed_variable() -> Any:
    """The tracer's class for a key of a dict or a member of a set."""
    inner = getattr(variables.ConstDictVariable, "_HashableTracker", None)
    return inner or sys.modules["torch._dynamo.variables.hashable"].HashableTracker


def attribute_reader() -> str:
    """Later versions name the tracer's methods for CPython's slots."""
    has_slot = hasattr(variables.UserDefinedObjectVariable, "tp_getattro_impl")
    return "tp_getattro_impl" if has_slot else "var_getattr"


def attribute_writer() -> str:
    has_slot = not hasattr(variables.UserDefinedObjectVariable, "method_setattr_standard")
    return "tp_setattro_impl" if has_slot else "method_setattr_standard"


def dict_iterators() -> set[str]:
    """The methods through which the tracer sees the order of a dict."""
    names = {"tp_iter_impl", "unpack_var_sequence", "reconstruct"}
    return names.intersection(vars(variables.ConstDictVariable))


_SLOT_CACHES = {
    "torch._dynamo.variables.object_protocol": ["_get_cached_slots"],
    "torch._dynamo.variables.base": ["_tp_type", "_compute_slotdefs"],
}


def forget_operators() -> None:
    """Some versions remember for good which operators each class has."""
    for module, names in _SLOT_CACHES.items():
        for name in names:
            if cached := getattr(sys.modules.get(module), name, None):
                cached.cache_clear()
