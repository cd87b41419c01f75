"""Findings about tensors and their shapes."""

import linecache
import re
from traceback import FrameSummary
from typing import Any

import torch
from torch.utils._traceback import shorten_filename

from guardkit._dynamo_reports import ambient, names
from guardkit._dynamo_reports.notes import Notes, TensorFacts
from guardkit._reports import spelling
from guardkit._reports.findings import Finding, Stack

# How Dynamo's comments give a line of the user's. Its own lines are in parentheses.
_USER_LINE = re.compile(r"# ((?:(?!# ).)+?):(\d+) in (\S+) \(")
_OPERAND = re.compile(r"(.*)\.(size|stride)\(\)\[(\d+)\]")


def _extents(extents: tuple[int | None, ...]) -> str:
    return f"[{', '.join('any' if extent is None else str(extent) for extent in extents)}]"


def describe(facts: TensorFacts) -> Finding:
    text = f"{facts.kind} {_extents(facts.sizes)}, strides {_extents(facts.strides)}"
    grad = ", requires_grad" * facts.requires_grad
    return Finding(None, "tensor", f"{text}, {facts.dtype}, {facts.device}{grad}")


def _unfit(expected: tuple[int | None, ...], actual: tuple[int, ...]) -> list[int]:
    pairs = enumerate(zip(expected, actual, strict=False))
    return [dim for dim, (wanted, found) in pairs if wanted not in (None, found)]


def _unbacked(name: str, dim: object) -> str:
    return (
        "sizes 0 and 1 are compiled apart, unless you call"
        f" torch._dynamo.decorators.mark_unbacked({name}, {dim}) before the first call"
    )


def _shape_remedy(name: str, facts: TensorFacts, tensor: torch.Tensor, dims: list[int]) -> str:
    if isinstance(tensor, torch.nn.Parameter):
        return (
            "the shapes of parameters are static, unless you set"
            " torch._dynamo.config.force_parameter_static_shapes = False"
        )
    if small := [dim for dim in dims if {tensor.size(dim), facts.sizes[dim]} & {0, 1}]:
        return _unbacked(name, small[0])
    which, argument = ("this dimension", dims[0]) if len(dims) == 1 else ("these dimensions", dims)
    return (
        f"mark {which} dynamic, with torch._dynamo.mark_dynamic({name}, {argument})"
        " before the first call"
    )


def _is_permuted(facts: TensorFacts, tensor: torch.Tensor) -> bool:
    """Whether two dimensions have changed places in memory, which no change of size explains."""
    sides = zip(facts.sizes, facts.strides, tensor.size(), tensor.stride(), strict=False)
    strides = [(old, new) for was, old, size, new in sides if old and new and was != 1 and size > 1]
    return any(a[0] < b[0] and a[1] > b[1] for a in strides for b in strides)


def _layout(name: str, facts: TensorFacts, tensor: torch.Tensor) -> list[Finding]:
    """Strides follow from sizes, so where those differ, only another order is a cause."""
    sizes = tuple(tensor.size())
    shapes = _extents(facts.sizes), _extents(sizes)
    if len(sizes) != len(facts.sizes):
        return [Finding(None, "shape", *shapes, note="the rank differs, and is never dynamic")]
    found = []
    if dims := _unfit(facts.sizes, sizes):
        found.append(Finding(None, "shape", *shapes, _shape_remedy(name, facts, tensor, dims)))
    if tensor.layout is torch.strided and (
        _is_permuted(facts, tensor) if dims else _unfit(facts.strides, tensor.stride())
    ):
        remedy = "pass it in one memory layout, as .contiguous() gives"
        strides = _extents(facts.strides), _extents(tensor.stride())
        found.append(Finding(None, "strides", *strides, remedy))
    return found


def compare(name: str, facts: TensorFacts, tensor: Any, notes: Notes) -> list[Finding]:
    kind = spelling.class_name(type(tensor))
    if kind != facts.kind or not issubclass(type(tensor), torch.Tensor):
        return [Finding(None, "type", facts.kind, kind)]
    with torch._C.DisableTorchFunction():
        found = [
            Finding(None, field, str(getattr(facts, field)), str(getattr(tensor, field)))
            for field in ("dtype", "device", "requires_grad")
            if getattr(facts, field) != getattr(tensor, field)
        ]
        found += [] if tensor.is_nested else _layout(name, facts, tensor)
        keys = torch._C._dispatch_keys(tensor)
    is_one_mode = notes.in_inference_mode == torch.is_inference_mode_enabled()
    if not found and keys != facts.keys and is_one_mode:
        return [Finding(None, "dispatch keys", repr(facts.keys), repr(keys))]
    return found or ambient.changed_dispatch(notes)


def _user_stack(comment: str) -> Stack:
    """Dynamo cuts the start off a file's name, but has read the line from that file."""
    if not (places := _USER_LINE.findall(comment)):
        return None
    short, line, function = places[-1]
    candidates = (file for file in list(linecache.cache) if file.endswith(short))
    file = next((file for file in candidates if shorten_filename(file) == short), short)
    return [FrameSummary(file, int(line), function, lookup_line=False)]


def clause(text: str, operands: list[str], values: list[Any] | None, comment: str) -> Finding:
    """A condition on shapes or numbers, of which Dynamo says `comment`."""
    subject = operands[0] if operands else "the frame"
    finding = Finding(subject, "condition", names.for_user(text), stack=_user_stack(comment))
    if values is None:
        return finding
    known = [
        (name, value) for name, value in zip(operands, values, strict=False) if value is not None
    ]
    remedy = None
    for name, value in known:
        if value in (0, 1) and (size := _OPERAND.fullmatch(name)) and size[2] == "size":
            remedy = _unbacked(size[1], size[3])
    if "duck sizing" in comment:
        remedy = (
            "sizes that happen to be equal at first are taken to stay so, unless you set"
            " torch.fx.experimental._config.use_duck_shape = False"
        )
    actual = ", ".join(f"{name} = {value}" for name, value in known)
    return finding._replace(actual=actual or "the opposite", remedy=remedy)
