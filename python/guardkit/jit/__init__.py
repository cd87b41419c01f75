"""Guards for any JIT front-end that is written in Python. See docs/jit.md."""

from guardkit.jit._arrays import Array
from guardkit.jit._dispatcher import Dispatcher
from guardkit.jit._errors import LimitError, SourceError, StaleError
from guardkit.jit._expressions import Expression
from guardkit.jit._snapshot import Snapshot
from guardkit.jit._sources import Source
from guardkit.jit._trace import Checkpoint, Guard, Trace

__all__ = [
    "Array",
    "Checkpoint",
    "Dispatcher",
    "Expression",
    "Guard",
    "LimitError",
    "Snapshot",
    "Source",
    "SourceError",
    "StaleError",
    "Trace",
]
