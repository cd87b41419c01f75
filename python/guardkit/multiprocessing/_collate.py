"""Keeps a DataLoader's workers from making a segment, and so a descriptor, for every tensor."""

import os
import warnings
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils.data import get_worker_info
from torch.utils.data._utils import collate

from guardkit import _hooks
from guardkit._hooks import Function, Hook
from guardkit.multiprocessing import _storage

# Up to this size, a copy when the batch is sent costs less than collating into a given storage.
_SMALL_BATCH_BYTES = 64 << 10

_process = 0  # The one that guardkit started last. A stock DataLoader may fork workers from it.


def _in_our_worker() -> bool:
    return get_worker_info() is not None and os.getpid() == _process


def _allocate_from_pool(stock: Function) -> Function:
    def new_shared(cls: type, size: int, *, device: Any = "cpu") -> Any:
        if _in_our_worker() and torch.device(device).type == "cpu":
            return _storage.allocate(size, zeros=True)
        return stock(cls, size, device=device)

    return new_shared


def _collate_into_pool(stock: Function) -> Function:
    def collate_tensors(batch: Any, *, collate_fn_map: Any = None) -> Any:
        first = batch[0]
        if first.layout is torch.strided and not first.is_nested and _in_our_worker():
            nbytes = first.nbytes * len(batch)
            if nbytes <= _SMALL_BATCH_BYTES:
                stacked = torch.stack(batch)
                # The stock function converts to the first sample's dtype, and refuses gradients.
                if stacked.dtype is first.dtype and not stacked.requires_grad:
                    return stacked
            elif type(first) is torch.Tensor and first.is_cpu and not first.is_quantized:
                storage = _storage.allocate(nbytes, zeros=False)  # stack() overwrites all of it.
                out = first.new_empty(0).set_(storage).resize_(len(batch), *first.shape)
                return torch.stack(batch, out=out)
        return stock(batch, collate_fn_map=collate_fn_map)

    return collate_tensors


def _rows() -> Iterator[Hook]:
    yield Hook(torch.UntypedStorage, "_new_shared", "cls size * device", _allocate_from_pool)
    table = collate.default_collate_fn_map
    if table[torch.Tensor] is collate.collate_tensor_fn:  # And not one of the user's.
        label = f"{collate.__name__}.default_collate_fn_map"
        yield Hook(table, torch.Tensor, "batch * collate_fn_map", _collate_into_pool, label)


def use_pools() -> None:
    """Call in a new process. It takes effect only if the process turns out to be a worker."""
    global _process
    _process = os.getpid()
    if "worker pools" not in _hooks.table:
        try:
            _hooks.install("worker pools", _rows())
        except Exception as error:
            message = f"guardkit leaves collating to PyTorch, because {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=1)
