"""Whatever was resolved through a class: its bases, its operators, and the names looked up in it.

Each class is guarded once, however many instances there are. Only what the trace may have used is
guarded, so that an unrelated attribute can change.
"""

import functools
import gc
import sys
import types
import weakref
from typing import Any

from guardkit._dynamo.leaves import Native
from guardkit._reports.findings import Stack
from guardkit._strict import functions
from guardkit._strict.additions import Additions, Place, Read

_IMMUTABLE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE
_CLASS_GUARDS = {
    *("TYPE_MATCH", "TENSOR_MATCH", "ID_MATCH", "CLASS_MATCH", "NN_MODULE"),
    "SEQUENCE_LENGTH",  # The only guard on a named tuple, which includes its class.
}

# What the interpreter looks up with no attribute access that could be observed.
_OPERATORS = frozenset(
    name
    for cls in (weakref.CallableProxyType, type, property, int)
    for name, member in vars(cls).items()
    if isinstance(member, types.WrapperDescriptorType) and name not in ("__init__", "__repr__")
) | {
    f"__{name}__"
    for name in [
        *("getattr", "getattribute", "setattr", "delattr", "missing", "reversed", "enter", "exit"),
        *("round", "trunc", "floor", "ceil", "complex", "format", "class_getitem"),
        *("instancecheck", "subclasscheck", "torch_function", "torch_dispatch"),
    ]
}


def _is_importable(cls: type) -> bool:
    """Then its module keeps it alive, and the entry may as well."""
    found: Any = sys.modules.get(cls.__module__)
    for name in cls.__qualname__.split("."):
        found = getattr(found, "__dict__", {}).get(name)
    return found is cls


def _functions_in(member: object) -> dict[str, object]:
    """The attributes through which a descriptor calls Python code."""
    names = {
        staticmethod: ["__func__"],
        classmethod: ["__func__"],
        property: ["fget", "fset", "fdel"],
        functools.cached_property: ["func"],
    }.get(type(member), [])
    return {name: getattr(member, name) for name in names}


class _Classes:
    def __init__(self, additions: Additions) -> None:
        self._additions = additions
        self._dicts: dict[int, Place] = {}
        self._members: set[tuple[int, str]] = set()

    def add_read(self, read: Read) -> None:
        """Guard the class of the value, and the value if it is a class."""
        value, additions = read.value, self._additions
        if isinstance(value, type) and self._is_new(value):
            self._add(value, read.stack, lambda: self._pinned(additions.place(read)))
        if self._is_new(type(value)):
            self._add(type(value), read.stack, lambda: self._class_of(additions.place(read)))

    def add_unreached(self, cls: type, stack: Stack) -> None:
        if self._is_new(cls) and _is_importable(cls):
            self._add(cls, stack, None)

    def _is_new(self, cls: type) -> bool:
        return not cls.__flags__ & _IMMUTABLE and id(cls) not in self._dicts

    @staticmethod
    def _pinned(place: Place) -> Place:
        place.require_same_object()
        return place

    def _class_of(self, instance: Place) -> Place:
        return self._pinned(instance.child("type_manager", "type({})", type(instance.value)))

    def _add(self, cls: type, stack: Stack, locate: Any) -> None:
        """`locate` finds a class that the entry must not keep alive."""
        if _is_importable(cls):
            place = self._additions.constant(cls, cls.__qualname__).blaming(stack)
        else:
            place = locate()
        (names,) = gc.get_referents(vars(cls))  # The dict behind the read-only view.
        table = self._dicts[id(cls)] = place.child("type_dict_manager", "vars({})", names)
        absent = _OPERATORS.difference(names)
        table.require(Native("lacks_keys", absent.isdisjoint, (absent,)), "has no new operator")
        for name, member in list(names.items()):
            called = (member, *_functions_in(member).values())
            if name in _OPERATORS or any(
                id(each) in self._additions.notes.inlined for each in called
            ):
                self._add_member(cls, name, stack)
        mro = place.child("type_mro_manager", "{}.__mro__", cls.__mro__)
        mro.require_same_length()
        for index, base in enumerate(cls.__mro__[1:-1], 1):
            item = self._pinned(mro.item(index))
            if self._is_new(base):
                self._add(base, stack, lambda item=item: item)

    def _add_member(self, cls: type, name: str, stack: Stack) -> None:
        if id(cls) not in self._dicts or (id(cls), name) in self._members:
            return
        self._members.add((id(cls), name))
        table = self._dicts[id(cls)].blaming(stack)
        table.require_key(name, name in table.value)
        if name not in table.value:
            return
        member = table.item(name)
        if name not in _OPERATORS and not hasattr(type(member.value), "__get__"):
            member.require_same_class()  # Dynamo guards the data that it reads.
            return
        member.require_same_object()
        functions.require_body(member)
        for attribute, function in _functions_in(member.value).items():
            if id(function) in self._additions.notes.inlined:
                functions.require_body(self._pinned(member.attribute(attribute)))

    def add_lookup(self, cls: type, name: str, is_super: bool, stack: Stack) -> None:
        for base in cls.__mro__:
            self._add_member(base, name, stack)
            if name in vars(base) and not is_super:
                break


def close(additions: Additions) -> None:
    classes = _Classes(additions)
    for read in additions.reads:
        if not _CLASS_GUARDS.isdisjoint(read.guards):
            classes.add_read(read)
    for (_, name, is_super), (cls, stack) in additions.notes.class_lookups.items():
        classes.add_unreached(cls, stack)
        classes.add_lookup(cls, name, is_super, stack)
    for cls, _, stack in additions.notes.subclass_tests.values():
        classes.add_unreached(cls, stack)
