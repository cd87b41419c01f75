"""Dynamo's accessors as guardkit's sources."""

import dataclasses
import weakref
from collections.abc import Callable
from typing import Any

import torch

from guardkit._dynamo import delegates
from guardkit._dynamo.tree import Node, Tree


@dataclasses.dataclass(frozen=True)
class Accessor:
    """A builder method. Its parameters are `operand`, if it has one, and then `COMMON`."""

    operand: str | None
    translate: Callable[[Tree, Node, Any], Node] | None  # None leaves the loading to Dynamo.


@dataclasses.dataclass(frozen=True, slots=True)
class WeakConstant:
    """A function for `lambda_manager` that gives an object without keeping it alive."""

    reference: weakref.ref[Any]

    def __call__(self, _: object) -> object:
        return self.reference()


COMMON = ("source", "example_value", "guard_manager_enum")


def spell_key(key: object) -> str:
    """Without running any of the user's code, and of bounded length."""
    if (
        key is None
        or type(key) in (str, bytes, bool, float)
        or (type(key) is int and abs(key) < 1 << 64)
    ):
        return repr(key)
    return f"<{type(key).__name__}>"


def attribute(tree: Tree, parent: Node, name: str) -> Node:
    return tree.child(parent, "attribute", f"{{}}.{name}", name)


def item(kind: str) -> Callable[[Tree, Node, Any], Node]:
    return lambda tree, parent, key: tree.child(parent, kind, f"{{}}[{spell_key(key)}]", key)


def _fixed(kind: str, name: str) -> Accessor:
    return Accessor(None, lambda tree, parent, _: tree.child(parent, kind, name))


def _by_position(kind: str, view: str) -> Accessor:
    def translate(tree: Tree, parent: Node, index: int) -> Node:
        key = parent.children.get(("dict_key", (index,)))
        if key and key.constant is not None:  # A value whose key is known is named by it.
            return tree.child(parent, kind, f"{{}}[{spell_key(key.constant)}]", index)
        return tree.child(parent, kind, f"list(dict.{view}({{}}))[{index}]", index)

    return Accessor("index", translate)


def _globals(tree: Tree, parent: Node, names: dict[str, Any]) -> Node:
    tree.globals, tree.globals_dict = tree.child(parent, "constant", "G", names), names
    return tree.globals


def _generic_attribute(tree: Tree, parent: Node, name: str) -> Node:
    spelling = f"object.__getattribute__({{}}, {name!r})"
    return tree.child(parent, "generic_attribute", spelling, name)


def _global_referent(tree: Tree, parent: Node, name: str) -> Node:
    return tree.child(item("dict_item")(tree, parent, name), "referent", "{}()")


def _grad(tree: Tree, parent: Node, _: None) -> Node:
    return tree.child(parent, "grad", "{}.grad", vars(torch._C.TensorBase)["grad"])


def applied(tree: Tree, parent: Node, function: Callable[[Any], object], source: str) -> Node:
    """What Dynamo calls `source`, which is a function of `parent`."""
    name = source.replace("{}", "{ }")
    if isinstance(function, WeakConstant):
        return tree.child(parent, "weak_constant", name, function.reference)
    return tree.child(parent, "applied", name, function)


def delegated(tree: Tree, parent: Node, method: Callable[..., Any], given: dict[str, Any]) -> Node:
    return applied(tree, parent, delegates.accessor(method, given), given["source"])


ACCESSORS = {
    "framelocals_manager": Accessor("key", lambda t, p, key: item("dict_item")(t, p, key[0])),
    "globals_dict_manager": Accessor("f_globals", _globals),
    "getattr_manager": Accessor("attr", attribute),
    "generic_getattr_manager": Accessor("attr", _generic_attribute),
    "get_generic_dict_manager": _fixed("instance_dict", "{}.__dict__"),
    "getitem_manager": Accessor("key", item("subscript")),
    "dict_getitem_manager": Accessor("key", item("dict_item")),
    "list_getitem_manager": Accessor("key", item("list_item")),
    "tuple_getitem_manager": Accessor("key", item("tuple_item")),
    "get_key_manager": _by_position("dict_key", "keys"),
    "get_value_manager": _by_position("dict_value", "values"),
    "type_manager": _fixed("type", "type({})"),
    "type_dict_manager": _fixed("type_dict", "{}.__dict__"),
    "type_mro_manager": _fixed("mro", "{}.__mro__"),
    "code_manager": _fixed("code", "{}.__code__"),
    "closure_manager": _fixed("closure", "{}.__closure__"),
    "func_defaults_manager": _fixed("defaults", "{}.__defaults__"),
    "func_kwdefaults_manager": _fixed("kwdefaults", "{}.__kwdefaults__"),
    "weakref_call_manager": _fixed("referent", "{}()"),
    "global_weakref_manager": Accessor("global_name", _global_referent),
    "call_function_no_args_manager": _fixed("called", "{}()"),
    "grad_manager": Accessor(None, _grad),
    "lambda_manager": Accessor("python_lambda", None),
    "indexed_manager": Accessor("idx", None),
    "set_getitem_manager": Accessor("index", None),
    "tuple_iterator_getitem_manager": Accessor("index", None),
    "tensor_property_size_manager": Accessor("idx", None),
    "tensor_property_stride_manager": Accessor("idx", None),
    "tensor_property_storage_offset_manager": Accessor("idx", None),
}


def translate(
    tree: Tree, parent: Node, accessor: Accessor, method: Callable[..., Any], given: dict[str, Any]
) -> Node:
    """The source for one call of the builder method `method`."""
    if accessor.translate:
        return accessor.translate(tree, parent, given.get(accessor.operand or ""))
    if accessor.operand == "python_lambda":
        return applied(tree, parent, given["python_lambda"], given["source"])
    return delegated(tree, parent, method, given)
