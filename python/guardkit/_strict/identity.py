"""Tests of which object a value is: `is`, and `==`, `in` and hashing where they come down to it.

The family "aliasing" covers the objects that the tracer tracks. This one covers the rest, such as
functions, bare objects, NaNs and tuples, and only where the trace has compared them.
"""

import collections
import math
import operator
import types
from collections.abc import Callable
from typing import Any

import torch
from torch._dynamo import symbolic_convert, variables
from torch._dynamo.source import AttrSource, SkipGuardSource
from torch._dynamo.variables.tensor import SymNodeVariable
from torch._guards import Source

from guardkit._dynamo import versions
from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Hook
from guardkit._reports.findings import Stack
from guardkit._reports.spelling import spell
from guardkit._strict import relations, static, values
from guardkit._strict.additions import PINNING_GUARDS, Additions, Place, Read, is_steady, load
from guardkit._strict.notes import Notes
from guardkit._strict.observers import Observers, at_opcode, class_of, user_stack
from guardkit._strict.relations import has_identity, require_distinct, require_same
from guardkit._strict.static import MISSING, is_a

# The tracer knows an instance of these by what it holds, and so cannot tell which one it is.
_COPIED = (
    *(tuple, frozenset, range, slice, str, bytes, int, float, complex),
    *(types.MethodType, torch.device),
)
_COMPARING_METHODS = {
    *("__eq__", "__ne__", "__contains__", "count", "index", "remove"),
    *("eq", "ne", "contains", "countOf", "indexOf"),  # Those of the operator module.
}

_Later = Callable[[Notes], None]


# ---- `is` ----


def _after_literal(notes: Notes, variable: Any, tx: Any, instruction: Any) -> None:
    def note(variable: Any, literal: object) -> None:
        notes.literals[id(variable)] = variable, literal
        if type(literal) is tuple:
            for pair in zip(getattr(variable, "items", ()), literal, strict=False):
                note(*pair)

    if id(variable) not in notes.literals and _is_copied(type(instruction.argval)):
        note(variable, instruction.argval)


def _guardable(source: Source) -> Source:
    return source.base if isinstance(source, SkipGuardSource) else source


def _real_object(notes: Notes, tx: Any, variable: Any) -> object:
    """MISSING unless it is a literal of the code, or a guard can load the same object again."""
    if not variable.source:
        return notes.literals.get(id(variable), (None, MISSING))[1]
    if not is_steady(source := _guardable(variable.source)):
        return MISSING
    scope, seen = {"L": tx.output.local_scope, "G": tx.output.global_scope}, notes.reads.get(source)
    try:
        value, again = load(source, scope), seen.value if seen else load(source, scope)
    except Exception:  # The traced code itself may have put it there.
        return MISSING
    return value if value is again else MISSING


def _is_unique(value: object) -> bool:
    """CPython has one object for each small integer, so Dynamo's guard on the value is enough."""
    return type(value) is int and -5 <= value <= 256


def _is_copied(cls: type | None) -> bool:
    return cls is not None and cls is not bool and issubclass(cls, _COPIED)


def _decide_identity(notes: Notes, tx: Any, left: Any, right: Any) -> bool | None:
    """None leaves the answer to Dynamo."""
    if not all(each.source or id(each) in notes.literals for each in (left, right)):
        return None
    sources = [_guardable(each.source) for each in (left, right) if each.source]
    if len(sources) == 2:
        notes.identity_tests.setdefault((sources[0], sources[1]), user_stack())
    if class_of(left) is not class_of(right) or not _is_copied(class_of(left)):
        return None
    first, second = _real_object(notes, tx, left), _real_object(notes, tx, right)
    if first is MISSING or second is MISSING:
        return None
    if len(sources) == 2:
        notes.value_identities.add((sources[0], sources[1]))
    elif sources:
        if _is_unique(literal := second if left.source else first):
            return None
        notes.literal_tests.setdefault((sources[0], id(literal)), (literal, user_stack()))
    return first is second


def _instead_of_is(notes: Notes, tx: Any, instruction: Any) -> bool | None:
    if (answer := _decide_identity(notes, tx, *tx.stack[-2:])) is not None:
        tx.stack[-2:] = [variables.ConstantVariable.create(answer != bool(instruction.argval))]
    return answer


def _instead_of_builtin(notes: Notes, builtin: Any, tx: Any, args: Any, *_: Any) -> Any:
    is_test = len(args) == 2 and (builtin.fn is operator.is_ or builtin.fn is operator.is_not)
    if not is_test or (answer := _decide_identity(notes, tx, *args)) is None:
        return None
    return variables.ConstantVariable.create(answer == (builtin.fn is operator.is_))


# ---- `==`, `in` and hashing ----


def _is_nan(value: object) -> bool:
    """A container finds a NaN by its identity, although it is not equal to itself."""
    return type(value) is float and math.isnan(value)


def _compares_by_value(variable: Any) -> bool:
    variable = variable.unwrap()
    if not variable.is_realized():
        value = variable.original_value() if variable.source else None
    elif isinstance(variable, variables.ConstantVariable):
        value = variable.value
    else:
        return isinstance(variable, SymNodeVariable)
    return values.is_plain(value) and not _is_nan(value)


def _note_compared(notes: Notes, operands: list[Any]) -> None:
    def note(variable: Any) -> None:
        source = variable.source
        if source and source not in notes.compared and not _compares_by_value(variable):
            notes.compared[source] = user_stack()

    variables.VariableTracker.visit(note, operands)


def _later(operands: list[Any]) -> _Later:
    """By then Dynamo has realized the containers among them."""
    return lambda notes: _note_compared(notes, operands)


def _around_comparison(_: Notes, tx: Any, instruction: Any) -> _Later | None:
    """A number or a string is never compared by identity, whatever the other side is."""
    operands = tx.stack[-2:]
    is_search = instruction.opname == "CONTAINS_OP"
    if any(map(_compares_by_value, operands[:1] if is_search else operands)):
        return None
    return _later(operands)


def _around_call(_: Notes, tx: Any, function: Any, args: Any, *__: Any) -> _Later | None:
    """Each version of Dynamo has other variables for a builtin method, with its name elsewhere."""
    fields = vars(function.realize())
    callee = fields.get("descriptor") or fields.get("method_wrapper") or fields.get("fn")
    is_builtin = static.is_immutable(type(callee)) and type(callee) is not types.FunctionType
    name = getattr(callee, "__name__", None) if is_builtin else None
    name = name or fields.get("name") or fields.get("method_name")
    is_comparing = type(name) is str and name in _COMPARING_METHODS
    if not is_comparing or all(map(_compares_by_value, args)):
        return None
    return _later([function, *args])


def _around_builtin(notes: Notes, builtin: Any, tx: Any, args: Any, *_: Any) -> _Later | None:
    return _around_call(notes, tx, builtin, args)


def _after_hashing(notes: Notes, _result: None, key: Any, *_: Any) -> None:
    if not _compares_by_value(key.vt):
        _note_compared(notes, [key.vt])


def hooks() -> list[Hook]:
    observe, builtin = Observers("strict.identity"), variables.BuiltinVariable
    translator = symbolic_convert.InstructionTranslatorBase
    return [
        *at_opcode("IS_OP", observe.before, _instead_of_is),
        observe.before(builtin, "call_function", "self _ _", _instead_of_builtin),
        observe.after(translator, "_load_const", "self inst", _after_literal),
        *at_opcode("COMPARE_OP", observe.around, _around_comparison),
        *at_opcode("CONTAINS_OP", observe.around, _around_comparison),
        observe.around(translator, "call_function", "self fn args", _around_call),
        observe.around(builtin, "call_function", "self _ _", _around_builtin),
        observe.after(versions.hashed_variable(), "__init__", "self vt", _after_hashing),
        *relations.hooks(),
    ]


# ---- The guards ----


def _add_test(additions: Additions, pair: tuple[Source, Source], stack: Stack) -> None:
    first, second = map(additions.read, pair)
    if not first or not second or first is second:
        return
    if pair in additions.notes.value_identities:
        locate = additions.twin
    elif has_identity(additions, first) and has_identity(additions, second):
        locate = additions.place
    else:
        return
    require = require_same if first.value is second.value else require_distinct
    require([locate(first), locate(second)], stack)


def _add_literal_test(additions: Additions, source: Source, literal: object, stack: Stack) -> None:
    if read := additions.read(source):
        places = [additions.twin(read), additions.constant(literal, f"<literal {spell(literal)}>")]
        (require_same if read.value is literal else require_distinct)(places, stack)


def _compares_by_identity(additions: Additions, read: Read) -> bool:
    if is_a(read.value, (torch.Tensor, *relations.CONTAINERS)):
        return False
    is_unsettled = is_a(read.value, type) or _is_nan(read.value)
    return additions.is_lasting(read) if is_unsettled else has_identity(additions, read)


def _parts(additions: Additions, source: Source) -> list[Read]:
    """Two bound methods are equal if they have the same object and the same function."""
    read = additions.read(source)
    if read and type(read.value) is types.MethodType:
        parts = (additions.read(AttrSource(source, name)) for name in ("__self__", "__func__"))
        return [part for part in parts if part]
    return [read] if read else []


def _add_compared(additions: Additions) -> None:
    """Those that are one object stay so, and the others stay apart."""
    notes = additions.notes
    objects: dict[int, list[Read]] = collections.defaultdict(list)
    stacks: dict[Read, Stack] = {}
    for source, stack in notes.compared.items():
        for read in _parts(additions, source):
            if read not in stacks and _compares_by_identity(additions, read):
                objects[id(read.value)].append(read)
                stacks[read] = stack

    def is_pinned(read: Read) -> bool:
        return not PINNING_GUARDS.isdisjoint(read.guards)

    def is_tracked(read: Read) -> bool:
        """The family "aliasing" keeps these apart, but functions only if one is written."""
        seen = notes.reads.get(read.source)
        return seen is not None and seen.is_tracked and type(read.value) is not types.FunctionType

    def locate(read: Read) -> Place:
        return additions.twin(read) if _is_nan(read.value) else additions.place(read)

    loose = [r for same in objects.values() for r in same if not is_pinned(r) and not is_tracked(r)]
    if not loose:
        return
    for first, *others in objects.values():
        for other in others:
            if not all(map(is_pinned, (first, other))):
                require_same([locate(first), locate(other)], stacks[other])
    if len(objects) > 1:
        firsts = [locate(same[0]) for same in objects.values()]
        require_distinct(firsts, stacks[loose[0]])


def add(additions: Additions) -> None:
    notes, for_each = additions.notes, additions.for_each
    for_each(notes.identity_tests.items(), lambda test: _add_test(additions, *test))
    for_each(notes.literal_tests.items(), lambda e: _add_literal_test(additions, e[0][0], *e[1]))
    _add_compared(additions)


def self_test() -> None:
    pair = [tuple(range(2)) for _ in range(2)]
    expect_followed(lambda x: x + (pair[0] is pair[1]), lambda: pair.__setitem__(1, pair[0]))
