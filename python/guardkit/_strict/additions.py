"""Adds guards to a tree that Dynamo has just built."""

import contextlib
import dataclasses
import warnings
import weakref
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from torch._C._dynamo import guards as native
from torch._dynamo import guards as dynamo
from torch._dynamo import source as sources
from torch._guards import ChainedSource, Guard, Source

from guardkit._dynamo.accessors import WeakConstant
from guardkit._dynamo.clauses import PythonClause
from guardkit._dynamo.relations import NativeRelation
from guardkit._reports.findings import Stack
from guardkit._reports.spelling import spell
from guardkit._strict.notes import Notes
from guardkit._strict.static import is_a

_Item = TypeVar("_Item")

_PLAIN = dynamo.GuardManagerType.GUARD_MANAGER

# Kinds of Dynamo's guards: those that compare a value, and those that fix which object it is.
VALUE_GUARDS = {"CONSTANT_MATCH", "EQUALS_MATCH", "CONSTANT_SUBCLASS_MATCH"}
PINNING_GUARDS = {"ID_MATCH", "CLASS_MATCH", "MODULE_MATCH", "BUILTIN_MATCH", "FUNCTION_MATCH"}

# These give a new object each time, or something other than what the tracer saw.
_UNSTEADY = (
    sources.SkipGuardSource,
    sources.FloatTensorSource,
    sources.NumpyTensorSource,
    sources.CallMethodItemSource,
    sources.FlattenScriptObjectSource,
)


@dataclasses.dataclass(eq=False)
class Read:
    """A value that the trace depends on, and Dynamo's own guards on it, by kind."""

    source: Source
    value: Any
    guards: dict[str, Guard] = dataclasses.field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def stack(self) -> Stack:
        return next((guard.user_stack for guard in self.guards.values()), None)


@dataclasses.dataclass(eq=False)
class Place:
    """One of the tree's managers, with the value that it has now."""

    additions: "Additions"
    manager: Any
    name: str
    value: Any
    stack: Stack

    def child(self, method: str, spelling: str, value: object, *operand: object) -> "Place":
        """What the builder method `method` loads from here. `spelling` has {} for this name."""
        name = spelling.replace("{}", self.name, 1)
        # No example is given: Dynamo may skip the guards under one that is immutable.
        manager = getattr(self.manager, method)(*operand, name, None, _PLAIN)
        return Place(self.additions, manager, name, value, self.stack)

    def attribute(self, name: str) -> "Place":
        return self.child("getattr_manager", f"{{}}.{name}", getattr(self.value, name), name)

    def item(self, key: object) -> "Place":
        base: Any = dict if is_a(self.value, dict) else tuple
        value = base.__getitem__(self.value, key)
        # Dynamo tells accessors apart by their names, so this one must not be cut short.
        text = repr(key) if type(key) in (str, bytes, int) else f"<key at {id(key):#x}>"
        return self.child(f"{base.__name__}_getitem_manager", f"{{}}[{text}]", value, key)

    def blaming(self, stack: Stack) -> "Place":
        return dataclasses.replace(self, stack=stack)

    def _add(self, method: str, claim: str, *operands: object) -> None:
        getattr(self.manager, method)(*operands, describe(claim), self.stack)

    def require(self, predicate: Callable[[Any], object], claim: str) -> None:
        self._add("add_lambda_guard", f"{self.name} {claim}", predicate)

    def require_same_object(self) -> None:
        address = self.additions.address_of(self.value, self.name)
        self._add("add_id_match_guard", f"{self.name} is the same object", address)

    def require_same_class(self) -> None:
        address = self.additions.address_of(type(self.value), f"type({self.name})")
        self._add("add_type_match_guard", f"{self.name} has the same class", address)

    def require_same_length(self) -> None:
        is_dict = is_a(self.value, dict)
        length = dict.__len__(self.value) if is_dict else tuple.__len__(self.value)
        method = "add_dict_length_check_guard" if is_dict else "add_length_check_guard"
        self._add(method, f"len({self.name}) == {length}", length)

    def require_no_attribute(self, name: str) -> None:
        claim = f"not hasattr({self.name}, {name!r})"
        if claim not in self.additions.builder.already_added_code_parts:
            self._add("add_no_hasattr_guard", claim, name)

    def require_key(self, key: object, is_present: bool) -> None:
        claim = f"{spell(key)} {'in' if is_present else 'not in'} {self.name}"
        self._add("add_dict_contains_guard", claim, is_present, key)


def describe(claim: str) -> list[str]:
    """The text of a guard in Dynamo's logs."""
    return [f"{claim}  # guardkit strict mode"]


def is_steady(source: Source) -> bool:
    while isinstance(source, ChainedSource) and not isinstance(source, _UNSTEADY):
        source = source.base
    return type(source) in (sources.LocalSource, sources.GlobalSource)


def load(source: Source, scope: dict[str, Any]) -> Any:
    """`scope` has the frame's locals as "L", and its globals as "G"."""
    return source.get_value(scope, dynamo._get_closure_vars(), {})


class Additions:
    """What the families of guards share while they add to one tree."""

    def __init__(self, builder: Any, output_graph: Any, guards: list[Guard], notes: Notes) -> None:
        self.builder, self.notes = builder, notes
        self._held = builder.guard_manager.held_by_strict_mode = list[object]()
        self._constants: dict[int, Place] = {}
        self._family = ""
        self._twins: dict[str, Any] = {}
        self._reads: dict[str, Read | None] = dict.fromkeys(
            {guard.name for guard in output_graph.guards} - {guard.name for guard in guards}
        )
        for guard in guards:
            if read := self.read(guard.originating_source):
                read.guards[guard.create_fn_name()] = guard
        for source in notes.reads:
            self.read(source)
        self.reads = [read for read in self._reads.values() if read]

    def add_family(self, family: str, add: Callable[["Additions"], None]) -> None:
        self._family = family
        self.for_each([self], add)

    def for_each(self, items: Iterable[_Item], add: Callable[[_Item], None]) -> None:
        """An error with one item costs only that item's guards, and becomes a warning."""
        for item in items:
            try:
                add(item)
            except Exception as error:
                self.notes.note_failure(self._family, error)

    def warn_of_failures(self) -> None:
        code = self.builder.f_code
        for family, error in self.notes.failures.items():
            warnings.warn(
                f"guardkit's strict mode could not add all its guards on {family.replace('_', ' ')}"
                f" for {code.co_name} ({code.co_filename}:{code.co_firstlineno}): {error}",
                RuntimeWarning,
                stacklevel=1,
            )

    def read(self, source: Source) -> Read | None:
        """None for a source that no guard can load, or whose guards a filter has dropped."""
        if not is_steady(source):
            return None
        if source.name not in self._reads:
            self._reads[source.name] = None
            with contextlib.suppress(Exception):  # The traced code itself may have put it there.
                self._reads[source.name] = Read(source, self.builder.get(source))
        return self._reads[source.name]

    def is_lasting(self, read: Read) -> bool:
        """Whether loading it again gives the same object, as a property need not."""
        seen = self.notes.reads.get(read.source)
        return read.value is (seen.value if seen else load(read.source, self.builder.scope))

    def loader(self, reads: Iterable[Read]) -> Callable[[Any], list[Any]]:
        """A function that loads these from the locals of a frame."""
        names = {**dynamo._get_closure_vars(), "G": self.builder.scope["G"]}
        return PythonClause(f"[{', '.join(read.name for read in reads)}]", names)  # type: ignore[return-value]

    def require_last(self, relation: NativeRelation, claim: str, stack: Stack) -> None:
        """A guard over several values, which is checked after those on each of them."""
        self.builder.guard_manager.root.add_epilogue_lambda_guard(relation, describe(claim), stack)

    def address_of(self, value: object, name: str) -> int:
        """Its id, which no other object can take while the entry is in use."""
        try:
            weakref.ref(value)
        except TypeError:
            self._held.append(value)
        return int(self.builder.id_ref(value, name))

    def place(self, read: Read) -> Place:
        """A place that takes every sort of guard, as the manager of an ordered dict does not."""
        manager = self.builder.get_guard_manager_from_source(read.source)
        if isinstance(manager, native.DictGuardManager):
            return self.twin(read)
        return Place(self, manager, read.name, read.value, read.stack)

    def twin(self, read: Read) -> Place:
        """A second place for the same source. Dynamo may skip its own if the value is immutable."""
        if read.name not in self._twins:
            self._twins[read.name] = self._twin(read.source)
        return Place(self, self._twins[read.name], read.name, read.value, read.stack)

    def dict_place(self, read: Read) -> Place:
        """A place that takes guards on the keys of a dict, and perhaps no others."""
        manager = self.builder.get_guard_manager_from_source(read.source)
        return Place(self, manager, read.name, read.value, read.stack)

    def _twin(self, source: Source) -> Any:
        """A second manager for `source`, under its nearest base that can have one."""
        base, name = source, f"({source.name})"  # Dynamo would reuse an accessor of the same name.
        while isinstance(base, ChainedSource):
            base = base.base
            manager = self.builder.get_guard_manager_from_source(base)
            is_tuple = issubclass(type(self.builder.get(base)), tuple)
            if not is_tuple and not isinstance(manager, native.DictGuardManager):
                path = source.name.replace(base.name, "base")
                break
        else:
            if isinstance(source, sources.LocalSource):
                root = self.builder.guard_manager.root
                return root.dict_getitem_manager(source.local_name, name, None, _PLAIN)
            is_local = isinstance(base, sources.LocalSource)
            root = self.builder.guard_manager.root
            manager = root if is_local else self.builder.get_global_guard_manager()
            path = source.name.replace(base.name, f"base{base.name[1:]}")
        # The name of a source is an expression, which Dynamo evaluates in the same way.
        follow = eval(f"lambda base: {path}", dict(dynamo._get_closure_vars()))
        return manager.lambda_manager(follow, name, None, _PLAIN)

    def constant(self, value: object, name: str) -> Place:
        """A place for something that the frame does not lead to. A class is not kept alive."""
        if id(value) not in self._constants:
            manager = self.builder.get_global_guard_manager()
            if value is not self.builder.scope["G"]:
                if any(place.name == name for place in self._constants.values()):
                    name = f"{name}#{len(self._constants)}"
                give = WeakConstant(weakref.ref(value)) if is_a(value, type) else lambda _: value
                manager = manager.lambda_manager(give, name, None, _PLAIN)
            self._constants[id(value)] = Place(self, manager, name, value, None)
        return self._constants[id(value)]
