"""How the tensors of a graph share memory with those that it writes.

A backend compiles for the sharing that it saw. AOTAutograd looks at each storage that holds a
written input. If no two inputs on it overlap, it treats them as independent. Otherwise it *merges*
them all into one base, and compiles in where each lies. So the rule for a later call is: on a
storage that holds a written tensor, either no two tensors overlap, or all are of one merged group
and lie where they lay. native/dynamo/overlap.c checks that in linear time.
"""

import collections
import functools
import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import torch
from torch._C._dynamo.guards import compute_overlapping_tensors
from torch._dynamo.output_graph import OutputGraph
from torch._dynamo.source import AttrSource
from torch._dynamo.variables import builder
from torch._functorch import config as aot_config
from torch._guards import Source
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils import _pytree as pytree

from guardkit._cpython import expect
from guardkit._dynamo.relations import NativeRelation
from guardkit._dynamo.selftest import Compiled
from guardkit._hooks import Function, Hook
from guardkit._reports.findings import Finding
from guardkit._strict import static
from guardkit._strict.additions import Additions, Read
from guardkit._strict.notes import Input, Notes
from guardkit._strict.observers import Observers, user_stack

_observe = Observers("strict.overlap")
_Base: Any = torch._C.TensorBase  # Its methods are not a subclass's.

# Among more tensors than this, one that fills its storage is known by that storage alone. That
# is cheaper, and costs a needless recompilation if it becomes a slice beside a written tensor.
_FEW_TENSORS = 32

_ROLE = struct.Struct("qiHH")  # The C side's `role`.
_NO_GROUP = -1

# The normalizations write their statistics while a flag is set, which their schemas do not say.
_STATISTICS = {"running_mean", "running_var"}
_TRAINING_FLAGS = {"training", "train", "use_input_stats"}


# ---- Where a tensor lies ----


def _has_memory(tensor: Any) -> bool:
    """Not so for a sparse or a nested tensor, nor for a subclass that only wraps others."""
    is_wrapper = static.has(type(tensor), "__tensor_flatten__")
    with torch._C.DisableTorchFunction():
        return (
            not is_wrapper and torch._C._has_storage(tensor) and not _Base.is_nested.__get__(tensor)
        )


class _Extent(NamedTuple):
    """The bytes of a storage from a tensor's first element to its last."""

    storage: int
    begin: int
    end: int


_ALL_BYTES = 2**63 - 1


def _extent(tensor: Any) -> _Extent:
    with torch._C.DisableTorchFunction():
        sizes, strides, unit = _Base.size(tensor), _Base.stride(tensor), _Base.element_size(tensor)
        begin = _Base.storage_offset(tensor) * unit
    length = 1 + sum((size - 1) * stride for size, stride in zip(sizes, strides, strict=True))
    return _Extent(_storage_address(tensor), begin, begin + length * unit * all(sizes))


def _storage_address(tensor: Any) -> int:
    return torch._C._storage_address(tensor)  # type: ignore[attr-defined,no-any-return,unused-ignore]


def _storage_size(tensor: Any) -> int:
    with torch._C.DisableTorchFunction():
        return _Base.untyped_storage(tensor).nbytes()  # type: ignore[no-any-return]


def _overlapping_pairs(extents: dict[int, _Extent]) -> Iterator[tuple[int, int]]:
    """The keys of some that overlap, if any do. All are on one storage."""
    furthest = None
    for key in sorted(extents, key=extents.__getitem__):
        extent = extents[key]
        if extent.begin < extent.end:
            if furthest is not None and extent.begin < extents[furthest].end:
                yield furthest, key
            if furthest is None or extent.end > extents[furthest].end:
                furthest = key


def _merged_groups(tensors: list[Any], written: set[int]) -> list[list[int]]:
    """The indices of each group that AOTAutograd may merge. It sees some disjoint ones so too."""
    storages = collections.defaultdict(list)
    for index, tensor in enumerate(tensors):
        storages[_storage_address(tensor)].append(index)
    with torch._C.DisableTorchFunction():
        return [
            group
            for group in storages.values()
            if len(group) > 1 and not written.isdisjoint(group)
            if any(_overlapping_pairs({index: _extent(tensors[index]) for index in group}))
            or compute_overlapping_tensors([tensors[index] for index in group], symbolic=False)
        ]


# ---- Which inputs the graph writes ----


def _fake_storage(fake: Any) -> StorageWeakRef | None:
    is_tensor = static.is_a(fake, torch.Tensor) and _has_memory(fake)
    return StorageWeakRef(fake.untyped_storage()) if is_tensor else None


def _noting_inputs(make_fake: Function) -> Function:
    def note(notes: Notes, source: Source, tensor: Any, fake: Any) -> None:
        if (storage := _fake_storage(fake)) is not None and _has_memory(tensor):
            notes.inputs[source] = Input(tensor, storage, fake._has_symbolic_sizes_strides)

    def wrapper(tensor: Any, *args: Any, source: Source | None, **keywords: Any) -> Any:
        fake = make_fake(tensor, *args, source=source, **keywords)
        if source is not None:
            _observe.tell(note, source, tensor, fake)
        return fake

    return wrapper


def _note_writes(notes: Notes, fakes: object) -> None:
    for fake in pytree.tree_leaves(fakes):
        storage = _fake_storage(fake)
        if storage is not None and storage not in notes.written_storages:
            notes.written_storages[storage] = user_stack()


@functools.cache
def _parameters(operator: Any) -> tuple[list[str], set[str]] | None:
    """All of them, and those that it declares that it writes. None if it never writes any."""
    parameters = getattr(getattr(operator, "_schema", None), "arguments", ())
    names = [each.name for each in parameters]
    written = {each.name for each in parameters if each.alias_info and each.alias_info.is_write}
    return (names, written) if written or not _STATISTICS.isdisjoint(names) else None


def _noting_writes(dispatch: Function) -> Function:
    """Version counters would miss a write through `.data`, and the statistics of a batch norm."""

    def note(notes: Notes, operator: Any, args: Any, keywords: Any) -> None:
        if parameters := _parameters(operator):
            names, written = parameters
            given = dict(zip(names, args, strict=False), **keywords)
            if any(given.get(flag) is True for flag in _TRAINING_FLAGS):
                written = written | _STATISTICS
            _note_writes(notes, [given.get(name) for name in written])

    def wrapper(mode: Any, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        _observe.tell(note, operator, args, kwargs or {})
        return dispatch(mode, operator, types, args, kwargs or {})

    return wrapper


def _note_kernel_writes(notes: Notes, graph: torch.fx.GraphModule) -> None:
    """A Triton kernel does not run on fake tensors. It may write any tensor that it is given."""
    for module in graph.modules():
        for node in module.graph.nodes if isinstance(module, torch.fx.GraphModule) else ():
            if getattr(node.target, "__name__", None) == "triton_kernel_wrapper_mutation":
                _note_writes(
                    notes, [each.meta.get("example_value") for each in node.all_input_nodes]
                )


def _is_only_a_base(notes: Notes, source: Source) -> bool:
    """Dynamo also makes a fake tensor for the base of a view, which is no input of the graph."""
    while source not in notes.reads and isinstance(source, AttrSource):
        if source.member == "_base":
            return True
        source = source.base
    return False


def _inputs(notes: Notes) -> list[Source]:
    return [source for source in notes.inputs if not _is_only_a_base(notes, source)]


def _written(notes: Notes, inputs: Iterable[Input]) -> set[int]:
    return {i for i, each in enumerate(inputs) if each.fake_storage in notes.written_storages}


def _has_merged_inputs(notes: Notes, graph: torch.fx.GraphModule) -> bool:
    _note_kernel_writes(notes, graph)
    inputs = [notes.inputs[source] for source in _inputs(notes)]
    return bool(_merged_groups([each.tensor for each in inputs], _written(notes, inputs)))


def _bypassing_the_cache(call_backend: Function) -> Function:
    """The key of AOTAutograd's cache leaves out overlap, so it would give back the old code."""

    def wrapper(output: Any, graph: Any, *args: Any, **keywords: Any) -> Any:
        if not _observe.tell(_has_merged_inputs, graph):
            return call_backend(output, graph, *args, **keywords)
        with aot_config.patch(enable_autograd_cache=False, enable_remote_autograd_cache=False):
            return call_backend(output, graph, *args, **keywords)

    return wrapper


def hooks() -> list[Hook]:
    return [
        Hook(builder, "wrap_to_fake_tensor_and_record", "_ tx * source", _noting_inputs),
        Hook(FakeTensorMode, "dispatch", "self func types args kwargs", _noting_writes),
        Hook(OutputGraph, "call_user_compiler", "self gm", _bypassing_the_cache),
        Hook(torch._C, "_storage_address", ""),
    ]


# ---- The guard ----


class _Operand(NamedTuple):
    name: str
    is_written: bool
    group: int  # The operand that stands for its merged group, or _NO_GROUP.
    begin: int  # Where it lay.
    is_whole: bool  # Whether it counts as filling its storage.


class _KeepsOverlaps:
    """The guard in Python, over the locals of a frame."""

    def __init__(self, operands: list[_Operand], load: Callable[[Any], list[Any]]) -> None:
        self._operands, self._load = operands, load

    def __call__(self, scope: Any) -> bool:
        return not any(self._changes(scope, str))

    def findings(self, scope: Any, name_for_user: Callable[[str], str]) -> list[Finding]:
        if scope is not None:
            return list(self._changes(scope, name_for_user))
        written = ", ".join(name_for_user(each.name) for each in self._operands if each.is_written)
        return [Finding(written, "memory", "the same overlaps with other tensors")]

    def _changes(self, scope: Any, name_for_user: Callable[[str], str]) -> Iterator[Finding]:
        operands = self._operands
        extents = [
            _Extent(_storage_address(tensor), 0, _ALL_BYTES) if each.is_whole else _extent(tensor)
            for each, tensor in zip(operands, self._load(scope), strict=True)
        ]

        def name(index: int) -> str:
            return name_for_user(operands[index].name)

        storages: dict[int, dict[int, _Extent]] = collections.defaultdict(dict)
        for index, (operand, extent) in enumerate(zip(operands, extents, strict=True)):
            storages[extent.storage][index] = extent
            if operand.group == _NO_GROUP:
                continue
            if extent.storage != extents[operand.group].storage:
                yield Finding(name(index), "memory", f"that of {name(operand.group)}", "another")
            elif extent.begin != operand.begin:
                offsets = (
                    f"byte {operand.begin} of the memory that it shares",
                    f"byte {extent.begin}",
                )
                yield Finding(name(index), "offset", *offsets)
        for members in storages.values():
            writer = next((index for index in members if operands[index].is_written), None)
            if writer is None:
                continue
            group = operands[writer].group
            pairs = [(writer, index) for index in members if operands[index].group != group]
            if group == _NO_GROUP:
                pairs = pairs or list(_overlapping_pairs(members))
            for pair in pairs:
                other, subject = sorted(pair, key=lambda index: not operands[index].is_written)
                actual = f"an overlap with {name(other)}"
                actual += ", which the graph writes" * operands[other].is_written
                yield Finding(name(subject), "memory", "its own", actual)


def _base_of(tensor: Any) -> object:
    """What AOTAutograd rebuilds the merged tensors from: their base, or else all of the storage."""
    with torch._C.DisableTorchFunction():
        base = _Base._base.__get__(tensor)
        if base is None:
            return _storage_size(tensor)
        return _Base.size(base), _Base.stride(base), _Base.storage_offset(base)


def _require_same_base(additions: Additions, group: list[Read]) -> None:
    if any(additions.notes.inputs[read.source].is_symbolic for read in group):
        return  # Dynamo has guards on the base's symbols.
    read = next((each for each in group if type(_base_of(each.value)) is tuple), group[0])
    base = _base_of(read.value)
    additions.place(read).require(lambda tensor: _base_of(tensor) == base, "has a like base")


def add(additions: Additions) -> None:
    notes = additions.notes
    if not notes.written_storages:
        return
    loaded = (additions.read(source) for source in _inputs(notes))
    reads = [read for read in loaded if read and static.is_a(read.value, torch.Tensor)]
    written = _written(notes, (notes.inputs[read.source] for read in reads))
    if not written or len(reads) < 2:
        return
    groups = _merged_groups([read.value for read in reads], written)
    leaders = {index: group[0] for group in groups for index in group}
    extents = [_extent(read.value) for read in reads]
    watched = written.union(leaders)
    order = sorted(range(len(reads)), key=lambda index: (index not in watched, extents[index]))
    positions = {index: position for position, index in enumerate(order)}

    operands, roles, managers = [], bytearray(), []
    for index in order:
        read, extent = reads[index], extents[index]
        group = positions[leaders[index]] if index in leaders else _NO_GROUP
        may_be_whole = len(reads) > _FEW_TENSORS and group == _NO_GROUP
        is_whole = may_be_whole and 0 < extent.end - extent.begin == _storage_size(read.value)
        with torch._C.DisableTorchFunction():
            unit = _Base.element_size(read.value)
        operands.append(_Operand(read.name, index in written, group, extent.begin, is_whole))
        roles += _ROLE.pack(extent.begin // unit, group, unit, index in written)
        managers.append(
            (id(additions.place(read).manager), "storage_address" if is_whole else None)
        )

    ask = _KeepsOverlaps(operands, additions.loader(reads[index] for index in order))
    relation = NativeRelation("overlap", ask, managers, (bytes(roles), len(watched), ask))
    stack = notes.written_storages[notes.inputs[reads[min(written)].source].fake_storage]
    additions.require_last(relation, "written tensors keep their overlaps", stack)
    additions.for_each(
        groups, lambda group: _require_same_base(additions, [reads[i] for i in group])
    )


def self_test() -> None:
    compiled, memory = Compiled(lambda a, b: a.add_(1) + b), torch.zeros(4)
    compiled.warm(memory[:2], memory[2:])
    compiled(memory[2:], memory[:2])
    expect(compiled.graphs == 1, "tensors that lie side by side were taken to overlap")
    compiled(memory[:2], memory[1:3])
    expect(compiled.graphs == 2, "an overlap went unnoticed")
