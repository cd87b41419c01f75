"""Guards that several families need: on a value exactly, and on the body of a function."""

import math
import struct
import sys
from typing import Any

import torch
from torch._dynamo.variables import ConstantVariable

from guardkit._dynamo.leaves import Native
from guardkit._reports.spelling import spell
from guardkit._strict import static
from guardkit._strict.additions import Place
from guardkit._strict.static import is_a

_CONTAINERS = (tuple, list, set, frozenset)
_PLAIN = {id(cls) for cls in (type(None), bool, int, float, complex, str, bytes, torch.dtype)}


def is_plain(value: object) -> bool:
    """Whether it is a single literal, which can be hashed and compared, and refers to nothing."""
    return id(type(value)) in _PLAIN


def _items(value: Any) -> list[Any] | None:
    if type(value) is slice:
        return [value.start, value.stop, value.step]
    base: Any = next((cls for cls in _CONTAINERS if is_a(value, cls)), None)
    return list(base.__iter__(value)) if base else None


def _is_numpy(value: object, name: str) -> bool:
    return is_a(value, getattr(sys.modules.get("numpy"), name, ()))


def _bits(value: Any) -> bytes | None:
    """Those of a float or a complex number, NumPy's included."""
    if is_a(value, float):
        return struct.pack("d", float.__float__(value))
    if is_a(value, complex):
        return struct.pack("dd", *vars(complex)["__getnewargs__"](value))
    if _is_numpy(value, "inexact"):
        number = sys.modules["numpy"].generic.__array__(value).astype(complex).item()
        return _bits(number)
    return None


def _fingerprint(value: Any, is_member: bool = False) -> object:
    """Equal for values that behave alike. It holds nothing of the user's, and runs none of it.

    Of an object that is no literal it has the class, because Dynamo compares such objects itself.
    For a member of a set it has the object's id too, which decides the order.
    """
    if (items := _items(value)) is not None:
        is_member = is_member or is_a(value, (set, frozenset))
        return id(type(value)), [_fingerprint(item, is_member) for item in items]
    if (bits := _bits(value)) is not None:
        return id(type(value)), bits
    if static.is_immutable(type(value)) and ConstantVariable.is_literal(value):
        return id(type(value)), value
    for base in (int, str, bytes):
        if is_a(value, base):
            return id(type(value)), base.__getnewargs__(value)
    return id(type(value)), is_member and id(value)


def is_ambiguous(value: Any, is_item: bool = False) -> bool:
    """Whether Dynamo's test, of equality and of the outermost class, lets other values pass."""
    if (items := _items(value)) is not None:
        return any(is_ambiguous(item, True) for item in items)
    if is_item:
        return is_a(value, (int, float, complex)) or _is_numpy(value, "number")
    if is_a(value, float):
        number = float.__float__(value)
        return number == 0 or math.isnan(number)
    return _bits(value) is not None


def is_same_value(first: object, second: object) -> bool:
    return _fingerprint(first) == _fingerprint(second)


def _snapshot(value: Any) -> object:
    """The same object if it cannot change, which lets the check stop at its address."""
    if type(value) is set:
        return set(value)
    if type(value) is tuple or type(value) is list:
        items = [_snapshot(item) for item in value]
        if type(value) is list or any(a is not b for a, b in zip(items, value, strict=True)):
            return type(value)(items)
    return value


def require_exact(place: Place) -> None:
    """For a value that is a literal, or that one of Dynamo's guards holds anyway."""
    expected = _fingerprint(place.value)

    def ask(value: object) -> bool:
        return _fingerprint(value) == expected

    predicate = Native("equals", ask, (_snapshot(place.value), ask))
    place.require(predicate, f"is exactly {spell(place.value)}")


def require_entry(table: Place, key: Any) -> None:
    """A dict keeps what it has under `key`, or goes on lacking it."""
    is_present = dict.__contains__(table.value, key)
    table.require_key(key, is_present)
    if not is_present:
        return
    item = table.item(key)
    if ConstantVariable.is_literal(item.value):
        require_exact(item)
    else:
        item.require_same_object()


def _require_literal_defaults(function: Place) -> None:
    for name in ("defaults", "kwdefaults"):
        defaults = getattr(function.value, f"__{name}__")
        if not defaults:
            continue
        table = function.child(f"func_{name}_manager", f"{{}}.__{name}__", defaults)
        table.require_same_length()
        for key in defaults if name == "kwdefaults" else range(len(defaults)):
            if ConstantVariable.is_literal(defaults[key]):
                require_exact(table.item(key))


def require_body(function: Place) -> None:
    """Guard the code of a function that was inlined. Anything else is left alone."""
    if id(function.value) in function.additions.notes.inlined:
        function.child("code_manager", "{}.__code__", function.value.__code__).require_same_object()
        if torch._dynamo.config.skip_guards_on_constant_func_defaults:
            _require_literal_defaults(function)
