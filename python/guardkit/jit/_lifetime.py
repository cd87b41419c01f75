"""The lives of the objects that entries know by their addresses.

An object that cannot be referred to weakly, such as a list, is kept alive, so that no other takes
its address. It is let go at the next miss or full collection at which nobody else has it.
"""

import collections
import gc
import itertools
import sys
import types
import weakref
from collections.abc import Callable
from typing import Any

_MOST_SEARCHED = 10_000  # Objects, in each full collection.


class _Token:
    """Dies in place of a kept object."""


class Keeper:
    """The one reference that guardkit has to such an object. Entries share it."""

    def __init__(self, value: object) -> None:
        self.value = value
        self.token: _Token | None = _Token()

    def references(self) -> int:
        return sys.getrefcount(self.value)

    def release(self) -> None:
        _keepers.pop(id(self.value), None)
        self.token = None  # First, so that the entries are gone before the address is free.
        self.value = None


_ONLY_OURS = Keeper(object()).references()
_keepers: weakref.WeakValueDictionary[int, Keeper] = weakref.WeakValueDictionary()


def _live_keepers() -> list[Keeper]:
    return [keeper for reference in _keepers.valuerefs() if (keeper := reference())]


def release_unused() -> None:
    for keeper in _live_keepers():
        if keeper.references() <= _ONLY_OURS:
            keeper.release()


def _search(keepers: list[Keeper]) -> tuple[dict[int, object], dict[int, list[int]]]:
    """The nearest objects that the kept ones lead to, and what each refers to. All by address."""
    pending = [each.value for each in keepers if gc.is_tracked(each.value)]
    found, edges = {id(each): each for each in pending}, {}
    for value in pending:
        parts = gc.get_referents(value)[:_MOST_SEARCHED]
        for part in filter(gc.is_tracked, parts):
            is_new = id(part) not in found and len(found) < _MOST_SEARCHED
            if is_new and not issubclass(type(part), (type, types.ModuleType)):
                found[id(part)] = part
                pending.append(part)
        edges[id(value)] = [id(part) for part in parts if id(part) in found]
    return found, edges


def _release_cycles() -> None:
    """A kept object that only its own parts refer to is garbage, but a keeper hides that from the
    collector. This does as the collector would: what has references from elsewhere is in use, with
    all that it leads to. A mistake, as when a thread interferes, costs only an entry."""
    keepers = _live_keepers()
    found, edges = _search(keepers)
    inner = collections.Counter(itertools.chain(*edges.values(), (id(k.value) for k in keepers)))
    pending = [at for at in found if sys.getrefcount(found[at]) - inner[at] > _ONLY_OURS]
    while pending:
        pending += edges.pop(pending.pop(), ())
    for keeper in keepers:
        if id(keeper.value) in edges:
            keeper.release()


def _on_collection(phase: str, info: dict[str, int]) -> None:
    if info["generation"] == 2 and _keepers:
        release_unused()
        if phase == "start":
            _release_cycles()


def has_weak_references(value: object) -> bool:
    return bool(type(value).__weakrefoffset__)


def watch(value: object, callback: Any) -> tuple[weakref.ref[Any], Keeper | None]:
    """`callback` is called with the weak reference, for as long as both results are kept."""
    if has_weak_references(value):
        return weakref.ref(value, callback), None
    if _on_collection not in gc.callbacks:
        gc.callbacks.append(_on_collection)
    keeper = _keepers.setdefault(id(value), Keeper(value))
    return weakref.ref(keeper.token, callback), keeper


interned: dict[str, str] = {}
"""The texts of the live Words, in which C looks up a str that is not interned itself."""


class Word:
    """An interned str that some entry compares by its address."""

    def __init__(self, text: str) -> None:
        self.text = interned[text] = text

    def __del__(self, forget: Callable[[str, None], object] = interned.pop) -> None:
        forget(self.text, None)


_words: weakref.WeakValueDictionary[str, Word] = weakref.WeakValueDictionary()


def intern(text: str) -> Word:
    text = sys.intern(text)
    word = _words.get(text) or _words.setdefault(text, Word(text))
    interned[text] = text  # An earlier Word, or a rival thread's, may just have taken it out.
    return word
