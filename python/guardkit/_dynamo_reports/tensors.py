"""Findings about tensors and their shapes."""

import linecache
import re
from traceback import FrameSummary
from typing import Any

import torch
from torch.utils._traceback import shorten_filename

from guardkit._dynamo_reports import ambient, names
from guardkit._dynamo_reports.notes import Notes, TensorFacts
from guardkit._dynamo_reports.remedies import Advisor
from guardkit._reports import spelling
from guardkit._reports.findings import Finding, Stack

# How Dynamo's comments give a line of the user's. Its own lines are in parentheses.
_USER_LINE = re.compile(r"# ((?:(?!# ).)+?):(\d+) in (\S+) \(")
_OPERAND = re.compile(r"(.*)\.(size|stride)\(\)\[(\d+)\]")

# By how a dispatch key's name begins: an aspect, and its values with and without the key. A tensor
# is described by the first that differs, since one property can change several keys.
_KEY_MEANINGS = {
    "NestedTensor": ("is_nested", "True", "False"),
    "SparseCsr": ("layout", "a compressed sparse layout", "another layout"),
    "Sparse": ("layout", "torch.sparse_coo", "torch.strided"),
    "Mkldnn": ("is_mkldnn", "True", "False"),
    "Quantized": ("is_quantized", "True", "False"),
    "Conjugate": ("is_conj()", "True", "False"),
    "Negative": ("is_neg()", "True", "False"),
    "ZeroTensor": ("kind", "a zero tensor without memory", "an ordinary tensor"),
    "FuncTorch": ("kind", "a tensor inside a torch.func transform", "an ordinary tensor"),
    "Functionalize": ("kind", "a functional tensor", "an ordinary tensor"),
    "Named": ("has_names()", "True", "False"),
    "ADInplaceOrView": ("origin", "an ordinary tensor", "one made under inference_mode"),
}


def _extents(extents: tuple[int | None, ...]) -> str:
    return f"[{', '.join('any' if extent is None else str(extent) for extent in extents)}]"


def describe(facts: TensorFacts) -> Finding:
    text = f"{facts.kind} {_extents(facts.sizes)}, strides {_extents(facts.strides)}"
    grad = ", requires_grad" * facts.requires_grad
    return Finding(None, "tensor", f"{text}, {facts.dtype}, {facts.device}{grad}")


def _unfit(expected: tuple[int | None, ...], actual: tuple[int, ...]) -> list[int]:
    pairs = enumerate(zip(expected, actual, strict=False))
    return [dim for dim, (wanted, found) in pairs if wanted not in (None, found)]


def _is_permuted(facts: TensorFacts, tensor: torch.Tensor) -> bool:
    """Whether two dimensions have changed places in memory, which no change of size explains."""
    sides = zip(facts.sizes, facts.strides, tensor.size(), tensor.stride(), strict=False)
    strides = [(old, new) for was, old, size, new in sides if old and new and was != 1 and size > 1]
    return any(a[0] < b[0] and a[1] > b[1] for a in strides for b in strides)


def _layout(
    name: str, facts: TensorFacts, tensor: torch.Tensor, notes: Notes, advisor: Advisor
) -> list[Finding]:
    """Strides follow from sizes, so where those differ, only another order is a cause."""
    sizes = tuple(tensor.size())
    shapes = _extents(facts.sizes), _extents(sizes)
    if len(sizes) != len(facts.sizes):
        return [Finding(None, "shape", *shapes, note="the rank differs, and is never dynamic")]
    found = []
    if dims := _unfit(facts.sizes, sizes):
        found.append(Finding(None, "shape", *shapes, advisor.for_shape(name, facts, tensor, dims)))
        for dim in (dim for dim in dims if sizes[dim] > 1):
            advisor.misfit(notes, f"{facts.source}.size()[{dim}]")
    if tensor.layout is torch.strided and (
        _is_permuted(facts, tensor) if dims else _unfit(facts.strides, tensor.stride())
    ):
        strides = _extents(facts.strides), _extents(tensor.stride())
        found.append(Finding(None, "strides", *strides, advisor.for_strides(name, tensor)))
    return found


def _kinds(before: Any, after: Any) -> list[Finding]:
    """What the difference between two tensors' dispatch keys means."""
    old, new = ambient.key_names(before), ambient.key_names(after)
    found = []
    for start, (aspect, present, absent) in _KEY_MEANINGS.items():
        had, has = (any(key.startswith(start) for key in keys) for keys in (old, new))
        if had != has:
            found.append(Finding(None, aspect, *((present, absent) if had else (absent, present))))
    return found[:1] or [Finding(None, "kind", None, "PyTorch runs other kernels for this tensor")]


def compare(
    name: str, facts: TensorFacts, tensor: Any, notes: Notes, advisor: Advisor
) -> list[Finding]:
    kind = spelling.class_name(type(tensor))
    if kind != facts.kind or not issubclass(type(tensor), torch.Tensor):
        return [Finding(None, "type", facts.kind, kind)]
    with torch._C.DisableTorchFunction():
        found = [
            Finding(None, field, str(getattr(facts, field)), str(getattr(tensor, field)))
            for field in ("dtype", "device", "requires_grad")
            if getattr(facts, field) != getattr(tensor, field)
        ]
        found += [] if tensor.is_nested else _layout(name, facts, tensor, notes, advisor)
        keys = torch._C._dispatch_keys(tensor)
    is_one_mode = notes.in_inference_mode == torch.is_inference_mode_enabled()
    if not found and keys != facts.keys and is_one_mode:
        return _kinds(facts.keys, keys)
    return found or ambient.changed_dispatch(notes)


def _user_stack(comment: str) -> Stack:
    """Dynamo cuts the start off a file's name, but has read the line from that file."""
    if not (places := _USER_LINE.findall(comment)):
        return None
    short, line, function = places[-1]
    candidates = (file for file in list(linecache.cache) if file.endswith(short))
    file = next((file for file in candidates if shorten_filename(file) == short), short)
    return [FrameSummary(file, int(line), function, lookup_line=False)]


def clause(
    text: str, operands: list[str], values: list[Any] | None, comment: str, advisor: Advisor | None
) -> Finding:
    """A condition on shapes or numbers, of which Dynamo says `comment`."""
    subject = operands[0] if operands else "the frame"
    finding = Finding(subject, "condition", names.for_user(text), stack=_user_stack(comment))
    if values is None or advisor is None:
        return finding
    known = [
        (name, value) for name, value in zip(operands, values, strict=False) if value is not None
    ]
    remedy = None
    for name, value in known:
        if value in (0, 1) and (size := _OPERAND.fullmatch(name)) and size[2] == "size":
            remedy = advisor.for_small_size(size[1], int(size[3]))
    if "duck sizing" in comment and not remedy:
        remedy = (
            "sizes that happen to be equal at first are taken to stay so, unless you set"
            " torch.fx.experimental._config.use_duck_shape = False"
        )
    actual = ", ".join(f"{name} = {value}" for name, value in known)
    return finding._replace(actual=actual or "the opposite", remedy=remedy)
