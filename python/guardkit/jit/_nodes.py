"""The library's sources and guards, each with what a report needs to know of it.

The library knows the user's objects by their addresses alone. A guard's note keeps its nodes alive,
and a node its root, its key or its function, so an entry is safe for as long as it has its notes.
"""

import dataclasses
import functools
import struct
import weakref
from collections.abc import Callable, Hashable, Iterator
from operator import itemgetter
from traceback import FrameSummary
from typing import Any, NamedTuple, TypeVar

from guardkit import _guards
from guardkit._reports import spelling
from guardkit._reports.findings import Finding
from guardkit._reports.spelling import spell
from guardkit.jit import _lifetime
from guardkit.jit._errors import SourceError

T = TypeVar("T")

UNSEEN: Any = object()
"""In place of a value, asks an explanation for what the guard expects."""

Explanation = Callable[[Any], list[Finding]]


def fits_64_bits(value: int) -> bool:
    return -(1 << 63) <= value < 1 << 63


@dataclasses.dataclass(slots=True, eq=False)
class Node:
    """A source. `read` does in Python what `handle` does in the library."""

    name: str
    handle: "_guards.Source"
    base: "Node | None"
    read: Callable[[Any], Any]
    """Gives the value from that of the base, or for a root from the call's bound arguments."""
    value: Any
    """What it gave while tracing. It is dropped afterwards."""
    is_argument: bool = False
    integer: "_guards.Source | None" = None
    """Of a size, the same source without the int object that `handle` makes."""

    def load(self, arguments: tuple[Any, ...]) -> Any:
        chain: list[Node] = [self]
        while base := chain[-1].base:
            chain.append(base)
        return functools.reduce(lambda value, node: node.read(value), reversed(chain), arguments)


class Request(NamedTuple):
    """One guard as the front-end asked for it. It may come to several of the library's."""

    source: str
    condition: str
    stack: list[FrameSummary]


class Note(NamedTuple):
    request: Request
    nodes: tuple[Node, ...]
    """The first is the subject of the findings."""
    explain: Explanation
    """Gets the subject's value, or if `takes_all`, a list of those of all the nodes."""
    takes_all: bool = False


def expecting(
    aspect: str | None, expected: str, actual: Callable[[Any], str] = spell
) -> Explanation:
    return lambda value: [
        Finding(None, aspect, expected, None if value is UNSEEN else actual(value))
    ]


def identify(value: object) -> str:
    return spelling.identify(value) + spelling.definition(value)


def _expecting_object(aspect: str, old: str, part: Callable[[Any], object]) -> Explanation:
    def actual(value: object) -> str:
        new = identify(part(value))
        return f"another {new}" if new == old else new

    return expecting(aspect, old, actual)


def _itself(value: T) -> T:
    return value


class GuardSet:
    """The sources and guards of one entry, while it is being traced."""

    def __init__(self) -> None:
        self.native = _guards.Trace()
        self.notes: dict[int, Note] = {}  # By the guard's address.
        self.request = Request("", "", [])  # The one that is being served.
        self._empty = self.checkpoint()
        self._nodes: list[Node] = []
        self._shared: dict[Hashable, Any] = {}
        self._watched: dict[int, list[object]] = {}  # By the guard's address.
        self._past: list[_guards.Checkpoint] = []

    def close(self) -> None:
        """Let go of all that was seen."""
        for node in self._nodes:
            node.value = None
        vars(self).clear()

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """The library compares arguments by identity, so equal guards need the very same ones."""
        if key not in self._shared:
            self._shared[key] = make()
        return self._shared[key]  # type: ignore[no-any-return]

    # Sources

    def _keep(self, node: Node) -> Node:
        self._nodes.append(node)
        return node

    def argument(self, index: int, name: str, value: object) -> Node:
        handle = _guards.argument_source(index, name)
        return self._keep(Node(name, handle, None, itemgetter(index), value, is_argument=True))

    def root(self, value: object, name: str) -> Node:
        return self._keep(
            Node(name, _guards.root_source(value, name), None, lambda _: value, value)
        )

    def weak_root(self, value: object, name: str) -> Node:
        """It gives None once `value` has died."""
        reference = self.root(weakref.ref(value), name)
        return self.step(reference, "referent", (), name, weakref.ref.__call__)

    def handle(
        self, base: Node, kind: str, operands: tuple[object, ...], name: str
    ) -> "_guards.Source":
        """In the library, "{}" stands for the name of the base."""
        is_longer = name.startswith(base.name)
        template = "{}" + name[len(base.name) :] if is_longer else name.replace("{}", "{ }")
        return self.native.source(base.handle, kind, operands, template)

    def step(
        self,
        base: Node,
        kind: str,
        operands: tuple[object, ...],
        name: str,
        read: Callable[[Any], Any],
    ) -> Node:
        try:
            value = read(base.value)
        except Exception as error:
            raise SourceError(
                f"{name} cannot be loaded: {type(error).__name__}: {error}"
            ) from error
        return self.loaded(base, self.handle(base, kind, operands, name), name, read, value)

    def loaded(
        self,
        base: Node,
        handle: "_guards.Source",
        name: str,
        read: Callable[[Any], Any],
        value: Any,
    ) -> Node:
        return self._keep(Node(name, handle, base, read, value))

    def attribute(self, base: Node, attribute: str, name: str | None = None) -> Node:
        name = name or f"{base.name}.{attribute}"
        return self.step(base, "getattr", (attribute,), name, lambda at: getattr(at, attribute))

    def item(self, base: Node, key: object, name: str | None = None) -> Node:
        if type(key) in (int, str):
            key = self.shared(("key", key), lambda: key)
        name = name or f"{base.name}[{spell(key)}]"
        return self.step(base, "getitem", (id(key),), name, itemgetter(key))

    def result(self, base: Node, function: Callable[[Any], Any], name: str) -> Node:
        return self.step(base, "result", (id(function),), name, function)

    def number(self, node: Node) -> "_guards.Source":
        return node.integer or self.native.source(node.handle, "number", (), "{}")

    # Guards

    def add(
        self,
        handles: "list[_guards.Source]",
        kind: str,
        arguments: tuple[object, ...],
        note: Note,
        watched: object = None,
    ) -> None:
        """The entry goes when `watched` dies."""
        address = self.native.guard(handles, kind, arguments, note.request.stack)
        self.notes.setdefault(address, note)
        if watched is not None:
            self._watched.setdefault(address, []).append(watched)

    def require(
        self,
        node: Node,
        kind: str,
        arguments: tuple[object, ...],
        explain: Explanation,
        watched: object = None,
    ) -> None:
        self.add([node.handle], kind, arguments, Note(self.request, (node,), explain), watched)

    def require_number(self, node: Node, subject: Node, explain: Explanation) -> None:
        """The value is an exact float, or an exact int of 64 bits."""
        is_float = type(node.value) is float
        [bits] = struct.unpack("q", struct.pack("d" if is_float else "q", node.value))
        note = Note(self.request, (subject, node), explain)
        self.add([self.number(node)], "is_float" if is_float else "is_int", (bits,), note)

    def require_word(self, node: Node) -> None:
        """The value is an exact str, which is compared by the address of its interned twin."""
        word = _lifetime.intern(node.value)
        handle = self.handle(node, "interned", (_lifetime.interned,), node.name)
        twin = self.loaded(node, handle, node.name, lambda _: word.text, word.text)
        note = Note(self.request, (node, twin), expecting(None, spell(word.text)))
        self.add([handle], "is_pointer", (id(word.text),), note)

    def require_singleton(self, node: Node) -> None:
        kind = "is_pointer" if node.is_argument else "id"
        self.require(node, kind, (id(node.value),), expecting(None, spell(node.value)))

    def require_address(self, node: Node, watched: object) -> None:
        explain = _expecting_object("identity", identify(node.value), _itself)
        kind = "is_pointer" if node.is_argument else "id"
        self.require(node, kind, (id(node.value),), explain, watched)

    def require_type(self, node: Node) -> None:
        kind = type(node.value)
        explain = _expecting_object("type", identify(kind), type)
        self.require(node, "type", (id(kind),), explain, mortal(kind))

    def require_length(self, node: Node, kind: str = "length") -> int:
        """Of a built-in container."""
        length = len(node.value)
        self.require(node, kind, (length,), expecting("length", str(length), spell_length))
        return length

    def require_no_attribute(self, node: Node, name: str) -> None:
        explain = expecting(f"attribute {name}", "absent", lambda _: "present")
        self.require(node, "no_attribute", (name,), explain)

    # Checkpoints

    def checkpoint(self) -> "_guards.Checkpoint":
        return _guards.take_checkpoint(self.native)

    def since(self, checkpoint: "_guards.Checkpoint") -> list[int]:
        return _guards.diff_checkpoints(self.checkpoint(), checkpoint)

    def restore(self, checkpoint: "_guards.Checkpoint") -> None:
        self._past.append(self.checkpoint())  # A guard that was freed would pass its address on.
        _guards.restore_checkpoint(self.native, checkpoint)

    # The end

    def final_notes(self) -> dict[int, Note]:
        return {address: self.notes[address] for address in self.since(self._empty)}

    def watched(self, notes: dict[int, Note]) -> Iterator[tuple[object, Note]]:
        """Each object once, with the first guard that knows it by its address."""
        seen = set()
        for address, note in notes.items():
            for value in self._watched.get(address, ()):
                if id(value) not in seen:
                    seen.add(id(value))
                    yield value, note


_HEAP_TYPE = 1 << 9


def mortal(kind: type) -> type | None:
    """The class, if it can ever be freed."""
    return kind if kind.__flags__ & _HEAP_TYPE else None


def spell_length(value: Any) -> str:
    try:
        return str(len(value))
    except Exception:
        return f"{spell(value)}, which has none"
