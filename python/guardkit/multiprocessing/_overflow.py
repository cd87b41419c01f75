"""Gives each one-way channel a lane of an overflow, where small messages wait for a full socket.

Channels share overflows, or each would cost a descriptor more than the standard library's. An
overflow is closed with the last of its channels.
"""

from __future__ import annotations

import os
import threading
import weakref
from multiprocessing import reduction
from typing import Any, NamedTuple

from guardkit import _sharing

_MAX_LANES = 64  # GK_OVERFLOW_MAX_LANES


class _Overflow:
    """A pickle carries its descriptor once, however many of its lanes are in it."""

    def __init__(self, native: _sharing.Overflow, free_lanes: int) -> None:
        self.native = native
        self.free_lanes = free_lanes  # Only the process that made it hands them out.
        _open[os.fstat(native.descriptor).st_ino] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (reduction.DupFd(self.native.descriptor),)


class Lane(NamedTuple):
    overflow: _Overflow
    number: int


_open: weakref.WeakValueDictionary[int, _Overflow] = weakref.WeakValueDictionary()  # By inode.
_lock = threading.RLock()


def _after_fork() -> None:
    _lock._at_fork_reinit()  # type: ignore[attr-defined]
    for overflow in _open.values():
        overflow.free_lanes = 0


os.register_at_fork(after_in_child=_after_fork)


def _rebuild(handle: Any) -> _Overflow:
    descriptor = handle.detach()
    with _lock:
        if (overflow := _open.get(os.fstat(descriptor).st_ino)) is None:
            return _Overflow(_sharing.open_overflow(descriptor), free_lanes=0)
    os.close(descriptor)
    return overflow


def new_lane() -> Lane | None:
    """Return a lane that no channel has had, or None if `ulimit -f` allows no overflow."""
    with _lock:
        overflows = list(_open.values())
        overflow = next((each for each in overflows if each.free_lanes), None)
        if overflow is None:
            # Lanes take address space, so their number grows with the overflows in use.
            native = _sharing.create_overflow(min(2 ** len(overflows), _MAX_LANES))
            if native is None:
                return None
            overflow = _Overflow(native, native.lanes)
        overflow.free_lanes -= 1
        return Lane(overflow, overflow.free_lanes)
