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


@dataclasses.dataclass(frozen=True, slots=True)
class NativeRelation:
    """An epilogue for Dynamo's tree, which guardkit checks by its own guard `kind` instead.

    That guard is given the value of each operand, and then the scope. An operand is one of
    Dynamo's managers, by its id, and perhaps a kind of source to load from its value.
    """

    kind: str
    predicate: Callable[[Any], bool]
    operands: list[tuple[int, str | None]]
    arguments: tuple[object, ...]

    def __call__(self, scope: object) -> bool:
        return self.predicate(scope)

    def translate(self, tree: Tree, stack: Any) -> None:
        nodes = []
        for manager, kind in self.operands:
            node = tree.managers[manager].node
            nodes.append(tree.child(node, kind, f"{kind}({{}})") if kind else node)
        tree.guard([*nodes, tree.scope], self.kind, stack, *self.arguments)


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
