"""Carries out the library's broadcasts with PyTorch's allocator and autograd.

A tensor in a bucket is not a view of it. It has a storage of its own, a slice that keeps the bucket
alive, and a version counter of its own. So a change to one buffer does not invalidate what autograd
saved of its neighbours, and the compiler sees the same inputs in every replica.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, UntypedStorage
from torch.nn.parameter import Parameter, is_lazy

from guardkit._replication.refusal import Refusal

# Bucket (or -1), offset, bytes, and whether gradients flow back.
Placement = tuple[int, int, int, bool]

# Those that _foreach_copy_ takes on every device.
_PACKED_DTYPES = frozenset(
    (
        *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
        *(torch.complex64, torch.complex128, torch.bool),
        *(torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
    )
)
_slice_storage = torch._C.StorageBase.__getitem__  # type: ignore[attr-defined]


def resolve_cuda_index(index: int) -> int:
    count = torch.cuda.device_count()
    if count == 0 or index >= count:
        raise Refusal(f"the number of CUDA devices is {count}")
    return torch.cuda.current_device() if index < 0 else index


def _span(tensor: Tensor) -> int:
    """The elements from the first to the last, of a tensor that has some."""
    return 1 + sum(
        (size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True)
    )


def measure(tensor: Tensor) -> tuple[int, int, bool]:
    """Its CUDA index or -1, its bytes or 0 if more than bytes define it, and `requires_grad`."""
    plain = type(tensor) is Parameter or type(tensor) is Tensor
    if not plain and not isinstance(tensor, Tensor):
        raise Refusal(f"a {type(tensor).__name__} is not a tensor")
    if not plain and is_lazy(tensor):
        raise Refusal("it is not initialized yet; run the network once first")
    if not (tensor.is_cpu or tensor.is_cuda):
        raise Refusal(f"it is on {tensor.device}, not on the first device")
    if (
        not plain
        or tensor.dtype not in _PACKED_DTYPES
        or tensor.layout is not torch.strided
        or tensor.is_nested
        or tensor.is_conj()
        or tensor.is_neg()
    ):
        size = 0
    else:
        size = tensor.nbytes if tensor.is_contiguous() else _span(tensor) * tensor.itemsize
    return tensor.get_device(), size, tensor.requires_grad


def _run(tensor: Tensor) -> Tensor:
    """The memory from its first element to its last, as a contiguous tensor."""
    return tensor if tensor.is_contiguous() else tensor.as_strided((_span(tensor),), (1,))


def _copy_alone(tensor: Tensor, size: int, device: torch.device) -> Tensor:
    if size == 0:
        return tensor.to(device, copy=True)
    copy = torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=device)
    _run(copy).copy_(_run(tensor))
    return copy


def _carve(
    bucket: UntypedStorage, tensors: list[Tensor], placements: list[Placement]
) -> list[Tensor]:
    """Tensors shaped like `tensors`, over their places in `bucket`."""
    dtypes = {tensor.dtype for tensor in tensors}
    empty = {dtype: torch.empty(0, dtype=dtype, device=bucket.device) for dtype in dtypes}
    # `.data` is the cheapest way to a new tensor with its own version counter.
    return [
        empty[tensor.dtype].data.set_(
            _slice_storage(bucket, slice(offset, offset + size)), 0, tensor.shape, tensor.stride()
        )
        for tensor, (_, offset, size, _) in zip(tensors, placements, strict=True)
    ]


def _fill(copies: list[Tensor], tensors: list[Tensor]) -> None:
    """Copy dtype by dtype, for which a GPU needs only a few kernels."""
    batches: defaultdict[torch.dtype, tuple[list[Tensor], list[Tensor]]]
    batches = defaultdict(lambda: ([], []))
    for copy, tensor in zip(copies, tensors, strict=True):
        to, source = batches[tensor.dtype]
        to.append(_run(copy))
        source.append(_run(tensor))
    for to, source in batches.values():
        torch._foreach_copy_(to, source)


def _send_bucket(
    devices: list[torch.device], size: int, tensors: list[Tensor], placements: list[Placement]
) -> list[list[Tensor]]:
    """Copies for each device but the first. The bucket is packed there, and crosses whole."""
    source, *others = devices
    packed = UntypedStorage(size, device=source)
    packed_copies = _carve(packed, tensors, placements)
    _fill(packed_copies, tensors)
    keeper = others.index(source) if source in others else None
    return [
        packed_copies
        if position == keeper
        else _carve(UntypedStorage(size, device=device).copy_(packed), tensors, placements)
        for position, device in enumerate(others)
    ]


class _Link(torch.autograd.Function):
    """Makes one replica's copies functions of the originals. Autograd sums over the replicas."""

    @staticmethod
    def forward(ctx: Any, copies: list[Tensor], *originals: Tensor) -> tuple[Tensor, ...]:
        ctx.set_materialize_grads(False)  # A parameter that no replica used gets no gradient.
        ctx.device = originals[0].device
        return tuple(copies)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        return None, *(None if each is None else each.to(ctx.device) for each in gradients)


def _link(rows: list[list[Tensor]], tensors: Sequence[Tensor], linked: list[int]) -> None:
    originals = [tensors[i] for i in linked]
    for row in rows:
        outputs = _Link.apply([row[i] for i in linked], *originals)
        for i, output in zip(linked, outputs, strict=True):
            row[i] = output


def broadcast(
    names: list[str], tensors: list[Tensor], placements: list[Placement], bucket_sizes: list[int]
) -> list[Tensor]:
    """The copies of `tensors` for the first device, then for the second, and so on."""
    devices = [torch.device(name) for name in names]
    aliases = [tensor.detach() for tensor in tensors]
    rows = [aliases.copy() for _ in devices]
    members: list[list[int]] = [[] for _ in bucket_sizes]
    for i, (bucket, _, size, _) in enumerate(placements if len(devices) > 1 else ()):
        if bucket >= 0:
            members[bucket].append(i)
        else:
            for row, device in zip(rows[1:], devices[1:], strict=True):
                row[i] = _copy_alone(aliases[i], size, device)
    for size, indices in zip(bucket_sizes, members, strict=True):
        if indices:
            sent = _send_bucket(
                devices, size, [aliases[i] for i in indices], [placements[i] for i in indices]
            )
            for row, copies in zip(rows[1:], sent, strict=True):
                for i, copy in zip(indices, copies, strict=True):
                    row[i] = copy
    linked = [i for i, (_, _, _, is_linked) in enumerate(placements) if is_linked]
    if linked and torch.is_grad_enabled():
        _link(rows, tensors, linked)
    return [copy for row in rows for copy in row]
