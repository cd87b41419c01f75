"""Random changes to the objects of random_objects, and the means to take them back."""

import collections
import contextlib
import copy
import types

import torch

import random_objects as objects
from random_objects import ALL_NAMES, NAMES, store

_FUNCTION_FIELDS = ("__code__", "__defaults__", "__kwdefaults__", "__name__")
_CLASS_NAMES = (*ALL_NAMES, "__getattr__", "__getattribute__", "__get__", "__set__")
_SLOTS = ("a", "x", "y")
_REFUSALS = (AttributeError, LookupError, TypeError, ValueError, RuntimeError)
_SHARED_CLASSES = {id(each) for each in vars(objects).values()}
_set = object.__setattr__


def _own(value, name, default=None):
    """An attribute, past any hook of the value's class."""
    try:
        return object.__getattribute__(value, name)
    except Exception:  # A getter may raise anything.
        return default


def _namespace(value):
    return type.__getattribute__(value, "__dict__")


def _is_changeable(value):
    """Whether changing it leaves everything but the random graph as it is."""
    kind = type(value)
    if issubclass(kind, type):
        return _namespace(value).get("__module__") == "random_objects" and (
            id(value) not in _SHARED_CLASSES
        )
    if kind is types.FunctionType:
        return value.__code__.co_filename == "<random>"
    return kind not in (int, str, float, bool, type(None))


def parts(value):
    """What a lookup on `value` may depend on."""
    kind = type(value)
    if issubclass(kind, dict):
        found = list(dict.values(value))
    elif issubclass(kind, list | tuple):
        found = list(value)
    elif kind is types.FunctionType:
        found = [value.__closure__[1], value.__globals__, value.__kwdefaults__]
    elif kind is types.CellType:
        found = [_own(value, "cell_contents")]
    elif kind is types.MethodType:
        found = [value.__func__, value.__self__]
    elif kind in (property, staticmethod, classmethod):
        found = [value.fget if kind is property else value.__func__]
    elif issubclass(kind, type):
        found = [kind, value.__base__, *map(_namespace(value).get, _CLASS_NAMES)]
    elif issubclass(kind, torch.Tensor):
        found = [value._base]
    elif issubclass(kind, torch.nn.Module):
        found = [kind, *map(vars(value).get, ("_parameters", "_buffers", "_modules"))]
    elif kind.__name__.startswith("Slots"):
        found = [kind, *(_own(value, name) for name in objects.STORES), _own(value, "a")]
    else:
        found = [kind, _own(value, "__dict__")]
        found += [*found[1].values()] if type(found[1]) is dict else []
    return [
        each
        for each in found
        if _is_changeable(each) and each is not __builtins__ and _is_ours(each)
    ]


def _is_ours(value):
    return type(value).__name__ not in ("member_descriptor", "code", "mappingproxy", "object")


def _refill(target, items):
    for key in [key for key in target if key not in items]:
        del target[key]
    if list(target) != list(items):
        target.clear()
    target.update(items)


def snapshot(value):
    """A function that puts the value's own state back, as far as that can be done."""
    kind = type(value)
    if issubclass(kind, dict):
        items = dict(value)
        return lambda: _refill(value, items)
    if issubclass(kind, list):
        elements = list.copy(value)
        return lambda: list.__setitem__(value, slice(None), elements)
    if kind is set:
        members = set(value)
        return lambda: (value.clear(), value.update(members))
    if kind is property:
        getter = value.fget
        return lambda: value.__init__(getter)
    if issubclass(kind, type):
        return _snapshot_class(value)
    if issubclass(kind, torch.Tensor):
        return _snapshot_tensor(value)
    fields = {types.FunctionType: _FUNCTION_FIELDS, types.CellType: ("cell_contents",)}.get(
        kind, _SLOTS if kind.__name__.startswith("Slots") else ()
    )
    held = {name: _own(value, name, fields) for name in fields}
    attributes = _own(value, "__dict__")
    refill = snapshot(attributes) if type(attributes) is dict else None

    def restore():
        if type(value) is not kind:
            _set(value, "__class__", kind)
        for name, field in held.items():
            with contextlib.suppress(AttributeError):
                object.__delattr__(value, name) if field is fields else _set(value, name, field)
        if refill:
            refill()
            if _own(value, "__dict__") is not attributes:
                _set(value, "__dict__", attributes)

    return restore


def _snapshot_class(value):
    held = {name: _namespace(value).get(name, _CLASS_NAMES) for name in _CLASS_NAMES}
    name, bases = value.__name__, value.__bases__

    def restore():
        for key, attribute in held.items():
            if _namespace(value).get(key, _CLASS_NAMES) is not attribute:
                delattr(value, key) if attribute is _CLASS_NAMES else setattr(value, key, attribute)
        value.__name__ = name
        if value.__bases__ != bases:
            value.__bases__ = bases

    return restore


def _snapshot_tensor(value):
    kind, data, wanted, refill = type(value), value.data, value.requires_grad, snapshot(vars(value))

    def restore():
        value.__class__ = kind
        refill()
        value.data = data
        if value.requires_grad != wanted:
            value.requires_grad_(wanted)

    return restore


def twin(value):
    """A new object that is like `value`, or None."""
    kind = type(value)
    if kind in (list, dict, set, collections.OrderedDict, objects.Row, objects.Table):
        return copy.copy(value)
    if kind is tuple:
        return (*value,)
    if kind is float:
        return value * 1.0
    if kind is types.FunctionType:
        return types.FunctionType(
            value.__code__, value.__globals__, value.__name__, value.__defaults__, value.__closure__
        )
    if kind is types.MethodType:
        return types.MethodType(value.__func__, value.__self__)
    if kind in (torch.Tensor, torch.nn.Parameter):
        return torch.Tensor._make_subclass(kind, value.detach(), value.requires_grad)
    if kind.__name__.startswith(("Plain", "Child", "Derived", "Slots")):
        made = object.__new__(kind)
        attributes = _own(value, "__dict__")
        if type(attributes) is not dict:
            attributes = {name: _own(value, name) for name in _SLOTS}
        for name in ALL_NAMES:
            if name in attributes:
                store(made, name, attributes[name])
        return made
    return None


class Mutator:
    def __init__(self, rng, maker):
        self.rng, self.maker = rng, maker

    def pick(self, scope):
        """Walk from the scope to one of its objects."""
        value = scope
        while (found := parts(value)) and (value is scope or self.rng.random() < 0.65):
            value = self.rng.choice(found)
        return value

    def _new(self, old=None):
        like = twin(old) if self.rng.random() < 0.3 else None
        return self.maker.value(self.rng.choice((0, 0, 0, 1))) if like is None else like

    def _dict_changes(self, value):
        key = self.maker.key()
        return (
            *[lambda: value.__setitem__(key, self._new(dict.get(value, key)))] * 4,
            lambda: value.pop(key),
            # With an odd key, this crashes CPython 3.13 on the dict of an instance.
            lambda: value.setdefault(self.rng.choice(ALL_NAMES), self._new()),
            lambda: value.__setitem__(key, value.pop(key)),
            lambda: value.update({key: self._new()}),
            lambda: (value.clear(), value.update({key: self._new()})),
            lambda: value.move_to_end(key),
            value.popitem,
            value.clear,
        )

    def _list_changes(self, value):
        at = self.rng.randrange(3)
        return (
            *[lambda: value.__setitem__(at, self._new(value[at]))] * 3,
            lambda: value.__setitem__(at, value[0]),
            lambda: value.append(self._new()),
            lambda: value.extend([0] * 40),
            lambda: (value.extend([0] * 40), value.__delitem__(slice(-40, None))),
            value.pop,
            value.reverse,
            value.clear,
        )

    def _function_changes(self, value):
        return (
            lambda: setattr(value, "__code__", self.maker.function().__code__.replace()),
            lambda: setattr(value, "__defaults__", (0, self.maker.scalar())),
            lambda: setattr(value, "__defaults__", None),
            lambda: setattr(value, "__kwdefaults__", {"a": self.maker.scalar()}),
            lambda: setattr(value, "__name__", self.rng.choice(NAMES)),
        )

    def _class_changes(self, value):
        if value.__name__ == "Descriptor":
            name = self.rng.choice(("__get__", "__set__"))
            return (lambda: setattr(value, name, lambda *_: 2), lambda: delattr(value, name))
        return (
            *[lambda: setattr(value, *self.maker.class_attribute(value))] * 4,
            *[lambda: delattr(value, self.rng.choice(_CLASS_NAMES))] * 2,
            lambda: setattr(value, "__name__", value.__name__ + "x"),
            lambda: (
                value.__name__.startswith("Child")
                and setattr(value, "__bases__", (self.rng.choice(self.maker.bases[1:]),))
            ),
        )

    def _tensor_changes(self, value):
        return (
            lambda: value.requires_grad_(not value.requires_grad),
            lambda: setattr(value, "data", self.maker.tensor().data),
            lambda: setattr(value, "data", value.data.double()),
            lambda: setattr(value, "data", value.data.transpose(0, -1)),
            lambda: setattr(value, "data", value.data[:1]),
            lambda: setattr(value, "data", value.data.conj()._neg_view()),
            lambda: value.dim() < 8 and value.unsqueeze_(0),
            lambda: value.as_strided_(value.shape, [0] * value.dim()),
            lambda: value.mul_(torch.ones((), requires_grad=True)),
            lambda: torch.utils.swap_tensors(value, torch.empty_like(value)),
            lambda: torch._dynamo.maybe_mark_dynamic(value, 0),
            lambda: vars(value).update(_has_dynamo_dim_marking=True, _dynamo_dynamic_indices={0}),
            lambda: setattr(value, "__class__", objects.Subtensor),
            lambda: setattr(value, "a", self.maker.scalar()),
            value.detach_,
        )

    def _instance_changes(self, value):
        name, maker = self.rng.choice(ALL_NAMES), self.maker
        kin = (*maker.classes, *maker.slotted, types.ModuleType, objects.Namespace)
        changes = (
            *[lambda: store(value, name, self._new(_own(value, name)))] * 3,
            lambda: delattr(value, name),
        )
        if issubclass(type(value), torch.nn.Module):
            return changes
        return (
            *changes,
            lambda: _set(value, "__class__", self.rng.choice(kin)),
            lambda: _set(value, "__dict__", {**_own(value, "__dict__"), name: self._new()}),
            lambda: object.__delattr__(value, "__dict__"),
            lambda: (
                type(value) is types.ModuleType and store(value, "__getattr__", maker.function())
            ),
        )

    def _changes(self, value):
        kind = type(value)
        for base, changes in (
            (dict, self._dict_changes),
            (list, self._list_changes),
            (types.FunctionType, self._function_changes),
            (type, self._class_changes),
            (torch.Tensor, self._tensor_changes),
        ):
            if issubclass(kind, base):
                return changes(value)
        if kind is set:
            return (lambda: value.add(self.maker.scalar()), value.pop)
        if kind is types.CellType:
            return (
                *[lambda: setattr(value, "cell_contents", self._new())] * 4,
                lambda: delattr(value, "cell_contents"),
            )
        if kind is property:
            return (lambda: value.__init__(self.maker.function()),)
        is_instance = kind.__module__ == "random_objects" or kind is types.ModuleType
        is_fixed = issubclass(kind, tuple | str | objects.Impostor | objects.Letter)
        return self._instance_changes(value) if is_instance and not is_fixed else ()

    def change(self, value):
        """Try one change, and say whether the value accepted it."""
        changes = self._changes(value)
        try:
            return bool(changes) and self.rng.choice(changes)() is not False
        except (*_REFUSALS, NameError):
            return False

    def reuse_address(self, holder):
        """Free an item of a list or a dict, and put a near twin at the address that it had.

        Returns the function that takes this back, and whether the address was indeed reused.
        """
        key = self.rng.choice(list(holder) if type(holder) is dict else range(len(holder)))
        spare = twin(holder[key])
        if spare is None:
            return None, False
        address = id(holder[key])
        holder[key] = spare
        restore = snapshot(holder)
        others = [made := twin(spare)]
        while id(made) != address and len(others) < 4:
            others.append(made := twin(spare))
        holder[key] = made
        self.change(made)
        return restore, id(made) == address
