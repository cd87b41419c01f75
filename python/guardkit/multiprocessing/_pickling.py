"""Any object as one message: its tensors are the items, and a pickle of the rest is the payload."""

from __future__ import annotations

import array
import contextvars
import io
import os
import pickle
import sys
import weakref
from multiprocessing import context, reduction, util
from typing import Any

import torch
from torch.multiprocessing.reductions import reduce_storage

from guardkit import _sharing
from guardkit.multiprocessing import _paddle, _storage, _strategy, _tensors

# What ForkingPickler.register() fills. A ForkingPickler would copy it for every message.
_registered: dict[type, Any] = vars(reduction.ForkingPickler)["_extra_reducers"]
_items: contextvars.ContextVar[list[_sharing.Item]] = contextvars.ContextVar("items")


def _item(index: int) -> _sharing.Item:
    items = _items.get([])
    if index >= len(items):
        raise pickle.UnpicklingError("this pickle needs its message's tensors: use recv()")
    return items[index]


def _tensor(index: int) -> torch.Tensor:
    return _tensors.rebuild_tensor(_item(index))


def _rebuild(rebuild: Any, index: int, *args: Any) -> Any:
    return rebuild(_item(index), *args)


class _Pickler(pickle.Pickler):
    message: _sharing.Message
    natives: _tensors.Natives
    paddle: _paddle.Writer | None = None

    def reducer_override(self, obj: Any) -> Any:
        if obj is _tensor:
            return NotImplemented
        if isinstance(obj, torch.Tensor):
            index = _tensors.add_tensor(self.message, self.natives, obj)
            if index is not None:
                return _tensor, (index,)
            if type(obj) in (torch.Tensor, torch.nn.Parameter):
                return NotImplemented  # PyTorch's registered reducer would bypass the message.
        if isinstance(obj, (torch.UntypedStorage, torch.TypedStorage)):
            index = _tensors.add_storage(self.message, obj)
            return _rebuild, (_tensors.rebuild_storage, index)
        if isinstance(obj, torch.cuda.Event):
            return _rebuild, (_tensors.rebuild_event, _tensors.add_event(self.message, obj))
        if "paddle" in sys.modules:
            self.paddle = self.paddle or _paddle.Writer(self.message)
            if (args := self.paddle.reduce(obj)) is not None:
                return _rebuild, args
        reduce = _registered.get(type(obj))
        return NotImplemented if reduce is None else reduce(obj)


def _protect_storages() -> None:
    """Register reduce_for_other_channels(). That waits for a channel's first use, before which no
    storage is in our memory, so that importing changes nothing in PyTorch."""
    _registered[torch.UntypedStorage] = reduce_for_other_channels


def dumps(obj: object) -> _sharing.Message:
    _protect_storages()
    message = _sharing.create_message(_strategy.code)
    # A lone tensor is the message's only item, with no payload.
    if type(obj) is torch.Tensor and _tensors.add_tensor(message, {}, obj) is not None:
        return message
    file = io.BytesIO()
    pickler = _Pickler(file)
    pickler.message, pickler.natives = message, {}
    pickler.dump(obj)
    message.set_payload(file.getvalue())
    return message


def loads(message: _sharing.Message) -> Any:
    items, payload = message.decode(), message.payload()
    if not items:
        return pickle.loads(payload)
    _protect_storages()
    if not payload:
        return _tensors.rebuild_tensor(items[0])
    token = _items.set(items)
    try:
        return pickle.loads(payload)
    finally:
        _items.reset(token)


class Parcel:
    """Carries an object through the standard library's pickler, and unpickles as that object.

    A new process inherits the descriptors, so they stay open until close() or collection.
    """

    def __init__(self, content: Any) -> None:
        self.content = content
        self._descriptors: list[int] = []
        self.close = weakref.finalize(self, _close_all, self._descriptors)

    def __reduce__(self) -> tuple[Any, ...]:
        message = dumps(self.content)
        data, descriptors = message.export()
        handles = []
        for descriptor in descriptors:
            self._descriptors.append(duplicate := os.dup(descriptor))
            handles.append(reduction.DupFd(duplicate))
        return _open_parcel, (data, handles)


def _close_all(descriptors: list[int]) -> None:
    util.close_fds(*descriptors)  # type: ignore[attr-defined]


def _open_parcel(data: bytes, handles: list[Any]) -> Any:
    descriptors = array.array("i")
    try:
        descriptors.extend(handle.detach() for handle in handles)
        message = _sharing.import_message(data, descriptors.tobytes())
    finally:
        _close_all(descriptors.tolist())
    return loads(message)


def reduce_for_other_channels(storage: Any) -> Any:
    """PyTorch's reduce_storage(), except that a storage in our memory is passed on where it is.

    Moving it would cut it off from the processes that already share it.
    """
    if _storage.held_by(storage) is None:
        return reduce_storage(storage)
    parcel = Parcel(storage)
    if (popen := context.get_spawning_popen()) is not None:
        vars(popen).setdefault("guardkit_parcels", []).append(parcel)
    return parcel.__reduce__()
