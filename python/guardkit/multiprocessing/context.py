"""Contexts and processes whose channels, and whose arguments, carry guardkit's messages."""

from __future__ import annotations

import multiprocessing
from collections.abc import Callable, Iterable
from multiprocessing import context
from typing import Any

from torch.multiprocessing.spawn import ProcessContext
from torch.multiprocessing.spawn import start_processes as start_stock_processes

from guardkit import _sharing
from guardkit.multiprocessing import _collate, _strategy, connection, pool, queues
from guardkit.multiprocessing._pickling import Parcel

# These classes build on private members, which the type stubs leave out.
_stock: Any = context


def _arrive(settings: tuple[int, bytes], open_parcel: Any, args: tuple[Any, ...]) -> Any:
    _strategy.restore(*settings)
    return open_parcel(*args)


class _ProcessParcel(Parcel):
    """Stands in for what a new process is given, and brings it the sharing strategy."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self.content, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (_strategy.settings(), *super().__reduce__())


class Process(_stock.Process):  # type: ignore[misc]
    """A process of the default start method, whose arguments travel as one message."""

    def _Popen(self, process: Process) -> Any:
        stock: Any = multiprocessing.get_context(self._start_method)
        launch = stock.Process._Popen
        if stock.get_start_method() == "fork":
            return launch(process)
        parcel = _ProcessParcel(process)
        try:
            return launch(parcel)
        finally:
            parcel.close()

    def _bootstrap(self, *args: Any, **kwargs: Any) -> Any:
        _collate.use_pools()
        return super()._bootstrap(*args, **kwargs)

    def join(self, timeout: float | None = None) -> None:
        super().join(timeout)
        if self.exitcode is not None:
            _sharing.trim()  # Nobody else would give back the pages that it held last.


class ForkProcess(Process, _stock.ForkProcess):  # type: ignore[misc]
    _start_method = "fork"
    _after_fork = staticmethod(_stock.ForkProcess._after_fork)


class SpawnProcess(Process, _stock.SpawnProcess):  # type: ignore[misc]
    _start_method = "spawn"
    _after_fork = staticmethod(_stock.SpawnProcess._after_fork)


class ForkServerProcess(Process, _stock.ForkServerProcess):  # type: ignore[misc]
    _start_method = "forkserver"
    _after_fork = staticmethod(_stock.ForkServerProcess._after_fork)


class Context(_stock.BaseContext):  # type: ignore[misc]
    """The standard library's context, with guardkit's channels."""

    def __init__(self, process: type[Process]) -> None:
        self.Process = process
        self._name = process._start_method

    def get_context(self, method: str | None = None) -> Context:
        if method is None and self._name is not None:
            return self
        return _CONTEXTS[multiprocessing.get_context(method).get_start_method()]

    def Pipe(self, duplex: bool = True) -> tuple[connection.Connection, connection.Connection]:
        return connection.Pipe(duplex)

    def Queue(self, maxsize: int = 0) -> queues.Queue:
        return queues.Queue(maxsize, ctx=self.get_context())

    def JoinableQueue(self, maxsize: int = 0) -> queues.JoinableQueue:
        return queues.JoinableQueue(maxsize, ctx=self.get_context())

    def SimpleQueue(self) -> queues.SimpleQueue:
        return queues.SimpleQueue(ctx=self.get_context())

    def Pool(
        self,
        processes: int | None = None,
        initializer: Callable[..., object] | None = None,
        initargs: Iterable[Any] = (),
        maxtasksperchild: int | None = None,
    ) -> pool.Pool:
        return pool.Pool(processes, initializer, initargs, maxtasksperchild, self.get_context())


_CONTEXTS = {
    process._start_method: Context(process)
    for process in (ForkProcess, SpawnProcess, ForkServerProcess)
}

# Follows the standard library's start method, as torch.multiprocessing does.
default = Context(Process)


def _run(index: int, job: Any) -> None:
    function, args = job.content if isinstance(job, Parcel) else job
    function(index, *args)


def start_processes(
    fn: Callable[..., object],
    args: Iterable[Any] = (),
    nprocs: int = 1,
    join: bool = True,
    daemon: bool = False,
    start_method: str = "spawn",
) -> ProcessContext | None:
    """Run fn(index, *args) in `nprocs` processes, as torch.multiprocessing.spawn() does."""
    job = _ProcessParcel((fn, tuple(args)))
    try:
        processes: ProcessContext = start_stock_processes(
            _run, (job,), nprocs, False, daemon, start_method
        )
    finally:
        job.close()
    if not join:
        return processes
    while not processes.join():
        pass
    return None
