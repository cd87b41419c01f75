"""Dispatcher: a function that is built again whenever its guards do not hold.

A hit is all in C, in native/jit/dispatcher.c. This is what happens on a miss.
"""

import contextlib
import functools
import inspect
import operator
import sys
import threading
import types
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from guardkit import _guards
from guardkit._reports import explaining, journal
from guardkit._reports.findings import harmless
from guardkit._reports.spelling import class_name, spell
from guardkit.jit import _entries, _lifetime, _signature, _trace
from guardkit.jit._errors import LimitError
from guardkit.jit._nodes import GuardSet
from guardkit.reports import Frame, Miss

R = TypeVar("R")

MOST_ENTRIES = 4096
_DEATHS_KEPT = 8
_MOST_EXPLAINED = 64  # Of the newest entries, so that a miss does not slow down with their number.
_PATIENCE = 2.0  # Seconds for which a miss waits for another thread's build.


def _place_of(function: Any) -> journal.Place:
    function = inspect.unwrap(function)
    while isinstance(function, functools.partial):
        function = inspect.unwrap(function.func)
    name = getattr(function, "__qualname__", None) or class_name(type(function))
    call = inspect.getattr_static(type(function), "__call__", None)
    code = getattr(function, "__code__", None) or getattr(call, "__code__", None)
    file, line = (code.co_filename, code.co_firstlineno) if code else ("", 0)
    return journal.Place(name, file, line, name)


class _Explanation:
    """The library's report on a miss. Making one must not stop the program."""

    def __init__(
        self, records: list[_entries.Record], compile_id: str | None, values: tuple[Any, ...]
    ) -> None:
        self.entries, records = len(records), records[-_MOST_EXPLAINED:]
        self._live = {each.compile_id: kept.guards for each in records if (kept := each.kept)}
        self._explainer = _entries.Explainer(self._live.values(), values)
        self._report = None
        states = tuple(
            (each.compile_id, state)
            for each in records
            if (state := g.checks if (g := self._live.get(each.compile_id)) else each.death)
        )
        if states:
            with harmless:
                self._report = _guards.Report("", compile_id, values, states, self._explainer)

    def compare(self, after: _entries.Guards) -> None:
        if self._report and (before := self._live.get(self._report.nearest())):
            self._explainer.entries.append(after)
            with harmless:
                self._report.compare(before.checks, after.checks)

    def json(self) -> str | None:
        return self._report.json() if self._report else None


class _Builder:
    def __init__(
        self,
        build: Callable[..., Any],
        limit: int,
        fallback: Callable[..., Any] | None,
        wraps: Callable[..., Any] | None,
        repeats_last_hit: bool,
    ) -> None:
        self.build, self.limit, self.fallback = build, limit, fallback
        self.parameters = _signature.parameters_of(wraps or build, 0 if wraps else 1)
        self.place = _place_of(wraps or build)
        self.cache = _entries.make_cache(limit, repeats_last_hit)
        self._records: dict[str, _entries.Record] = {}
        self._turn = threading.RLock()

    def records(self) -> list[_entries.Record]:
        """Of the entries, and of the last few that went with their objects."""
        gone = [each for each in list(self._records.values()) if not each.kept]
        recent = [each.compile_id for each in gone if each.death][-_DEATHS_KEPT:]
        for each in gone:
            if each.compile_id not in recent:
                self._records.pop(each.compile_id, None)
        return list(self._records.values())

    def clear(self) -> None:
        self.cache.clear()
        self._records.clear()

    def target_of_any_call(self) -> Any:
        code = self.parameters.function.__code__
        values, additions = (None,) * len(self.parameters.names(code)), self.cache.additions
        target = self.cache.find(values)
        return self.on_miss((), {}, code, values, additions) if target is None else target

    @contextlib.contextmanager
    def _in_turn(self) -> Iterator[None]:
        """Threads that miss together should build once. But a build may itself be waiting for
        this thread, or be lost in a fork, so the wait has an end."""
        has_turn = self._turn.acquire(timeout=_PATIENCE)
        try:
            yield
        finally:
            if has_turn:
                self._turn.release()

    def on_miss(
        self,
        args: tuple[Any, ...],
        keywords: dict[str, Any],
        code: types.CodeType | None,
        values: tuple[Any, ...],
        additions: int,
    ) -> Any:
        """Returns what is to be called. `values` are the arguments as they bind to `code`, which is
        None if they do not. `additions` were the cache's when the lookup began."""
        if code is None:
            raise self.parameters.refusal(self.place.function, args, keywords)
        call = _Call(self, code, values, additions)
        if sys.is_finalizing():  # Reports need imports, which no longer work.
            with self._tracing(call, args, keywords) as (_, target):
                return target
        _lifetime.release_unused()
        # The journal calls the user's listeners, so it hears of the outcome after the turn.
        with contextlib.ExitStack() as afterwards, self._in_turn():
            if (target := call.newer_target()) is not None:
                return target
            if compile_id := self.cache.begin():
                return self._compile(call, compile_id, args, keywords, afterwards)
        return self._refuse(values)

    @contextlib.contextmanager
    def _tracing(
        self, call: "_Call", args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Iterator[tuple[GuardSet, Any]]:
        """Runs `build`. The objects that its guards know stay alive until the block ends."""
        with contextlib.closing(GuardSet()) as traced:
            trace = _trace.Trace(traced, self.parameters.names(call.code), call.values)
            try:
                target = _trace.run_build(self.build, trace, args, keywords)
            finally:
                trace._close()
            if not callable(target):
                raise TypeError(f"build must return a callable, and returned {spell(target)}")
            yield traced, target

    def _compile(
        self,
        call: "_Call",
        compile_id: str,
        args: tuple[Any, ...],
        keywords: dict[str, Any],
        afterwards: contextlib.ExitStack,
    ) -> Any:
        caller = explaining.calling_line()
        explanation = _Explanation(self.records(), compile_id, call.values)
        compiling = journal.Compiling(self.place, compile_id, caller)
        outcome, meter = "failed", None
        try:
            with self._tracing(call, args, keywords) as (traced, target):
                guards, outcome = _entries.Guards(traced), "skipped"
                is_wanted = call.is_current() and call.newer_target() is None
                record = is_wanted and _entries.add_entry(
                    self.cache, compile_id, traced, guards, target
                )
                if record and (kept := record.kept):
                    self._records[compile_id], outcome = record, "compiled"
                    meter = journal.Meter(record.entry, self.place, guards.listing)
                    kept.others.append(meter)
                explanation.compare(guards)
                return target
        finally:
            miss = self._miss(explanation, caller, compiling.seconds, outcome)
            afterwards.callback(compiling.finish, outcome, miss, meter)

    def _miss(
        self, explanation: _Explanation, caller: Frame | None, seconds: float, outcome: str
    ) -> Miss | None:
        if not (report := explanation.json()):
            return None
        return explaining.make_miss(
            self.place,
            report,
            caller,
            outcome="refused" if outcome == "failed" else "recompiled",
            reason="Its build raised" if outcome == "failed" else None,
            seconds=seconds,
            entries=explanation.entries,
        )

    def _refuse(self, values: tuple[Any, ...]) -> Any:
        is_explained = self.fallback is None or journal.wants_causes(self.place)
        miss = explaining.make_miss(
            self.place,
            _Explanation(self.records(), None, values).json() if is_explained else None,
            explaining.calling_line(),
            outcome="refused" if self.fallback is None else "eager",
            reason=f"It reached its limit of {self.limit}",
            entries=self.limit,
        )
        with journal.lock:
            journal.account_of(self.place).limit = f"its limit of {self.limit}"
        journal.add_miss(miss)
        if self.fallback is None:
            raise LimitError(miss)
        return self.fallback


class _Call:
    """A call that has missed. Other threads and inner calls may add entries meanwhile."""

    def __init__(
        self, builder: _Builder, code: types.CodeType, values: tuple[Any, ...], additions: int
    ) -> None:
        self._cache, self._function = builder.cache, builder.parameters.function
        self.code, self.values, self._additions = code, values, additions

    def is_current(self) -> bool:
        """Whether the arguments are where the cache's entries look for them."""
        return self._function.__code__ is self.code

    def newer_target(self) -> Any:
        """That of an entry which has been added since the last lookup, and serves the call."""
        while self._additions != self._cache.additions and self.is_current():
            self._additions = self._cache.additions
            if (target := self._cache.find(self.values)) is not None:
                return target
        return None


class Dispatcher(_guards.Dispatcher, Generic[R]):
    """Calls the target of the oldest entry whose guards hold, or else `build` for a new one.

    `build(trace, *args, **kwargs)` records its assumptions in `trace`, and returns the target: any
    callable that takes the same arguments. With `limit` entries, a miss goes to `fallback`, or
    without one raises LimitError.

    Arguments bind as in the signature of `build`, after `trace`. If the front-end compiles a Python
    function, give that as `wraps`: they then bind as in its signature, and reports name it.
    """

    _repeats_last_hit = False  # For a subclass to which any entry that holds is as good.

    def __init__(
        self,
        build: Callable[..., Callable[..., R]],
        limit: int = 8,
        fallback: Callable[..., R] | None = None,
        *,
        wraps: Callable[..., Any] | None = None,
    ) -> None:
        for name, given in (("build", build), ("fallback", fallback), ("wraps", wraps)):
            if not callable(given) and (given is not None or name == "build"):
                raise TypeError(f"{name} must be callable, and is {spell(given)}")
        if not 1 <= (limit := operator.index(limit)) <= MOST_ENTRIES:
            raise ValueError(f"limit must be from 1 to {MOST_ENTRIES}, not {limit}")
        builder = _Builder(build, limit, fallback, wraps, self._repeats_last_hit)
        super().__init__(builder.cache, *builder.parameters, builder.on_miss)
        self.__builder = builder
        functools.update_wrapper(self, wraps or build, updated=())
        if wraps is None:
            del self.__wrapped__  # type: ignore[attr-defined]
            self.__signature__ = builder.parameters.signature()

    if TYPE_CHECKING:

        def __call__(self, *args: Any, **keywords: Any) -> R: ...

    @property
    def entries(self) -> int:
        """How many it has now."""
        return sum(each.kept is not None for each in self.__builder.records())

    def clear(self) -> None:
        """Drops every entry."""
        self.__builder.clear()

    def _target_of_any_call(self) -> Any:
        """For a subclass whose `build` guards no argument and needs none. It then gets none."""
        return self.__builder.target_of_any_call()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.__builder.place.function}>"

    def __reduce__(self) -> str:
        """Like a function, it is pickled by its name, and is not copied."""
        return str(getattr(self, "__qualname__", self.__builder.place.function))
