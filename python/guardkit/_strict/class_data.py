"""Data that the trace takes from a class by an indirect way.

Dynamo guards a value only if it has a source. It has none for what a class gets from its metaclass,
nor for the attributes of a class that it came upon in passing, such as the `owner` of a descriptor.
This family gives the tracer those sources, and Dynamo then guards the values like any others.

Dynamo also takes a class for a constant, and so runs some operators of its metaclass for real, as
in `Registry["name"]`. Here they are traced, so that what they read is guarded.
"""

import dataclasses
import dis
import operator
import re
import types
from collections.abc import Iterator
from typing import Any

from torch._dynamo import symbolic_convert, variables
from torch._dynamo.exc import Unsupported
from torch._dynamo.source import AttrSource, TypeSource
from torch._guards import Source

from guardkit._dynamo import versions
from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Hook
from guardkit._strict import static
from guardkit._strict.additions import Additions, is_steady
from guardkit._strict.notes import Notes
from guardkit._strict.observers import Observers, at_opcode
from guardkit._strict.static import MISSING

_build = variables.VariableTracker.build
_observe = Observers("strict.class_data")

# `type` keeps these for each class. PyTorch 2.11 and 2.16 read them without a guard.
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
    above = static.find(metaclass, name)
    if name in _TITLES and (
        above is vars(type)[name] or versions.attribute_reader() == "var_getattr"
    ):
        member = vars(type)[name].__get__(cls)
    elif (static.has(type, name) and name not in _TITLES) or static.is_data_descriptor(above):
        sourced = _with_source(notes, tx, owner)
        return None if sourced is owner else getattr(sourced, versions.attribute_reader())(tx, name)
    if member is not MISSING:
        return _from_class(notes, tx, owner, name, member)
    if static.is_from_library(metaclass):
        return None
    sourced = _with_source(notes, tx, owner)
    return _from_metaclass(tx, sourced, name) if sourced.source else None


def _instead_of_descriptor(notes: Notes, owner: Any, name: str) -> Any:
    """PyTorch 2.16 has its own descriptors for the titles, which it asks first."""
    if name not in _TITLES or not isinstance(owner, variables.UserDefinedClassVariable):
        return None
    if (descriptor := getattr(owner, "tp_getset", {}).get(name)) is None:
        return None

    def get(owner: Any, tx: Any) -> Any:
        guarded = _observe.tell(_instead_of_attribute, owner, tx, name)
        return descriptor.getter(owner, tx) if guarded is None else guarded

    return dataclasses.replace(descriptor, getter=get)


# ---- The operators of a metaclass ----

_TRUTH_TESTS = (bool, operator.not_, operator.truth)
_ITERATING = (all, any, frozenset, list, max, min, set, sorted, sum, tuple)
_OPERATOR_NAMES = {
    function: f"__{function.__name__.rstrip('_')}__"
    for function in (
        *(abs, float, int, repr, str, operator.getitem, operator.pow, operator.and_, operator.or_),
        *(operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv),
        *(operator.mod, operator.matmul, operator.xor, operator.lshift, operator.rshift),
        *(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
    )
}


def _own_metaclass(variable: Any) -> type | None:
    """The metaclass, if `variable` is a class and that is no library's. Realizes nothing."""
    variable = variable.unwrap()
    if not variable.is_realized():
        value = variable.original_value() if variable.source else None
    else:
        value = variable.value if isinstance(variable, variables.UserDefinedClassVariable) else None
    is_own = static.is_a(value, type) and not static.is_from_library(type(value))
    return type(value) if is_own else None


def _trace_operator(notes: Notes, tx: Any, owner: Any, name: str, *operands: Any) -> Any:
    """The result of the operator `name` of the metaclass of `owner`. None leaves it to Dynamo."""
    metaclass = _own_metaclass(owner)
    bases = static.mro(metaclass) if metaclass else ()
    definer = next((base for base in bases if name in static.members(base)), type)
    method = static.members(definer).get(name)
    if type(method) is not types.FunctionType or static.is_from_library(definer):
        return None
    sourced = _with_source(notes, tx, owner.realize())
    if not sourced.source:
        return None
    function = _build(tx, method, AttrSource(TypeSource(sourced.source), name))
    try:
        result = function.call_function(tx, [sourced, *operands], {})
    except Unsupported as error:  # Dynamo may still be able to run it.
        error.remove_from_stats()  # type: ignore[no-untyped-call,unused-ignore]
        return None
    is_declined = isinstance(result, variables.ConstantVariable) and result.value is NotImplemented
    return None if is_declined else result


def _truth_of(notes: Notes, tx: Any, variable: Any) -> Any:
    """A variable that is true if `variable` is."""
    metaclass = _own_metaclass(variable)
    name = "__bool__" if metaclass and static.has(metaclass, "__bool__") else "__len__"
    answer = _trace_operator(notes, tx, variable, name)
    return variable if answer is None else answer


def _before_jump(notes: Notes, tx: Any, *_: Any) -> None:
    tx.stack[-1] = _truth_of(notes, tx, tx.stack[-1])


def _instead_of_builtin(notes: Notes, builtin: Any, tx: Any, args: Any, *_: Any) -> Any:
    if not args or not _own_metaclass(args[0]):
        return None
    if builtin.fn in _TRUTH_TESTS and len(args) == 1:
        truth = _truth_of(notes, tx, args[0])
        return None if truth is args[0] else builtin.call_function(tx, [truth], {})
    name = _OPERATOR_NAMES.get(builtin.fn)
    # Between two such classes, the right one's operator may come first.
    if not name or (name != "__getitem__" and any(map(_own_metaclass, args[1:]))):
        return None
    return _trace_operator(notes, tx, args[0], name, *args[1:])


def _before_call(notes: Notes, tx: Any, function: Any, args: Any, *_: Any) -> None:
    """Hands a builtin that iterates a class the iterator instead."""
    if type(args) is not list or len(args) != 1 or not _own_metaclass(args[0]):
        return
    callee = function.as_python_constant() if function.is_python_constant() else None
    if any(callee is each for each in _ITERATING):
        iterator = _trace_operator(notes, tx, args[0], "__iter__")
        args[0] = args[0] if iterator is None else iterator


def hooks() -> Iterator[Hook]:
    observe, cls = _observe, variables.UserDefinedClassVariable
    translator, builtin = symbolic_convert.InstructionTranslatorBase, variables.BuiltinVariable
    yield observe.before(cls, versions.attribute_reader(), "self _ _", _instead_of_attribute)
    if hasattr(tracker := variables.VariableTracker, finder := "lookup_tp_getset_member"):
        yield observe.before(tracker, finder, "self name", _instead_of_descriptor)
    yield observe.before(builtin, "call_function", "self _ _", _instead_of_builtin)
    yield observe.before(translator, "call_function", "self fn args", _before_call)
    for name in filter(re.compile(r"POP_JUMP_\w*IF_(TRUE|FALSE)").fullmatch, dis.opname[:256]):
        yield from at_opcode(name, observe.before, _before_jump)


def add(_: Additions) -> None:
    """Dynamo has added the guards itself."""


def self_test() -> None:
    metaclass = type("Meta", (type,), {"factor": 2})
    cls = metaclass("Config", (), {})
    expect_followed(lambda x: x * cls.factor, lambda: setattr(metaclass, "factor", 3))
