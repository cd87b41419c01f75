"""Which of the objects that the tracer tracks are one object.

Dynamo guards that an object which it met twice stays one, but only within the locals or within the
globals. That two objects stay two it guards for tensors alone, and not for parameters.
"""

import collections
import inspect
import types
from collections.abc import Iterable
from typing import Any

import torch
from torch._dynamo.side_effects import SideEffects
from torch._dynamo.source import ClosureSource, GetItemSource, is_from_local_source

from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Hook
from guardkit._strict import relations
from guardkit._strict.additions import PINNING_GUARDS, Additions, Read
from guardkit._strict.notes import Notes
from guardkit._strict.observers import Observers, class_of
from guardkit._strict.relations import CONTAINERS, has_identity, require_distinct, require_same
from guardkit._strict.static import is_a

_MODULE_TABLES = ("._parameters", "._buffers", "._modules")


def _on_write(notes: Notes, effects: Any, variable: Any, *_: Any) -> None:
    if variable.source:
        notes.written.add(variable.source)


def _on_attribute_write(notes: Notes, effects: Any, variable: Any, *_: Any) -> None:
    if class_of(variable) is types.FunctionType:
        _on_write(notes, effects, variable)


def hooks() -> list[Hook]:
    observe = Observers("strict.aliasing")
    writers = ("mutation", "store_cell")
    return [
        *(observe.before(SideEffects, name, "self _", _on_write) for name in writers),
        observe.before(SideEffects, "store_attr", "self _", _on_attribute_write),
        *relations.hooks(),
    ]


def _tracked(additions: Additions) -> Iterable[list[Read]]:
    """The reads of each object that the tracer knew by its identity."""
    tracked = {source.name for source, seen in additions.notes.reads.items() if seen.is_tracked}
    tracked.discard(f"L[{inspect.getargs(additions.builder.f_code).varkw!r}]")  # Made for the call.
    reads = collections.defaultdict(list)
    for read in additions.reads:
        if read.name in tracked and has_identity(additions, read):
            reads[id(read.value)].append(read)
    return reads.values()


def _sort_of(read: Read) -> object:
    """Dynamo's guards keep objects of different sorts apart."""
    if "TENSOR_MATCH" not in read.guards:
        return id(type(read.value))
    base: Any = torch._C.TensorBase
    with torch._C.DisableTorchFunction():
        return id(type(read.value)), base.dtype.__get__(read.value), base.dim(read.value)


def _must_differ(additions: Additions, group: list[Read], modified: set[Read]) -> list[Read]:
    """Those of `group`, which are all of one sort, that must not become one object."""
    example = group[0].value
    if is_a(example, torch.Tensor):
        guarded = set(additions.builder.no_tensor_aliasing_names)
        return [] if all(read.name in guarded for read in group) else group
    if type(example) is types.FunctionType:
        return []  # A call cannot tell them apart. Writes and comparisons have their own guards.
    if is_a(example, CONTAINERS):
        # They compare by content, so only a write can tell them apart. `is` has its own guard.
        if modified.isdisjoint(group):
            return []
        if not any(read.name.endswith(_MODULE_TABLES) for read in modified):
            return [read for read in group if not read.name.endswith(_MODULE_TABLES)]
    return group


def _add_objects(additions: Additions) -> None:
    groups: dict[object, list[Read]] = collections.defaultdict(list)
    written = {source.name for source in additions.notes.written}
    modified = set()
    for same in _tracked(additions):
        first = next((read for read in same if read.guards), same[0])
        for other in same:
            if is_from_local_source(other.source) != is_from_local_source(first.source):
                require_same(list(map(additions.dict_place, (first, other))), first.stack)
        groups[_sort_of(first)].append(first)
        if any(read.name in written for read in same):
            modified.add(first)
    for group in groups.values():
        if all(not PINNING_GUARDS.isdisjoint(read.guards) for read in group):
            continue
        if len(reads := _must_differ(additions, group, modified)) > 1:
            require_distinct(list(map(additions.place, reads)), None)


def _add_cells(additions: Additions) -> None:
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
            require_same(list(map(additions.dict_place, (first, other))), None)
    if assigned and len(cells) > 1:
        require_distinct([additions.place(same[0]) for same in cells.values()], None)


def _add_functions(additions: Additions) -> None:
    """Which functions have an attribute that the trace assigns on one of them."""
    written = {source.name for source in additions.notes.written}
    found = {
        s.name
        for s, seen in additions.notes.reads.items()
        if type(seen.value) is types.FunctionType
    }
    if written.isdisjoint(found):
        return
    functions: dict[int, list[Read]] = collections.defaultdict(list)
    for read in additions.reads:
        if read.name in found and has_identity(additions, read):
            functions[id(read.value)].append(read)
    for first, *others in functions.values():
        for other in others:
            require_same(list(map(additions.place, (first, other))), first.stack)
    if len(functions) > 1:
        require_distinct([additions.place(same[0]) for same in functions.values()], None)


def add(additions: Additions) -> None:
    parts = (_add_objects, _add_cells, _add_functions)
    additions.for_each(parts, lambda add_part: add_part(additions))


def self_test() -> None:
    lists = types.SimpleNamespace(written=[], read=[])

    def count(x: torch.Tensor) -> torch.Tensor:
        lists.written.append(0)
        length = len(lists.read)
        lists.written.pop()
        return x + length

    expect_followed(count, lambda: vars(lists).update(read=lists.written))
