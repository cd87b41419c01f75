"""Callables that a module stores, and that would go on running the original.

Besides a bound method, that is a partial or a closure around a module or its method, which is what
`module.compile()`, `torch.compile(module.forward)` and most decorators leave behind. Only the
callables that lead to the module are made anew.
"""

import contextlib
import copy
from functools import partial
from types import CellType, FunctionType, MethodType
from typing import Any

from torch.nn import Module

_EMPTY = object()


def _contents(cell: CellType) -> object:
    with contextlib.suppress(ValueError):
        return cell.cell_contents
    return _EMPTY


def _parts(value: object) -> list[Any]:
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values(), *vars(value).values()]
    if isinstance(value, FunctionType):
        return [
            *map(_contents, value.__closure__ or ()),
            *(value.__defaults__ or ()),
            *(value.__kwdefaults__ or {}).values(),
            *vars(value).values(),
        ]
    return []


def bound_modules(attribute: object) -> list[Module]:
    """The modules that `attribute` is bound to."""
    seen: dict[int, object] = {}
    pending = _parts(attribute)
    while pending:
        part = pending.pop()
        if id(part) not in seen:
            seen[id(part)] = part
            pending += _parts(part)
    return [part for part in seen.values() if isinstance(part, Module)]


class _Rebinder:
    """Notes each new callable before it fills it in, as a function may refer to itself."""

    def __init__(self, original: Module, replica: Module) -> None:
        self._original = original
        self._made: dict[int, object] = {id(original): replica}

    def _changes(self, value: object) -> bool:
        return any(each is self._original for each in (value, *bound_modules(value)))

    def replace(self, value: Any) -> Any:
        if id(value) in self._made or not self._changes(value):
            return self._made.get(id(value), value)
        if isinstance(value, MethodType):
            return MethodType(self.replace(value.__func__), self.replace(value.__self__))
        return self._partial(value) if isinstance(value, partial) else self._function(value)

    def _values(self, table: dict[str, Any] | None) -> dict[str, Any]:
        return {key: self.replace(value) for key, value in (table or {}).items()}

    def _partial(self, old: Any) -> object:
        new: Any = copy.copy(old)
        self._made[id(old)] = new
        function, *args = map(self.replace, (old.func, *old.args))
        new.__setstate__((function, (*args,), self._values(old.keywords), self._values(vars(old))))
        return new

    def _function(self, old: FunctionType) -> object:
        # A cell that does not change stays shared, so that writes to it are still seen by all.
        old_cells = old.__closure__ or ()
        cells = tuple(CellType() if self._changes(_contents(each)) else each for each in old_cells)
        new = FunctionType(old.__code__, old.__globals__, old.__name__, None, cells)
        self._made[id(old)] = new
        for cell, old_cell in zip(cells, old_cells, strict=True):
            if cell is not old_cell:
                cell.cell_contents = self.replace(old_cell.cell_contents)
        new.__defaults__ = tuple(map(self.replace, old.__defaults__ or ()))
        new.__kwdefaults__ = self._values(old.__kwdefaults__)
        new.__dict__ = self._values(vars(old))
        new.__module__, new.__qualname__ = old.__module__, old.__qualname__
        new.__doc__ = old.__doc__
        return new


def rebind(state: dict[str, object], key: str, original: Module, replica: Module) -> None:
    """Bind `state[key]` to `replica` wherever it is bound to `original`."""
    if key in state:
        state[key] = _Rebinder(original, replica).replace(state[key])
