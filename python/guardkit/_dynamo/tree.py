"""A copy of one Dynamo guard tree, made while Dynamo builds it."""

import dataclasses
from typing import Any, Protocol

from torch._C._dynamo import guards as native

from guardkit import _guards
from guardkit._reports.findings import Stack

AMBIENT_SOURCE = "ambient state"  # How the source of a guard on global state begins.


class Listener(Protocol):
    """Hears of each guard that is copied. A guard is known by its address."""

    def guard_added(self, guard: int) -> None: ...

    def leaf_added(
        self, guard: int, kind: str, method: str, args: tuple[Any, ...], stack: Stack
    ) -> None: ...


listeners: list[Listener] = []


class UntranslatableError(Exception):
    """The frame has to stay with Dynamo. The message is the reason, and names no object."""


@dataclasses.dataclass(eq=False, slots=True)
class Node:
    """A source. It keeps no example value, which could be the user's whole model."""

    source: "_guards.Source"
    # Whether its guards are dropped. Some versions of Dynamo check nothing but the type and length
    # of an ordered dict that is empty.
    is_ignored: bool = False
    is_set: bool = False  # Of a subclass of set or frozenset.
    exact_type: int | None = None
    constant: str | int | None = None  # What it must equal, if that is one of these.
    children: dict[tuple[str, object], "Node"] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(eq=False, slots=True)
class Manager:
    """One of Dynamo's managers, and what it is known to contain."""

    native: Any
    node: Node
    leaf_count: int = 0
    child_count: int = 0
    leaf_methods: set[str] = dataclasses.field(default_factory=set)


class Tree:
    def __init__(self, root: Any, earlier: "_guards.Checker | None") -> None:
        self.root = root
        self.trace = _guards.Trace(earlier) if earlier else _guards.Trace()
        self.scope = Node(self.trace.source(None, "scope", (), "L"))
        self.managers = {id(root): Manager(root, self.scope)}
        self.globals: Node | None = None
        self.globals_dict: dict[str, Any] | None = None
        self.epilogue_count = 0
        self.guard_count = 0
        self._added: set[int] = set()
        self.obstacle: str | None = None
        self.shared_leaves: dict[object, Any] = {}

    def child(self, parent: Node, kind: str, name: str, *operands: object) -> Node:
        """The source that `kind` loads from `parent`. That of a frame's local is a root."""
        is_plain = all(type(operand) in (str, int) for operand in operands)
        key = (kind, operands if is_plain else (*map(id, operands), None))
        if key not in parent.children:
            base = None if parent is self.scope else parent.source
            text = name.replace("{}", "L", 1) if base is None else name
            source = self.trace.source(base, kind, operands, text)
            parent.children[key] = Node(source, parent.is_ignored)
        return parent.children[key]

    def guard(self, nodes: list[Node], kind: str, stack: Stack, *arguments: object) -> int | None:
        """Returns the guard's address."""
        if any(node.is_ignored for node in nodes):
            return None
        guard = self.trace.guard([node.source for node in nodes], kind, arguments, stack)
        self.guard_count += 1
        if guard not in self._added:  # The trace returns the old guard for an equal one.
            self._added.add(guard)
            for listener in listeners:
                listener.guard_added(guard)
        return guard

    def audit(self) -> None:
        """Make sure that Dynamo's tree holds nothing but what was copied."""
        if self.obstacle:
            raise UntranslatableError(self.obstacle)
        if len(self.root.get_epilogue_lambda_guards()) != self.epilogue_count:
            raise UntranslatableError("unknown epilogue guard")
        for manager in self.managers.values():
            leaves = manager.native.get_leaf_guards()
            if len(leaves) != manager.leaf_count:
                kinds = ", ".join(sorted({type(leaf).__name__ for leaf in leaves}))
                raise UntranslatableError(f"unknown guard among {kinds}")
            count = len(manager.native.get_child_managers())
            if isinstance(manager.native, native.DictGuardManager):
                pairs = manager.native.get_key_value_managers().values()
                count += sum(child is not None for pair in pairs for child in pair)
            if count != manager.child_count:
                kinds = ", ".join(
                    sorted({type(a).__name__ for a in manager.native.get_accessors()})
                )
                raise UntranslatableError(f"unknown accessor among {kinds}")
