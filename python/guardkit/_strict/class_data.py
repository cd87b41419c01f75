"""Data that the trace takes from a class by an indirect way.

Dynamo guards a value only if it has a source. It has none for what a class gets from its metaclass,
nor for the attributes of a class that it came upon in passing, such as the `owner` of a descriptor.
This family gives the tracer those sources, and Dynamo then guards the values like any others.
"""

import types
from typing import Any

from torch._dynamo import variables
from torch._dynamo.source import AttrSource, TypeSource
from torch._guards import Source

from guardkit._dynamo import versions
from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Hook
from guardkit._strict import static
from guardkit._strict.additions import Additions, is_steady
from guardkit._strict.notes import Notes
from guardkit._strict.observers import Observers
from guardkit._strict.static import MISSING

_build = variables.VariableTracker.build

# `type` keeps these for each class. PyTorch 2.11 reads them without a guard.
_TITLES = {"__name__", "__qualname__", "__module__", "__doc__"}


def _source_of_class(notes: Notes, tx: Any, cls: type) -> Source | None:
    for source, seen in notes.reads.items():
        if (seen.value is cls or type(seen.value) is cls) and is_steady(source):
            return source if seen.value is cls else TypeSource(source)
    if not static.is_importable(cls):
        return None
    source = tx.import_source(static.module_name(cls))
    for name in static.qualified_name(cls).split("."):
        source = AttrSource(source, name)
    return source


def _with_source(notes: Notes, tx: Any, owner: Any) -> Any:
    """The variable of a class, with a source if one can be found."""
    if owner.source:
        return owner
    if id(owner.value) not in notes.class_sources:
        notes.class_sources[id(owner.value)] = _source_of_class(notes, tx, owner.value)
    source = notes.class_sources[id(owner.value)]
    return _build(tx, owner.value, source).realize() if source else owner


def _from_class(notes: Notes, tx: Any, owner: Any, name: str, member: object) -> Any:
    """The variable for `member`, which the class has or inherits. None leaves it to Dynamo."""
    is_literal = variables.ConstantVariable.is_literal(member)
    if static.has(type(member), "__get__") or (owner.source and not is_literal):
        return None
    sourced = _with_source(notes, tx, owner)
    if not sourced.source:
        return None
    if is_literal:  # PyTorch 2.11 makes it a constant without a guard.
        return _build(tx, member, AttrSource(sourced.source, name))
    return getattr(sourced, versions.attribute_reader())(tx, name)


def _from_metaclass(tx: Any, owner: Any, name: str) -> Any:
    """The variable for `name`, which the class itself lacks. None leaves it to Dynamo."""
    metaclass = type(owner.value)
    member = static.find(metaclass, name)
    if member is MISSING:
        fallback = static.find(metaclass, "__getattr__")
        if type(fallback) is not types.FunctionType:
            return None
        function = _build(tx, fallback, AttrSource(TypeSource(owner.source), "__getattr__"))
        return function.call_function(tx, [owner, variables.ConstantVariable.create(name)], {})
    getter = static.find(type(member), "__get__")
    if getter is MISSING:
        return _build(tx, member, AttrSource(owner.source, name))
    if type(member) is types.FunctionType or (
        type(getter) is types.FunctionType and not static.is_data_descriptor(member)
    ):
        # Dynamo would run this descriptor too, and take what it gives for a constant.
        value = getter(member, owner.value, metaclass)
        return _build(tx, value, AttrSource(owner.source, name))
    return None


def _instead_of_attribute(notes: Notes, owner: Any, tx: Any, name: str) -> Any:
    cls, metaclass = owner.value, type(owner.value)
    is_plain = static.find(metaclass, "__getattribute__") is vars(type)["__getattribute__"]
    is_assigned = tx.output.side_effects.has_pending_mutation_of_attr(owner, name)
    if not is_plain or is_assigned or static.is_from_library(cls):
        return None
    member = static.find(cls, name)
    if name in _TITLES and versions.attribute_reader() == "var_getattr":
        member = vars(type)[name].__get__(cls)
    elif static.has(type, name) or static.is_data_descriptor(static.find(metaclass, name)):
        return None
    if member is not MISSING:
        return _from_class(notes, tx, owner, name, member)
    if static.is_from_library(metaclass):
        return None
    sourced = _with_source(notes, tx, owner)
    return _from_metaclass(tx, sourced, name) if sourced.source else None


def hooks() -> list[Hook]:
    observe, cls = Observers("strict.class_data"), variables.UserDefinedClassVariable
    return [observe.before(cls, versions.attribute_reader(), "self _ _", _instead_of_attribute)]


def add(_: Additions) -> None:
    """Dynamo has added the guards itself."""


def self_test() -> None:
    metaclass = type("Meta", (type,), {"factor": 2})
    cls = metaclass("Config", (), {})
    expect_followed(lambda x: x * cls.factor, lambda: setattr(metaclass, "factor", 3))
