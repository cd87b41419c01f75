"""Where Dynamo would recompile after a miss, and trace the old behaviour again."""

import functools
import math
import sys
import types
from collections.abc import Callable
from typing import Any

import torch._dynamo
from torch._dynamo import guards as dynamo
from torch._dynamo import symbolic_convert
from torch._dynamo.source import GlobalSource, SkipGuardSource
from torch._dynamo.variables.builder import VariableBuilder
from torch._guards import Source

from guardkit._strict.additions import is_steady
from guardkit._strict.notes import Notes

# The first module that Dynamo met under a name, which it takes to be that name's for good.
_first_module = symbolic_convert._import_module

_COPIED = (
    *(tuple, frozenset, range, slice, str, bytes, int, float, complex),
    *(types.MethodType, torch.device),
)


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


def replaced_module(_: Notes, name: str) -> types.ModuleType | None:
    """What sys.modules has instead of the first module, unless that one's code is being traced."""
    module = sys.modules.get(name)
    if not isinstance(module, types.ModuleType) or module is (first := _first_module(name)):
        return None
    traced = symbolic_convert.InstructionTranslator.current_tx().output.current_tx
    return None if traced.f_globals is getattr(first, "__dict__", None) else module


def source_of_module(notes: Notes, tx: Any, name: str, given: object = None) -> Source | None:
    """A global of its own for a replacement, since older entries still use that of the first."""
    module = replaced_module(notes, name)
    if module is None or (given is not None and given is not module):
        return None
    alias = tx.output.install_global_by_id(f"__import_{name.replace('.', '_dot_')}", module)
    if tx.package is not None:
        tx.package.add_import_source(alias, name)
    tx.output.import_sources[alias] = name
    tx.output.update_co_names(alias)
    return GlobalSource(alias)


def is_copied(cls: type | None) -> bool:
    """Whether the tracer knows an instance by what it holds, and so cannot tell which one it is."""
    return cls is not None and cls is not bool and issubclass(cls, _COPIED)


def guardable(source: Source) -> Source:
    return source.base if isinstance(source, SkipGuardSource) else source


def are_identical(tx: Any, left: Source, right: Source) -> bool | None:
    """By the real objects. None unless a guard can load those again."""
    if not is_steady(left) or not is_steady(right):
        return None
    scope = {"L": tx.output.local_scope, "G": tx.output.global_scope}
    try:
        first, second, first_again, second_again = (
            source.get_value(scope, dynamo._get_closure_vars(), {}) for source in (left, right) * 2
        )
    except Exception:  # The traced code itself may have put it there.
        return None
    return first is second if first is first_again and second is second_again else None
