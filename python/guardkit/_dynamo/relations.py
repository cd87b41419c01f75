"""Dynamo's guards over several values as guardkit's."""

import dataclasses
from collections.abc import Callable
from typing import Any

from guardkit._dynamo import delegates
from guardkit._dynamo.tree import Node, Tree

_Args = tuple[Any, ...]


@dataclasses.dataclass(frozen=True)
class Relation:
    """A function that installs one. Its last argument is the user's stack."""

    parameters: str
    managers: Callable[[_Args], list[Any]]
    translate: Callable[[Tree, list[Node], Callable[..., None], _Args], None]


def _same(tree: Tree, nodes: list[Node], _: object, args: _Args) -> None:
    tree.guard(nodes, "same", args[-1])


def _distinct(tree: Tree, nodes: list[Node], _: object, args: _Args) -> None:
    if checked := [node for node in nodes if not node.is_ignored]:
        tree.guard(checked, "distinct", args[-1])


def _overlap(tree: Tree, nodes: list[Node], install: Callable[..., None], args: _Args) -> None:
    ask = delegates.storage_overlap(install, len(args[0]), len(nodes))
    tree.guard(nodes, "related", args[-1], ask)


RELATIONS = {
    "install_object_aliasing_guard": Relation(
        "GuardManager GuardManager object object", lambda args: list(args[:2]), _same
    ),
    "install_no_tensor_aliasing_guard": Relation(
        "list list object object", lambda args: list(args[0]), _distinct
    ),
    "install_storage_overlapping_guard": Relation(
        "list list object object", lambda args: args[0] + args[1], _overlap
    ),
}
