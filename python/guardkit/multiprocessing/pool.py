"""A Pool that survives a shortage of descriptors or memory."""

import errno
import functools
import time
import warnings
from multiprocessing import pool
from typing import Any

from guardkit.multiprocessing import _pickling
from guardkit.multiprocessing.connection import Connection

__all__ = ["Pool"]

_RETRY_SECONDS = 0.05


def _receive_patiently(reader: Connection) -> Any:
    """The thread that collects results would end on an error, and never deliver another."""
    while True:
        try:
            message = reader._receive_message()
        except (OSError, MemoryError) as error:
            if isinstance(error, OSError) and error.errno != errno.EMFILE:
                raise
            warnings.warn(f"a Pool's result must wait: {error}", RuntimeWarning, stacklevel=1)
            time.sleep(_RETRY_SECONDS)
        else:
            return _pickling.loads(message)


class Pool(pool.Pool):
    """The standard library's Pool. A context's Pool() gives it that context's queues."""

    _outqueue: Any

    def _setup_queues(self) -> None:
        super()._setup_queues()  # type: ignore[misc]
        self._quick_get = functools.partial(_receive_patiently, self._outqueue._reader)
