from collections.abc import Callable
from traceback import FrameSummary
from typing import Any, NewType, final

Source = NewType("Source", object)

class DisagreementError(RuntimeError): ...

@final
class Trace:
    """A tracing context, in which the sources and guards of one entry are registered."""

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
    ) -> None:
        """`kind` is a row of the leaf tables."""
    def finish(self, witnessed: bool, verified: bool, /) -> Checker: ...

@final
class Checker:
    """Whether the guards hold for a frame's locals."""

    @property
    def running(self) -> int:
        """The checks that are under way."""
    def __call__(self, scope: dict[str, Any], /) -> bool: ...
    def failed_guard(self, scope: dict[str, Any], /) -> str | None:
        """Check, and name a guard that does not hold."""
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
    @property
    def ask(self) -> Callable[[object], bool]: ...

def bind_torch(library: str, tensor_base: type, layout: object, /) -> None:
    """Resolve PyTorch's symbols, and take the layout of its tensors."""

def watch_dicts() -> None:
    """Take one of CPython's dict watchers."""

def tensor_fields(
    tensor: object, /
) -> tuple[tuple[int, ...], tuple[int, ...], int, int, bool] | None:
    """Sizes, strides, storage offset, dispatch keys and requires_grad, where fields tell."""

def totals() -> tuple[int, int, int]:
    """The witness hits, plan runs and misses of all checkers so far."""

def allocated_bytes() -> int:
    """The memory that the C library holds for all checkers and traces."""
