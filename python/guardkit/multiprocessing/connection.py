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
from guardkit.multiprocessing import _overflow, _pickling, _strategy

__all__ = ["Connection", "Pipe", "wait"]

# The class below builds on private members, which the type stubs leave out.
_stock: Any = connection


class Connection(_stock.Connection):  # type: ignore[misc]
    """The standard library's Connection, over a Unix socket that carries guardkit's messages."""

    _lane: _overflow.Lane | None = None
    # A message that had to leave the socket before there was room to map it, and who took it.
    _unmapped: tuple[_sharing.Message, int] | None = None

    def send(self, obj: object) -> None:
        self._check_closed()
        self._check_writable()
        self._send_message(_pickling.dumps(obj))

    def recv(self) -> Any:
        return _pickling.loads(self._receive_message())

    def _destination(self) -> tuple[int, _sharing.Overflow | None, int]:
        if (lane := self._lane) is None:
            return self.fileno(), None, 0
        return self.fileno(), lane.overflow.native, lane.number

    def _send_message(self, message: _sharing.Message) -> None:
        message.send(*self._destination())

    def _try_send_message(self, message: _sharing.Message) -> bool:
        return message.try_send(*self._destination())

    def _receive_message(self) -> _sharing.Message:
        self._check_closed()
        self._check_readable()
        if _strategy.code == _sharing.SHARE_NAME:
            # Decoding a named segment takes a descriptor. If there is none, fail now, while the
            # message is still in the socket.
            os.close(os.dup(self._handle))
        message = self._take_unmapped() or _sharing.receive_message(self._handle)
        try:
            message.map()
        except MemoryError:
            self._unmapped = message, os.getpid()
            raise
        return message

    def _take_unmapped(self) -> _sharing.Message | None:
        unmapped, self._unmapped = self._unmapped, None
        return unmapped[0] if unmapped and unmapped[1] == os.getpid() else None

    def _send_bytes(self, buf: memoryview) -> None:
        message = _sharing.create_message(_strategy.code)
        message.set_payload(buf)
        self._send_message(message)

    def _recv_bytes(self, maxsize: int | None = None) -> io.BytesIO | None:
        payload = self._receive_message().payload()
        if maxsize is not None and len(payload) > maxsize:
            return None
        file = io.BytesIO(payload)
        file.seek(0, io.SEEK_END)
        return file

    def _poll(self, timeout: float | None) -> bool:
        if self._unmapped and self._unmapped[1] == os.getpid():
            return True
        poller = select.poll()
        poller.register(self._handle, select.POLLIN)
        return bool(poller.poll(None if timeout is None else max(timeout, 0) * 1000))

    def _close(self) -> None:
        self._lane = self._unmapped = None
        super()._close()

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (reduction.DupFd(self.fileno()), self.readable, self.writable, self._lane)


def _rebuild(
    handle: Any, readable: bool, writable: bool, lane: _overflow.Lane | None = None
) -> Connection:
    end = Connection(handle.detach(), readable, writable)
    end._lane = lane
    return end


def Pipe(duplex: bool = True) -> tuple[Connection, Connection]:
    """Return the two ends of a channel. Unless it is duplex, the first only receives.

    It holds at least as many unread messages as the standard library's. That is a socket too if it
    is duplex, and otherwise a pipe, which holds far more small ones: hence the overflow.
    """
    lane = None if duplex else _overflow.new_lane()
    sockets = socket.socketpair()
    for each in sockets:
        each.setblocking(True)
        # Linux doubles the size that it is given, which makes up for our longer messages.
        size = each.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF)
        each.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, size)
    first = Connection(sockets[0].detach(), writable=duplex)
    second = Connection(sockets[1].detach(), readable=duplex)
    second._lane = lane
    return first, second
