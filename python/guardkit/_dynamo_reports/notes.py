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


@dataclasses.dataclass
class Notes:
    """Guards are known by their addresses."""

    in_inference_mode: bool = dataclasses.field(default_factory=torch.is_inference_mode_enabled)
    global_state: Any = None
    function_modes: dict[int, str] = dataclasses.field(default_factory=dict)
    identities: dict[int, Identity] = dataclasses.field(default_factory=dict)
    first_uses: dict[int, Stack] = dataclasses.field(default_factory=dict)  # Of those objects.
    watched: dict[str, int] = dataclasses.field(default_factory=dict)  # Their addresses by source.
    tensors: dict[int, TensorFacts] = dataclasses.field(default_factory=dict)
    texts: dict[int, str] = dataclasses.field(default_factory=dict)  # Dynamo's, where needed.
    clauses: dict[str, str] = dataclasses.field(default_factory=dict)  # With their comments.
    cells: dict[str, str] = dataclasses.field(default_factory=dict)  # Their variables by source.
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
    tensor, sizes, strides, _, _, _, kind, keys, *_ = args
    if tensor.layout is torch.strided and not tensor.is_nested and not sizes:
        sizes, strides = tensor.size(), tensor.stride()
    facts = (tensor.dtype, tensor.device, tensor.requires_grad, tuple(sizes), tuple(strides), keys)
    return TensorFacts(spelling.class_name(kind), *facts)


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
    elif kind == "global_state":
        notes.global_state = args[0]
    elif method == "add_torch_function_mode_stack_guard":
        notes.function_modes[guard] = spell_modes(args[0])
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
