from collections.abc import Callable
from traceback import FrameSummary
from typing import Any, NewType, Protocol, final

Source = NewType("Source", object)
Checks = NewType("Checks", object)
Requirements = NewType("Requirements", object)

class DisagreementError(RuntimeError): ...

@final
class Trace:
    """A tracing context, in which the sources and guards of one entry are registered."""

    def __init__(self, earlier: Checker = ..., /) -> None:
        """A guard that `earlier` has too, with the same stack, is kept once for both."""

    def source(
        self, base: Source | None, kind: str, operands: tuple[object, ...], name: str, /
    ) -> Source:
        """`kind` is a row of the accessor tables. `name` has "{}" for the name of `base`."""
    def guard(
        self,
        sources: list[Source],
        kind: str,
        arguments: tuple[object, ...],
        stack: list[FrameSummary] | None,
        /,
    ) -> int:
        """`kind` is a row of the leaf tables. Returns the address of the guard."""
    def finish(self, witnessed: bool, verified: bool, /) -> Checker: ...

@final
class Checker:
    """Whether the guards hold for a frame's locals."""

    @property
    def running(self) -> int:
        """The checks that are under way."""
    @property
    def hits(self) -> int:
        """The checks that have passed."""
    def __call__(self, scope: dict[str, Any], /) -> bool: ...
    def failed_guard(self, scope: dict[str, Any], /) -> str | None:
        """Check, and name a guard that does not hold."""
    def words(self) -> bytes:
        """The addresses that its latest witnesses compare, as an array of pointers."""
    def close(self) -> None:
        """Free the guards, as soon as no check is running."""

@final
class TensorMatch:
    """The argument of a tensor guard. None stands for any extent; `ask` is Dynamo's leaf."""

    def __new__(
        cls,
        tensor_class: type,
        sizes: tuple[int | None, ...],
        strides: tuple[int | None, ...],
        ask: Callable[[object], bool],
        /,
    ) -> TensorMatch: ...

# The members of a gk_finding: six texts that may be None, and a stack.
_Finding = tuple[Any, ...]

class _Speaker(Protocol):
    """The callbacks of a gk_report_host. Where one raises, the library speaks instead."""

    def spell(self, value: Any, /) -> str: ...
    def name(self, source: str, /) -> str: ...
    def read_line(self, file: str, line: int, /) -> str: ...
    def explain(
        self,
        entry: int,
        guard: int,
        kind: str,
        args: list[Any],
        sources: list[str],
        values: list[Any] | None,
        /,
    ) -> list[Any]:
        """Returns findings. `entry` and `guard` are addresses."""

@final
class Report:
    """A gk_miss. Each entry is a compile id, with its checker or what became of it."""

    def __new__(
        cls,
        function: str,
        compile_id: str | None,
        scope: dict[str, Any] | tuple[Any, ...],
        entries: tuple[tuple[str, Checker | Checks | _Finding], ...],
        speaker: _Speaker,
        /,
    ) -> Report: ...
    def nearest(self) -> str: ...
    @staticmethod
    def requirements(checker: Checker, speaker: _Speaker, /) -> Requirements:
        """What its guards require, as text that outlives them."""
    def compare(
        self, before: Checker | Checks | Requirements, after: Checker | Checks, /
    ) -> None: ...
    def text(self) -> str: ...
    def json(self) -> str: ...

def list_guards(checker: Checker | Checks, speaker: _Speaker, /) -> str:
    """What each guard requires, as JSON."""

def bind_torch(library: str, tensor_base: type, layout: object, /) -> None:
    """Resolve PyTorch's symbols, and take the layout of its tensors."""

def watch_dicts() -> None:
    """Make witnesses possible. From CPython 3.12 this takes one of its dict watchers."""

def tensor_fields(
    tensor: object, /
) -> tuple[tuple[int, ...], tuple[int, ...], int, int, bool] | None:
    """Sizes, strides, storage offset, dispatch keys and requires_grad, where fields tell."""

def totals() -> tuple[int, int, int]:
    """The witness hits, plan runs and misses of all checkers so far."""

def allocated_bytes() -> int:
    """The memory that the C library holds for all checkers and traces."""

def limit_sigterm(seconds: int, /) -> None:
    """SIGTERM still goes to Python's handler, and ends the process this long after it comes."""

def end_by_sigterm_in(seconds: int, /) -> None:
    """Move that deadline."""
