"""Guards that values are one object, or are not. Two families need them."""

import collections
import contextlib
import enum
import types
from typing import Any

from torch._dynamo import guards as dynamo_guards
from torch._dynamo.variables import ConstantVariable

from guardkit._hooks import Function, Hook
from guardkit._reports.findings import Stack
from guardkit._strict.additions import Additions, Place, Read, describe
from guardkit._strict.static import is_a

dynamo: Any = dynamo_guards  # Its stubs do not match the functions that install relations.

CONTAINERS = (list, dict, set, collections.deque)

# Dynamo fixes which object these are, or else knows them only by their parts.
_SETTLED = (type, enum.Enum, types.ModuleType, types.MethodType, types.BuiltinFunctionType, tuple)


def has_identity(additions: Additions, read: Read) -> bool:
    """Whether it matters which object this is, and Dynamo has not already settled that."""
    is_literal = not is_a(read.value, CONTAINERS) and ConstantVariable.is_literal(read.value)
    return not is_literal and not is_a(read.value, _SETTLED) and additions.is_lasting(read)


def require_same(places: list[Place], stack: Stack) -> None:
    first, second = places
    text = describe(f"{first.name} is {second.name}")
    dynamo.install_object_aliasing_guard(first.manager, second.manager, text, stack)


def require_distinct(places: list[Place], stack: Stack) -> None:
    names = [place.name for place in places]
    text = describe(f"no two of {', '.join(names)} are one object")
    dynamo.install_no_tensor_aliasing_guard([place.manager for place in places], names, text, stack)
    guards = places[0].additions.builder.guard_manager
    vars(guards).setdefault("distinct_in_strict_mode", []).append(names)


def _explaining_duplicates(explain: Function) -> Function:
    """For its log of recompilations, Dynamo looks for the duplicate among its own tensors only."""

    def wrapper(guards: Any, scope: Any) -> Any:
        groups, reasons = getattr(guards, "distinct_in_strict_mode", ()), []
        for names in groups:
            known = {**dynamo._get_closure_vars(), **guards.global_scope, **scope}
            seen: dict[int, tuple[str, object]] = {}
            for name in names:
                with contextlib.suppress(Exception):
                    value = eval(name, known)
                    if (first := seen.setdefault(id(value), (name, value))[0]) != name:
                        reasons += describe(f"{first} is not {name}")
        return reasons or explain(guards, scope)

    return wrapper


def hooks() -> list[Hook]:
    explain = "recompilation_reason_for_no_tensor_aliasing_guard"
    return [
        Hook(dynamo, explain, "_ _", _explaining_duplicates),
        Hook(dynamo, "install_object_aliasing_guard", ""),
        Hook(dynamo, "install_no_tensor_aliasing_guard", ""),
    ]
