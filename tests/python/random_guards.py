"""Random guards that hold for given objects, added through Dynamo's own builder methods."""

import copy
import math
import types

import torch
from torch._dynamo import guards as dynamo

import opinions
from opinions import child, leaf
from random_objects import ALL_NAMES, NAMES

_MISSING = object()


def _attempt(function, *args):
    try:
        return function(*args)
    except Exception:
        return _MISSING


def _is_constant(value):
    if type(value) in (list, tuple):
        return all(type(item) in (int, str, bool) for item in value)
    return type(value) in (int, str, float) and value == value


def _steps(rng, value):
    """Each accessor that may apply, with its operand and what it gives."""
    kind = type(value)
    if issubclass(kind, dict):
        for key, item in list(dict.items(value)):
            yield rng.choice(("dict_getitem", "dict_getitem", "getitem")), (key,), item
        return
    if issubclass(kind, list | tuple):
        base = list if issubclass(kind, list) else tuple
        for index in range(base.__len__(value)):
            yield f"{base.__name__}_getitem", (index,), base.__getitem__(value, index)
        yield "getitem", (-1,), _attempt(lambda: value[-1])
        return
    if kind in (types.FunctionType, types.MethodType):
        yield "code", (), value.__code__
        yield "closure", (), value.__closure__ or _MISSING
        yield "func_defaults", (), value.__defaults__ or _MISSING
        yield "func_kwdefaults", (), value.__kwdefaults__ or _MISSING
        yield "call_function_no_args", (), _attempt(value)
        names = ("__name__", "__defaults__", "__self__", "__func__", "a")
    elif kind is types.CellType:
        names = ("cell_contents",)
    elif issubclass(kind, type):
        names = (*NAMES, "__name__", "__bases__")
    elif issubclass(kind, torch.Tensor):
        names = ("a",)
    elif kind.__module__ == "builtins" and kind is not types.ModuleType:
        return
    else:
        names = (*NAMES, rng.choice(("x", "__class__", "__dict__")))
        yield "generic_getattr", ("b",), _attempt(object.__getattribute__, value, "b")
        yield "get_generic_dict", (), _attempt(object.__getattribute__, value, "__dict__")
        if rng.random() < 0.3:
            yield "type", (), kind
    for name in names:
        yield "getattr", (name,), _attempt(getattr, value, name)


class Guarder:
    """`interrupt` is a predicate that passes, and stands for the user's code."""

    def __init__(self, rng, interrupt):
        self.kept_apart = []
        self.rng, self.interrupt = rng, interrupt
        self.budget = 0
        self.reached = []  # The managers, and their values.

    def guard_scope(self, root, scope):
        for name, value in scope.items():
            self.budget = 14
            self.guard(opinions.local(root, name), value, 4)
        self._relate()

    def _relate(self):
        first = {}
        for manager, value in self.reached:
            if type(value) is not types.MethodType:
                earlier = first.setdefault(id(value), (manager, value))[0]
                is_stable = issubclass(type(value), torch.Tensor | list | types.FunctionType)
                if earlier is not manager and is_stable:
                    dynamo.install_object_aliasing_guard(earlier, manager, ["same"], None)
        # A getter may make a view afresh, and Dynamo takes two at one address for the same.
        tensors = [
            manager
            for manager, value in first.values()
            if issubclass(type(value), torch.Tensor) and value._base is None
        ]
        if len(tensors) > 1:
            dynamo.install_no_tensor_aliasing_guard(tensors, ["t"] * len(tensors), ["apart"], None)
            self.kept_apart = tensors

    def _leaves(self, manager, value):
        rng, kind = self.rng, type(value)
        if rng.random() < 0.3:
            leaf(manager, "type_match", id(kind))
        if rng.random() < 0.04:
            leaf(manager, "lambda", self.interrupt)
        if kind is bool or value is None:
            leaf(manager, f"{value}_match".lower())
        elif kind is float and math.isnan(value):
            opinions.nan_leaf(manager, value)
        elif _is_constant(value):
            leaf(manager, "equals_match", copy.copy(value))
        elif issubclass(kind, torch.Tensor):
            sizes, strides = (
                [None if rng.random() < 0.2 else extent for extent in extents]
                for extents in (value.shape, value.stride())
            )
            opinions.tensor_leaf(manager, value, sizes, strides)
            if not hasattr(value, "_dynamo_dynamic_indices"):
                opinions.marking_leaf(manager)
        elif issubclass(kind, dict):
            if rng.random() < 0.4:
                leaf(manager, "dict_length_check", dict.__len__(value))
            key = rng.choice((*ALL_NAMES, 1))
            leaf(manager, "dict_contains", dict.__contains__(value, key), key)
        elif issubclass(kind, list | tuple | set | frozenset):
            if rng.random() < 0.6:  # Without the type, PyTorch 2.11 may leave an exception set.
                leaf(manager, "type_match", id(kind))
                leaf(manager, "length_check", len(value))
            if kind in (set, frozenset):
                leaf(manager, "set_contains", 1 in value, 1)
        elif kind is types.CodeType or (issubclass(kind, type) and rng.random() < 0.5):
            leaf(manager, "id_match", id(value))
        else:
            leaf(manager, "not_none")
            name = rng.choice(NAMES)
            try:
                getattr(value, name)
            except AttributeError:
                leaf(manager, "no_hasattr", name)
            except Exception:  # Dynamo would report it as unraisable.
                pass

    def _guard_in_order(self, manager, value, depth):
        for index, (key, item) in enumerate(list(dict.items(value))):
            if self.rng.random() < 0.7:
                self.guard(child(manager, "get_key", index), key, 0)
            self.guard(child(manager, "get_value", index), item, depth)

    def _guard_class(self, manager, value, depth):
        """Dynamo takes for granted that what it gives these accessors is a class."""
        leaf(manager, "id_match", id(value))
        self.guard(child(manager, "type_mro"), value.__mro__, depth)
        namespace = child(manager, "type_dict")
        for name in NAMES:
            leaf(namespace, "dict_contains", name in vars(value), name)

    def guard(self, manager, value, depth):
        self.reached.append((manager, value))
        self._leaves(manager, value)
        steps = list(_steps(self.rng, value)) if depth > 0 else []
        if steps and issubclass(type(value), type) and value.__module__ == "random_objects":
            self._guard_class(manager, value, 1)
        self.rng.shuffle(steps)
        for accessor, operand, item in steps:
            if item is _MISSING or self.budget <= 0 or self.rng.random() < 0.2:
                continue
            self.budget -= 1
            ordered = issubclass(type(item), dict) and self.rng.random() < 0.3
            below = child(manager, accessor, *operand, ordered=item if ordered else None)
            if isinstance(below, dynamo.DictGuardManager):
                self._guard_in_order(below, item if ordered else {}, min(depth - 1, 1))
            else:
                self.guard(below, item, depth - 1)
