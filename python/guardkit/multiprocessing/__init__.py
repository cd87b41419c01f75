"""A stand-in for torch.multiprocessing. docs/sharing.md is the guide."""

import multiprocessing
from multiprocessing import *  # noqa: F403

from torch.multiprocessing import (
    ProcessContext,
    ProcessExitedException,
    ProcessRaisedException,
    SpawnContext,
)

from guardkit._sharing import trim
from guardkit.multiprocessing import connection, context, pool, queues  # type: ignore[no-redef]
from guardkit.multiprocessing._strategy import (
    get_all_sharing_strategies,
    get_sharing_strategy,
    set_sharing_strategy,
)
from guardkit.multiprocessing.context import Process, start_processes  # type: ignore[assignment]

get_context = context.default.get_context
Pipe = context.default.Pipe
Queue = context.default.Queue
JoinableQueue = context.default.JoinableQueue
SimpleQueue = context.default.SimpleQueue
Pool = context.default.Pool
spawn = start_processes

__all__ = [
    "Process",
    "ProcessContext",
    "ProcessExitedException",
    "ProcessRaisedException",
    "SpawnContext",
    "connection",
    "get_all_sharing_strategies",
    "get_sharing_strategy",
    "pool",
    "queues",
    "set_sharing_strategy",
    "spawn",
    "start_processes",
    "trim",
]
__all__ += multiprocessing.__all__
