"""Makes a cache entry of a traced set of guards, and explains why entries do not match."""

import itertools
import linecache
from collections.abc import Iterable
from typing import Any, NamedTuple

from guardkit import _cpython, _guards
from guardkit._reports import spelling
from guardkit._reports.findings import Finding
from guardkit.jit import _lifetime
from guardkit.jit._nodes import UNSEEN, GuardSet, Note, identify

verifies = False
"""For tests: caches that are made from now on run every evaluator, and raise if they disagree."""

_frame_ids = itertools.count()


def make_cache(limit: int, repeats_last_hit: bool = False) -> _guards.Cache:
    _cpython.require_supported()
    return _guards.Cache(
        next(_frame_ids), limit, _cpython.can_witness(), verifies, repeats_last_hit
    )


class Explainer:
    """The callbacks of a report, for the guards of some entries and the arguments of one call."""

    def __init__(self, entries: Iterable["Guards"], arguments: tuple[Any, ...] = ()) -> None:
        self.entries, self._arguments = list(entries), arguments

    spell = staticmethod(spelling.spell)
    read_line = staticmethod(linecache.getline)

    def name(self, source: str) -> str:
        return source

    def explain(
        self,
        entry: int,
        guard: int,
        kind: str,
        args: list[Any],
        sources: list[str],
        values: list[Any] | None,
    ) -> list[Finding]:
        """The library's `values` may be mere addresses and numbers, so they are loaded anew."""
        note = next(each.notes[guard] for each in self.entries if guard in each.notes)
        seen = UNSEEN
        if values is not None and note.takes_all:
            seen = [node.load(self._arguments) for node in note.nodes]
        elif values is not None:
            seen = note.nodes[0].load(self._arguments)
        name = note.nodes[0].name
        return [each._replace(subject=each.subject or name) for each in note.explain(seen)]


class Guards:
    """The checks of an entry, with all that keeps them safe to run."""

    def __init__(self, guards: GuardSet) -> None:
        self.notes = guards.final_notes()
        self.checks = _guards.lower_guards(guards.native)

    def listing(self) -> str:
        return _guards.list_guards(self.checks, Explainer([self]))


class Kept(NamedTuple):
    """What an entry owns besides its target."""

    guards: Guards
    others: list[object]


def _death(value: object, note: Note) -> Finding:
    actual = f"{identify(value)} was freed"
    return Finding(note.nodes[0].name, "invalidated", None, actual, stack=note.request.stack)


class Record(NamedTuple):
    """What is remembered of an entry. Once that has left its cache, this is only text."""

    compile_id: str
    entry: _guards.Entry
    deaths: dict[int, Finding]
    """By the address of the weak reference."""

    @property
    def kept(self) -> Kept | None:
        return self.entry.kept  # type: ignore[no-any-return]

    @property
    def death(self) -> Finding | None:
        return self.deaths.get(id(self.entry.dead))


def add_entry(
    cache: _guards.Cache, compile_id: str, traced: GuardSet, guards: Guards, target: object
) -> Record | None:
    """None if the cache is full. `traced` keeps the objects alive until they are watched."""
    kept, watched = Kept(guards, []), list(traced.watched(guards.notes))
    if not (entry := cache.add(compile_id, guards.checks, target, kept, bool(watched))):
        return None
    deaths = {}
    try:
        for value, note in watched:
            reference, keeper = _lifetime.watch(value, entry)
            kept.others.append((reference, keeper))
            deaths[id(reference)] = _death(value, note)
    except BaseException:
        entry(None)  # It must not outlive an object that it does not watch.
        raise
    return Record(compile_id, entry, deaths)
