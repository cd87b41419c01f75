"""Finds all that Numba would freeze into a function and its callees, and guards it."""

import builtins
import collections
import contextlib
import dataclasses
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from guardkit import jit
from guardkit.numba import _bytecode, _contents, _decorations
from guardkit.numba._decorations import Decoration

MOST_COPIED_BYTES = 10**6  # Numba's bound. It compiles in the address of a larger array.
_MOST_LEVELS = 100
_PLAIN = (type(None), bool, int, float, complex, str, bytes)

Stack = tuple[tuple[str, int, str], ...]

MISSING: Any = object()


class Items(NamedTuple):
    """A tuple. A frozen value is one of these, a Module, a Unit, or else the value itself."""

    kind: Any
    items: list[Any]


@dataclasses.dataclass(eq=False)
class Module:
    """A module, with the attributes that one function reads."""

    original: types.ModuleType
    source: jit.Source
    is_shared: bool
    """Whether Numba should get the module itself, if none of the attributes is replaced."""
    attributes: dict[str, Any] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(eq=False)
class Unit:
    """One function, with the values that it reads."""

    origin: object
    """What the program calls."""
    decoration: Decoration
    stack: Stack
    """The lines that lead to it."""
    globals: dict[str, Any] = dataclasses.field(default_factory=dict)
    cells: dict[str, Any] = dataclasses.field(default_factory=dict)
    defaults: Any = None
    keyword_defaults: dict[str, Any] = dataclasses.field(default_factory=dict)
    modules: dict[int, Module] = dataclasses.field(default_factory=dict)
    callees: list["Unit"] = dataclasses.field(default_factory=list)
    overloads: list["Unit"] = dataclasses.field(default_factory=list)
    guards: list[tuple[str, str]] = dataclasses.field(default_factory=list)
    """The name and the contents of each value."""
    objects: list[object] = dataclasses.field(default_factory=list)
    """Those whose identity matters too."""
    unknown: list[str] = dataclasses.field(default_factory=list)
    """The names of the values that another process could not compare."""

    def __post_init__(self) -> None:
        self.code = self.decoration.function.__code__
        self.scan = _bytecode.scan(self.code)
        self.objects.append(self.origin)
        self.note("its code", self.code)
        self.note("its options", self.decoration.settings())

    def note(self, name: str, value: object) -> None:
        try:
            self.guards.append((name, _contents.describe(value)))
        except _contents.NoContents:
            self.note_unknown(name, "")

    def note_unknown(self, name: str, facts: str) -> None:
        self.guards.append((name, f"unknown {facts}"))
        self.unknown.append(name)


class _Place(NamedTuple):
    """Where a value is read."""

    unit: Unit
    stack: Stack
    is_shared: bool = False
    """Whether an objmode block may get the object, and change it."""
    depth: int = 0


class Walk:
    """Guards in `trace` what the function of `decoration` reads. `root` is its unit."""

    def __init__(self, trace: jit.Trace, origin: object, decoration: Decoration) -> None:
        self._trace = trace
        self._anchors: dict[int, object] = {}  # A call pays for each root, so there is only this.
        self._anchored = trace.root(self._anchors, "")
        self._units: dict[int, Unit] = {}
        self._pending: collections.deque[Unit] = collections.deque()
        self._escaped: dict[Module, _Place] = {}
        self._words: set[str] = set()
        self.addressed: set[int] = set()
        """The ids of the arrays that the code will point into."""
        self.awaits_its_name = False
        """Whether it calls itself by a name that its definition has yet to bind."""
        self.root = self._unit(origin, decoration, ())
        while self._pending:
            while self._pending:
                self._read_unit(self._pending.popleft())
            while self._read_escaped():
                pass

    def _unit(self, origin: object, decoration: Decoration, stack: Stack) -> Unit:
        if id(origin) not in self._units:
            self._units[id(origin)] = Unit(origin, decoration, stack)
            self._pending.append(self._units[id(origin)])
        return self._units[id(origin)]

    def _anchor(self, value: object, name: str) -> jit.Source:
        self._anchors[id(value)] = value
        return self._anchored.item(id(value), called=name)

    @contextlib.contextmanager
    def _frames(self, stack: Stack) -> Iterator[None]:
        with contextlib.ExitStack() as frames:
            for frame in stack:
                frames.enter_context(self._trace.frame(*frame))
            yield

    @contextlib.contextmanager
    def _at(self, unit: Unit, line: int) -> Iterator[_Place]:
        stack = (*unit.stack, (unit.code.co_filename, line, unit.code.co_name))
        with self._frames(stack):
            yield _Place(unit, stack)

    # Functions

    def _read_unit(self, unit: Unit) -> None:
        function = unit.decoration.function
        with self._at(unit, unit.code.co_firstlineno) as place:
            if isinstance(unit.decoration, _decorations.Overloaded) and not self._read_overloads(
                place
            ):
                return
            source = self._anchor(function, function.__name__)
            source.attr("__code__").identity()
            if function.__defaults__:
                unit.defaults = self._freeze_whole(place, source.attr("__defaults__"))
            for name in function.__kwdefaults__ or ():
                default = source.attr("__kwdefaults__").item(name)
                unit.keyword_defaults[name] = self._freeze_whole(place, default)
        self._words |= unit.scan.words
        for read in unit.scan.reads:
            with self._at(unit, read.line) as place:
                self._read(place._replace(is_shared=read.is_cell and unit.scan.has_with), read)

    def _read_overloads(self, place: _Place) -> bool:
        """Returns whether Numba may compile the function's own body: an overload names it."""
        unit = place.unit
        assert isinstance(unit.decoration, _decorations.Overloaded)
        for template in unit.decoration.templates:
            function = template._overload_func
            unit.overloads.append(self._unit(function, Decoration(function), unit.stack))
        unit.callees += unit.overloads
        return any(
            _load(each.decoration.function, read) is unit.origin
            for each in unit.overloads
            for read in each.scan.reads
        )

    def _read(self, place: _Place, read: _bytecode.Read) -> None:
        unit = place.unit
        table = unit.cells if read.is_cell else unit.globals
        if read.name not in table:
            source = self._cell(unit, read.name) if read.is_cell else self._global(unit, read.name)
            if self._names_itself(unit, read):
                self.awaits_its_name |= source is None
                if source is not None:
                    source.identity()
                table[read.name] = self._call(unit, read.name, unit)
            else:
                table[read.name] = self._freeze(place, read.name, source)
        frozen = table[read.name]
        for name in read.attributes:
            if not isinstance(frozen, Module):
                break
            frozen = self._attribute(place, frozen, name)
        self._escape(place, frozen)

    @staticmethod
    def _names_itself(unit: Unit, read: _bytecode.Read) -> bool:
        """With explicit signatures, Numba takes the function's own name for it, bound or not."""
        decoration, function = unit.decoration, unit.decoration.function
        is_eager = isinstance(decoration, _decorations.Jitted) and decoration.is_closed
        if not is_eager or read.name != function.__name__:
            return False
        value = _load(function, read)
        return value is function or (value is MISSING and not hasattr(builtins, read.name))

    def _global(self, unit: Unit, name: str) -> jit.Source | None:
        for table, called in (
            (unit.decoration.function.__globals__, "globals()"),
            (vars(builtins), "builtins"),
        ):
            with contextlib.suppress(jit.SourceError):  # The absence is guarded then.
                return self._anchor(table, called).item(name, called=name)
        return None

    def _cell(self, unit: Unit, name: str) -> jit.Source | None:
        cell = (unit.decoration.function.__closure__ or ())[unit.code.co_freevars.index(name)]
        with contextlib.suppress(jit.SourceError):
            return self._anchor(cell, name).attr("cell_contents", called=name)
        return None

    @staticmethod
    def _call(unit: Unit, name: str, callee: Unit) -> Unit:
        unit.guards.append((name, f"callee {len(unit.callees)}"))
        unit.callees.append(callee)
        return callee

    # Modules

    def _attribute(self, place: _Place, module: Module, name: str) -> Any:
        if name not in module.attributes:
            source = None
            with contextlib.suppress(jit.SourceError):
                source = module.source.attr(name)
            module.attributes[name] = self._freeze(place, f"{module.source.name}.{name}", source)
        return module.attributes[name]

    def _escape(self, place: _Place, frozen: object) -> None:
        """A module that is stored or passed on may be asked for any attribute that is named."""
        if isinstance(frozen, Module):
            self._escaped.setdefault(frozen, place)
        elif isinstance(frozen, Items):
            for item in frozen.items:
                self._escape(place, item)

    def _read_escaped(self) -> bool:
        """Returns whether it found more."""
        before = len(self._escaped), len(self._words)
        for module, place in list(self._escaped.items()):
            is_library = _contents.is_library(module.original.__name__)
            names = self._words.intersection(vars(module.original)) if is_library else self._words
            with self._frames(place.stack):
                for name in sorted(names):
                    self._escape(place, self._attribute(place, module, name))
        return before != (len(self._escaped), len(self._words))

    def _module(self, place: _Place, source: jit.Source) -> Module:
        value, modules = source.identity(), place.unit.modules
        is_library = _contents.is_library(value.__name__)
        modules.setdefault(id(value), Module(value, source, is_library or place.is_shared))
        number = list(modules).index(id(value))
        place.unit.guards.append((source.name, f"module {number} {value.__name__}"))
        place.unit.objects.append(value)
        return modules[id(value)]

    # Values

    def _peek(self, source: jit.Source) -> Any:
        """Its value, which decides what guard it gets."""
        before = self._trace.checkpoint()
        value = source.identity()
        self._trace.restore(before)
        return value

    def _freeze_whole(self, place: _Place, source: jit.Source) -> Any:
        frozen = self._freeze(place, source.name, source)
        self._escape(place, frozen)
        return frozen

    def _freeze(self, place: _Place, name: str, source: jit.Source | None) -> Any:
        unit = place.unit
        if source is None:
            unit.guards.append((name, "missing"))
            return MISSING
        value = self._peek(source)
        kind = type(value)
        if issubclass(kind, types.ModuleType):
            return self._module(place, source)
        if issubclass(kind, tuple):
            return self._tuple(place, source)
        if issubclass(kind, np.ndarray):
            return self._array(place, source)
        if decoration := _decorations.decoration_of(value) or _helper(unit, value):
            return self._call(unit, name, self._unit(source.identity(), decoration, place.stack))
        if kind in _PLAIN or (issubclass(kind, np.generic) and value.dtype.kind in "biufc"):
            source.constant()
            if kind is str and value.isidentifier():
                self._words.add(value)
        elif issubclass(kind, np.generic) and not value.dtype.hasobject:
            value = _guard_bytes(source, value)
        else:
            unit.objects.append(source.identity())
            if kind in (list, dict, set):  # Only Python code can read these, and it may write.
                unit.note_unknown(name, "")
                return value
        unit.note(name, value)
        return value

    def _tuple(self, place: _Place, source: jit.Source) -> Items:
        if place.depth == _MOST_LEVELS:
            raise ValueError(f"{source.name[:80]}... is nested more than {_MOST_LEVELS} deep")
        kind, length = source.type(), source.length()
        place.unit.note(source.name, (kind, length))
        place.unit.objects.append(kind)
        inside, items = place._replace(depth=place.depth + 1), map(source.item, range(length))
        return Items(kind, [self._freeze(inside, item.name, item) for item in items])

    def _array(self, place: _Place, source: jit.Source) -> Any:
        """What Numba would copy is copied now, so that it is what the hash was taken of."""
        value, facts = source.identity(), source.array(address=True)
        if value.flags.forc and value.nbytes <= MOST_COPIED_BYTES and not place.is_shared:
            value = value.copy(order="K")
            place.unit.note(source.name, value)
        else:
            place.unit.note_unknown(source.name, str(facts))
            place.unit.objects.append(value)
            self.addressed.add(id(value))
        return value


def _guard_bytes(source: jit.Source, value: Any) -> Any:
    """For a record, which can change in place, and a time, whose == overlooks the unit."""
    kind, dtype, data = type(value), value.dtype, value.tobytes()

    def is_unchanged(now: Any) -> bool:
        return type(now) is kind and now.dtype == dtype and now.tobytes() == data

    source.test(is_unchanged)
    return np.frombuffer(bytearray(data), dtype)[0] if isinstance(value, np.void) else value


def _load(function: types.FunctionType, read: _bytecode.Read) -> object:
    if not read.is_cell:
        return function.__globals__.get(read.name, MISSING)
    cell = (function.__closure__ or ())[function.__code__.co_freevars.index(read.name)]
    with contextlib.suppress(ValueError):
        return cell.cell_contents
    return MISSING


def _helper(unit: Unit, value: Any) -> Decoration | None:
    """An @overload may return any function of the user's, or call one to get it."""
    is_helper = type(unit.decoration) is Decoration and _decorations.can_copy(value)
    return Decoration(value) if is_helper and not _contents.is_library(value.__module__) else None
