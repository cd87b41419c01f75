"""Callables that a module stores, and that would go on running the original.

Besides a bound method, that is a partial or a closure around a module or its method, which is what
`module.compile()`, `torch.compile(module.forward)` and most decorators leave behind. A callable is
taken apart into its parts, and put together again only if one of them changed.
"""

import contextlib
import copy
from functools import partial
from types import CellType, FunctionType, MethodType
from typing import Any

from torch.nn import Module

_CALLABLES = (MethodType, FunctionType, partial)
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


def _assemble(value: Any, parts: list[Any]) -> object:
    """Like `value`, but of `parts`, which are in the order of `_parts`."""
    if isinstance(value, MethodType):
        return MethodType(*parts)
    take = iter(parts).__next__
    if isinstance(value, partial):
        result: Any = copy.copy(value)
        function, args = take(), tuple(take() for _ in value.args)
        keywords = {key: take() for key in value.keywords}
        result.__setstate__((function, args, keywords, {key: take() for key in vars(value)}))
        return result
    # A cell that did not change stays shared, so that writes to it are still seen by all.
    closure = tuple(
        cell if (part := take()) is _contents(cell) else CellType(part)
        for cell in value.__closure__ or ()
    )
    defaults = tuple(take() for _ in value.__defaults__ or ())
    result = FunctionType(value.__code__, value.__globals__, value.__name__, defaults, closure)
    result.__kwdefaults__ = {key: take() for key in value.__kwdefaults__ or ()}
    result.__dict__ = {key: take() for key in vars(value)}
    result.__module__, result.__qualname__ = value.__module__, value.__qualname__
    result.__doc__ = value.__doc__
    return result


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


def _replace(value: object, replacements: dict[int, object]) -> object:
    if id(value) not in replacements and isinstance(value, _CALLABLES):
        replacements[id(value)] = value  # What a function that refers to itself sees meanwhile.
        parts = _parts(value)
        replaced = [_replace(part, replacements) for part in parts]
        if any(new is not old for new, old in zip(replaced, parts, strict=True)):
            replacements[id(value)] = _assemble(value, replaced)
    return replacements.get(id(value), value)


def rebind(state: dict[str, object], key: str, original: Module, replica: Module) -> None:
    """Bind `state[key]` to `replica` wherever it is bound to `original`."""
    if key in state:
        state[key] = _replace(state[key], {id(original): replica})
