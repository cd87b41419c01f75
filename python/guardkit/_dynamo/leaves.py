"""Dynamo's leaves as guardkit's guards."""

import dataclasses
from collections.abc import Callable
from typing import Any

import torch
import torch.utils._device

from guardkit import _guards
from guardkit._dynamo import delegates
from guardkit._dynamo.tree import AMBIENT_SOURCE, Node, Tree, listeners
from guardkit._reports.findings import Stack


@dataclasses.dataclass(slots=True)
class Call:
    """One call of a builder method that added a leaf."""

    tree: Tree
    node: Node
    method: Callable[..., None]
    args: tuple[Any, ...]
    stack: Stack

    def guard(self, kind: str, *arguments: object) -> None:
        node = self.node
        # Each guard on global state gets a source of its own. A report gives only the first
        # failure of a source, and should give all of these.
        if node is self.tree.scope:
            name = f"{AMBIENT_SOURCE} {self.tree.managers[id(self.tree.root)].leaf_count}"
            node = Node(self.tree.trace.source(None, "scope", (), name))
        if guard := self.tree.guard([node], kind, self.stack, *arguments):
            for listener in listeners:
                listener.leaf_added(guard, kind, self.method.__name__, self.args, self.stack)

    def delegate(self) -> delegates.Predicate:
        return delegates.leaf(self.method, self.tree.root, *self.args)


@dataclasses.dataclass(frozen=True)
class Leaf:
    """One signature of a builder method, as the types of its parameters."""

    parameters: str
    translate: Callable[[Call], None]
    stack_index: int = -1


@dataclasses.dataclass(frozen=True, slots=True)
class Native:
    """A predicate for Dynamo's tree, which guardkit checks by its own guard `kind` instead."""

    kind: str
    predicate: Callable[[Any], bool]
    arguments: tuple[object, ...]

    def __call__(self, value: object) -> bool:
        return self.predicate(value)


def _leaf(operands: str, translate: Callable[[Call], None]) -> Leaf:
    """Most take their operands, then their text, then the user's stack."""
    return Leaf(f"{operands} object object".strip(), translate)


def _direct(kind: str, operands: str = "object") -> Leaf:
    return _leaf(operands, lambda call: call.guard(kind, *call.args[:-2]))


def _singleton(value: object) -> Leaf:
    return _leaf("", lambda call: call.guard("singleton", value))


def _membership(kind: str) -> Leaf:
    return _leaf("bool object", lambda call: call.guard(kind, call.args[1], call.args[0]))


def predicate(call: Call, function: Callable[[Any], object]) -> None:
    """The root's leaves run with torch functions as the caller has them."""
    if isinstance(function, Native):
        call.guard(function.kind, *function.arguments)
    else:
        call.guard("ambient" if call.node is call.tree.scope else "lambda", function)


def _delegated(call: Call) -> None:
    predicate(call, call.delegate())


def _saved_tensors_hooks(call: Call, function: Callable[[Any], object]) -> None:
    """The guard looks only at the innermost hooks. If it passes now without any, it need not be
    asked whenever there are none."""
    if torch._C._autograd._top_saved_tensors_default_hooks(True) is None and function({}):
        call.guard("saved_tensors_hooks", function)
    else:
        predicate(call, function)


def _lambda(call: Call) -> None:
    name = getattr(call.args[0], "__qualname__", "")
    if name.startswith("GuardBuilder.AUTOGRAD_SAVED_TENSORS_HOOKS."):
        _saved_tensors_hooks(call, call.args[0])
    else:
        predicate(call, call.args[0])


def _type(call: Call) -> None:
    call.node.exact_type = call.args[0]
    call.guard("type", call.args[0])


def _equals(call: Call) -> None:
    expected = call.args[0]
    is_always_plain = type(expected) in (int, str)
    call.node.constant = expected if is_always_plain else None
    ask = None if is_always_plain else delegates.LazyLeaf(call.method, expected)
    call.guard("equals", expected, ask)


def _same_nan(call: Call) -> None:
    """The NaN that was traced passes. Dynamo decides on any other."""
    call.guard("equals", call.args[0], call.delegate())


def _length(call: Call) -> None:
    if call.node.is_set:  # Versions differ on whether a subclass's __len__ counts.
        _delegated(call)
    else:
        call.guard("length", call.args[0])


def _tensor(call: Call) -> None:
    example, sizes, strides, name, _, _, tensor_class, keys, *is_device_relative = call.args

    def dynamo_leaf() -> delegates.Predicate:
        operands = (example, sizes, strides, name, [], None, *call.args[6:])
        return delegates.leaf(call.method, call.tree.root, *operands)

    # Dynamo's leaf decides alone if the sizes are left implicit, or if the expected device depends
    # on the current one.
    if not len(sizes) == len(strides) == example.dim() or any(is_device_relative):
        call.guard("lambda", dynamo_leaf())
        return
    # Tensors that are alike in all that the leaf checks share one, as a model's layers do.
    shape = (tuple(sizes), tuple(strides))
    likeness = object()
    if type(example) in (torch.Tensor, torch.nn.Parameter):  # A subclass may misreport them.
        traits = (example.dtype, example.device, example.requires_grad, keys.raw_repr())
        likeness = (id(tensor_class), shape, traits)
    if likeness not in call.tree.shared_leaves:
        call.tree.shared_leaves[likeness] = _guards.TensorMatch(tensor_class, *shape, dynamo_leaf())
    call.guard("tensor", call.tree.shared_leaves[likeness])


def _marking(flag: str) -> Callable[[Call], None]:
    def translate(call: Call) -> None:
        # Nearly all tensors are unmarked, and can share one leaf.
        key = (flag, repr(call.args[:-2]))
        if key not in call.tree.shared_leaves:
            call.tree.shared_leaves[key] = delegates.leaf(
                call.method, None, *call.args[:-2], [], None
            )
        call.guard("marking", flag, call.tree.shared_leaves[key])

    return translate


def _function_modes(call: Call) -> None:
    if call.args[0]:
        _delegated(call)
    else:
        call.guard("no_function_modes")


def _default_device(call: Call) -> None:
    names = vars(torch.utils._device)
    call.guard("setting", names, "CURRENT_DEVICE", names["CURRENT_DEVICE"], call.delegate())


_TENSOR = " ".join(["object"] * 8)

# Each builder method, with its signatures in the versions of PyTorch that are known.
LEAVES: dict[str, list[Leaf]] = {
    "add_type_match_guard": [_leaf("object", _type)],
    "add_id_match_guard": [_direct("id")],
    "add_none_match_guard": [_singleton(None)],
    "add_true_match_guard": [_singleton(True)],
    "add_false_match_guard": [_singleton(False)],
    "add_not_none_guard": [_direct("not_none", "")],
    "add_equals_match_guard": [_leaf("object", _equals)],
    "add_float_is_nan_guard": [_direct("nan", ""), _leaf("object", _same_nan)],
    "add_length_check_guard": [_leaf("object", _length)],
    "add_dict_length_check_guard": [_direct("dict_length")],
    "add_dict_contains_guard": [_membership("dict_contains")],
    "add_set_contains_guard": [_membership("set_contains")],
    "add_no_hasattr_guard": [_direct("no_attribute")],
    "add_lambda_guard": [_leaf("object", _lambda)],
    "add_tensor_match_guard": [Leaf(_TENSOR, _tensor, 5), Leaf(f"{_TENSOR} bool", _tensor, 5)],
    "add_dimension_marking_guard": [_leaf("dict list dict", _marking("_has_dynamo_dim_marking"))],
    "add_dynamic_indices_guard": [_leaf("set", _marking("_dynamo_dynamic_indices"))],
    "add_global_state_guard": [
        _leaf("object", lambda call: call.guard("global_state", call.args[0].check))
    ],
    "add_torch_function_mode_stack_guard": [_leaf("list", _function_modes)],
    "add_default_device_guard": [_leaf("", _default_device)],
    "add_autograd_saved_tensors_hooks_guard": [
        _leaf("object", lambda call: _saved_tensors_hooks(call, call.delegate()))
    ],
    "add_complex_is_nan_guard": [_leaf("", _delegated), _leaf("object", _delegated)],
    "add_dict_version_guard": [_leaf("object", _delegated)],
    "add_dispatch_key_set_guard": [_leaf("object", _delegated)],
    "add_dual_level_match_guard": [_leaf("int", _delegated)],
    "add_fake_script_type_match_guard": [_leaf("object object", _delegated)],
    "add_fake_tensor_match_guard": [_leaf("bool", _delegated)],
    "add_mapping_keys_guard": [_leaf("object", _delegated)],
    "add_ordered_dict_order_guard": [_leaf("Sequence", _delegated)],
    "add_range_iterator_match_guard": [_leaf("object object object object", _delegated)],
    "add_tuple_iterator_length_guard": [_leaf("object object", _delegated)],
}
