"""What a report will need to know of an entry, and its checks do not hold.

Notes are taken while Dynamo builds the entry's guards. They keep no object of the user's.
"""

import contextlib
import dataclasses
import threading
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch.utils._device import DeviceContext

from guardkit._reports import spelling
from guardkit._reports.findings import Identity, Stack, harmless


class TensorFacts(NamedTuple):
    """None stands for any extent."""

    kind: str
    dtype: torch.dtype
    device: torch.device
    requires_grad: bool
    sizes: tuple[int | None, ...]
    strides: tuple[int | None, ...]
    keys: Any
    source: str


def thread_keys() -> tuple[Any, Any]:
    """The dispatch keys that the thread includes, and those that it excludes."""
    return torch._C._dispatch_tls_local_include_set(), torch._C._dispatch_tls_local_exclude_set()


@dataclasses.dataclass
class Notes:
    """Guards are known by their addresses."""

    in_inference_mode: bool = dataclasses.field(default_factory=torch.is_inference_mode_enabled)
    thread_keys: tuple[Any, Any] = dataclasses.field(default_factory=thread_keys)
    global_state: Any = None
    function_modes: dict[int, str] = dataclasses.field(default_factory=dict)
    identities: dict[int, Identity] = dataclasses.field(default_factory=dict)
    first_uses: dict[int, Stack] = dataclasses.field(default_factory=dict)  # Of those objects.
    watched: dict[str, int] = dataclasses.field(default_factory=dict)  # Their addresses by source.
    tensors: dict[int, TensorFacts] = dataclasses.field(default_factory=dict)
    texts: dict[int, str] = dataclasses.field(default_factory=dict)  # Dynamo's, where needed.
    clauses: dict[str, str] = dataclasses.field(default_factory=dict)  # With their comments.
    cells: dict[str, str] = dataclasses.field(default_factory=dict)  # Their variables by source.
    inputs: set[str] = dataclasses.field(default_factory=set)  # What the graph loads at each call.
    symbolic: set[str] = dataclasses.field(default_factory=set)  # Sizes and numbers, by source.
    has_graph_break: bool = False
    constants: dict[int, str] = dataclasses.field(default_factory=dict)  # The sources of integers.
    metadata: dict[int, str] = dataclasses.field(default_factory=dict)  # Of tensor subclasses.
    strict: set[int] = dataclasses.field(default_factory=set)


class _State(threading.local):
    notes: Notes | None = None
    is_strict = False


state = _State()


@contextlib.contextmanager
def strict() -> Iterator[None]:
    """The guards that are added inside are reported as ones that stock Dynamo lacks."""
    outer, state.is_strict = state.is_strict, True
    try:
        yield
    finally:
        state.is_strict = outer


def guard_added(guard: int) -> None:
    if state.is_strict and state.notes:
        state.notes.strict.add(guard)


def object_guarded(target: object, source: str) -> None:
    if (notes := state.notes) and id(target) not in notes.identities:
        notes.watched[source] = id(target)
        code = target.__code__ if type(target) is types.FunctionType else None
        if state.is_strict and id(code) not in notes.identities:
            notes.strict.add(id(target))
        with harmless:
            notes.identities[id(target)] = Identity.of(target)


def _tensor_facts(args: tuple[Any, ...]) -> TensorFacts:
    tensor, sizes, strides, source, _, _, kind, keys, *_ = args
    if tensor.layout is torch.strided and not tensor.is_nested and not sizes:
        sizes, strides = tensor.size(), tensor.stride()
    facts = (tensor.dtype, tensor.device, tensor.requires_grad, tuple(sizes), tuple(strides), keys)
    return TensorFacts(spelling.class_name(kind), *facts, source)


# The common sorts of guard, which their own arguments describe. The others need Dynamo's text.
_PLAIN = {
    "type",
    "id",
    "singleton",
    "equals",
    "length",
    "dict_length",
    "dict_contains",
    "no_attribute",
    "marking",
}


def _note_metadata(notes: Notes, guard: int, check: Any) -> None:
    """Dynamo's checks of a tensor subclass hold what they expect in a closure."""
    if type(check) is types.FunctionType and check.__name__ in ("metadata_checker", "guard_fn"):
        cells = dict(zip(check.__code__.co_freevars, check.__closure__ or (), strict=True))
        if cell := cells.get("original_metadata") or cells.get("expected"):
            notes.metadata[guard] = spell_metadata(cell.cell_contents)


def spell_metadata(metadata: Any) -> str:
    """DTensor's own class spells its placements best."""
    if type(metadata).__module__ == "torch.distributed.tensor._dtensor_spec":
        return f"{metadata.placements} on {metadata.mesh}, shape {list(metadata.shape)}"
    return spelling.spell(metadata, depth=3)


def leaf_added(guard: int, kind: str, method: str, args: tuple[Any, ...], stack: Stack) -> None:
    """`args` are those of Dynamo's builder method, which end with its text and the stack."""
    if not (notes := state.notes):
        return
    if method == "add_tensor_match_guard":
        with harmless, torch._C.DisableTorchFunction():
            notes.tensors[guard] = _tensor_facts(args)
        return
    if kind in ("type", "id"):
        notes.first_uses.setdefault(args[0], stack)
    elif kind == "equals" and type(args[0]) is int and args[-2]:
        notes.constants[guard] = args[-2][0].partition(" == ")[0]
    elif kind == "global_state":
        notes.global_state = args[0]
    elif method == "add_torch_function_mode_stack_guard":
        notes.function_modes[guard] = spell_modes(args[0])
    elif method == "add_lambda_guard":
        with harmless:
            _note_metadata(notes, guard, args[0])
    if (parts := args[-2]) and kind not in _PLAIN:
        notes.texts[guard] = "\n".join(parts)


def spell_modes(modes: list[Any]) -> str:
    spelled = (
        f"default device {mode.device}"
        if type(mode) is DeviceContext
        else spelling.class_name(type(mode))
        for mode in modes
    )
    return f"[{', '.join(spelled)}]"
