"""Which of the user's functions a frame stands for, behind wrappers and after graph breaks."""

import dataclasses
import inspect
import re
import types
from collections.abc import Iterator
from typing import Any

import torch
from torch._dynamo import eval_frame, external_utils, utils
from torch._dynamo.resume_execution import ContinueExecutionCache

from guardkit._dynamo_reports import variables
from guardkit._reports import explaining, spelling
from guardkit._reports.journal import Place
from guardkit.reports import Frame, GraphBreak

_MOST_WRAPPERS = 32
_RESUMED_AT = re.compile(r"_at_(\d+)$")
_MODULE_CALLS = ("_call_impl", "_wrapped_call_impl")  # Module.compile() compiles the first.
_PARALLEL = (torch.nn.parallel.DistributedDataParallel, torch.nn.DataParallel)

_graph_breaks = utils.ExactWeakKeyDictionary()  # By the code that resumes.


@dataclasses.dataclass(frozen=True)
class Function:
    place: Place
    owner: object
    """Equal for the frames of one function. Dynamo gives all that share a wrapper one cache."""
    wrapped: variables.Wrapped | None
    arguments: variables.Arguments


def is_compile_wrapper(frame: types.FrameType) -> bool:
    return frame.f_code.co_name == "compile_wrapper" and frame.f_globals is vars(eval_frame)


def _is_rewritten(code: types.CodeType) -> bool:
    """A direct call runs a copy of Dynamo's code, whose last constant is the original."""
    return any(each in utils.orig_code_map for each in (code, *code.co_consts[-1:]))


def entrance(frames: list[types.FrameType]) -> int | None:
    """The position of the outermost frame of compiled code, if `frames`, innermost first, have one.

    That is PyTorch's wrapper, or after a direct call, which skips it, the code that Dynamo wrote.
    """
    found = [
        at
        for at, frame in enumerate(frames)
        if is_compile_wrapper(frame) or _is_rewritten(frame.f_code)
    ]
    return found[-1] if found else None


def layers(function: Any) -> Iterator[types.FunctionType]:
    """It and what functools.wraps says that it wraps, outermost first."""
    for _ in range(_MOST_WRAPPERS):
        function = function.__func__ if type(function) is types.MethodType else function
        if type(function) is not types.FunctionType:
            return
        yield function
        function = vars(function).get("__wrapped__")


def _known_as(function: types.FunctionType, receiver: object) -> Iterator[object]:
    """The objects that a caller may have called, if `function` is decorated."""
    for base in type(receiver).__mro__:
        yield vars(base).get(function.__name__)
    first, *rest = function.__qualname__.split(".")
    found = function.__globals__.get(first)
    for name in rest:
        found = vars(found).get(name) if isinstance(found, type) else None
    yield found
    for frame in filter(is_compile_wrapper, explaining.callers()):
        yield frame.f_locals.get("fn")


def _decorated(
    code: types.CodeType, scope: dict[str, Any], receiver: object
) -> types.FunctionType | None:
    """The innermost function, if `code` is that of a decorator's wrapper around it."""
    for captured in (scope.get(name) for name in code.co_freevars):
        for outermost in _known_as(captured, receiver) if inspect.isfunction(captured) else ():
            chain = list(layers(outermost))
            if captured in chain[1:] and chain[chain.index(captured) - 1].__code__ is code:
                return chain[-1]
    return None


def _model_name(model: object) -> str:
    name = type(model).__name__
    if issubclass(type(model), _PARALLEL) and (inner := vars(model)["_modules"].get("module")):
        return f"{name}({type(inner).__name__})"
    return name


def _graph_break(code: types.CodeType, original: types.CodeType) -> GraphBreak:
    """Dynamo names the code for the line of the break, and keeps a list of all reasons."""
    if code not in _graph_breaks:
        line = int(found[1]) if (found := _RESUMED_AT.search(code.co_name)) else code.co_firstlineno
        frame = explaining.frame_at(original.co_filename, line, original.co_name)
        reasons = (
            each.reason.strip().partition("\n")[0]
            for each in reversed(utils.graph_break_reasons)
            if any((at.filename, at.lineno) == (frame.file, line) for at in each.user_stack)
        )
        reason = next(reasons, "Dynamo kept no reason")
        if reason.startswith("generic_jump"):
            reason = "Data-dependent branching"
        _graph_breaks[code] = GraphBreak(frame, reason)
    result: GraphBreak = _graph_breaks[code]
    return result


def _inlined(code: types.CodeType, callee: Any) -> tuple[Place, variables.Wrapped | None]:
    """Dynamo compiles PyTorch's own modules and functions through a wrapper, which is no name."""
    wrapped = None
    if is_module := issubclass(type(callee), torch.nn.Module):
        name = f"{type(callee).__qualname__}.forward"
        callee = inspect.getattr_static(type(callee), "forward")
    else:
        name = spelling.identify(callee).removeprefix("function ")
    if type(callee) is types.FunctionType:
        code, wrapped = callee.__code__, variables.Wrapped(callee, is_module)
    return Place(name, code.co_filename, code.co_firstlineno), wrapped


def _is_inline_wrapper(code: types.CodeType) -> bool:
    return code.co_filename == external_utils.__file__ and code.co_qualname.startswith(
        "wrap_inline."
    )


def _real(code: types.CodeType, scope: dict[str, Any]) -> tuple[types.CodeType | None, object]:
    """The code that the user knows, and its first argument. A builtin has no code."""
    if _is_inline_wrapper(code):
        callee = scope.get("fn")
        receiver = callee.__self__ if type(callee) is types.MethodType else None
        if receiver is not None and getattr(callee, "__name__", "") in _MODULE_CALLS:
            callee = receiver
        if issubclass(type(callee), torch.nn.Module):
            receiver, callee = callee, inspect.getattr_static(type(callee), "forward")
        chain = list(layers(callee))
        return chain[-1].__code__ if chain else None, receiver
    receiver = scope.get(code.co_varnames[0]) if code.co_varnames else None
    if not code.co_argcount and type(receiver) is tuple:
        receiver = receiver[0] if receiver else None
    decorated = _decorated(code, scope, receiver)
    return decorated.__code__ if decorated else code, receiver


def identify(code: types.CodeType, scope: dict[str, Any]) -> Function:
    place, wrapped = Place(code.co_qualname, code.co_filename, code.co_firstlineno), None
    if _is_inline_wrapper(code):
        place, wrapped = _inlined(code, scope.get("fn"))
    resumed = ContinueExecutionCache.generated_code_metadata.get(code)
    original = resumed.code if resumed else code
    real, receiver = _real(original, scope)
    if real is None:
        name = spelling.describe(scope.get("fn")).removeprefix("function ")
        return Function(place._replace(name=name), name, wrapped, variables.Arguments(code, None))
    name = real.co_qualname
    is_generated = real.co_filename == "<string>"  # As the methods of a dataclass are.
    is_model = issubclass(type(receiver), torch.nn.Module)
    if (is_model or (is_generated and receiver is not None)) and real.co_varnames[:1] == ("self",):
        name = f"{_model_name(receiver)}.{real.co_name}"
    definition = Frame(real.co_filename, real.co_firstlineno, real.co_name)
    graph_break = _graph_break(code, original) if resumed else None
    skipped = int(_is_inline_wrapper(original) and receiver is not None)
    return Function(
        place._replace(name=name, definition=definition, graph_break=graph_break),
        definition,
        wrapped,
        variables.Arguments(original, None if wrapped or real is original else real, skipped),
    )
