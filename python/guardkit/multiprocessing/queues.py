"""Queues whose put() raises, where the standard library's would drop the object later."""

from __future__ import annotations

import collections
import errno
import time
from multiprocessing import queues
from queue import Empty, Full
from typing import Any

from guardkit import _sharing
from guardkit.multiprocessing import _pickling
from guardkit.multiprocessing.connection import Connection, Pipe

__all__ = ["JoinableQueue", "Queue", "SimpleQueue"]

# These classes build on private members, which the type stubs leave out.
_stock: Any = queues


def _use_sockets(queue: Any) -> None:
    queue._reader.close()
    queue._writer.close()
    queue._reader, queue._writer = Pipe(duplex=False)
    queue._poll = queue._reader.poll


class _Backlog(collections.deque[_sharing.Message]):
    """The messages that wait for the feeder thread. Each stays until it has been sent."""

    def __init__(self, writer: Connection) -> None:
        super().__init__()
        self._writer = writer
        self.stall: str | None = None  # Why the first message cannot be sent for now.

    def send_first(self, _token: bytes) -> None:
        try:
            while not self._try_first():
                pass
        finally:
            self.stall = None
            self.popleft()

    def _try_first(self) -> bool:
        try:
            self._writer._send_message(self[0])
        except OSError as error:
            if error.errno != errno.EMFILE:
                raise
            self.stall = error.strerror  # The send has already waited, and wrote nothing.
            return False
        return True


class Queue(_stock.Queue):  # type: ignore[misc]
    """put() encodes the object at once, and leaves it to the feeder only if it would block."""

    def __init__(self, maxsize: int = 0, *, ctx: Any) -> None:
        super().__init__(maxsize, ctx=ctx)
        _use_sockets(self)
        self._reset()

    def _reset(self, after_fork: bool = False) -> None:
        super()._reset(after_fork)
        if after_fork:
            self._backlog.clear()  # They are the parent's to send, and hold memory.
        self._backlog: _Backlog = _Backlog(self._writer)
        self._has_put = False
        # The standard feeder thread pickles what is in its buffer, and calls _send_bytes. Our
        # messages are not pickles, so the buffer gets a None for each message in the backlog.
        self._send_bytes = self._backlog.send_first

    def _check_open(self) -> None:
        if self._closed:
            raise ValueError(f"Queue {self!r} is closed")

    def put(self, obj: object, block: bool = True, timeout: float | None = None) -> None:
        self._check_open()
        if stall := self._backlog.stall:
            raise OSError(errno.EMFILE, stall)
        if not self._sem.acquire(block, timeout):
            raise Full
        try:
            self._enqueue(_pickling.dumps(obj))
        except BaseException:
            self._sem.release()
            raise

    def _enqueue(self, message: _sharing.Message) -> None:
        with self._notempty:
            self._has_put = True
            if not self._backlog and self._wlock.acquire(False):
                try:
                    if self._writer._try_send_message(message):
                        return
                finally:
                    self._wlock.release()
            if self._thread is None:
                self._start_thread()
            self._backlog.append(message)
            self._buffer.append(None)
            self._notempty.notify()

    def close(self) -> None:
        # The standard queue's ends are closed by its feeder, which its first put() starts.
        with self._notempty:
            if self._has_put and self._thread is None:
                self._reader.close()
                self._writer.close()
        super().close()

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        self._check_open()
        if not block:
            timeout = 0
        if not self._rlock.acquire(False):
            start = time.monotonic()
            if not self._rlock.acquire(True, timeout):
                raise Empty
            timeout = timeout and timeout - (time.monotonic() - start)
        try:
            if timeout is not None and not self._reader._poll(timeout):
                raise Empty
            message = self._reader._receive_message()
            self._sem.release()
        finally:
            self._rlock.release()
        return _pickling.loads(message)


class JoinableQueue(Queue, _stock.JoinableQueue):  # type: ignore[misc]
    """A Queue with task_done() and join()."""

    def _enqueue(self, message: _sharing.Message) -> None:
        with self._cond:
            super()._enqueue(message)
            self._unfinished_tasks.release()


class SimpleQueue(_stock.SimpleQueue):  # type: ignore[misc]
    """A locked Pipe."""

    def __init__(self, *, ctx: Any) -> None:
        super().__init__(ctx=ctx)
        _use_sockets(self)

    def put(self, obj: object) -> None:
        message = _pickling.dumps(obj)
        with self._wlock:
            self._writer._send_message(message)

    def get(self) -> Any:
        return _pickling.loads(self._take())

    def _take(self) -> _sharing.Message:
        with self._rlock:
            message: _sharing.Message = self._reader._receive_message()
        return message
