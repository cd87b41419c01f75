"""A Pool that survives a shortage of descriptors or memory.

In the standard library's, a task or result that cannot be rebuilt ends the worker or thread that
read it, and its job never finishes. Here the job fails with that error.
"""

import errno
import functools
import pickletools
import time
import warnings
from multiprocessing import pool
from typing import Any, NoReturn

from guardkit import _sharing
from guardkit.multiprocessing import _pickling, queues
from guardkit.multiprocessing.connection import Connection

__all__ = ["Pool"]

_RETRY_SECONDS = 0.05


def _job_of(message: _sharing.Message) -> tuple[Any, Any]:
    """The job's number and the position in it, with which every task and result begins."""
    operations = pickletools.genops(message.payload())
    numbers = (value for code, value, _ in operations if pickletools.pyint in code.stack_after)
    return next(numbers), next(numbers)


def _raise(error: Exception) -> NoReturn:
    raise error


class _Tasks(queues.SimpleQueue):
    def get(self) -> Any:
        try:
            message = self._take()
        except MemoryError:
            # No other worker could get a task that has left the socket, so its job fails below.
            if (message := self._reader._take_unmapped()) is None:
                raise
        try:
            return _pickling.loads(message)
        except Exception as error:
            return *_job_of(message), _raise, (error.with_traceback(None),), {}


def _receive_patiently(reader: Connection) -> _sharing.Message:
    while True:
        try:
            return reader._receive_message()
        except (OSError, MemoryError) as error:
            if isinstance(error, OSError) and error.errno != errno.EMFILE:
                raise
            warnings.warn(f"a Pool's result must wait: {error}", RuntimeWarning, stacklevel=1)
            time.sleep(_RETRY_SECONDS)


def _receive_result(reader: Connection) -> Any:
    message = _receive_patiently(reader)
    try:
        return _pickling.loads(message)
    except Exception as error:
        return *_job_of(message), (False, error.with_traceback(None))


class Pool(pool.Pool):
    """The standard library's Pool, over guardkit's channels."""

    _ctx: Any

    def _setup_queues(self) -> None:
        self._inqueue = _Tasks(ctx=self._ctx)
        self._outqueue = queues.SimpleQueue(ctx=self._ctx)
        self._quick_put = self._inqueue._writer.send
        self._quick_get = functools.partial(_receive_result, self._outqueue._reader)
