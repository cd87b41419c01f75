"""Where Dynamo would recompile after a miss, and trace the old behaviour again."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch._dynamo
from torch._dynamo.variables.builder import VariableBuilder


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
