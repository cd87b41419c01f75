"""Carries out the library's broadcasts with PyTorch's allocator.

A bucket is the buffer in which small tensors cross to a device together. No copy stays in it. Each
has a storage and a version counter of its own, so it can be resized, a change to it does not
invalidate what autograd saved of its neighbours, and the compiler sees the same inputs in every
replica.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from operator import attrgetter

import torch
from torch import Tensor, UntypedStorage
from torch.nn.parameter import Parameter, is_lazy

from guardkit._replication.gradients import link
from guardkit._replication.overrides import accept_linked_copies
from guardkit._replication.refusal import Refusal

# The dtypes that _foreach_copy_ takes on every device.
_PACKED_DTYPES = frozenset(
    (
        *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
        *(torch.complex64, torch.complex128, torch.bool),
        *(torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
    )
)
_dtype = attrgetter("dtype")


def resolve_cuda_index(index: int) -> int:
    count = torch.cuda.device_count()
    if count == 0 or index >= count:
        raise Refusal(f"the number of CUDA devices is {count}")
    return torch.cuda.current_device() if index < 0 else index


def _is_dense(tensor: Tensor) -> bool:
    """Whether it is contiguous in some order of its dimensions."""
    order = sorted(range(tensor.ndim), key=tensor.stride, reverse=True)
    return tensor.permute(order).is_contiguous()


def _is_strided_memory(tensor: Tensor) -> bool:
    """Whether its dtype, sizes, strides and bytes are all that there is to it."""
    return (
        (type(tensor) is Parameter or type(tensor) is Tensor)
        and tensor.layout is torch.strided
        and tensor.dtype in _PACKED_DTYPES
        and not tensor.is_nested
    )


def measure(tensor: Tensor) -> tuple[int, int, bool]:
    """Its CUDA index (-1 on the CPU), its bytes (0 to stay out of buckets), and `requires_grad`."""
    size = 0
    if _is_strided_memory(tensor):
        size = tensor.nbytes if tensor.is_contiguous() or _is_dense(tensor) else 0
    elif not isinstance(tensor, Tensor):
        raise Refusal(f"a {type(tensor).__name__} is not a tensor")
    elif is_lazy(tensor):
        raise Refusal("it is not initialized yet; run the network once first")
    if tensor.is_cpu:
        return -1, size, tensor.requires_grad
    if not tensor.is_cuda:
        raise Refusal(f"it is on {tensor.device}, not on the first device")
    return tensor.get_device(), size, tensor.requires_grad


def _copy_alone(tensor: Tensor, device: torch.device) -> Tensor:
    if tensor.is_mkldnn:  # The layout exists only on the CPU, and has no to().
        return tensor.clone() if device.type == "cpu" else tensor.to_dense().to(device)
    if not _is_strided_memory(tensor) or tensor.numel() == 0:
        return tensor.to(device, copy=True)
    # All from the first element to the last, so that gaps and overlaps keep their strides.
    copy = torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=device)
    span = (copy.untyped_storage().nbytes() // copy.itemsize,)
    copy.as_strided(span, (1,)).copy_(tensor.as_strided(span, (1,)))
    return copy


def _send_alone(devices: list[torch.device], tensors: list[Tensor]) -> Iterator[list[Tensor]]:
    """Copies for each device but the first, one by one."""
    for device in devices[1:]:
        yield [_copy_alone(tensor, device) for tensor in tensors]


def _carve(bucket: UntypedStorage, tensors: list[Tensor], offsets: list[int]) -> list[Tensor]:
    """Views of `bucket` that are shaped like `tensors`, at those offsets in bytes."""
    whole = {
        dtype: torch.empty(0, dtype=dtype, device=bucket.device).set_(bucket)
        for dtype in set(map(_dtype, tensors))
    }
    return [
        whole[tensor.dtype].as_strided(tensor.shape, tensor.stride(), offset // tensor.itemsize)
        for tensor, offset in zip(tensors, offsets, strict=True)
    ]


def _fill(copies: list[Tensor], tensors: list[Tensor]) -> list[Tensor]:
    """Copy dtype by dtype, for which a GPU needs only a few kernels. Returns `copies`."""
    dtypes = list(map(_dtype, tensors))
    for dtype in set(dtypes):
        chosen = [each is dtype for each in dtypes]
        torch._foreach_copy_(list(compress(copies, chosen)), list(compress(tensors, chosen)))
    return copies


def _duplicate(tensors: list[Tensor]) -> list[Tensor]:
    if tensors[0].is_cpu:  # There are no kernel launches to save.
        return list(map(Tensor.clone, tensors))
    return _fill(list(map(torch.empty_like, tensors)), tensors)


def _send_bucket(
    devices: list[torch.device], tensors: list[Tensor], offsets: list[int]
) -> Iterator[list[Tensor]]:
    """Copies for each device but the first.

    On the first device itself they are plain duplicates. For any other, the bucket is packed once,
    crosses whole, and is unpacked there.
    """
    source, *others = devices
    size, packed = offsets[-1] + tensors[-1].nbytes, None
    for device in others:
        if device == source:
            yield _duplicate(tensors)
            continue
        if packed is None:
            packed = UntypedStorage(size, device=source)
            _fill(_carve(packed, tensors, offsets), tensors)
        arrived = UntypedStorage(size, device=device).copy_(packed)
        yield _duplicate(_carve(arrived, tensors, offsets))


def broadcast(
    names: list[str],
    tensors: list[Tensor],
    buckets: list[int | None],
    offsets: list[int],
    linked: list[bool],
    are_buffers: bool,
) -> list[Tensor]:
    """The copies of `tensors` for the first device, then for the second, and so on."""
    devices, count = [torch.device(name) for name in names], len(tensors)
    # The first replica has the original's very buffers, so that resizing one resizes both.
    aliases = [
        each if are_buffers and not each.requires_grad else each.detach() for each in tensors
    ]
    copies = aliases * len(devices)
    members: defaultdict[int | None, list[int]] = defaultdict(list)
    for i, bucket in enumerate(buckets):
        members[bucket].append(i)
    for bucket, indices in members.items():
        group = [aliases[i] for i in indices]
        if bucket is None:
            rows = list(_send_alone(devices, group))
        else:
            with torch._C._AutoDispatchBelowADInplaceOrView():  # Autograd has nothing to record.
                rows = list(_send_bucket(devices, group, [offsets[i] for i in indices]))
        for replica, row in enumerate(rows, 1):
            for i, copy in zip(indices, row, strict=True):
                copies[replica * count + i] = copy
    if any(linked) and torch.is_grad_enabled():
        accept_linked_copies()
        chosen = linked * len(devices)
        outputs = link(list(compress(copies, chosen)), list(compress(tensors, linked)))
        for i, output in zip(compress(range(len(copies)), chosen), outputs, strict=True):
            copies[i] = output
    return copies
