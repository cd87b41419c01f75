"""PyTorch's storages over the C library's, and the other way round.

PyTorch keeps a storage's Python object for as long as the storage lives, so attributes and weak
references on it last as long as any tensor over it.
"""

import os
import sys
import threading
import weakref
from collections.abc import Hashable
from typing import Any

import torch

from guardkit import _sharing, _versions
from guardkit.multiprocessing import _strategy

CPU = (_sharing.CPU, 0)
META = (_sharing.META, 0)

_DEVICES = {CPU: torch.device("cpu"), META: torch.device("meta")}

# Storages that were sent without being moved, because their memory is shared already or on a GPU.
# If one comes back, it is found here by its key.
_lent: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()
_KEPT_MAPPINGS = 32  # So many of them keep our mapping too, which is faster and costs a descriptor.
_over_memory = torch._C._construct_storage_from_data_pointer
_lock = threading.RLock()  # Or two threads could both move one storage.
os.register_at_fork(after_in_child=_lock._at_fork_reinit)  # type: ignore[attr-defined]


def held_by(storage: Any) -> _sharing.Storage | None:
    """Return the C library's storage that `storage` is over, if there is one."""
    native: _sharing.Storage | None = storage.__dict__.get("_guardkit_native")
    return native if native is not None and 0 != native.address == storage.data_ptr() else None


def _lend(storage: Any, native: _sharing.Storage) -> _sharing.Storage:
    storage._guardkit_address = storage.data_ptr()
    _lent[native.key] = storage
    return native


def _yes() -> bool:
    return True


def _bind(storage: Any, native: _sharing.Storage) -> None:
    storage._guardkit_native = native  # This is what keeps the memory.
    native.bind(storage)
    if native.address and native.device == CPU:
        # PyTorch does not know that this memory is shared, and would move the storage again.
        storage.is_shared = _yes
        storage.share_memory_ = native.find_host


def _shared_file_at(address: int) -> str | None:
    """Return the path of the file that is mapped at `address`, if writes go through to it."""
    with open("/proc/self/maps", "rb") as maps:
        for line in maps:
            if line.startswith(b"%08x-" % address):
                _, permissions, *_, path = line.rstrip(b"\n").split(maxsplit=5)
                return os.fsdecode(path) if permissions.endswith(b"s") else None
    return None


def _open_file(storage: Any) -> _sharing.Storage | None:
    """Map the file of a storage that from_file(shared=True) made. PyTorch keeps no descriptor."""
    if (path := _shared_file_at(storage.data_ptr())) is None:
        return None
    try:
        descriptor = os.open(path, os.O_RDWR)
    except FileNotFoundError:
        raise RuntimeError(
            f"a storage over a file that is gone cannot be sent, so send a clone: {path}"
        ) from None
    try:
        return _sharing.open_descriptor(descriptor, storage.nbytes())
    finally:
        os.close(descriptor)


def _open_pytorch_segment(storage: Any) -> _sharing.Storage | None:
    """Map the segment that PyTorch put a storage in. Other processes may be using it."""
    try:
        descriptor = storage._get_shared_fd()
    except RuntimeError:
        return _sharing.open_name(*storage._share_filename_cpu_())
    if descriptor < 0:
        return _open_file(storage)
    return _sharing.open_descriptor(descriptor, storage.nbytes())


def _share(storage: Any) -> _sharing.Storage:
    if torch.UntypedStorage.is_shared(storage):
        native: _sharing.Storage | None = vars(storage).get("_guardkit_mapping")
        if native is not None and storage._guardkit_address == storage.data_ptr():
            return native
        if (native := _open_pytorch_segment(storage)) is not None:
            storage._guardkit_mapping = native if len(_lent) < _KEPT_MAPPINGS else None
            return _lend(storage, native)
    address, nbytes = storage.data_ptr(), storage.nbytes()
    if not address and nbytes:
        raise RuntimeError("a storage that has a size and no memory cannot be sent")
    native = _sharing.allocate(_strategy.code, nbytes, address)
    if nbytes:
        _versions.swap_memory(storage, _over_memory(native.address, _DEVICES[CPU], nbytes))
        _bind(storage, native)
    return native


def to_native(storage: torch.UntypedStorage) -> _sharing.Storage:
    """Return a storage that a message can carry. CPU memory first moves to shared memory."""
    with _lock:
        if (native := held_by(storage)) is not None:
            return native
        device = storage.device
        if device == _DEVICES[CPU]:
            return _share(storage)
        if device.type == "meta":
            return _sharing.wrap(0, storage.nbytes(), META, None)
        if device.type != "cuda":
            raise RuntimeError(f"memory on {device} cannot be shared: move the tensor to the CPU")
        place = (_sharing.CUDA, device.index)
        native = _sharing.wrap(storage.data_ptr(), storage.nbytes(), place, storage)
        return _lend(storage, native) if native.nbytes else native


class _StreamWait:
    """Dies with a received GPU storage, and keeps its memory until the current stream is done.

    The C library waits only for the default stream, with which messages are decoded.
    """

    def __init__(self, native: _sharing.Storage) -> None:
        self._native = native
        self._process = os.getpid()

    def __del__(self, _finalizing: Any = sys.is_finalizing) -> None:
        if not _finalizing() and self._process == os.getpid():
            torch.cuda.current_stream(self._native.device[1]).synchronize()


def _create(native: _sharing.Storage) -> Any:
    place = native.device
    if place not in _DEVICES:
        torch.cuda.init()
        _DEVICES[place] = torch.device("cuda", place[1])
    if address := native.address:
        storage: Any = _over_memory(address, _DEVICES[place], native.nbytes)
    else:
        storage = torch.UntypedStorage(native.nbytes, device=_DEVICES[place])
    _bind(storage, native)
    if address and place[0] == _sharing.CUDA:
        storage._guardkit_stream_wait = _StreamWait(native)
    return storage


def to_torch(native: _sharing.Storage) -> Any:
    """Return the live storage over the same memory, or else a new one."""
    with _lock:
        storage = native.find_host()
        if storage is not None and storage.data_ptr() == native.address:
            return storage
        storage = _lent.get(native.key) if _lent.data else None  # type: ignore[attr-defined]
        if storage is not None and storage.data_ptr() == storage._guardkit_address:
            return storage
        return _create(native)


def allocate(nbytes: int, *, zeros: bool) -> Any:
    """Return a new storage in shared memory. Without `zeros` it may hold an earlier one's bytes."""
    return _create(_sharing.allocate(_strategy.code, nbytes, 0, zeros))
