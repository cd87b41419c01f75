"""The lives of the objects that entries know by their addresses.

An object that cannot be referred to weakly, such as a list, is kept alive, so that no other takes
its address. It is let go at the next miss or full collection at which nobody else has it.
"""

import gc
import sys
import weakref
from collections.abc import Callable
from typing import Any


class _Token:
    """Dies in place of a kept object."""


class Keeper:
    """The one reference that guardkit has to such an object. Entries share it."""

    def __init__(self, value: object) -> None:
        self.value = value
        self.token: _Token | None = _Token()

    def references(self) -> int:
        return sys.getrefcount(self.value)


_ONLY_OURS = Keeper(object()).references()
_keepers: weakref.WeakValueDictionary[int, Keeper] = weakref.WeakValueDictionary()


def release_unused() -> None:
    for reference in _keepers.valuerefs():
        if (keeper := reference()) and keeper.references() <= _ONLY_OURS:
            _keepers.pop(id(keeper.value), None)
            keeper.token = None  # First, so that the entries are gone before the address is free.
            keeper.value = None


def _on_collection(phase: str, info: dict[str, int]) -> None:
    if info["generation"] == 2 and _keepers:
        release_unused()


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
