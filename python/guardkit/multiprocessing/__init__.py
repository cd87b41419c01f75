"""A stand-in for torch.multiprocessing. docs/sharing.md is the guide."""

import multiprocessing
from typing import Any

import torch.multiprocessing
from torch.multiprocessing.spawn import (
    ProcessContext,
    ProcessExitedException,
    ProcessRaisedException,
    SpawnContext,
)

from guardkit._sharing import trim
from guardkit.multiprocessing import connection, context, pool, queues, reductions
from guardkit.multiprocessing._strategy import (
    get_all_sharing_strategies,
    get_sharing_strategy,
    set_sharing_strategy,
)
from guardkit.multiprocessing.context import Process, start_processes

get_context = context.default.get_context
Pipe = context.default.Pipe
Queue = context.default.Queue
JoinableQueue = context.default.JoinableQueue
SimpleQueue = context.default.SimpleQueue
Pool = context.default.Pool
spawn = start_processes

__all__ = [
    "JoinableQueue",
    "Pipe",
    "Pool",
    "Process",
    "ProcessContext",
    "ProcessExitedException",
    "ProcessRaisedException",
    "Queue",
    "SimpleQueue",
    "SpawnContext",
    "connection",
    "get_all_sharing_strategies",
    "get_context",
    "get_sharing_strategy",
    "pool",
    "queues",
    "reductions",
    "set_sharing_strategy",
    "spawn",
    "start_processes",
    "trim",
]
__all__ += [name for name in multiprocessing.__all__ if name not in __all__]


def __getattr__(name: str) -> Any:
    """The other names are those of torch.multiprocessing, mostly the standard library's."""
    if name.startswith("__") or not hasattr(torch.multiprocessing, name):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(torch.multiprocessing, name)


def __dir__() -> list[str]:
    return __all__
