"""Whatever was resolved through a class: its bases, its operators, and the names looked up in it.

Each class is guarded once, however many instances there are. Only what the trace may have used is
guarded, so that an unrelated attribute can change.
"""

import functools
import types
import weakref
from collections.abc import Callable
from typing import Any

from torch._dynamo import symbolic_convert, variables

from guardkit import _hooks
from guardkit._dynamo import versions
from guardkit._dynamo.leaves import Native
from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Function, Hook
from guardkit._reports.findings import Stack
from guardkit._strict import attributes, class_tests, static, values
from guardkit._strict.additions import PINNING_GUARDS, Additions, Place, Read
from guardkit._strict.notes import Notes
from guardkit._strict.observers import Observers, class_of, user_stack
from guardkit._strict.static import is_a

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

# Descriptors that cannot be referred to weakly, by the id of their class, with the attributes that
# make each what it is. A guard that held one would keep its class or its closure alive.
_PARTS = {
    id(staticmethod): ["__func__"],
    id(classmethod): ["__func__"],
    id(property): ["fget", "fset", "fdel"],
    id(types.MemberDescriptorType): ["__objclass__", "__name__"],
    id(types.GetSetDescriptorType): ["__objclass__", "__name__"],
}


def _note_lookup(notes: Notes, cls: type | None, name: str, is_super: bool = False) -> None:
    if cls is not None and (id(cls), name, is_super) not in notes.class_lookups:
        notes.class_lookups[id(cls), name, is_super] = cls, user_stack()


def _on_attribute(notes: Notes, owner: Any, name: str, _: bool) -> None:
    if isinstance(owner, variables.UserDefinedClassVariable):
        _note_lookup(notes, type(owner.value), name)
        _note_lookup(notes, owner.value, name)
        if name == "__dict__" and versions.attribute_reader() == "var_getattr":
            # PyTorch 2.11 does not guard the keys that it finds there.
            notes.listed_classes[id(owner.value)] = owner.value, user_stack()
    else:
        _note_lookup(notes, class_of(owner), name)


def _on_assignment(notes: Notes, owner: Any, tx: Any, name: Any, *_: Any) -> None:
    """A descriptor in the class would take the value."""
    if name.is_python_constant():
        _note_lookup(notes, class_of(owner), name.as_python_constant())


def _on_construction(notes: Notes, cls: Any, *_: Any) -> None:
    for name in ("__new__", "__init__"):
        _note_lookup(notes, cls.value, name)


def _on_super(notes: Notes, proxy: Any, tx: Any, name: str) -> None:
    is_class = isinstance(proxy.objvar, variables.UserDefinedClassVariable)
    _note_lookup(notes, proxy.objvar.value if is_class else class_of(proxy.objvar), name, True)


def _on_test(notes: Notes, cls: type, *_: Any) -> None:
    if id(cls) not in notes.tested_classes:
        notes.tested_classes[id(cls)] = cls, user_stack()


def _on_dir(notes: Notes, builtin: Any, tx: Any, owner: Any) -> None:
    if isinstance(owner, variables.UserDefinedClassVariable):
        notes.listed_classes[id(owner.value)] = owner.value, user_stack()


def _forgetting_operators(start: Function) -> Function:
    """Dynamo remembers which operators a class has, so a new trace would repeat the fault."""

    def wrapper(*args: Any, **keywords: Any) -> None:
        if _hooks.is_on("strict.classes"):
            versions.forget_operators()
        start(*args, **keywords)

    return wrapper


def hooks() -> list[Hook]:
    observe, instance = Observers("strict.classes"), variables.UserDefinedObjectVariable
    proxy, cls = variables.SuperVariable, variables.UserDefinedClassVariable
    return [
        *attributes.hooks(observe, _on_attribute),
        class_tests.hook(observe, _on_test),
        observe.before(instance, versions.attribute_writer(), "self _ _", _on_assignment),
        observe.before(cls, "call_function", "self", _on_construction),
        observe.before(proxy, "_resolved_getattr_and_source", "self _ _", _on_super),
        observe.before(variables.BuiltinVariable, "call_dir", "self _ _", _on_dir),
        Hook(symbolic_convert.InstructionTranslator, "__init__", "self", _forgetting_operators),
    ]


def _parts(member: object) -> list[str]:
    return (
        ["func"] if type(member) is functools.cached_property else _PARTS.get(id(type(member)), [])
    )


def _pinned(place: Place) -> Place:
    place.require_same_object()
    return place


class _Classes:
    def __init__(self, additions: Additions) -> None:
        self._additions = additions
        self._dicts: dict[int, Place] = {}
        self._members: set[tuple[int, str]] = set()

    def add_read(self, read: Read) -> None:
        """Guard the class of the value, and the value if it is a class."""
        value, place = read.value, functools.partial(self._additions.place, read)
        if is_a(value, type):
            if PINNING_GUARDS.isdisjoint(read.guards):  # As for a class in a closure.
                place().require_same_object()
            self._add(value, read.stack, place)
        self._add(type(value), read.stack, lambda: self._class_of(place()))

    def add_unreached(self, cls: type, stack: Stack) -> None:
        """A class that no module holds may have been made by the trace, and die with it."""
        if id(cls) not in self._dicts and static.is_importable(cls):
            self._add(cls, stack, None)

    @staticmethod
    def _class_of(instance: Place) -> Place:
        return _pinned(instance.child("type_manager", "type({})", type(instance.value)))

    def _add(self, cls: type, stack: Stack, locate: Callable[[], Place] | None) -> None:
        """`locate` gives a way from the frame to the class, for one that is not importable."""
        if static.is_immutable(cls) or id(cls) in self._dicts:
            return
        if locate is None or static.is_importable(cls):
            place = self._additions.constant(cls, static.qualified_name(cls)).blaming(stack)
        else:
            place = locate()
        names = static.members(cls)
        table = self._dicts[id(cls)] = place.child("type_dict_manager", "vars({})", names)
        absent = _OPERATORS.difference(names)
        table.require(Native("lacks_keys", absent.isdisjoint, (absent,)), "has no new operator")
        inlined = self._additions.notes.inlined
        for name, member in list(names.items()):
            called = (member, *(getattr(member, part) for part in _parts(member)))
            if name in _OPERATORS or any(id(each) in inlined for each in called):
                self._add_member(cls, name, stack)
        mro = place.child("type_mro_manager", "{}.__mro__", static.mro(cls))
        mro.require_same_length()
        for index, base in enumerate(mro.value[1:-1], 1):
            item = _pinned(mro.item(index))
            self._add(base, stack, lambda item=item: item)  # type: ignore[misc]
        if not static.is_from_library(type(cls)):
            metaclass = self._class_of(place)
            self._add(type(cls), stack, lambda: metaclass)

    def _add_member(self, cls: type, name: str, stack: Stack) -> None:
        if id(cls) not in self._dicts or (id(cls), name) in self._members:
            return
        self._members.add((id(cls), name))
        table = self._dicts[id(cls)].blaming(stack)
        table.require_key(name, name in table.value)
        if name not in table.value:
            return
        member = table.item(name)
        is_data = name not in _OPERATORS and not static.has(type(member.value), "__get__")
        is_pinned_by_parts = id(type(member.value)) in _PARTS
        if is_data or is_pinned_by_parts:  # Dynamo guards the data that it reads.
            member.require_same_class()
        else:
            values.require_body(_pinned(member))
        for part in _parts(member.value):
            values.require_body(_pinned(member.attribute(part)))

    def add_lookup(self, cls: type, name: str, is_super: bool, stack: Stack) -> None:
        self.add_unreached(cls, stack)
        for base in static.mro(cls):
            self._add_member(base, name, stack)
            if name in static.members(base) and not is_super:
                break

    def add_listing(self, cls: type, stack: Stack) -> None:
        self.add_unreached(cls, stack)
        for base in static.mro(cls):
            if table := self._dicts.get(id(base)):
                table.blaming(stack).require_same_length()
                for name in table.value:
                    table.blaming(stack).require_key(name, True)


def _has_used_class(notes: Notes, read: Read) -> bool:
    is_class = is_a(read.value, type) and read.source in notes.reads
    return is_class or not _CLASS_GUARDS.isdisjoint(read.guards)


def add(additions: Additions) -> None:
    classes, notes, for_each = _Classes(additions), additions.notes, additions.for_each
    reads = filter(functools.partial(_has_used_class, notes), additions.reads)
    for_each(reads, classes.add_read)
    lookups = [(cls, *key[1:], stack) for key, (cls, stack) in notes.class_lookups.items()]
    for_each(lookups, lambda lookup: classes.add_lookup(*lookup))
    for_each(notes.tested_classes.values(), lambda tested: classes.add_unreached(*tested))
    for_each(notes.listed_classes.values(), lambda listed: classes.add_listing(*listed))


def self_test() -> None:
    base = type("Base", (), {})
    box = type("Derived", (base,), {})()
    expect_followed(lambda x: x * (2 if box else 3), lambda: setattr(base, "__len__", lambda _: 0))
