"""Which of the values are one object.

Dynamo guards that an object which it met twice stays one, but only within the locals or within the
globals. That two objects stay two it guards for tensors alone, and not for parameters.
"""

import collections
import contextlib
import enum
import functools
import inspect
import types
from collections.abc import Iterable
from typing import Any

import torch
from torch._dynamo import guards as dynamo_guards
from torch._dynamo.source import ClosureSource, GetItemSource, is_from_local_source
from torch._dynamo.variables import ConstantVariable

from guardkit._reports.findings import Stack
from guardkit._strict.additions import Additions, Place, Read, describe

dynamo: Any = dynamo_guards  # Its stubs do not match the functions that install relations.

_PINNING_GUARDS = {"ID_MATCH", "CLASS_MATCH", "MODULE_MATCH", "BUILTIN_MATCH", "FUNCTION_MATCH"}
_CONTAINERS = (list, dict, set, collections.deque)
_MODULE_TABLES = ("._parameters", "._buffers", "._modules")


def _has_identity(additions: Additions, read: Read) -> bool:
    """Whether it matters which object this is, and Dynamo has not already settled that."""
    value = read.value
    settled = (
        type,
        enum.Enum,
        types.ModuleType,
        types.MethodType,
        types.BuiltinFunctionType,
        tuple,
    )
    is_literal = not issubclass(type(value), _CONTAINERS) and ConstantVariable.is_literal(value)
    return not is_literal and not issubclass(type(value), settled) and additions.is_lasting(read)


def _require_same(places: list[Place], stack: Stack) -> None:
    first, second = places
    text = describe(f"{first.name} is {second.name}")
    dynamo.install_object_aliasing_guard(first.manager, second.manager, text, stack)


def _require_distinct(places: list[Place], stack: Stack) -> None:
    names = [place.name for place in places]
    text = describe(f"no two of {', '.join(names)} are one object")
    dynamo.install_no_tensor_aliasing_guard([place.manager for place in places], names, text, stack)
    guards = places[0].additions.builder.guard_manager
    vars(guards).setdefault("distinct_in_strict_mode", []).append(names)


def _tracked(additions: Additions) -> Iterable[list[Read]]:
    """The reads of each object that the tracer knew by its identity."""
    tracked = {source.name for source, is_tracked in additions.notes.reads.items() if is_tracked}
    tracked.discard(f"L[{inspect.getargs(additions.builder.f_code).varkw!r}]")  # Made for the call.
    reads = collections.defaultdict(list)
    for read in additions.reads:
        if read.name in tracked and _has_identity(additions, read):
            reads[id(read.value)].append(read)
    return reads.values()


def _sort_of(read: Read) -> object:
    """Dynamo's guards keep objects of different sorts apart."""
    if "TENSOR_MATCH" not in read.guards:
        return id(type(read.value))
    with torch._C.DisableTorchFunction():
        return id(type(read.value)), read.value.dtype, read.value.dim()


def _must_differ(additions: Additions, group: list[Read], modified: set[Read]) -> list[Read]:
    """Those of `group`, which are all of one sort, that must not become one object."""
    example = group[0].value
    if isinstance(example, torch.Tensor):
        guarded = set(additions.builder.no_tensor_aliasing_names)
        return [] if all(read.name in guarded for read in group) else group
    if issubclass(type(example), _CONTAINERS):
        # They compare by content, so only a write or `is` can tell. The latter has its own guard.
        if modified.isdisjoint(group):
            return []
        if not any(read.name.endswith(_MODULE_TABLES) for read in modified):
            return [read for read in group if not read.name.endswith(_MODULE_TABLES)]
    return group


def _partition(additions: Additions) -> None:
    groups: dict[object, list[Read]] = collections.defaultdict(list)
    written = {source.name for source in additions.notes.written}
    modified = set()
    for same in _tracked(additions):
        first = next((read for read in same if read.guards), same[0])
        for other in same:
            if is_from_local_source(other.source) != is_from_local_source(first.source):
                _require_same(list(map(additions.dict_place, (first, other))), first.stack)
        groups[_sort_of(first)].append(first)
        if any(read.name in written for read in same):
            modified.add(first)
    for group in groups.values():
        if all(not _PINNING_GUARDS.isdisjoint(read.guards) for read in group):
            continue
        if len(reads := _must_differ(additions, group, modified)) > 1:
            _require_distinct(list(map(additions.place, reads)), None)


def _comparisons(additions: Additions) -> None:
    for (left, right), stack in additions.notes.identity_tests.items():
        first, second = additions.read(left), additions.read(right)
        if not first or not second or first is second:
            continue
        if (left, right) in additions.notes.value_identities:
            locate = additions.twin
        elif _has_identity(additions, first) and _has_identity(additions, second):
            locate = additions.place
        else:
            continue
        require = _require_same if first.value is second.value else _require_distinct
        require([locate(first), locate(second)], stack)


def _cells(additions: Additions) -> None:
    """Which closures see a variable that one of them assigns."""
    written = {source.name for source in additions.notes.written}
    cells: dict[int, list[Read]] = collections.defaultdict(list)
    for function in additions.reads:
        if id(function.value) in additions.notes.inlined:
            for index, cell in enumerate(function.value.__closure__ or ()):
                if read := additions.read(GetItemSource(ClosureSource(function.source), index)):
                    cells[id(cell)].append(read)
    assigned = [same for same in cells.values() if any(read.name in written for read in same)]
    for first, *others in assigned:
        for other in others:
            _require_same(list(map(additions.dict_place, (first, other))), None)
    if assigned and len(cells) > 1:
        _require_distinct([additions.place(same[0]) for same in cells.values()], None)


def explain_duplicates() -> None:
    """For its log of recompilations, Dynamo looks for the duplicate among its own tensors only."""
    explain = dynamo.recompilation_reason_for_no_tensor_aliasing_guard

    @functools.wraps(explain)
    def wrapper(guards: Any, scope: Any) -> list[str]:
        reasons = []
        for names in getattr(guards, "distinct_in_strict_mode", ()):
            known = {**dynamo._get_closure_vars(), **guards.global_scope, **scope}
            seen: dict[int, tuple[str, object]] = {}
            for name in names:
                with contextlib.suppress(Exception):
                    value = eval(name, known)
                    if (first := seen.setdefault(id(value), (name, value))[0]) != name:
                        reasons += describe(f"{first} is not {name}")
        return reasons or explain(guards, scope)

    dynamo.recompilation_reason_for_no_tensor_aliasing_guard = wrapper


def close(additions: Additions) -> None:
    _partition(additions)
    _comparisons(additions)
    _cells(additions)
