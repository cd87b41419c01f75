"""What differs between the versions of PyTorch, outside Dynamo, which takes long to import."""

import ctypes
from collections.abc import Sequence
from typing import Any

import torch
from torch import _guards
from torch.utils._python_dispatch import _get_current_dispatch_mode_stack

HAS_NAMED_TENSORS = hasattr(torch.Tensor, "has_names")


def fake_mode_candidates() -> Sequence[object]:
    """The active modes that PyTorch's detection asks: all, or later only the innermost fake one."""
    if "active_fake_mode" in _guards.detect_fake_mode.__code__.co_names:
        return [_guards.active_fake_mode()]
    return _get_current_dispatch_mode_stack()


class _StorageImpl(ctypes.Structure):
    """The start of c10::StorageImpl in the versions that lack _swap_data_ptr_()."""

    _fields_ = (
        ("counted", ctypes.c_uint64 * 2),
        ("data", ctypes.c_uint64),
        ("context", ctypes.c_uint64),
        ("deleter", ctypes.c_uint64),
        ("device", ctypes.c_uint64),
        ("nbytes", ctypes.c_int64),
        ("symbolic", ctypes.c_bool),
        ("resizable", ctypes.c_bool),
    )


def _swap_members(first: Any, second: Any) -> None:
    a, b = (_StorageImpl.from_address(storage._cdata) for storage in (first, second))
    for seen, storage in ((a, first), (b, second)):
        expected = (storage.data_ptr(), storage.nbytes(), storage.resizable())
        if (seen.data, seen.nbytes, seen.resizable) != expected:
            raise RuntimeError(f"cannot move a storage of PyTorch {torch.__version__}")
    for name in ("data", "context", "deleter", "resizable"):
        old = getattr(a, name)
        setattr(a, name, getattr(b, name))
        setattr(b, name, old)


swap_memory = getattr(torch.UntypedStorage, "_swap_data_ptr_", _swap_members)
