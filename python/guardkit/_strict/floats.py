"""Values that are equal and behave differently: the two zeros, and 1, 1.0 and True as items."""

import math
import types
from typing import Any

import torch._dynamo
from torch._C._dynamo import guards as native
from torch._dynamo.variables.builder import VariableBuilder

from guardkit import _hooks
from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Function, Hook
from guardkit._strict import values
from guardkit._strict.additions import VALUE_GUARDS, Additions, Place, Read
from guardkit._strict.static import is_a


def _keeping_negative_zero_constant(wrap: Function) -> Function:
    """A symbolic float has no negative zero, so a new trace would repeat the fault."""

    def wrapper(builder: VariableBuilder, value: float) -> Any:
        if _hooks.is_on("strict.floats") and value == 0 and math.copysign(1, value) < 0:
            with torch._dynamo.config.patch(specialize_float=True):
                return wrap(builder, value)
        return wrap(builder, value)

    return wrapper


def hooks() -> list[Hook]:
    return [Hook(VariableBuilder, "wrap_symfloat", "self value", _keeping_negative_zero_constant)]


def _require_sign_of_zero(place: Place) -> None:
    """For a float that is symbolic, which a shape guard may have compared with zero."""
    zero = place.value
    place.require(
        lambda value: value is zero or value != 0 or values.is_same_value(value, zero),
        f"is not {-zero}",
    )


def _require_exact_keys(table: Place) -> None:
    keys = list(dict.keys(table.value))
    for index, (manager, _) in table.manager.get_key_value_managers().items():
        if manager is not None and values.is_ambiguous(keys[index]):
            key = Place(table.additions, manager, manager.get_source(), keys[index], table.stack)
            values.require_exact(key)


def add(additions: Additions) -> None:
    def add_read(read: Read) -> None:
        value, guards = read.value, read.guards
        if not VALUE_GUARDS.isdisjoint(guards):
            is_set = type(value) is set or type(value) is frozenset  # Its order has a guard.
            if not is_set and values.is_ambiguous(value):
                values.require_exact(additions.place(read))
        elif type(value) is float and value == 0 and guards:
            _require_sign_of_zero(additions.place(read))
        elif "DICT_KEYS_MATCH" in guards and is_a(value, dict):
            table = additions.dict_place(read)
            if isinstance(table.manager, native.DictGuardManager):
                _require_exact_keys(table)

    additions.for_each(additions.reads, add_read)


def self_test() -> None:
    settings = types.SimpleNamespace(zeros=(0.0,))
    expect_followed(
        lambda x: x * math.copysign(1, settings.zeros[0]),
        lambda: vars(settings).update(zeros=(-0.0,)),
    )
