"""PyTorch's tensors, storages and events as the items of a message."""

from __future__ import annotations

from typing import Any

import torch
from torch.utils.hooks import warn_if_has_hooks

from guardkit import _sharing, _versions
from guardkit.multiprocessing import _storage

# The storages of one message, so that views of any of them stay views.
Natives = dict[torch.UntypedStorage, _sharing.Storage]

_DTYPES: list[Any] = [getattr(torch, name, None) for name in _sharing.DTYPE_NAMES.split()]
_DTYPE_CODES = {dtype: code for code, dtype in enumerate(_DTYPES)}
_SPARSE_KINDS = {
    torch.sparse_coo: _sharing.SPARSE_COO,
    torch.sparse_csr: _sharing.SPARSE_CSR,
    torch.sparse_csc: _sharing.SPARSE_CSC,
    torch.sparse_bsr: _sharing.SPARSE_BSR,
    torch.sparse_bsc: _sharing.SPARSE_BSC,
}
_SPARSE_LAYOUTS = {kind: layout for layout, kind in _SPARSE_KINDS.items()}


def _sparse_parts(tensor: torch.Tensor) -> tuple[torch.Tensor, ...]:
    if tensor.layout is torch.sparse_coo:
        return tensor._indices(), tensor._values()
    if tensor.layout in (torch.sparse_csr, torch.sparse_bsr):
        return tensor.crow_indices(), tensor.col_indices(), tensor.values()
    return tensor.ccol_indices(), tensor.row_indices(), tensor.values()


def _part(natives: Natives, tensor: torch.Tensor) -> _sharing.Part:
    dtype = _DTYPE_CODES[tensor.dtype]
    storage = tensor.untyped_storage()
    if (native := natives.get(storage)) is None:
        native = natives[storage] = _storage.to_native(storage)
    flags = tensor.is_conj() * _sharing.CONJ | tensor.is_neg() * _sharing.NEG
    return native, dtype, flags, tensor.shape, tensor.stride(), int(tensor.storage_offset())


def _take_apart(tensor: Any) -> tuple[int, tuple[torch.Tensor, ...], Any]:
    """Return the kind, parts and detail of a nested or sparse tensor."""
    layout = tensor.layout
    if layout is torch.strided:
        tables = (
            tensor._nested_tensor_size(),
            tensor._nested_tensor_strides(),
            tensor._nested_tensor_storage_offsets(),
        )
        return _sharing.NESTED, (tensor.values(), *tables), None
    if layout not in _SPARSE_KINDS:
        raise NotImplementedError(f"a tensor of layout {layout} cannot be sent")
    coalesced = layout is torch.sparse_coo and tensor.is_coalesced()
    return _SPARSE_KINDS[layout], _sparse_parts(tensor), (tensor.shape, coalesced)


def add_tensor(message: _sharing.Message, natives: Natives, tensor: Any) -> int | None:
    """Return the item's index, or None for a tensor that must pickle itself as plainer parts."""
    flags = 0
    if tensor.requires_grad:
        if not tensor.is_leaf:
            raise RuntimeError(
                "autograd cannot cross processes, so a non-leaf tensor that requires grad cannot "
                "be sent: detach() it first"
            )
        flags = _sharing.REQUIRES_GRAD
    if _versions.HAS_NAMED_TENSORS and tensor.has_names():
        raise RuntimeError("a tensor with named dimensions cannot be sent: drop the names first")
    if type(tensor) is torch.nn.Parameter:
        flags |= _sharing.PARAMETER
    elif type(tensor) is not torch.Tensor or tensor.is_quantized:
        return None
    if tensor._backward_hooks:
        warn_if_has_hooks(tensor)
    stream = torch.cuda.current_stream(tensor.device).cuda_stream if tensor.is_cuda else 0
    if tensor.layout is torch.strided and not tensor.is_nested:
        return message.add(_sharing.DENSE, flags, (_part(natives, tensor),), None, stream)
    kind, parts, detail = _take_apart(tensor.detach())
    return message.add(kind, flags, tuple(_part(natives, part) for part in parts), detail, stream)


def add_storage(message: _sharing.Message, storage: Any) -> int:
    kind, dtype = _sharing.STORAGE, 0
    if isinstance(storage, torch.TypedStorage):
        kind, dtype = _sharing.TYPED_STORAGE, _DTYPE_CODES[storage.dtype]
        storage = storage._untyped_storage
    native = _storage.to_native(storage)
    return message.add(kind, 0, (), (native, dtype))


def add_event(message: _sharing.Message, event: Any) -> int:
    handle = event.ipc_handle()  # Gives the event its device, if it has none yet.
    return message.add(_sharing.EVENT, 0, (), (event.device.index, handle))


def _dense(part: _sharing.Part) -> torch.Tensor:
    native, dtype, flags, sizes, strides, offset = part
    storage = _storage.to_torch(native)
    tensor = torch.empty(0, dtype=_DTYPES[dtype], device=storage.device)
    tensor.set_(storage, offset, sizes, strides)
    if flags & _sharing.CONJ:
        torch._C._set_conj(tensor, True)
    if flags & _sharing.NEG:
        torch._C._set_neg(tensor, True)
    if tensor.is_cuda:
        stream = torch.cuda.current_stream(tensor.device)
        if stream.cuda_stream:
            stream.wait_stream(torch.cuda.default_stream(tensor.device))
    return tensor


def _composite(kind: int, parts: list[torch.Tensor], detail: Any) -> torch.Tensor:
    if kind == _sharing.NESTED:
        return torch._nested_view_from_buffer(*parts).detach()
    shape, coalesced = detail
    options: dict[str, Any] = {"size": shape, "device": parts[-1].device, "check_invariants": False}
    if kind == _sharing.SPARSE_COO:
        return torch.sparse_coo_tensor(parts[0], parts[1], is_coalesced=coalesced, **options)
    layout = _SPARSE_LAYOUTS[kind]
    return torch.sparse_compressed_tensor(parts[0], parts[1], parts[2], layout=layout, **options)


def rebuild_tensor(item: _sharing.Item) -> torch.Tensor:
    kind, flags, parts, detail = item
    if kind == _sharing.DENSE:
        tensor = _dense(parts[0])
        flags |= parts[0][2]
    else:
        tensor = _composite(kind, [_dense(part) for part in parts], detail)
    requires_grad = bool(flags & _sharing.REQUIRES_GRAD)
    if flags & _sharing.PARAMETER:
        return torch.nn.Parameter(tensor, requires_grad)
    return tensor.requires_grad_() if requires_grad else tensor


def rebuild_storage(item: _sharing.Item) -> Any:
    native, dtype = item[3]
    storage = _storage.to_torch(native)
    if item[0] == _sharing.STORAGE:
        return storage
    return torch.TypedStorage(wrap_storage=storage, dtype=_DTYPES[dtype], _internal=True)


def rebuild_event(item: _sharing.Item) -> Any:
    return torch.cuda.Event.from_ipc_handle(*item[3])
