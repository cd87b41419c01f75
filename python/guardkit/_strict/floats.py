"""Values that are equal and behave differently: the two zeros, and 1, 1.0 and True as items."""

import math
import numbers
import struct
from typing import Any

from torch._C._dynamo import guards as native

from guardkit._dynamo.leaves import Native
from guardkit._strict.additions import Additions, Place

_VALUE_GUARDS = {"CONSTANT_MATCH", "EQUALS_MATCH", "CONSTANT_SUBCLASS_MATCH"}
_CONTAINERS = (tuple, list, set, frozenset)


def _items(value: Any) -> list[Any] | None:
    if type(value) is slice:
        return [value.start, value.stop, value.step]
    base: Any = next((cls for cls in _CONTAINERS if issubclass(type(value), cls)), None)
    return list(base.__iter__(value)) if base else None


def _is_inexact(value: object) -> bool:
    """A float or a complex number, NumPy's included."""
    return issubclass(type(value), numbers.Complex) and not issubclass(
        type(value), numbers.Rational
    )


def _fingerprint(value: Any) -> object:
    if (items := _items(value)) is not None:
        return type(value), [_fingerprint(item) for item in items]
    return type(value), struct.pack("dd", value.real, value.imag) if _is_inexact(value) else value


def _is_ambiguous(value: Any, is_item: bool = False) -> bool:
    """Whether Dynamo's test, of equality and of the outermost class, lets other values pass."""
    if (items := _items(value)) is not None:
        return any(_is_ambiguous(item, True) for item in items)
    if is_item:
        return issubclass(type(value), numbers.Number)
    if isinstance(value, float):
        return value == 0 or math.isnan(value)
    return _is_inexact(value)


def require_exact(place: Place) -> None:
    expected = _fingerprint(place.value)

    def ask(value: object) -> bool:
        return _fingerprint(value) == expected

    predicate = Native("equals", ask, (_snapshot(place.value), ask))
    place.require(predicate, f"is exactly {place.value!r}")


def _snapshot(value: Any) -> object:
    """The same object if it cannot change, which lets the check stop at its address."""
    if type(value) is set:
        return set(value)
    if type(value) in (tuple, list):
        items = [_snapshot(item) for item in value]
        if type(value) is list or any(a is not b for a, b in zip(items, value, strict=True)):
            return type(value)(items)
    return value


def _require_sign_of_zero(place: Place) -> None:
    """For a float that is symbolic, which a shape guard may have compared with zero."""
    zero = place.value
    place.require(
        lambda value: value is zero or value != 0 or _fingerprint(value) == _fingerprint(zero),
        f"is not {-zero}",
    )


def _dict_keys(additions: Additions, table: Place) -> None:
    keys = list(dict.keys(table.value))
    for index, (manager, _) in table.manager.get_key_value_managers().items():
        if manager is not None and _is_ambiguous(keys[index]):
            require_exact(Place(additions, manager, manager.get_source(), keys[index], table.stack))


def close(additions: Additions) -> None:
    for read in additions.reads:
        value, guards = read.value, read.guards
        if not _VALUE_GUARDS.isdisjoint(guards):
            if type(value) not in (set, frozenset) and _is_ambiguous(value):
                require_exact(additions.place(read))
        elif type(value) is float and value == 0 and guards:
            _require_sign_of_zero(additions.place(read))
        elif "DICT_KEYS_MATCH" in guards and isinstance(value, dict):
            table = additions.dict_place(read)
            if isinstance(table.manager, native.DictGuardManager):
                _dict_keys(additions, table)
