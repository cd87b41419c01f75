"""Turns a prologue into the programs that load a graph's inputs in C.

Chains of attributes and items, which are nearly all of a model's prologue, become the sources of a
checker. Its witnesses hand on the values at their ends, and break when any link is rebound. So a
parameter that is replaced by an equal one, which fails no guard, is still the new input.
"""

import array
import inspect
from collections.abc import Iterable
from typing import Any, NamedTuple

import torch

from guardkit import _cpython, _guards
from guardkit._direct.prologue import GETATTR, GETITEM, Call, Constant, Local, Prologue, Value

# The spaces of operands, as in inputs.c.
_SLOTS, _ARGUMENTS, _CONSTANTS, _SPACES = 0, 1, 2, 4

_LEAST_CHAINED_LOADS = 6  # Fewer are made sooner than a check starts.

# A checker loads with __torch_function__ off, and a subclass may override these through it.
_TENSOR_PROPERTIES = {
    name for name, _ in inspect.getmembers_static(torch.Tensor, inspect.isdatadescriptor)
} - {"__dict__"}

_Program = tuple[bytes, int]


class Inputs(NamedTuple):
    """The members of a gkpy_inputs."""

    number: int
    constants: tuple[object, ...]
    checker: _guards.Checker | None
    places: bytes
    rest: _Program
    whole: _Program


def _chained_loads(calls: list[Call]) -> set[Value]:
    chained: set[Value] = set()
    for call in calls:
        match call.operands:
            case (function, base, Constant(key)) if type(key) in (str, int):
                is_load = function is GETITEM or (
                    function is GETATTR and key not in _TENSOR_PROPERTIES
                )
                if is_load and (base in chained or not isinstance(base, Call)):
                    chained.add(call)
    return chained if len(chained) >= _LEAST_CHAINED_LOADS else set()


def _pack(words: Iterable[int]) -> bytes:
    return array.array("I", words).tobytes()


class _Assembler:
    def __init__(self, prologue: Prologue) -> None:
        self.prologue = prologue
        operands = [operand for call in prologue.calls for operand in call.operands]
        found = (each for each in (*prologue.inputs, *operands) if isinstance(each, Local))
        self.locals = {local: index for index, local in enumerate(dict.fromkeys(found))}
        self.constants: dict[int, tuple[int, object]] = {}

    def operand(self, value: Value, slots: dict[Value, int]) -> int:
        if isinstance(value, Local):
            return self.locals[value] * _SPACES + _ARGUMENTS
        if isinstance(value, Call):
            return slots[value] * _SPACES + _SLOTS
        index, _ = self.constants.setdefault(id(value.value), (len(self.constants), value.value))
        return index * _SPACES + _CONSTANTS

    def assemble(self, given: list[Value], calls: list[Call]) -> tuple[_Program, dict[Value, int]]:
        """The program that makes `calls`, once the values `given` are in their slots."""
        inputs = self.prologue.inputs
        places: dict[Value, int] = {
            each: index for index, each in enumerate(inputs) if isinstance(each, Call)
        }
        spare = [each for each in (*given, *calls) if each not in places]
        places.update((each, index) for index, each in enumerate(spare, len(inputs)))
        words = []
        for call in calls:
            words += [places[call], len(call.operands)]
            words += [self.operand(each, places) for each in call.operands]
        for index, each in enumerate(inputs):
            if places.get(each) != index:
                words += [index, 0, self.operand(each, places)]
        return (_pack(words), len(inputs) + len(spare)), places

    def checker(self, chained: set[Value], ends: list[Value]) -> _guards.Checker:
        trace = _guards.Trace()
        sources: dict[Value, _guards.Source] = {
            local: trace.source(None, "local", (index,), "local")
            for local, index in self.locals.items()
        }
        for call in filter(chained.__contains__, self.prologue.calls):
            function, base, key = call.operands
            if isinstance(base, Constant) and base not in sources:
                sources[base] = trace.source(None, "constant", (base.value,), "constant")
            kind = "attribute" if function is GETATTR else "subscript"
            operand: Any = key
            sources[call] = trace.source(sources[base], kind, (operand.value,), "{}")
        scope = trace.source(None, "scope", (), "scope")
        trace.guard([scope, *(sources[each] for each in ends)], "hand_on", (), None)
        return trace.finish(_cpython.can_witness(), False)


def assemble(prologue: Prologue) -> tuple[Inputs, list[Local]]:
    """Also returns the variables of the frame that the programs take as their arguments."""
    assembler, chained = _Assembler(prologue), _chained_loads(prologue.calls)
    others = [call for call in prologue.calls if call not in chained]
    used = (*prologue.inputs, *(operand for call in others for operand in call.operands))
    ends = [each for each in dict.fromkeys(used) if each in chained]
    rest, places = assembler.assemble(ends, others)
    whole, _ = assembler.assemble([], prologue.calls)
    inputs = Inputs(
        len(prologue.inputs),
        tuple(value for _, value in assembler.constants.values()),
        assembler.checker(chained, ends) if ends else None,
        _pack(places[each] for each in ends),
        rest,
        whole,
    )
    return inputs, list(assembler.locals)
