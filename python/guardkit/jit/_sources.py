"""Source: where a value comes from, and the guards that can be put on it."""

import builtins
import contextlib
import functools
import operator
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any

from guardkit._reports import spelling
from guardkit._reports.spelling import spell
from guardkit.jit import _arrays, _constants
from guardkit.jit._errors import SourceError
from guardkit.jit._expressions import Expression
from guardkit.jit._nodes import GuardSet, Node, Note, expecting, spell_length

Serve = Callable[[str, str], AbstractContextManager[GuardSet]]
"""Begins a request, given its source and its condition."""

_PRESENCE = {True: "present", False: "absent"}


def _fails(load: Callable[[Any], object], value: object) -> bool:
    with contextlib.suppress(Exception):
        load(value)
        return False
    return True


def _require_result(
    guards: GuardSet, node: Node, function: Callable[[Any], object], call: str, aspect: str
) -> bool:
    """The truth of `function(value)` stays. An error in `function` is the caller's."""
    result = function(node.value)
    truth = bool(result)
    handle = guards.handle(node, "result", (id(function),), call)
    applied = guards.loaded(node, handle, call, function, result)
    explain = expecting(aspect, call if truth else f"not {call}")
    guards.add([handle], "truth", (truth,), Note(guards.request, (node, applied), explain))
    return truth


class Source(Expression):
    """A value that a later call can load again. It is loaded now, and guards nothing by itself."""

    __slots__ = ("_guards", "_node", "_serve")

    def __init__(self, guards: GuardSet, serve: Serve, node: Node) -> None:
        super().__init__("OPERAND")
        self._guards, self._serve, self._node = guards, serve, node

    @property
    def name(self) -> str:
        """As reports give it, such as "config.scale"."""
        return self._node.name

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Source {self.name}>"

    def _node_in(self, guards: GuardSet) -> Node:
        if guards is not self._guards:
            raise RuntimeError(f"{self.name} is a source of another trace")
        return self._node

    def _request(self, condition: str) -> AbstractContextManager[GuardSet]:
        return self._serve(self.name, condition)

    def _chain(
        self, step: Callable[[GuardSet], Node], require_failure: Callable[[], object]
    ) -> "Source":
        try:
            with self._request("") as guards:
                return Source(guards, self._serve, step(guards))
        except SourceError:
            require_failure()  # A `build` that catches the error relies on it.
            raise

    def _require_failure(self, load: Callable[[Any], object], what: str) -> None:
        with self._request(f"has no {what}") as guards:
            call = f"lacks({self.name}, {what})"
            _require_result(guards, self._node, functools.partial(_fails, load), call, "presence")

    # Chained sources

    def attr(self, name: str, *, called: str | None = None) -> "Source":
        """Its attribute. `called` replaces the name that reports give the result."""
        if not isinstance(name, str):
            raise TypeError(f"the name of an attribute is a str, not {spell(name)}")
        name = sys.intern(str.__str__(name))
        return self._chain(
            lambda guards: guards.attribute(self._node, name, called),
            lambda: self._require_no_attribute(name),
        )

    def item(self, key: object, *, called: str | None = None) -> "Source":
        """Its item. The entry keeps `key` alive."""
        return self._chain(
            lambda guards: guards.item(self._node, key, called),
            lambda: (
                self.contains(key)
                if type(self._node.value) is dict and type(key) in (int, str)
                else self._require_failure(operator.itemgetter(key), f"item {spell(key)}")
            ),
        )

    def size(self, dim: int) -> "Source":
        """The size of a dimension of an array. A negative `dim` counts from the end."""
        dim = operator.index(dim)
        return self._chain(
            lambda guards: _arrays.size(guards, self._node, dim),
            lambda: self._require_failure(functools.partial(_arrays.size_of, dim), f"size({dim})"),
        )

    # Guards

    def constant(self) -> Any:
        """Guards the value, with its type and all that it holds, and returns it."""
        with self._request(f"is {spell(self._node.value)}") as guards:
            _constants.Constants(guards).require(self._node)
            return self._node.value

    def identity(self) -> Any:
        """Guards that it is this very object, and returns it. The entry goes when that dies."""
        with self._request(f"is the same {spelling.identify(self._node.value)}") as guards:
            _constants.require_identity(guards, self._node)
            return self._node.value

    def type(self) -> builtins.type[Any]:
        """Guards its exact class, and returns that."""
        kind = type(self._node.value)
        with self._request(f"is of class {spelling.class_name(kind)}") as guards:
            guards.require_type(self._node)
            return kind

    def length(self) -> int:
        """Guards its len(), and returns that."""
        node = self._node
        with self._request("") as guards:
            length = guards.result(node, len, f"len({self.name})")
            guards.request = guards.request._replace(condition=f"has the length {length.value}")
            if type(node.value) in (list, tuple, set, frozenset):
                return guards.require_length(node)
            explain = expecting("length", str(length.value), spell_length)
            guards.require_number(length, node, explain)
            return int(length.value)

    def test(self, predicate: Callable[[Any], object]) -> bool:
        """Guards the truth of `predicate(value)`, and returns that. The entry keeps `predicate`."""
        call = f"{getattr(predicate, '__name__', 'predicate')}({self.name})"
        with self._request("") as guards:
            guards.request = guards.request._replace(condition=f"gives the same for {call}")
            return _require_result(guards, self._node, predicate, call, "test")

    def array(
        self, dynamic: Iterable[int] = (), align: int = 0, address: bool = False
    ) -> _arrays.Array:
        """Guards an array's class, dtype, device, sizes and strides, and returns them.

        The dimensions in `dynamic` may have any size. With `align`, it also guards whether the
        address is a multiple of that many bytes; with `address`, the address itself.
        """
        with self._request("is an array of the same layout") as guards:
            return _arrays.require_array(guards, self._node, dynamic, align, address)

    def has_attr(self, name: str) -> bool:
        """Guards whether it has the attribute, and returns that."""
        try:
            found = self.attr(name)._node
        except SourceError as error:
            if isinstance(error.__cause__, AttributeError):
                return False
            raise
        with self._request(f"has the attribute {name}") as guards:
            guards.require(found, "present", (), expecting("attribute", "present"))
            return True

    def _require_no_attribute(self, name: str) -> None:
        with self._request(f"has no attribute {name}") as guards:
            guards.require_no_attribute(self._node, name)

    def contains(self, key: object) -> bool:
        """Guards `key in value`, and returns that. The entry keeps `key` alive."""
        node, text = self._node, spell(key)
        with self._request(f"gives the same for {text} in {self.name}") as guards:
            if type(node.value) is not dict or type(key) not in (int, str):
                test = operator.methodcaller("__contains__", key)
                return _require_result(guards, node, test, f"({text} in {self.name})", "member")
            found = key in node.value
            guards.require_type(node)
            explain = expecting(f"key {text}", _PRESENCE[found], lambda _: _PRESENCE[not found])
            guards.require(node, "dict_contains", (key, found), explain)
            return found
