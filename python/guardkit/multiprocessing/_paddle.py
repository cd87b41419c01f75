"""Paddle's tensors as the LoD items of a message. Paddle is imported only to rebuild them."""

from __future__ import annotations

import array
import importlib
import sys
import weakref
from dataclasses import dataclass
from typing import Any

from guardkit import _sharing
from guardkit.multiprocessing import _strategy

_DTYPE_NAMES = _sharing.DTYPE_NAMES.split()


@dataclass
class _Holder:
    """Lives as long as Paddle uses the memory that it was given."""

    native: _sharing.Storage


_holders: weakref.WeakValueDictionary[int, _Holder] = weakref.WeakValueDictionary()


def _view(part: _sharing.Part) -> Any:
    """Return a Paddle tensor over the part's memory."""
    paddle = importlib.import_module("paddle")
    native, dtype, _, sizes, strides, offset = part
    if 0 in sizes:
        return paddle.empty(sizes, _DTYPE_NAMES[dtype])
    address = native.address + offset * paddle.empty([0], _DTYPE_NAMES[dtype]).element_size()
    holder = _holders.setdefault(address, _Holder(native))
    held = _sharing.wrap(native.address, native.nbytes, native.device, holder)
    return paddle.from_dlpack(_sharing.to_dlpack((held, dtype, 0, sizes, strides, offset)))


def _point(dense: Any, tensor: Any) -> Any:
    """Put `dense` over the tensor's memory. What get_tensor() returns dies with the tensor."""
    dense._share_data_with(tensor.get_tensor())
    return dense


def _rebuild_dense(item: _sharing.Item) -> Any:
    dense = importlib.import_module("paddle").base.core.DenseTensor()
    _point(dense, _view(item[2][0]))
    dense.set_lod(item[3])
    return dense


def _rebuild_tensor(item: _sharing.Item, attributes: dict[str, Any] | None) -> Any:
    tensor = _view(item[2][0])
    if attributes is not None:
        framework = importlib.import_module("paddle").base.framework
        parameter = framework.EagerParamBase(tensor.shape, tensor.dtype)
        _point(parameter.get_tensor(), tensor)
        parameter.name = attributes.pop("name")
        vars(parameter).update(attributes)
        tensor = parameter
    tensor.get_tensor().set_lod(item[3])
    tensor.stop_gradient = not item[1] & _sharing.REQUIRES_GRAD
    return tensor


class Writer:
    """Adds items to one message."""

    def __init__(self, message: _sharing.Message) -> None:
        self._message = message
        self._paddle = sys.modules["paddle"]
        # By the address of memory that has moved: its new place, and a tensor that keeps it.
        self._moved: dict[int, tuple[_sharing.Storage, Any]] = {}

    def reduce(self, obj: Any) -> tuple[Any, ...] | None:
        """Return a function of an item, the item's index and further arguments, or None."""
        paddle = self._paddle
        if isinstance(obj, paddle.base.core.DenseTensor):
            tensor = paddle.Tensor()
            if obj._is_initialized() or 0 in obj.shape():
                tensor.get_tensor()._share_data_with(obj)
            return _rebuild_dense, self._add(tensor, obj, 0)
        if not isinstance(obj, paddle.Tensor):
            return None
        if not obj.stop_gradient and not obj.is_leaf:
            raise RuntimeError(
                "autograd cannot cross processes, so a non-leaf tensor whose stop_gradient is "
                "False cannot be sent: detach() it first"
            )
        parameter = isinstance(obj, paddle.base.framework.EagerParamBase)
        flags = 0 if obj.stop_gradient else _sharing.REQUIRES_GRAD
        index = self._add(obj, obj.get_tensor(), flags | parameter * _sharing.PARAMETER)
        return _rebuild_tensor, index, {**vars(obj), "name": obj.name} if parameter else None

    def _add(self, tensor: Any, dense: Any, flags: int) -> int:
        lod = dense.lod()
        name = tensor.dtype.name.lower()
        dtype = _DTYPE_NAMES.index(name if name in _DTYPE_NAMES else "float32")
        if tensor._is_initialized() and tensor.size:
            part = self._share(tensor, dense, dtype)
            dense.set_lod(lod)
        else:
            sizes = tuple(tensor.shape) if 0 in tensor.shape else (0,)
            part = (_sharing.allocate(_strategy.code, 0), dtype, 0, sizes, (1,) * len(sizes), 0)
        levels = tuple(array.array("q", level).tobytes() for level in lod)
        return self._message.add(_sharing.LOD, flags, (part,), levels)

    def _share(self, tensor: Any, dense: Any, dtype: int) -> _sharing.Part:
        place, address = tensor.place, tensor.data_ptr()
        start = address - tensor._offset()

        def part(native: _sharing.Storage, origin: int) -> _sharing.Part:
            offset = (address - origin) // tensor.element_size()
            return native, dtype, 0, tuple(tensor.shape), tuple(tensor.strides), offset

        if (holder := _holders.get(start)) is not None:
            return part(holder.native, holder.native.address)
        if place.is_gpu_place():
            self._paddle.device.synchronize(place)
            device = (_sharing.CUDA, place.gpu_device_id())
            return part(_sharing.wrap(start, tensor._holder_size(), device, tensor), start)
        if not (place.is_cpu_place() or place.is_cuda_pinned_place()):
            raise ValueError(f"only CPU, pinned and GPU tensors can be sent, not one on {place}")
        if start not in self._moved:
            native = _sharing.allocate(_strategy.code, tensor._holder_size(), start)
            self._moved[start] = native, _point(self._paddle.base.core.DenseTensor(), tensor)
        shared = part(self._moved[start][0], start)
        if place.is_cpu_place():
            _point(dense, _view(shared))
        return shared
