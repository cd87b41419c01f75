"""Guards on PyTorch's tensors, NumPy's arrays and whatever has DLPack. Neither is imported here."""

import dataclasses
import enum
import functools
import itertools
import operator
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

from guardkit import _guards
from guardkit._reports import spelling
from guardkit._reports.findings import Finding
from guardkit.jit._errors import SourceError
from guardkit.jit._nodes import UNSEEN, GuardSet, Node, mortal

_ANY_SIZE = _NO_DIMENSION = -1
_ALL_BITS = (1 << 64) - 1
_MOST_DIMENSIONS = 64
_DLPACK_TYPES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_DLPACK_DEVICES = {1: "cpu", 2: "cuda", 3: "cuda_host", 8: "metal", 10: "rocm", 13: "cuda_managed"}


class Reader(enum.IntEnum):
    TENSOR = 0
    NDARRAY = 1
    DLPACK = 2
    DESCRIBED = 3
    """A tensor that only its methods can describe, such as a subclass that wraps others."""


class _Raw(NamedTuple):
    """What the C code compares."""

    code: tuple[int, int]
    dtype: Any
    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    address: int


@dataclasses.dataclass(frozen=True)
class Array:
    """What `Source.array` saw."""

    dtype: str
    """As its library spells it, such as "torch.float32" or "float32"."""
    device: str
    shape: tuple[int, ...]
    """The sizes in this call. Those that are dynamic may be others in the next."""
    strides: tuple[int, ...]
    """In bytes for NumPy, and else in elements."""
    address: int
    aligned: bool
    """Whether the address is a multiple of `align`."""


def is_instance(value: object, module: str, name: str) -> bool:
    """No value is of a class whose module has not been imported."""
    kind = getattr(sys.modules.get(module), name, None)
    return isinstance(kind, type) and issubclass(type(value), kind)


def is_tensor(value: object) -> bool:
    return is_instance(value, "torch", "Tensor")


def is_array(value: object) -> bool:
    is_scalar = is_instance(value, "numpy", "generic")
    return not is_scalar and (is_tensor(value) or hasattr(type(value), "__dlpack__"))


@functools.cache
def _can_read_tensors() -> bool:
    from guardkit._torch import selftest

    return not selftest.results().plan_obstacle


def _describe_tensor(tensor: Any) -> _Raw:
    is_strided = tensor.layout is sys.modules["torch"].strided
    sizes = tuple(map(operator.index, tensor.shape))
    try:  # A fake tensor would warn.
        address = tensor.data_ptr() if type(tensor).__name__ != "FakeTensor" else 0
    except RuntimeError:  # It has no memory of its own.
        address = 0
    return _Raw(
        (tensor.is_conj(), tensor.is_neg()),
        (tensor.dtype, tensor.device, tensor.layout),
        sizes,
        tuple(map(operator.index, tensor.stride())) if is_strided else (0,) * len(sizes),
        address,
    )


def _element_bytes(value: Any) -> int:
    return value.dtype.itemsize if is_tensor(value) else 0


def _read(value: Any) -> tuple[Reader, _Raw]:
    if is_tensor(value):
        found = _can_read_tensors() and _guards.read_array(
            value, Reader.TENSOR, _element_bytes(value)
        )
        if not found and value.dim() <= _MOST_DIMENSIONS:
            return Reader.DESCRIBED, _describe_tensor(value)
        reader = Reader.TENSOR
    elif is_instance(value, "numpy", "ndarray"):
        _guards.bind_numpy(sys.modules["numpy"].ndarray)
        reader, found = Reader.NDARRAY, _guards.read_array(value, Reader.NDARRAY, 0)
    elif hasattr(value, "__dlpack__"):
        reader, found = Reader.DLPACK, _guards.read_array(value, Reader.DLPACK, 0)
    else:
        raise TypeError(f"{spelling.spell(value)} is no tensor, no NumPy array, and has no DLPack")
    if not found:
        raise ValueError(f"it has more than {_MOST_DIMENSIONS} dimensions")
    return reader, _Raw(*found)


def _read_node(node: Node) -> tuple[Reader, _Raw]:
    try:
        return _read(node.value)
    except Exception as error:
        raise SourceError(f"{node.name} cannot be read as an array: {error}") from error


def _dtype_and_device(value: Any, reader: Reader, raw: _Raw) -> tuple[str, str]:
    if reader is Reader.NDARRAY:
        return str(raw.dtype), "cpu"
    if reader is not Reader.DLPACK:
        marks = [" (conjugated)"] * value.is_conj() + [" (negated)"] * value.is_neg()
        if value.layout is not sys.modules["torch"].strided:
            marks.append(f" ({value.layout})")
        return str(value.dtype) + "".join(marks), str(value.device)
    code, bits, lanes = raw.code[0] & 0xFF, raw.code[0] >> 8 & 0xFF, raw.code[0] >> 16
    device, index = raw.code[1] & 0xFFFFFFFF, raw.code[1] >> 32
    dtype = f"{_DLPACK_TYPES.get(code, f'type {code} of ')}{bits}" + f"x{lanes}" * (lanes != 1)
    place = _DLPACK_DEVICES.get(device, f"device {device}")
    return dtype.replace("bool8", "bool"), place + f":{index}" * (place != "cpu")


def _encloses(raw: _Raw, outer: int, inner: int) -> bool:
    return raw.strides[outer] == raw.strides[inner] * max(raw.sizes[inner], 1)


def _enclosed(raw: _Raw, dynamic: frozenset[int]) -> list[int]:
    """For each dimension whose stride follows from a dynamic size, the next one inside it."""
    dims = list(range(len(raw.sizes)))
    by_stride = sorted(dims, key=lambda dim: (abs(raw.strides[dim]), -dim))
    orders = (dims[::-1], dims)  # Dimensions of size 1 leave the order open: prefer a usual one.
    dense = (o for o in orders if all(_encloses(raw, b, a) for a, b in itertools.pairwise(o)))
    enclosed = [_NO_DIMENSION] * len(dims)
    for inner, outer in itertools.pairwise(next(dense, by_stride)):
        if _encloses(raw, outer, inner) and (inner in dynamic or enclosed[inner] != _NO_DIMENSION):
            enclosed[outer] = inner
    return enclosed


def _listed(parts: Iterable[object]) -> str:
    return f"[{', '.join(map(str, parts))}]"


@dataclasses.dataclass(frozen=True)
class _Expected:
    """An array guard, for a report."""

    kind: str
    seen: Array
    dynamic: frozenset[int]
    enclosed: list[int]
    align: int
    has_address: bool
    has_remedies: bool

    def _shape(self) -> str:
        sizes = enumerate(self.seen.shape)
        return _listed("any" if dim in self.dynamic else size for dim, size in sizes)

    def _strides(self) -> str:
        pairs = zip(self.seen.strides, self.enclosed, strict=True)
        return _listed(stride if inner == _NO_DIMENSION else "dense" for stride, inner in pairs)

    def _alignment(self, is_aligned: bool) -> str:
        return f"{'a' if is_aligned else 'no'} multiple of {self.align}"

    def _layout(self, raw: _Raw) -> list[Finding]:
        """Strides follow from sizes, so they are a cause only where the sizes fit."""
        if len(raw.sizes) != len(self.seen.shape):
            return [Finding(None, "shape", self._shape(), _listed(raw.sizes))]
        dims = range(len(raw.sizes))
        if unfit := {d for d in dims if raw.sizes[d] != self.seen.shape[d]} - self.dynamic:
            remedy = f"if it keeps changing, guard it with dynamic={sorted(unfit | self.dynamic)}"
            shapes = self._shape(), _listed(raw.sizes)
            return [Finding(None, "shape", *shapes, remedy if self.has_remedies else None)]
        fits = 0 in raw.sizes or all(
            raw.strides[dim] == self.seen.strides[dim]
            if inner == _NO_DIMENSION
            else _encloses(raw, dim, inner)
            for dim, inner in enumerate(self.enclosed)
        )
        return [] if fits else [Finding(None, "strides", self._strides(), _listed(raw.strides))]

    def __call__(self, value: Any) -> list[Finding]:
        seen = self.seen
        if value is UNSEEN:
            parts = [f"{self.kind} {self._shape()}", f"strides {self._strides()}"]
            parts += [seen.dtype, seen.device] + ["at the same address"] * self.has_address
            parts += [f"at {self._alignment(seen.aligned)}"] * bool(self.align)
            return [Finding(None, "array", ", ".join(parts))]
        if (kind := spelling.class_name(type(value))) != self.kind:
            return [Finding(None, "type", self.kind, kind)]
        try:
            reader, raw = _read(value)
        except Exception as error:
            return [Finding(None, "array", "one that can be read", f"the error: {error}")]
        dtype, device = _dtype_and_device(value, reader, raw)
        pairs = [("dtype", seen.dtype, dtype), ("device", seen.device, device)]
        found = [Finding(None, *each) for each in pairs if each[1] != each[2]] + self._layout(raw)
        if self.has_address and raw.address != seen.address and not found:
            found.append(Finding(None, "address", "the same memory", "other memory"))
        elif self.align and (raw.address % self.align == 0) != seen.aligned:
            texts = self._alignment(seen.aligned), self._alignment(not seen.aligned)
            found.append(Finding(None, "alignment", *texts))
        return found or [Finding(None, "type", self.kind, f"another {self.kind}")]


def _dimension(name: str, dim: int, rank: int) -> int:
    if not -rank <= operator.index(dim) < rank:
        raise SourceError(f"{name} has no dimension {dim}: it has {rank}")
    return operator.index(dim) % rank


def require_array(
    guards: GuardSet,
    node: Node,
    dynamic: Iterable[int] = (),
    align: int = 0,
    address: bool = False,
    has_remedies: bool = True,
) -> Array:
    if not 0 <= (align := operator.index(align)) <= _ALL_BITS or align & (align - 1):
        raise ValueError(f"align must be 0 or a power of two, not {align}")
    value, (reader, raw) = node.value, _read_node(node)
    dims = frozenset(_dimension(node.name, dim, len(raw.sizes)) for dim in dynamic)
    is_aligned = not align or raw.address % align == 0
    dtype, device = _dtype_and_device(value, reader, raw)
    seen = Array(dtype, device, raw.sizes, raw.strides, raw.address, is_aligned)
    enclosed = _enclosed(raw, dims)
    sizes = (_ANY_SIZE if dim in dims else size for dim, size in enumerate(raw.sizes))
    pattern = (
        *(id(type(value)), reader, _describe_tensor, _element_bytes(value), raw.code, raw.dtype),
        tuple(zip(sizes, raw.strides, enclosed, strict=True)),
        (_ALL_BITS, raw.address, True) if address else (max(align - 1, 0), 0, is_aligned),
    )
    kind = spelling.class_name(type(value))
    explain = _Expected(kind, seen, dims, enclosed, align, bool(address), has_remedies)
    argument = guards.shared(pattern, lambda: _guards.ArrayPattern(*pattern))
    guards.require(node, "array", (argument,), explain, mortal(type(value)))
    return seen


def size(guards: GuardSet, array: Node, dim: int) -> Node:
    reader, raw = _read_node(array)
    value, dim = raw.sizes[_dimension(array.name, dim, len(raw.sizes))], operator.index(dim)
    name = f"{array.name}.size({dim})"
    if reader is Reader.DESCRIBED:
        return guards.item(guards.attribute(array, "shape"), dim, name)
    kind = "exported_extent" if reader is Reader.DLPACK else "extent"
    integer = guards.handle(array, kind, (dim,), name)
    boxed = guards.native.source(integer, "boxed", (), "{}")
    node = guards.loaded(array, boxed, name, lambda now: size_of(dim, now), value)
    node.integer = integer
    return node


def size_of(dim: int, value: object) -> int:
    return _read(value)[1].sizes[dim]
