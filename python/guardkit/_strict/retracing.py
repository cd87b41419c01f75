"""Where Dynamo would recompile after a miss, and trace the old behaviour again."""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any

import torch._dynamo
from torch._dynamo.variables.builder import VariableBuilder

_SLOT_CACHES = {
    "torch._dynamo.variables.object_protocol": ["_get_cached_slots"],
    "torch._dynamo.variables.base": ["_tp_type", "_compute_slotdefs"],
}


def forget_operators() -> None:
    """Some versions remember for good which operators each class has."""
    for module, names in _SLOT_CACHES.items():
        for name in names:
            if cached := getattr(sys.modules.get(module), name, None):
                cached.cache_clear()


def keep_negative_zero_constant(is_on: Callable[[], bool]) -> None:
    """A symbolic float has no negative zero."""
    wrap = VariableBuilder.wrap_symfloat

    @functools.wraps(wrap)
    def wrapper(builder: VariableBuilder, value: float) -> Any:
        if is_on() and value == 0 and math.copysign(1, value) < 0:
            with torch._dynamo.config.patch(specialize_float=True):
                return wrap(builder, value)
        return wrap(builder, value)

    VariableBuilder.wrap_symfloat = wrapper  # type: ignore[method-assign,assignment]
