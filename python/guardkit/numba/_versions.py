"""A version is a copy of a function, decorated like it, whose globals and cells never change.

Its callees are versions too. So the user's own numba.njit functions are left as they are, and it
does not matter what they were compiled with. Callers that see the same values share a version.
"""

import builtins
import functools
import types
import weakref
from typing import Any

from numba.core.compiler_lock import global_compiler_lock

from guardkit.numba import _contents, _decorations, _saved
from guardkit.numba._frozen import MISSING, Items, Module, Unit

_MODULE_FACTS = ("__name__", "__package__", "__spec__", "__file__")

_versions: weakref.WeakValueDictionary[object, Any] = weakref.WeakValueDictionary()


def _reachable(root: Unit) -> list[Unit]:
    """Callees come before their callers, but for recursion. The root is last."""
    order, seen, path = [], {root}, [(root, iter(root.callees))]
    while path:
        if callee := next((each for each in path[-1][1] if each not in seen), None):
            seen.add(callee)
            path.append((callee, iter(callee.callees)))
        else:
            order.append(path.pop()[0])
    return order


def _guards_of(units: list[Unit]) -> list[Any]:
    numbers = {unit: number for number, unit in enumerate(units)}
    return [
        {
            "function": unit.decoration.function.__qualname__,
            "guards": unit.guards,
            "callees": [numbers[each] for each in unit.callees],
        }
        for unit in units
    ]


class _Maker:
    def __init__(self) -> None:
        self.versions: dict[Unit, Any] = {}
        self._modules: dict[Module, types.ModuleType] = {}

    def version(self, unit: Unit) -> Any:
        if unit not in self.versions:
            original = unit.decoration.function
            scope = {key: original.__globals__.get(key) for key in _MODULE_FACTS}
            scope["__builtins__"] = builtins
            cells = tuple(types.CellType() for _ in unit.code.co_freevars)
            copy = types.FunctionType(unit.code, scope, None, self._thaw(unit.defaults), cells)
            copy.__kwdefaults__ = self._thaw_all(unit.keyword_defaults) or None
            for name in ("__module__", "__name__", "__qualname__", "__doc__"):
                setattr(copy, name, getattr(original, name))
            version = self.versions[unit] = unit.decoration.decorate(copy)
            version.guardkit_copy = copy
            version.guardkit_objects = unit.objects  # Its key has their addresses.
        return self.versions[unit]

    def fill(self, unit: Unit) -> None:
        version = self.version(unit)
        copy, cells = version.guardkit_copy, self._thaw_all(unit.cells)
        copy.__globals__.update(self._thaw_all(unit.globals))
        for name, cell in zip(unit.code.co_freevars, copy.__closure__ or (), strict=True):
            if name in cells:
                cell.cell_contents = cells[name]
        if isinstance(unit.decoration, _decorations.Overloaded):
            unit.decoration.register(version, [self.version(each) for each in unit.overloads])

    def _thaw_all(self, table: dict[str, Any]) -> dict[str, Any]:
        return {name: self._thaw(each) for name, each in table.items() if each is not MISSING}

    def _thaw(self, frozen: Any) -> Any:
        if isinstance(frozen, Unit):
            return self.version(frozen)
        if isinstance(frozen, Items):
            items = [self._thaw(each) for each in frozen.items]
            is_plain = frozen.kind is tuple or hasattr(frozen.kind, "_fields")
            return tuple.__new__(frozen.kind, items) if is_plain else frozen.kind(items)
        return self._module(frozen) if isinstance(frozen, Module) else frozen

    def _module(self, module: Module) -> types.ModuleType:
        """Numba knows NumPy and other libraries by their identity, so they have no stand-in."""
        if module not in self._modules:
            original = module.original
            stand_in = self._modules[module] = types.ModuleType(original.__name__)
            attributes = self._thaw_all(module.attributes)
            vars(stand_in).update(attributes, __getattr__=functools.partial(getattr, original))
            if module.is_shared and not _leads_to_callee(module, set()):
                self._modules[module] = original
        return self._modules[module]


def _leads_to_callee(frozen: object, seen: set[Module]) -> bool:
    if isinstance(frozen, Module) and frozen not in seen:
        seen.add(frozen)
        return any(_leads_to_callee(each, seen) for each in frozen.attributes.values())
    if isinstance(frozen, Items):
        return any(_leads_to_callee(each, seen) for each in frozen.items)
    return isinstance(frozen, Unit)


def version_of(root: Unit) -> Any:
    """Raises what Numba does if an explicit signature does not compile."""
    maker, new = _Maker(), {}
    with global_compiler_lock:
        for unit in _reachable(root):
            units = _reachable(unit)
            guards = _guards_of(units)
            key = _contents.digest(guards), *(id(held) for each in units for held in each.objects)
            if (version := _versions.get(key)) is not None:
                maker.versions[unit] = version
            else:
                new[unit] = key, guards, [name for each in units for name in each.unknown]
        for unit, (_, guards, unknown) in new.items():
            maker.fill(unit)
            if isinstance(unit.decoration, _decorations.Jitted) and unit.decoration.caches:
                maker.versions[unit]._cache = _saved.Cache(
                    unit.decoration.function, guards, unknown
                )
        for unit in new:
            unit.decoration.finish(maker.versions[unit])
        _versions.update({key: maker.versions[unit] for unit, (key, _, _) in new.items()})
    return maker.versions[root]


def forget(version: Any) -> None:
    """The next caller gets a new one."""
    with global_compiler_lock:
        for key in [key for key, each in _versions.items() if each is version]:
            del _versions[key]
