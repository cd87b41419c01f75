from collections.abc import Callable
from traceback import FrameSummary
from types import CodeType, FunctionType, MethodType
from typing import Any, NewType, Protocol, Self, final, overload

__version__: str

Source = NewType("Source", object)
Checkpoint = NewType("Checkpoint", object)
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

class _Explainer(Protocol):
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
        explainer: _Explainer,
        /,
    ) -> Report: ...
    def nearest(self) -> str: ...
    @staticmethod
    def requirements(checker: Checker, explainer: _Explainer, /) -> Requirements:
        """What its guards require, as text that outlives them."""
    def compare(
        self, before: Checker | Checks | Requirements, after: Checker | Checks, /
    ) -> None: ...
    def text(self) -> str: ...
    def json(self) -> str: ...

def list_guards(checker: Checker | Checks, explainer: _Explainer, /) -> str:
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

# For guardkit.jit. The scope of its checks is a call's bound arguments, given here as a tuple.

def argument_source(index: int, name: str, /) -> Source: ...
def root_source(value: object, name: str, /) -> Source:
    """It knows `value` by its address, so the caller keeps that alive."""

def expression_nodes(postfix: list[tuple[str, Any]], /) -> bytes:
    """The array of gk_expr_node for pairs of an operation's name and its value."""

def take_checkpoint(trace: Trace, /) -> Checkpoint: ...
def restore_checkpoint(trace: Trace, checkpoint: Checkpoint, /) -> None: ...
def diff_checkpoints(later: Checkpoint, earlier: Checkpoint, /) -> list[int]:
    """The addresses of the guards that `later` has and `earlier` lacks."""

def lower_guards(trace: Trace, /) -> Checks: ...
def evaluate_checks(checks: Checks, arguments: tuple[Any, ...], /) -> bool:
    """By the reference evaluator."""

def bind_numpy(ndarray: type, /) -> None: ...
def read_array(value: object, reader: int, element_bytes: int, /) -> tuple[Any, ...] | None:
    """Code, dtype, sizes, strides and address, as in arrays/array.h; or None for another sort."""

@final
class ArrayPattern:
    """The argument of an array guard."""

    def __new__(
        cls,
        class_id: int,
        reader: int,
        describe: Callable[[Any], tuple[Any, ...]],
        element_bytes: int,
        code: tuple[int, int],
        dtype: object,
        dimensions: tuple[tuple[int, int, int], ...],
        address: tuple[int, int, bool],
        /,
    ) -> ArrayPattern:
        """A dimension is its size, its stride and the one that it encloses. `address` is a mask,
        bits, and whether the masked address is to equal them."""

@final
class Entry:
    """An entry of a Cache. Calling it, as a weak reference does, removes it."""

    @property
    def hits(self) -> int: ...
    @property
    def kept(self) -> Any:
        """None once it has been removed."""
    @property
    def dead(self) -> object:
        """What it was first called with."""
    def __call__(self, reference: object, /) -> None: ...

@final
class Cache:
    """A gk_cache."""

    def __new__(
        cls, frame_id: int, limit: int, witnessed: bool, verified: bool, repeats_last_hit: bool, /
    ) -> Cache: ...
    @property
    def additions(self) -> int:
        """How many entries have ever been added."""
    def find(self, arguments: tuple[Any, ...], /) -> Any:
        """The target of the oldest entry whose guards hold, or None."""
    def begin(self) -> str | None:
        """A new compile id, or None at the limit."""
    def add(
        self, compile_id: str, checks: Checks, target: object, kept: object, watches: bool, /
    ) -> Entry | None:
        """None at the limit. `kept` lives for as long as the checks can run. `watches` says that
        the entry will be the callback of weak references."""
    def clear(self) -> None:
        """Remove all entries, and those that have been begun."""

class Dispatcher:
    """Binds a call to the parameters of `signature` after the first `skipped`, and passes it on to
    the target that `cache` finds, or else to what `on_miss` returns."""

    def __init__(
        self, cache: Cache, signature: FunctionType, skipped: int, on_miss: Callable[..., Any], /
    ) -> None: ...
    @overload
    def __get__(self, instance: None, owner: type | None = None, /) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None, /) -> MethodType: ...

# ---- Direct calls ----

@final
class Entrance:
    """What is kept for one function that torch.compile has returned."""

    @property
    def equal_backends(self) -> list[object]:
        """Those whose entries it may use, each itself or by a weak reference."""
    @property
    def other_backends(self) -> list[object]: ...

@final
class DirectEntry:
    """What is kept for one cache entry."""

    @property
    def checker(self) -> Checker | None: ...
    @property
    def is_verified(self) -> bool: ...
    @property
    def body(self) -> FunctionType | None:
        """Of its recipe, once it has one."""
    @property
    def calls(self) -> int:
        """Those that went direct."""
    @property
    def obstacle(self) -> str | None:
        """Why its function's latest call went the ordinary way, if it was the first entry then."""
    @property
    def noted(self) -> int:
        """When that was, or the latest direct call: a number that rises. Zero before either."""
    def close(self) -> None: ...

@final
class Graph:
    """Loads a graph's inputs from the locals that it is called with, and calls `target`."""

    def __new__(
        cls,
        inputs: tuple[object, ...],
        target: Callable[..., Any],
        is_boxed: bool,
        inference: tuple[object, ...] | None,
        flushes_metrics: bool,
        may_have_callback: bool,
        /,
    ) -> Graph: ...
    def __call__(self, *values: object) -> Any: ...

def bind_frame_cache(layout: object, code: CodeType, /) -> None:
    """Take the layout of Dynamo's cache. `code` has one, and nobody else's extra data."""

def read_frame_cache(
    code: CodeType, region: int, /
) -> tuple[list[tuple[int, int, int]], int, bool, bool, bool] | None:
    """The ids of each entry's guard manager, code and backend; their count; the cache's flags."""

def bind_direct(bindings: object, /) -> None: ...
def attach_entry(
    guard_manager: object, checker: Checker, parameters: tuple[str, ...], is_verified: bool, /
) -> DirectEntry: ...
def take_over_wrapper(
    wrapper: FunctionType,
    obstacle: str | None,
    region: int,
    is_fullgraph: bool,
    contexts: tuple[Callable[[], Callable[[], object]], ...],
    /,
) -> None:
    """`contexts` are entered around a body that calls out. Each returns its own undoing."""

def take_over_module_call(function: object, /) -> None: ...
def take_over_resume(function: object, /) -> None: ...
def observe(function: Callable[..., Any], listener: Callable[[Any], object], /) -> None:
    """Give `listener` the result of every later call of a Python or a built-in function."""

def note_changed_settings(_: object, /) -> None: ...
def forget_indexes(_: object, /) -> None: ...
def tensor_size(tensor: Any, dimension: int, /) -> Any:
    """tensor.size(dimension)"""

def direct_calls() -> int: ...
