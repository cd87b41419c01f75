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

    _overflow: _sharing.Overflow | None = None

    def send(self, obj: object) -> None:
        self._check_closed()
        self._check_writable()
        _pickling.dumps(obj).send(self._handle, self._overflow)

    def recv(self) -> Any:
        return _pickling.loads(self._receive_message())

    def _send_message(self, message: _sharing.Message) -> None:
        message.send(self.fileno(), self._overflow)

    def _try_send_message(self, message: _sharing.Message) -> bool:
        return message.try_send(self.fileno(), self._overflow)

    def _receive_message(self) -> _sharing.Message:
        self._check_closed()
        self._check_readable()
        if _strategy.code == _sharing.SHARE_NAME:
            # Decoding a named segment takes a descriptor. If there is none, fail now, while the
            # message is still in the socket.
            os.close(os.dup(self._handle))
        return _sharing.receive_message(self._handle)

    def _send_bytes(self, buf: memoryview) -> None:
        message = _sharing.create_message(_strategy.code)
        message.set_payload(buf)
        message.send(self._handle, self._overflow)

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

    def _close(self) -> None:
        self._overflow = None
        super()._close()

    def __reduce__(self) -> tuple[Any, ...]:
        overflow = self._overflow and reduction.DupFd(self._overflow.descriptor)
        return _rebuild, (reduction.DupFd(self.fileno()), self.readable, self.writable, overflow)


def _rebuild(handle: Any, readable: bool, writable: bool, overflow: Any = None) -> Connection:
    end = Connection(handle.detach(), readable, writable)
    end._overflow = overflow and _sharing.open_overflow(overflow.detach())
    return end


def Pipe(duplex: bool = True) -> tuple[Connection, Connection]:
    """Return the two ends of a channel. Unless it is duplex, the first only receives.

    It holds at least as many unread messages as the standard library's. That is a socket too if it
    is duplex, and otherwise a pipe, which holds far more small ones: hence the overflow.
    """
    overflow = None if duplex else _sharing.open_overflow()
    sockets = socket.socketpair()
    for each in sockets:
        each.setblocking(True)
        # Linux doubles the size that it is given, which makes up for our longer messages.
        size = each.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF)
        each.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, size)
    first = Connection(sockets[0].detach(), writable=duplex)
    second = Connection(sockets[1].detach(), readable=duplex)
    second._overflow = overflow
    return first, second
