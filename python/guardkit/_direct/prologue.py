"""Reads the part of an entry's rewritten bytecode that loads the graph's inputs and calls it.

The bytecode is read, and not the sources that Dynamo made it from, so whatever a hook has done to
it counts. It is run on symbols, and gives up at the first instruction that it does not know.
"""

import dataclasses
import dis
import operator
import sys
import types
from typing import Any, NamedTuple

import torch
from torch._dynamo import utils

from guardkit import _guards
from guardkit._direct import versions
from guardkit._direct.bytecode import Instruction

_GRAPH_PREFIX = "__compiled_fn"
_BINARY_OP_SUBSCRIPT = 26
_MOST_OPERANDS = 8
_DISABLE = "_disable_dynamo.<locals>.inner"

# They only mark an event for the profiler, and a direct call is never profiled.
_MARKERS = ("record_pregraph_bytecode_enter", "record_pregraph_bytecode_exit")
# Each calls that method with Dynamo's frame callback off, as it is while a direct call loads.
_METHODS = {"call_size": "size", "call_stride": "stride", "call_storage_offset": "storage_offset"}


class UnknownBytecodeError(Exception):
    pass


@dataclasses.dataclass(frozen=True, eq=False)
class Constant:
    value: Any


class Local(NamedTuple):
    """A variable of the frame, as the instruction that loads it."""

    opname: str
    number: int


@dataclasses.dataclass(frozen=True, eq=False)
class Call:
    """The function, and then its arguments. Loading an attribute or an item is a call too."""

    operands: tuple["Value", ...]


Value = Constant | Local | Call

GETATTR, GETITEM = Constant(getattr), Constant(operator.getitem)
_NULL, _GRAPH, _NONE = Constant(None), Constant(None), Constant(None)


@dataclasses.dataclass
class Prologue:
    graph_name: str
    """The global that holds the compiled graph."""
    start: int
    graph_call: Instruction
    """The last of its instructions."""
    calls: list[Call]
    """In their order."""
    inputs: list[Value]
    assumed: list[tuple[dict[str, Any], str]]
    """The variables of modules whose present values were taken for constants."""

    def contains(self, instruction: Instruction) -> bool:
        return self.start <= instruction.start < self.graph_call.end


def is_subscript(name: str, arg: int) -> bool:
    return name == "BINARY_SUBSCR" or (name == "BINARY_OP" and arg == _BINARY_OP_SUBSCRIPT)


def _is_helper(function: Any, name: str) -> bool:
    is_disabled = versions.is_function(function, _DISABLE)
    return versions.is_function(function.__wrapped__ if is_disabled else function, name)


class _Reader:
    def __init__(self, code: types.CodeType, names: dict[str, Any]) -> None:
        self.constants, self.names = code.co_consts, code.co_names
        self.globals = Constant(names)
        self.stack: list[Value] = []
        self.temporaries: dict[int, Value] = {}
        self.calls: list[Call] = []
        self.loads: dict[object, Call] = {}
        self.helpers: dict[Value, str] = {}
        self.assumed: list[tuple[dict[str, Any], str]] = []

    def call(self, *operands: Value) -> Call:
        if len(operands) > _MOST_OPERANDS:
            raise UnknownBytecodeError
        self.calls.append(Call(operands))
        return self.calls[-1]

    def load(self, function: Constant, base: Value, key: Value) -> Call:
        """As in Dynamo's own guards, a load of the same name from the same value is made once."""
        if not isinstance(key, Constant) or type(key.value) not in (str, int):
            return self.call(function, base, key)
        signature = function, base, key.value
        if signature not in self.loads:
            self.loads[signature] = self.call(function, base, key)
        return self.loads[signature]

    def assume(self, names: dict[str, Any], name: str) -> Constant:
        self.assumed.append((names, name))
        return Constant(names[name])

    def load_global(self, name: str) -> Value:
        names = self.globals.value
        if name not in names:
            raise UnknownBytecodeError
        if name.startswith(_GRAPH_PREFIX):
            return _GRAPH
        if names[name] is utils or names[name] is torch.autograd.profiler:
            return self.assume(names, name)
        return self.load(GETITEM, self.globals, Constant(name))

    def load_attribute(self, base: Value, name: str) -> Value:
        module = base.value if isinstance(base, Constant) else None
        if module is torch.autograd.profiler and name == "_is_profiler_enabled":
            return Constant(False)
        is_named = module is utils and (name in _MARKERS or name in _METHODS)
        if is_named and _is_helper(vars(utils)[name], name):
            self.helpers[helper := self.assume(vars(utils), name)] = name
            return helper
        return self.load(GETATTR, base, Constant(name))

    def call_function(self, function: Value, *args: Value) -> Value:
        name = self.helpers.get(function)
        if name in _MARKERS:
            return _NONE
        if name == "call_size":
            return self.call(Constant(_guards.tensor_size), *args)
        constants = [each.value for each in args[1:] if isinstance(each, Constant)]
        if name in _METHODS and len(constants) == len(args) - 1:
            return self.call(Constant(operator.methodcaller(_METHODS[name], *constants)), args[0])
        return self.call(function, *args)

    def pop(self, count: int) -> list[Value]:
        return [self.stack.pop() for _ in range(count)][::-1]

    def pop_constant(self) -> Any:
        top = self.stack.pop()
        if not isinstance(top, Constant) or type(top.value) not in (bool, type(None)):
            raise UnknownBytecodeError
        return top.value

    def pop_call(self, count: int) -> list[Value]:
        return [each for each in self.pop(count + 2) if each is not _NULL]

    def push_callable(self, value: Value, with_null: bool) -> None:
        if not with_null:
            self.stack.append(value)
        else:
            self.stack += [value, _NULL] if sys.version_info >= (3, 13) else [_NULL, value]

    def step(self, name: str, arg: int) -> bool:
        """Carry out one instruction, and tell whether it jumps."""
        stack = self.stack
        match name:
            case "NOP" | "NOT_TAKEN":
                pass
            case "PUSH_NULL":
                stack.append(_NULL)
            case "POP_TOP":
                stack.pop()
            case "COPY":
                stack.append(stack[-arg])
            case "SWAP":
                stack[-1], stack[-arg] = stack[-arg], stack[-1]
            case "LOAD_CONST":
                stack.append(Constant(self.constants[arg]))
            case "LOAD_SMALL_INT":
                stack.append(Constant(arg))
            case "LOAD_FAST" | "LOAD_FAST_BORROW" | "LOAD_FAST_CHECK":
                stack.append(self.temporaries.get(arg) or Local("LOAD_FAST_CHECK", arg))
            case "LOAD_DEREF":
                stack.append(Local(name, arg))
            case "STORE_FAST":
                self.temporaries[arg] = stack.pop()
            case "LOAD_GLOBAL":
                self.push_callable(self.load_global(self.names[arg >> 1]), bool(arg & 1))
            case "LOAD_ATTR":
                attribute = self.load_attribute(stack.pop(), self.names[arg >> 1])
                self.push_callable(attribute, bool(arg & 1))
            case _ if is_subscript(name, arg):
                stack.append(self.load(GETITEM, *self.pop(2)))
            case "CALL":
                stack.append(self.call_function(*self.pop_call(arg)))
            case "TO_BOOL":
                stack.append(Constant(bool(self.pop_constant())))
            case "IS_OP":
                stack.append(Constant((self.pop_constant() is self.pop_constant()) != bool(arg)))
            case "JUMP_FORWARD":
                return True
            case "POP_JUMP_IF_TRUE" | "POP_JUMP_IF_FALSE":
                return bool(self.pop_constant()) == name.endswith("TRUE")
            case "POP_JUMP_IF_NONE" | "POP_JUMP_IF_NOT_NONE":
                return (self.pop_constant() is None) != ("NOT" in name)
            case _:
                raise UnknownBytecodeError
        return False

    def run(self, instructions: list[Instruction]) -> tuple[Instruction, list[Value]]:
        """Up to the call of the graph. Returns that, and its arguments."""
        resume_at = 0
        for each in instructions:
            if each.start < resume_at:
                continue
            if each.name == "CALL" and len(self.stack) == each.arg + 2:
                function, *inputs = self.pop_call(each.arg)
                if function is not _GRAPH:
                    break
                return each, inputs
            if self.step(each.name, each.arg):
                resume_at = each.target or 0
        raise UnknownBytecodeError


def _stands_alone(
    code: types.CodeType, others: list[Instruction], inside: range, temporaries: set[int]
) -> bool:
    """Whether no other code jumps into it, handles errors of a part, or needs its variables."""
    entries = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    offsets = {offset for entry in entries for offset in (entry.start, entry.end, entry.target)}
    offsets.update(each.target for each in others)
    return not any(offset in inside for offset in offsets - {None}) and not any(
        each.name.count("_FAST") > 1 or ("_FAST" in each.name and each.arg in temporaries)
        for each in others
    )


def read(
    code: types.CodeType, instructions: list[Instruction], names: dict[str, Any]
) -> Prologue | None:
    """None if the code calls no graph. `names` are its globals."""
    starts = [
        index
        for index, each in enumerate(instructions)
        if each.name == "LOAD_GLOBAL" and code.co_names[each.arg >> 1].startswith(_GRAPH_PREFIX)
    ]
    if not starts:
        return None
    if len(starts) > 1 or type(names) is not dict:
        raise UnknownBytecodeError
    first, reader = instructions[starts[0]], _Reader(code, names)
    try:
        graph_call, inputs = reader.run(instructions[starts[0] :])
    except IndexError:  # It uses a value from before it.
        raise UnknownBytecodeError from None
    name = code.co_names[first.arg >> 1]
    found = Prologue(name, first.start, graph_call, reader.calls, inputs, reader.assumed)
    others = [each for each in instructions if not found.contains(each)]
    inside = range(first.start + 1, graph_call.end)
    if not _stands_alone(code, others, inside, set(reader.temporaries)):
        raise UnknownBytecodeError
    return found
