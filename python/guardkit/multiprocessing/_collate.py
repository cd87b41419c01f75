"""Keeps a DataLoader's workers from making a segment, and so a descriptor, for every tensor."""

import os
from typing import Any

import torch
from torch.utils.data import get_worker_info
from torch.utils.data._utils import collate

from guardkit.multiprocessing import _storage

# Up to this size, a copy when the batch is sent costs less than collating into a given storage.
_SMALL_BATCH_BYTES = 64 << 10


def use_pools() -> None:
    """Call in a new process. It takes effect only if the process turns out to be a worker."""
    stock_new_shared: Any = torch.UntypedStorage._new_shared
    stock_collate = collate.default_collate_fn_map[torch.Tensor]
    process = os.getpid()

    def in_our_worker() -> bool:
        # A stock DataLoader's workers may be forked from this process.
        return get_worker_info() is not None and os.getpid() == process

    def new_shared(size: int, *, device: Any = "cpu") -> Any:
        if in_our_worker() and torch.device(device).type == "cpu":
            return _storage.allocate(size, zeros=True)
        return stock_new_shared(size, device=device)

    def collate_tensors(batch: Any, *, collate_fn_map: Any = None) -> Any:
        first = batch[0]
        if first.layout is torch.strided and not first.is_nested and in_our_worker():
            nbytes = first.nbytes * len(batch)
            if nbytes <= _SMALL_BATCH_BYTES:
                stacked = torch.stack(batch)
                # The stock function converts to the first sample's dtype, and refuses gradients.
                if stacked.dtype is first.dtype and not stacked.requires_grad:
                    return stacked
            elif type(first) is torch.Tensor and first.is_cpu and not first.is_quantized:
                storage = _storage.allocate(nbytes, zeros=False)  # stack() overwrites all of it.
                out = first.new_empty(0).set_(storage, 0, (len(batch), *first.shape))
                return torch.stack(batch, out=out)
        return stock_collate(batch, collate_fn_map=collate_fn_map)

    torch.UntypedStorage._new_shared = staticmethod(new_shared)  # type: ignore[method-assign]
    if stock_collate is collate.collate_tensor_fn:
        collate.default_collate_fn_map[torch.Tensor] = collate_tensors
