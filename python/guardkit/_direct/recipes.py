"""Makes an entry's recipe, before its first direct call.

The recipe's body is the entry's rewritten bytecode, with one call of a native Graph in place of the
prologue. Everything else stays where it is and runs as it is: Python's `random` before the graph;
and after it the side effects, the packing of the result, and the code after a graph break.
"""

import dataclasses
import inspect
import sys
import types
from typing import Any

from torch._dynamo import eval_frame

from guardkit import _guards
from guardkit._direct import bytecode, exits, gates, inputs, prologue, rehearsal
from guardkit._direct.bytecode import Instruction
from guardkit._direct.prologue import Local, Prologue, UnknownBytecodeError

Recipe = tuple[types.FunctionType, gates.Gate, bool]
"""The members of a gkpy_recipe."""

_STARRED = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_RESUME_PREFIX = "__resume_at"

# These only move values about. Any other may call code that Dynamo would have compiled.
_PLAIN_PREFIXES = (
    *("LOAD_", "STORE_FAST", "STORE_DEREF", "STORE_GLOBAL", "DELETE_FAST", "BUILD_", "RETURN_"),
    *("COPY", "SWAP", "POP_TOP", "PUSH_NULL", "NOP", "RESUME", "MAKE_CELL", "LIST_"),
    *("BINARY_SLICE", "STORE_SUBSCR", "STORE_SLICE", "UNPACK_SEQUENCE"),
)


@dataclasses.dataclass
class _Body:
    code: types.CodeType
    calls_out: bool
    shortfall: str | None = None
    """The obstacle for which it skips less than it might."""
    prediction: rehearsal.Prediction | None = None


def _calls_out(instructions: list[Instruction]) -> bool:
    return not all(
        each.name.startswith(_PLAIN_PREFIXES) or prologue.is_subscript(each.name, each.arg)
        for each in instructions
    )


def _replace_prologue(
    code: types.CodeType, found: Prologue, graph: object, arguments: list[Local]
) -> types.CodeType:
    """All other instructions keep their offsets, so the tables of lines and handlers hold."""
    pair = [bytecode.encode("LOAD_CONST", len(code.co_consts)), bytecode.encode("PUSH_NULL")]
    call = b"".join(
        [
            *(pair if sys.version_info >= (3, 13) else reversed(pair)),
            *(bytecode.encode(*local) for local in arguments),
            bytecode.encode("CALL", len(arguments)),
            bytes(found.graph_call.cache_bytes),
        ]
    )
    start, end, raw = found.start, found.graph_call.end, code.co_code
    if len(call) > end - start:
        raise UnknownBytecodeError
    return code.replace(
        co_code=raw[:start] + bytecode.skip(end - start - len(call)) + call + raw[end:],
        co_consts=(*code.co_consts, graph),
        co_stacksize=code.co_stacksize + len(arguments),
    )


def _shorten(
    code: types.CodeType, names: dict[str, Any], gate: gates.GateBuilder, is_verified: bool
) -> _Body:
    instructions = bytecode.read(code)
    found = prologue.read(code, instructions, names)
    if found is None:
        return _Body(code, _calls_out(instructions))
    way = exits.find(names, found.graph_name)
    loads, arguments = inputs.assemble(found)
    calls_out = _calls_out([each for each in instructions if not found.contains(each)])
    graph = _guards.Graph(
        loads, way.target, way.is_boxed, way.inference, way.flushes_metrics, calls_out
    )
    body = _Body(_replace_prologue(code, found, graph, arguments), calls_out, way.shortfall)
    if is_verified:
        body = _Body(code, calls_out, prediction=rehearsal.watch(code, way, loads, arguments))
    for owner, name in (*found.assumed, *way.assumed):
        gate.require_same(owner, name, gates.value_at(owner, name), "replaced")
    if way.flushes_metrics:
        gate.require_same(
            exits.inductor_debug(), "RECORD_GRAPH_EXECUTION", False, "recording_order"
        )
    return body


def _take_over_resumes(code: types.CodeType, names: dict[str, Any]) -> None:
    """A function that resumes with a closure is made afresh on each call, by a factory."""
    for name in code.co_names:
        function = names.get(name) if name.startswith(_RESUME_PREFIX) else None
        if type(function) is not types.FunctionType:
            continue
        if function.__globals__ is vars(sys.modules["torch._dynamo.output_graph"]):
            _guards.observe(function, _guards.take_over_resume)
        else:
            _guards.take_over_resume(function)


def _parameter_count(code: types.CodeType) -> int:
    return code.co_argcount + code.co_kwonlyargcount + (code.co_flags & _STARRED).bit_count()


def parameters(code: types.CodeType) -> tuple[str, ...]:
    return code.co_varnames[: _parameter_count(code)]


def _make(function: types.FunctionType, code: types.CodeType, is_verified: bool) -> Recipe | str:
    own, names = function.__code__, function.__globals__
    count = _parameter_count(own)
    if code.co_varnames[:count] != parameters(own) or code.co_freevars != own.co_freevars:
        return "bytecode"
    if any(type(constant).__name__ == "_BreakpointMarker" for constant in code.co_consts):
        return "breakpoint"
    gate = gates.GateBuilder()
    try:
        body = _shorten(code, names, gate, is_verified)
    except UnknownBytecodeError:
        body = _Body(code, calls_out=True, shortfall="prologue")
    bound = body.code.replace(
        co_argcount=count,
        co_posonlyargcount=0,
        co_kwonlyargcount=0,
        co_flags=code.co_flags & ~_STARRED,
        # Dynamo removes the globals that the rewritten code needs when that code is freed.
        # The reports know a direct call's frame by this constant.
        co_consts=(*body.code.co_consts, code),
    )
    eval_frame.skip_code(bound)
    _take_over_resumes(code, names)
    cells = tuple(types.CellType() for _ in code.co_freevars)
    made = types.FunctionType(bound, names, closure=cells)
    vars(made).update(prediction=body.prediction, shortfall=body.shortfall)
    return made, gate.finish(), body.calls_out


def prepare(
    entry: "_guards.DirectEntry", function: types.FunctionType, code: types.CodeType
) -> Recipe | str:
    """The recipe for `code`, which is `function` rewritten, or the reason why it gets none."""
    try:
        return _make(function, code, entry.is_verified)
    except Exception:
        return "failure"
