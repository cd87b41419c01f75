"""Snapshot: all that a replayed CUDA graph takes for granted about a model."""

import fnmatch
import functools
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

from guardkit import _guards
from guardkit._reports import explaining, journal
from guardkit._reports.findings import Finding
from guardkit._reports.spelling import class_name, spell
from guardkit.jit import _arrays, _constants, _entries, _lifetime, _trace
from guardkit.jit._errors import StaleError
from guardkit.jit._nodes import UNSEEN, GuardSet, Node, Request
from guardkit.reports import Miss

_MODEL = "the model"
_REGISTERS = ("_modules", "_parameters", "_buffers")  # A module shows their items as attributes.
_OF_STATE_DICTS = "_non_persistent_buffers_set"
_GLOBAL_HOOKS = tuple(
    f"_global_{when}_hooks" for when in ("forward", "forward_pre", "backward", "backward_pre")
)


def _is_plain_key(key: object) -> bool:
    return key is None or type(key) in (str, int, bool, float)


def _joined(prefix: str, key: object) -> str:
    return str(key) if prefix == _MODEL else f"{prefix}.{key}"


def _is_ignored_key(is_ignored: Callable[[str], object], prefix: str, key: object) -> bool:
    return bool(is_ignored(_joined(prefix, key)))


def _new_keys(
    known: set[object], may_come: Callable[[object], bool], prefix: str, table: Any
) -> list[Finding]:
    if table is UNSEEN:
        return [Finding(prefix, "members", "no new ones")]
    if not isinstance(table, dict):
        return [Finding(prefix, "type", "a dict", spell(table))]
    new = [key for key in table if not (_is_plain_key(key) and (key in known or may_come(key)))]
    if "_hooks" in prefix.rpartition(".")[2]:
        return [Finding(prefix, None, "no new hook", spell(table[key])) for key in new]
    return [Finding(_joined(prefix, key), None, "nothing", spell(table[key])) for key in new]


class _Walk(_constants.Constants):
    """Sources have the dotted names of named_parameters(), which the patterns match."""

    def __init__(self, guards: GuardSet, patterns: list[str]) -> None:
        super().__init__(guards)
        self._is_ignored = re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)").match

    def is_like(self, kind: Any, *bases: Any) -> bool:
        return issubclass(kind, bases)  # What its == overlooks may matter to the model.

    def require(self, node: Node) -> None:
        if node.name != _MODEL and self._is_ignored(node.name):
            return
        if id(node.value) in self.path and not _lifetime.has_weak_references(node.value):
            self.guards.require_type(node)  # It holds itself, and is being guarded further out.
        else:
            super().require(node)

    def name_of(self, container: Node, key: object) -> str:
        return _joined(container.name, key if _is_plain_key(key) else spell(key))

    def mapping(self, node: Node) -> None:
        if all(map(_is_plain_key, node.value)):
            self._items(node, node.name)
        else:
            super().mapping(node)

    def _items(self, table: Node, prefix: str, is_module: bool = False) -> None:
        guards, known = self.guards, set(table.value)
        self.expect_parts(table, len(known))
        may_come = functools.partial(_is_ignored_key, self._is_ignored, prefix)
        explain = functools.partial(_new_keys, known, may_come, prefix)
        guards.require(table, "no_new_keys", (known, may_come), explain)
        for key in list(table.value):
            item = self.dict_item(table, key, _joined(prefix, key))
            if is_module and key in _REGISTERS:
                if not isinstance(item.value, dict):
                    raise TypeError(f"{prefix} is a scripted module, whose state cannot be guarded")
                self._items(item, prefix)
            elif not (is_module and key == _OF_STATE_DICTS):
                self.require(item)

    def fields(self, node: Node, names: tuple[str, ...]) -> None:
        if names == ("__dict__",):
            self.attributes(node)
        else:
            super().fields(node, names)

    def array(self, node: Node) -> None:
        guards, value = self.guards, node.value
        _arrays.require_array(guards, node, address=True, has_remedies=False)
        if not _arrays.is_tensor(value):
            _constants.require_identity(guards, node)
        elif hasattr(value, "__tensor_flatten__"):
            guards.require_address(node, None)
            for name in value.__tensor_flatten__()[0]:
                self.require(guards.attribute(node, name))
        else:
            # swap_tensors() refuses a tensor that has weak references. Its storage is watched
            # instead, so that another tensor cannot pass by taking both addresses.
            has_storage = sys.modules["torch"]._C._has_storage(value)
            guards.require_address(node, value.untyped_storage() if has_storage else None)

    def other(self, node: Node) -> None:
        value = node.value
        if _constants.has_state(value):
            if _lifetime.has_weak_references(value):
                self.guards.require_address(node, value)
                if id(value) in self.walked:
                    return
                self.walked.add(id(value))
            elif not (type(value).__dictoffset__ or _constants.slots_of(value)):
                _constants.require_identity(self.guards, node)
            self.attributes(node)
        elif _constants.is_frozen(value) and not _constants.equals_only_itself(value):
            self.equal(node, value)
        else:
            _constants.require_identity(self.guards, node)

    def name_of_attribute(self, owner: Node, name: object) -> str:
        return _joined(owner.name, name)

    def instance_dict(self, owner: Node, table: Node) -> None:
        self._items(table, owner.name, _arrays.is_instance(owner.value, "torch.nn", "Module"))

    def global_hooks(self) -> None:
        if module := sys.modules.get("torch.nn.modules.module"):
            root = self.guards.root(vars(module), module.__name__)
            for name in _GLOBAL_HOOKS:
                self.require(self.guards.item(root, name, name))


class Snapshot:
    """Notices whatever makes a graph that was captured from `model` stale.

    That is a submodule, parameter, buffer or tensor attribute that was rebound, moved, resized or
    given another dtype, a changed attribute such as `training`, and a new hook. New values that are
    written in place pass. It keeps no part of the model alive.

    `ignore` has shell-style patterns of dotted names, such as "*.kv_cache" or "layers.0".
    """

    def __init__(self, model: object, ignore: Iterable[str] = ()) -> None:
        patterns = [ignore] if isinstance(ignore, str) else list(ignore)
        if odd := [each for each in patterns if not isinstance(each, str)]:
            raise TypeError(f"a pattern to ignore is a str, not {spell(odd[0])}")
        is_module = _arrays.is_instance(model, "torch.nn", "Module")
        if not (_constants.has_state(model) and _lifetime.has_weak_references(model)):
            raise TypeError(
                f"a snapshot is of a module or of an object of yours, not {spell(model)}"
            )
        [caller] = _trace.python_stack(1)
        name = f"Snapshot of {class_name(type(model))}"
        self._place = journal.Place(name, caller.filename, caller.lineno or 0, name)
        self._cache = _entries.make_cache(1)
        compile_id, traced = self._cache.begin(), GuardSet()
        try:
            traced.request = Request(_MODEL, "is unchanged", [])
            walk = _Walk(traced, patterns)
            root = traced.weak_root(model, _MODEL)
            walk.require(root)
            if is_module:
                walk.global_hooks()
            self._model = root.load
            self._guards = _entries.Guards(traced)
            assert compile_id
            record = _entries.add_entry(self._cache, compile_id, traced, self._guards, True)
            assert record
            self._record = record
        finally:
            traced.close()

    def holds(self) -> bool:
        """Whether nothing that it guards has changed."""
        return self._cache.find(()) is not None

    def check(self) -> None:
        """Raises StaleError, whose report names every change, unless the snapshot holds."""
        if self._cache.find(()) is None:
            raise StaleError(self._report())

    def _report(self) -> Miss:
        """The guards tell more than a death does, unless a new object has taken the address."""
        checks, death = self._guards.checks, self._record.death
        is_unseen = self._model(()) is None or _guards.evaluate_checks(checks, ())
        state = self._record.compile_id, death if death and is_unseen else checks
        report = _guards.Report("", None, (), (state,), _entries.Explainer([self._guards]))
        return explaining.make_miss(
            self._place,
            report.json(),
            explaining.calling_line(),
            outcome="refused",
            reason="The model has changed since the snapshot",
        )
