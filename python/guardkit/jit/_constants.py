"""Guards a value by what it holds, part by part, so that a change in place is noticed too."""

import collections
import copy
import dataclasses
import enum
import functools
import operator
import sys
import types
from collections.abc import Callable
from typing import Any

from guardkit._reports.spelling import class_name, spell
from guardkit.jit import _arrays
from guardkit.jit._nodes import GuardSet, Node, expecting, fits_64_bits, mortal

MOST_LEVELS = 100
MOST_PARTS = 1_000_000

_LONGEST_INTERNED = 256  # CPython 3.12 never frees an interned str.
_IMMUTABLE_TYPE = 1 << 8
_TO_BYTES = operator.methodcaller("tobytes")
_FIELDS: dict[type, tuple[str, ...]] = {
    complex: ("real", "imag"),
    range: ("start", "stop", "step"),
    slice: ("start", "stop", "step"),
    types.SimpleNamespace: ("__dict__",),
    functools.partial: ("func", "args", "keywords"),
    collections.UserDict: ("data",),
    collections.UserList: ("data",),
    collections.ChainMap: ("maps",),
}
_CONTENTS: dict[type, Callable[[Any], object]] = {
    collections.deque: list,
    types.MappingProxyType: dict,
    bytearray: bytes,
}


def require_identity(guards: GuardSet, node: Node) -> None:
    """A bound method is made anew by each load, and stands for its function and its object."""
    value = node.value
    is_builtin_method = type(value) is types.BuiltinMethodType and not (
        value.__self__ is None or isinstance(value.__self__, types.ModuleType)
    )
    if value is None or type(value) is bool:
        guards.require_singleton(node)
    elif type(value) is types.MethodType or is_builtin_method:
        guards.require_type(node)
        require_identity(guards, guards.attribute(node, "__self__"))
        if is_builtin_method:
            Constants(guards).require(guards.attribute(node, "__qualname__"))
        else:
            require_identity(guards, guards.attribute(node, "__func__"))
    else:
        guards.require_address(node, value)


def is_frozen(value: object) -> bool:
    """Whether it is a hashable value that is implemented in C, such as a dtype or a date."""
    kind = type(value)
    if mortal(kind) and not kind.__flags__ & _IMMUTABLE_TYPE:
        return False
    try:
        hash(value)  # A view's class has a hash, which fails if what it shows can change.
    except (TypeError, ValueError):
        return False
    return True


def is_singular(value: object) -> bool:
    """Whether its identity says all about it, whatever its == does."""
    return issubclass(type(value), (type, enum.Enum, types.MethodType, types.BuiltinMethodType))


def equals_only_itself(value: object) -> bool:
    kind: Any = type(value)
    return kind.__eq__ is object.__eq__ or is_singular(value)


def has_state(value: object) -> bool:
    """Whether to look at its attributes. Python's and PyTorch's objects keep caches and locks."""
    if is_singular(value) or isinstance(value, types.ModuleType):
        return False
    package = str(type(value).__module__).partition(".")[0]
    is_library = package in ("torch", "numpy", "guardkit") or package in sys.stdlib_module_names
    return not is_library or _arrays.is_instance(value, "torch.nn", "Module")


def slots_of(value: object) -> list[str]:
    members = (each for base in type(value).__mro__ for each in vars(base).items())
    names = [name for name, member in members if type(member) is types.MemberDescriptorType]
    return [name for name in names if not name.startswith("__")]


def _is_numpy_number(value: Any) -> bool:
    """Of one of NumPy's own classes, whose bytes are all its value."""
    is_own = _arrays.is_instance(value, "numpy", "generic") and not mortal(type(value))
    return is_own and value.dtype.kind in "biufc"


def _compares_its_fields(kind: Any) -> bool:
    """Whether it is a dataclass with the generated __eq__."""
    code = getattr(kind.__eq__, "__code__", None)
    return dataclasses.is_dataclass(kind) and code is not None and code.co_filename == "<string>"


class Constants:
    """Adds the guards of one value. A subclass decides otherwise about some of the parts."""

    def __init__(self, guards: GuardSet) -> None:
        self.guards = guards
        self.path: list[int] = []  # The addresses of the value at hand and of those around it.
        self._parts = 0
        self.walked: set[int] = set()  # The addresses of the objects that are guarded by identity.

    def is_like(self, kind: Any, *bases: Any) -> bool:
        return any(issubclass(kind, base) and kind.__eq__ is base.__eq__ for base in bases)

    def require(self, node: Node) -> None:
        self.expect_parts(node, 0)
        self._parts += 1
        if len(self.path) >= MOST_LEVELS:
            name = node.name[:80]
            raise ValueError(f"{name}... is nested more than {MOST_LEVELS} deep, or holds itself")
        self.path.append(id(node.value))
        self._require(node)
        self.path.pop()

    def expect_parts(self, node: Node, count: int) -> None:
        if self._parts + count > MOST_PARTS:
            raise ValueError(f"with {node.name}, there are more than {MOST_PARTS} values to guard")

    def _require(self, node: Node) -> None:
        guards, value = self.guards, node.value
        kind = type(value)
        if value is None or kind is bool:
            guards.require_singleton(node)
        elif kind is float or (kind is int and fits_64_bits(value)):
            guards.require_number(node, node, expecting(None, spell(value)))
        elif kind is str and node.is_argument and len(value) <= _LONGEST_INTERNED:
            guards.require_word(node)
        elif kind in (int, str, bytes):
            self.equal(node, guards.shared(("constant", kind, value), lambda: value))
        elif self.is_like(kind, tuple, list, dict, collections.OrderedDict, set, frozenset):
            self._container(node)
        elif kind in _CONTENTS:
            guards.require_type(node)
            self.require(guards.result(node, _CONTENTS[kind], node.name))
        elif _is_numpy_number(value):
            same = guards.shared(("number", kind, value.tobytes()), lambda: value)
            guards.require(node, "same_number", (same,), expecting(None, spell(value)))
        elif _arrays.is_instance(value, "numpy", "generic") and not value.dtype.hasobject:
            self.fields(node, ("dtype",))  # Its == confuses zeros, NaNs, and units of time.
            self.require(guards.result(node, _TO_BYTES, f"{node.name}.tobytes()"))
        elif kind in _FIELDS:
            self.fields(node, _FIELDS[kind])
        elif kind is getattr(sys.modules.get("argparse"), "Namespace", None):
            self.fields(node, ("__dict__",))
        elif _arrays.is_array(value):
            self.array(node)
        else:
            self.other(node)

    def name_of(self, container: Node, key: object) -> str:
        return f"{container.name}[{spell(key)}]"

    def equal(self, node: Node, expected: object) -> None:
        ask = self.guards.shared(
            ("equal", id(expected)), lambda: functools.partial(operator.eq, expected)
        )
        self.guards.require(node, "equals", (expected, ask), expecting(None, spell(expected)))

    def _container(self, node: Node) -> None:
        if isinstance(node.value, dict):
            self.mapping(node)
        elif isinstance(node.value, (tuple, list)):
            self.sequence(node)
        else:
            self._members(node)
        if has_state(node.value):
            self.attributes(node)

    def sequence(self, node: Node) -> None:
        guards = self.guards
        base: Any = tuple if isinstance(node.value, tuple) else list
        self.expect_parts(node, len(node.value))
        guards.require_type(node)
        for index in range(guards.require_length(node)):
            read = functools.partial(_item_of, base.__getitem__, index)
            name = self.name_of(node, index)
            self.require(guards.step(node, f"{base.__name__}_item", (index,), name, read))

    def mapping(self, node: Node) -> None:
        """By position, for a front-end may depend on the order."""
        guards, value = self.guards, node.value
        self.expect_parts(node, len(value))
        guards.require_type(node)
        guards.require_length(node, "dict_length")
        for index, pair in enumerate(list(dict.items(value))):
            names = f"list({node.name})[{index}]", self.name_of(node, pair[0])
            for part, kind in enumerate(("dict_key", "dict_value")):
                read = functools.partial(_entry_of, index, part)
                handle = guards.handle(node, kind, (index,), names[part])
                self.require(guards.loaded(node, handle, names[part], read, pair[part]))
        if isinstance(value, collections.OrderedDict):  # It keeps its order apart from the dict.
            self.require(guards.result(node, tuple, f"tuple({node.name})"))

    def _members(self, node: Node) -> None:
        guards, value = self.guards, node.value
        self.expect_parts(node, len(value))
        guards.require_type(node)
        if any(type(member) is not str for member in value):  # A set takes 1.0 or True for 1.
            self.require(guards.result(node, tuple, f"tuple({node.name})"))
            return
        guards.require_length(node)
        for member in sorted(value):
            explain = expecting(f"member {spell(member)}", "present", lambda _: "absent")
            guards.require(node, "set_contains", (member, 1), explain)

    def fields(self, node: Node, names: tuple[str, ...]) -> None:
        self.guards.require_type(node)
        for name in names:
            self.require(self.guards.attribute(node, name))

    def attributes(self, node: Node) -> None:
        """Those in its slots and in its own dict."""
        guards, value = self.guards, node.value
        guards.require_type(node)
        for name in slots_of(value):
            if hasattr(value, name):
                self.require(guards.attribute(node, name, self.name_of_attribute(node, name)))
            else:
                guards.require_no_attribute(node, name)
        if type(value).__dictoffset__:
            table = guards.step(node, "instance_dict", (), node.name, _instance_dict)
            if table.value is not value:  # A dict may serve as its own attributes.
                self.instance_dict(node, table)

    def name_of_attribute(self, owner: Node, name: object) -> str:
        return f"{owner.name}.{name}"

    def instance_dict(self, owner: Node, table: Node) -> None:
        self.expect_parts(table, self.guards.require_length(table, "dict_length"))
        for key in list(table.value):
            self.require(self.dict_item(table, key, self.name_of_attribute(owner, key)))

    def dict_item(self, table: Node, key: object, name: str) -> Node:
        return self.guards.step(
            table, "dict_item", (key,), name, functools.partial(_item_of, dict.__getitem__, key)
        )

    def array(self, node: Node) -> None:
        raise TypeError(
            f"{node.name} is an array, whose contents cannot be guarded: use array() or identity()"
        )

    def other(self, node: Node) -> None:
        value = node.value
        if equals_only_itself(value):
            require_identity(self.guards, node)
            if has_state(value) and id(value) not in self.walked:
                self.walked.add(id(value))
                self.attributes(node)
        elif _compares_its_fields(type(value)):
            self.fields(node, tuple(field.name for field in dataclasses.fields(value)))
        else:
            self.equal(node, value if is_frozen(value) else _equal_copy(node))


def _item_of(getitem: Callable[[Any, Any], object], key: object, container: object) -> object:
    return getitem(container, key)


def _instance_dict(value: object) -> object:
    return object.__getattribute__(value, "__dict__")


def _entry_of(index: int, part: int, table: dict[object, object]) -> object:
    return list(dict.items(table))[index][part]


def _equal_copy(node: Node) -> object:
    problem = f"{node.name} is no constant, since a {class_name(type(node.value))}"
    advice = "guard its parts, or its identity()"
    try:
        twin = copy.deepcopy(node.value)
        is_equal = bool(twin == node.value)
    except Exception as error:
        raise TypeError(f"{problem} cannot be copied and compared: {advice}") from error
    if not is_equal:
        raise TypeError(f"{problem} does not equal its copy: {advice}")
    return twin
