"""Trace: what `build` records its assumptions in."""

import contextlib
import dataclasses
import inspect
import operator
import os
import types
from collections.abc import Callable, Iterator
from traceback import FrameSummary
from typing import Any

from guardkit import _guards
from guardkit._reports import explaining
from guardkit._reports.spelling import spell
from guardkit.jit import _expressions, _lifetime
from guardkit.jit._errors import SourceError
from guardkit.jit._expressions import Expression
from guardkit.jit._nodes import GuardSet, Request
from guardkit.jit._sources import Source
from guardkit.reports import Frame

_MOST_PYTHON_FRAMES = 32
_SCALARS = (type(None), bool, int, float, str)  # One may be an argument too by mere chance.


@dataclasses.dataclass(frozen=True)
class Guard:
    """One assumption of a trace."""

    source: str
    """The name of its source. Of an expression, that of the first."""
    condition: str
    stack: tuple[Frame, ...]
    """Where it was made, outermost first."""

    def __str__(self) -> str:
        return f"{self.source}: {self.condition}"


@dataclasses.dataclass(frozen=True, eq=False)
class Checkpoint:
    """The guards of a trace at one moment. It may be restored any number of times."""

    _owner: GuardSet = dataclasses.field(repr=False)
    _native: "_guards.Checkpoint" = dataclasses.field(repr=False)


def run_build(
    build: Callable[..., Any], trace: "Trace", args: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    """Where the Python stack of a guard begins."""
    return build(trace, *args, **keywords)


def python_stack(most: int = _MOST_PYTHON_FRAMES) -> list[FrameSummary]:
    stack: list[FrameSummary] = []
    frame: types.FrameType | None = inspect.currentframe()
    while frame and frame.f_code is not run_build.__code__ and len(stack) < most:
        module, code = str(frame.f_globals.get("__name__")), frame.f_code
        if not module.startswith("guardkit.jit.") and module != contextlib.__name__:
            line = frame.f_lineno
            stack.append(FrameSummary(code.co_filename, line, code.co_name, lookup_line=False))
        frame = frame.f_back
    return stack[::-1]


class Trace:
    """The guards of one entry. A dispatcher makes it, and it ends when its `build` returns."""

    def __init__(self, guards: GuardSet, names: tuple[str, ...], values: tuple[Any, ...]) -> None:
        self._guards: GuardSet | None = guards
        self._names, self._values = names, values
        self._frames: list[FrameSummary] = []

    def _close(self) -> None:
        self._guards, self._values = None, ()

    def _open(self) -> GuardSet:
        if self._guards is None:
            raise RuntimeError("this trace has ended, since its build has returned")
        return self._guards

    @contextlib.contextmanager
    def _serve(self, source: str, condition: str) -> Iterator[GuardSet]:
        """A request that fails adds no guard."""
        guards = self._open()
        outer, before = guards.request, guards.checkpoint()
        guards.request = Request(source, condition, list(self._frames) or python_stack())
        try:
            yield guards
        except BaseException:
            guards.restore(before)
            raise
        finally:
            guards.request = outer

    def arg(self, name: str) -> Source:
        """The argument for the parameter `name`, or else its default."""
        guards = self._open()
        if name not in self._names:
            known = ", ".join(self._names) or "none"
            raise SourceError(f"there is no argument {spell(name)}: the parameters are {known}")
        index = self._names.index(name)
        node = guards.argument(index, self._names[index], self._values[index])
        return Source(guards, self._serve, node)

    def root(self, object: object, name: str) -> Source:
        """A fixed object, such as a module or a function's globals. Reports call it `name`.

        The entry keeps it alive, unless it is one of the call's arguments: then it goes with it.
        """
        guards = self._open()
        if not isinstance(name, str):
            raise TypeError(f"the name of a root is a str, not {spell(name)}")
        index = next((at for at, each in enumerate(self._values) if each is object), None)
        if index is None or type(object) in _SCALARS:
            return Source(guards, self._serve, guards.root(object, name))
        if _lifetime.has_weak_references(object):
            node = guards.weak_root(object, name)
        else:
            node = guards.argument(index, name, object)
        source = Source(guards, self._serve, node)
        source.identity()
        return source

    def guard(self, expression: Expression) -> bool:
        """Returns the truth of an expression on sources, and guards that it stays."""
        with self._serve("", "") as guards:
            if not isinstance(expression, Expression):
                raise TypeError(
                    f"guard() takes an expression on sources, and got {spell(expression)}:"
                    " that was computed from plain values, so there is nothing to check later"
                )
            return _expressions.require_truth(guards, expression)

    def checkpoint(self) -> Checkpoint:
        """Notes which guards the trace has now, in constant time."""
        guards = self._open()
        return Checkpoint(guards, guards.checkpoint())

    def _unwrap(self, checkpoint: Checkpoint) -> "_guards.Checkpoint":
        if not isinstance(checkpoint, Checkpoint):
            raise TypeError(f"a checkpoint is needed, not {spell(checkpoint)}")
        if checkpoint._owner is not self._guards:
            raise ValueError("the checkpoint is of another trace")
        return checkpoint._native

    def diff(self, checkpoint: Checkpoint) -> list[Guard]:
        """The guards that the trace has and `checkpoint` lacks, oldest first."""
        guards = self._open()
        added = (guards.notes[at].request for at in guards.since(self._unwrap(checkpoint)))
        return [
            Guard(source, condition, tuple(map(_as_frame, stack)))
            for source, condition, stack in {id(each): each for each in added}.values()
        ]

    def restore(self, checkpoint: Checkpoint) -> None:
        """Makes the guards those of `checkpoint`. Sources stay usable."""
        self._open().restore(self._unwrap(checkpoint))

    @contextlib.contextmanager
    def frame(self, file: str, line: int, function: str) -> Iterator[None]:
        """Guards that are added inside belong to this line of the traced program. Frames nest."""
        self._open()
        if not isinstance(function, str):
            raise TypeError(f"the name of a function is a str, not {spell(function)}")
        if not 0 <= operator.index(line) < 1 << 32:
            raise ValueError(f"{line} is not the number of a line")
        self._frames.append(FrameSummary(os.fsdecode(file), line, function, lookup_line=False))
        try:
            yield
        finally:
            self._frames.pop()


def _as_frame(summary: FrameSummary) -> Frame:
    return explaining.frame_at(summary.filename, summary.lineno or 0, summary.name)
