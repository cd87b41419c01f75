"""Connections that send descriptors along with their messages."""

from __future__ import annotations

import io
import os
import select
import socket
from multiprocessing import connection, reduction
from multiprocessing.connection import wait
from typing import Any

from guardkit import _sharing
from guardkit.multiprocessing import _pickling, _strategy

__all__ = ["Connection", "Pipe", "wait"]

# The class below builds on private members, which the type stubs leave out.
_stock: Any = connection


class Connection(_stock.Connection):  # type: ignore[misc]
    """The standard library's Connection, over a Unix socket that carries guardkit's messages."""

    def send(self, obj: object) -> None:
        self._check_closed()
        self._check_writable()
        _pickling.dumps(obj).send(self._handle)

    def recv(self) -> Any:
        return _pickling.loads(self._receive_message())

    def _receive_message(self) -> _sharing.Message:
        self._check_closed()
        self._check_readable()
        if _strategy.code == _sharing.SHARE_NAME:
            # Opening a name takes a descriptor: lack it while the message is still in the socket.
            os.close(os.dup(self._handle))
        return _sharing.receive_message(self._handle)

    def _send_bytes(self, buf: memoryview) -> None:
        message = _sharing.create_message(_strategy.code)
        message.set_payload(buf)
        message.send(self._handle)

    def _recv_bytes(self, maxsize: int | None = None) -> io.BytesIO | None:
        payload = self._receive_message().payload()
        if maxsize is not None and len(payload) > maxsize:
            return None
        file = io.BytesIO(payload)
        file.seek(0, io.SEEK_END)
        return file

    def _poll(self, timeout: float | None) -> bool:
        poller = select.poll()
        poller.register(self._handle, select.POLLIN)
        return bool(poller.poll(None if timeout is None else max(timeout, 0) * 1000))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (reduction.DupFd(self.fileno()), self.readable, self.writable)


def _rebuild(handle: Any, readable: bool, writable: bool) -> Connection:
    return Connection(handle.detach(), readable, writable)


def Pipe(duplex: bool = True) -> tuple[Connection, Connection]:
    """Return the two ends of a channel. Unless it is duplex, the first only receives."""
    first, second = socket.socketpair()
    first.setblocking(True)
    second.setblocking(True)
    return Connection(first.detach(), writable=duplex), Connection(second.detach(), readable=duplex)
