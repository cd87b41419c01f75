"""The table of hooks: a row for each attribute of PyTorch that guardkit replaces.

Each feature in `_features.FEATURES` lists its rows, which are installed all together or not at all.
They stay for good, since compiled entries outlive disable(). So a wrapper asks `is_on()` whether
its feature is in force, and otherwise only calls what it has replaced.
"""

import dataclasses
import functools
import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any

Function = Callable[..., Any]

_INHERITED = object()


class HookError(Exception):
    """A target is missing or has changed. The message names it."""


@dataclasses.dataclass(frozen=True, eq=False)
class Hook:
    owner: Any
    """A module or a class, or a list or a dict of functions."""
    name: Any
    """The attribute, or the index or key."""
    signature: str
    """What the wrapper relies on, such as "self _ name * export": the first parameters in order,
    with `_` for any name, and after a star those that it finds by name. For a function of
    pybind11 it is all of the parameters, each by its name or its type."""
    wrap: Callable[[Function], Function] | None = None
    """Makes the wrapper from the target. Without it the row is only checked: the feature calls the
    target, overrides it in a subclass, or replaces it for a while with `replace()`."""
    label: str = ""
    """Names an owner that is a list or a dict."""

    def __str__(self) -> str:
        if self._is_item:
            return f"{self.label}[{self.name!r}]"
        module = f"{self.owner.__module__}." if isinstance(self.owner, type) else ""
        return f"{module}{self.owner.__name__}.{self.name}"

    @property
    def _is_item(self) -> bool:
        return isinstance(self.owner, list | dict)

    def target(self) -> Any:
        try:
            found = self.owner[self.name] if self._is_item else getattr(self.owner, self.name)
        except (AttributeError, LookupError):
            raise HookError(f"this PyTorch has no {self}") from None
        # A class method's wrapper is given the class, like the function itself.
        return found.__func__ if self._binding() is classmethod else found

    def mismatch(self) -> str | None:
        """How the target differs from `signature`, if it does."""
        target, expected = self.target(), self.signature.split()
        if not expected:
            return None
        if not (documented := pybind_parameters(target)):
            return _python_mismatch(target, self.signature)
        fits = len(documented) == len(expected) and all(map(tuple.count, documented, expected))
        return None if fits else f"does not take just {', '.join(expected)}"

    def replace(self, wrap: Callable[[Function], Function]) -> Callable[[], None]:
        """Put `wrap(target)` in the target's place. Returns the function that undoes that."""
        target = self.target()
        wrapper = functools.wraps(target)(wrap(target))
        if self._is_item:
            self.owner[self.name] = wrapper
            return functools.partial(self.owner.__setitem__, self.name, target)
        stored, binding = vars(self.owner).get(self.name, _INHERITED), self._binding()
        setattr(self.owner, self.name, binding(wrapper) if binding else wrapper)
        if stored is _INHERITED:
            return functools.partial(delattr, self.owner, self.name)
        return functools.partial(setattr, self.owner, self.name, stored)

    def _binding(self) -> type | None:
        if not isinstance(self.owner, type):
            return None
        kind = type(inspect.getattr_static(self.owner, self.name, None))
        return kind if kind in (staticmethod, classmethod) else None


def pybind_parameters(function: Function) -> list[tuple[str, str]]:
    """The name and the bare type of each parameter, as pybind11 documents them."""
    signature = re.match(r"\w+\((.*)\) -> ", (function.__doc__ or "").strip())
    found = re.findall(r"(\w+): (?:\w+\.)*(\w+)", signature[1]) if signature else []
    return [(name, "int" if kind == "SupportsInt" else kind) for name, kind in found]


def _python_mismatch(function: Function, signature: str) -> str | None:
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return "is no function with a known signature"
    leading, _, named = signature.partition("*")
    positional = iter(parameters.values())
    for place, name in enumerate(leading.split(), 1):
        found = next(positional, None)
        if found and found.kind is found.VAR_POSITIONAL:
            break
        if not found or found.kind >= found.KEYWORD_ONLY or name not in ("_", found.name):
            return f"does not take {'anything' if name == '_' else name} as its parameter {place}"
    missing = ", ".join(name for name in named.split() if name not in parameters)
    return f"does not take {missing}" if missing else None


table: dict[str, list[Hook]] = {}
"""The rows of each feature that has been installed."""

in_force: frozenset[str] = frozenset()
"""The features of the entries that are compiled from now on."""


def is_on(feature: str) -> bool:
    return feature in in_force


def install(feature: str, hooks: Iterable[Hook]) -> None:
    """If this raises, PyTorch is as it was. Of two rows with one target, the later is the outer."""
    rows = list(hooks)
    for row in rows:
        if mismatch := row.mismatch():
            raise HookError(f"this PyTorch's {row} {mismatch}")
    undoers = []
    try:
        # Subclasses first, or one that inherits its target would wrap the wrapper of its base.
        for row in sorted(rows, key=lambda row: -len(getattr(row.owner, "__mro__", ()))):
            if row.wrap:
                undoers.append(row.replace(row.wrap))
    except BaseException:
        for undo in reversed(undoers):
            undo()
        raise
    table[feature] = rows
