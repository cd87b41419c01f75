"""Ways in which state can change behind the back of a compiled function.

Each scenario builds fresh state and returns ``(fn, args_factory, mutate)``:
the callable to compile, a function giving its positional arguments, and a
function that changes something. A sound guard engine gives the eager result
after every mutation; a precise one also does not recompile for those in
``BENIGN``.

The traced code turns what it reads into a constant of the graph (for example
``x * len(items)``), so that a missed change is visible with any backend.
"""

import abc
import builtins
import collections
import contextlib
import dataclasses
import gc
import inspect
import math
import os
import threading
import types
import weakref
from collections.abc import Callable
from typing import Any
from unittest import mock

import torch
import torch._dynamo
from torch import nn
from torch.nn.utils import parametrize
from torch.overrides import TorchFunctionMode

Scenario = tuple[Callable[..., Any], Callable[[], tuple], Callable[[], Any]]

SCENARIOS: dict[str, Callable[[], Scenario]] = {}
BENIGN: set[str] = set()

WARM_CALLS = 20
HOT_ITERATIONS = 2000  # Enough for the interpreter to specialise a store.

cleanup = contextlib.ExitStack()


def scenario(build):
    """Register a scenario whose mutation changes the result."""
    if build.__name__ in SCENARIOS:
        raise ValueError(f"duplicate scenario {build.__name__}")
    SCENARIOS[build.__name__] = build
    return build


def benign(build):
    """Register a scenario whose mutation must not cause a recompilation."""
    BENIGN.add(build.__name__)
    return scenario(build)


# Building blocks


def vec(size=4):
    return torch.arange(1.0, size + 1.0)


def one_vec():
    return (vec(),)


def hold(context):
    """Enter a context manager until the current scenario ends."""
    return cleanup.enter_context(context)


def assign(target, name, value):
    return lambda: setattr(target, name, value)


def store(target, key, value):
    return lambda: target.__setitem__(key, value)


def switch(setter, old, new):
    """A mutation of process-wide state, undone when the scenario ends."""

    def mutate():
        cleanup.callback(setter, old)
        setter(new)

    return mutate


def new_args(fn, before, after):
    """A scenario in which only the arguments change."""
    current = [before]
    return fn, lambda: current[0](), store(current, 0, after)


def in_namespace(fn, **names):
    """A copy of ``fn`` with globals and builtins of its own."""
    scope = {"__name__": "scope", "__builtins__": dict(vars(builtins)), **names}
    return types.FunctionType(fn.__code__.replace(), scope), scope


def collect_classes():
    """Up to CPython 3.12.3, `inspect` keeps alive the last classes that Dynamo asked it about."""
    if cache := getattr(inspect, "_shadowed_dict_from_mro_tuple", None):
        cache.cache_clear()
    gc.collect()


def reallocate(release, make, attempts=20_000):
    """Free what ``release()`` gives and try to ``make()`` one at its address.

    Gives an object elsewhere if something keeps the old one alive.
    """
    rejected = []
    old = release()
    address = id(old)
    del old
    collect_classes()
    for _ in range(attempts):
        candidate = make()
        if id(candidate) == address:
            break
        rejected.append(candidate)
    return candidate


def boxed(**attributes):
    """An instance of a new plain class, with its attributes stored inline."""
    box = type("Box", (), {})()
    for name, value in attributes.items():
        setattr(box, name, value)
    return box


def digits(values):
    """Fold small integers into one, in a way that depends on their order."""
    total = 0
    for value in values:
        total = total * 10 + value
    return total


def describe(x, t):
    """Make the metadata of ``t`` a constant of the graph."""
    facts = (*t.shape, *t.stride(), t.element_size(), int(t.requires_grad))
    return x * digits(facts)


def double(x):
    return x * 2


def triple(x):
    return x * 3


def add_one_hook(module, args, output):
    return output + 1


def double_hook(module, args, output):
    return output * 2


class Scale(nn.Module):
    def __init__(self, k=2):
        super().__init__()
        self.k = k

    def forward(self, x):
        return x * self.k


class Shift(Scale):
    def forward(self, x):
        return x + self.k


class Apply(nn.Module):
    def __init__(self, fn):
        super().__init__()
        self.fn = fn

    def forward(self, x):
        return self.fn(x)


class Weighted(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(2, 3))

    def forward(self, x):
        return describe(x, self.weight) + self.weight.sum()


class Outer(nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def forward(self, x):
        return self.inner(x)


def nested(leaf):
    """Bury a module two levels deep, where subtree shortcuts apply."""
    return Outer(Outer(leaf))


def linear(seed=1.0, bias=True):
    layer = nn.Linear(4, 4, bias=bias)
    with torch.no_grad():
        for parameter in layer.parameters():
            parameter.fill_(seed)
    return layer


# Lists, tuples and sets


@scenario
def list_item_assigned():
    items = [1, 2, 3]
    return lambda x: x * items[1], one_vec, store(items, 1, 7)


@scenario
def list_reallocated_to_same_length():
    items = [1, 2]

    def mutate():
        items.extend(range(1000))
        items.clear()
        items.extend([3, 4])

    return lambda x: x * digits(items), one_vec, mutate


@scenario
def list_reversed():
    items = [1, 2, 3]
    return lambda x: x * digits(items), one_vec, items.reverse


@scenario
def list_emptied_under_index():
    items = [1, 2]
    return lambda x: x * items[1], one_vec, items.clear


@scenario
def list_inside_tuple():
    pair = ([1], 2)
    return lambda x: x * pair[0][0], one_vec, store(pair[0], 0, 7)


@scenario
def list_on_module():
    class Leaf(Scale):
        def forward(self, x):
            return x * self.k[0]

    leaf = Leaf([2])
    return nested(leaf), one_vec, store(leaf.k, 0, 7)


@scenario
def deque_rotated():
    items = collections.deque([1, 2, 3])
    return lambda x: x * items[0], one_vec, items.rotate


@scenario
def set_member_replaced():
    members = {1, 2}

    def mutate():
        members.remove(2)
        members.add(5)

    return lambda x: x * sum(members), one_vec, mutate


# Dictionaries


@scenario
def dict_value_assigned():
    config = {"k": 2}
    return lambda x: x * config["k"], one_vec, store(config, "k", 3)


@scenario
def dict_key_deleted():
    config = {"k": 3}
    return lambda x: x * config.get("k", 2), one_vec, lambda: config.pop("k")


@scenario
def dict_key_deleted_and_reinserted():
    table = {"a": 1, "b": 2}

    def mutate():
        table["a"] = table.pop("a")

    return lambda x: x * digits(table.values()), one_vec, mutate


@scenario
def dict_cleared_and_cloned_into():
    config = {"k": 2}

    def mutate():
        config.clear()
        config.update({"k": 3})

    return lambda x: x * config["k"], one_vec, mutate


@scenario
def dict_key_replaced_by_equal_key():
    table = {1: 0}

    def fn(x):
        return x * (2 if type(next(iter(table))) is int else 3)

    def mutate():
        table.clear()
        table[True] = 0

    return fn, one_vec, mutate


@scenario
def dict_value_assigned_through_equal_string():
    config = {"key": 2}
    return lambda x: x * config["key"], one_vec, store(config, "".join(["k", "ey"]), 3)


@scenario
def dict_key_appears_after_key_error():
    config = {}

    def fn(x):
        try:
            return x * config["k"]
        except KeyError:
            return x * 2

    return fn, one_vec, store(config, "k", 3)


@scenario
def ordered_dict_move_to_end():
    table = collections.OrderedDict(a=1, b=2)
    return lambda x: x * digits(table.values()), one_vec, lambda: table.move_to_end("a")


# Instances


@scenario
def attribute_assigned():
    box = boxed(k=2)
    return lambda x: x * box.k, one_vec, assign(box, "k", 3)


def _hot_store(fn, target, write):
    """Specialise ``write`` first, so that the mutation takes its fast path."""

    def args_factory():
        for _ in range(HOT_ITERATIONS // WARM_CALLS):
            write(target, target.k)
        return one_vec()

    return fn, args_factory, lambda: write(target, 3)


@scenario
def inline_attribute_stored_in_hot_loop():
    def write(obj, value):
        obj.k = value

    box = boxed(k=2)
    return _hot_store(lambda x: x * box.k, box, write)


@scenario
def dict_backed_attribute_stored_in_hot_loop():
    def write(obj, value):
        obj.k = value

    box = boxed()
    box.__dict__ = {"k": 2}
    return _hot_store(lambda x: x * box.k, box, write)


@scenario
def module_attribute_stored_in_hot_loop():
    class Leaf(Scale):
        __setattr__ = object.__setattr__
        __delattr__ = object.__delattr__

    def write(obj, value):
        obj.k = value

    leaf = Leaf()
    return _hot_store(nested(leaf), leaf, write)


@scenario
def instance_dict_replaced():
    box = boxed(k=2)
    return lambda x: x * box.k, one_vec, assign(box, "__dict__", {"k": 3})


@scenario
def instance_attribute_shadows_class_attribute():
    box = boxed()
    type(box).k = 2
    return lambda x: x * box.k, one_vec, assign(box, "k", 3)


@scenario
def instance_attribute_shadows_method():
    box = boxed()
    type(box).apply = lambda self, x: x * 2
    return lambda x: box.apply(x) + 1, one_vec, assign(box, "apply", triple)


@scenario
def absent_attribute_added():
    box = boxed()
    return lambda x: x * getattr(box, "k", 2), one_vec, assign(box, "k", 3)


@scenario
def slot_deleted():
    box = type("Slotted", (), {"__slots__": ("k",)})()
    box.k = 2
    return lambda x: x * getattr(box, "k", 3), one_vec, lambda: delattr(box, "k")


@scenario
def frozen_dataclass_forced():
    @dataclasses.dataclass(frozen=True)
    class Config:
        k: int

    config = Config(2)
    return lambda x: x * config.k, one_vec, lambda: object.__setattr__(config, "k", 3)


@scenario
def thread_local_assigned():
    local = threading.local()
    local.k = 2
    return lambda x: x * local.k, one_vec, assign(local, "k", 3)


@scenario
def getattr_fallback_table_assigned():
    table = {"k": 2}
    box = boxed()
    type(box).__getattr__ = lambda self, name: _lookup(table, name)
    return lambda x: x * box.k, one_vec, store(table, "k", 3)


def _lookup(table, name):
    if name in table:
        return table[name]
    raise AttributeError(name)


# Classes


@scenario
def class_attribute_assigned():
    box = boxed()
    type(box).k = 2
    return lambda x: x * box.k, one_vec, assign(type(box), "k", 3)


@scenario
def class_attribute_assigned_until_version_tags_run_out():
    box = boxed()
    cls = type(box)
    for count in range(HOT_ITERATIONS):
        cls.k = count
        assert box.k == count  # Each lookup uses up a type version tag.
    cls.k = 2
    return lambda x: x * box.k, one_vec, assign(cls, "k", 3)


@scenario
def subclass_attribute_added_over_base():
    derived = type("Derived", (type("Base", (), {"k": 2}),), {})
    box = derived()
    return lambda x: x * box.k, one_vec, assign(derived, "k", 3)


@scenario
def bases_replaced():
    derived = type("Derived", (type("Two", (), {"k": 2}),), {})
    box = derived()
    bases = (type("Three", (), {"k": 3}),)
    return lambda x: x * box.k, one_vec, assign(derived, "__bases__", bases)


@scenario
def bases_replaced_under_isinstance():
    base = type("Base", (), {})
    derived = type("Derived", (base,), {})
    box = derived()
    mutate = assign(derived, "__bases__", (type("Other", (), {}),))
    return lambda x: x * (2 if isinstance(box, base) else 3), one_vec, mutate


@scenario
def abstract_base_class_registered():
    marker = abc.ABCMeta("Marker", (), {})
    box = boxed()

    def fn(x):
        return x * (3 if isinstance(box, marker) else 2)

    return fn, one_vec, lambda: marker.register(type(box))


@scenario
def property_added_over_instance_attribute():
    box = boxed(k=2)
    return lambda x: x * box.k, one_vec, assign(type(box), "k", property(lambda _: 3))


@scenario
def descriptor_gains_setter():
    descriptor = type("Descriptor", (), {"__get__": lambda self, box, cls: 2})
    box = boxed(k=3)
    type(box).k = descriptor()
    return (
        lambda x: x * box.k,
        one_vec,
        assign(descriptor, "__set__", lambda self, box, value: None),
    )


@scenario
def getattribute_added():
    box = boxed(k=2)

    def intercept(self, name):
        return 3 if name == "k" else object.__getattribute__(self, name)

    mutate = assign(type(box), "__getattribute__", intercept)
    return lambda x: x * box.k, one_vec, mutate


@scenario
def method_replaced():
    box = boxed()
    type(box).apply = lambda self, x: x * 2
    mutate = assign(type(box), "apply", lambda self, x: x * 3)
    return lambda x: box.apply(x) + 1, one_vec, mutate


@scenario
def call_operator_replaced():
    box = boxed()
    type(box).__call__ = lambda self, x: x * 2
    mutate = assign(type(box), "__call__", lambda self, x: x * 3)
    return lambda x: box(x) + 1, one_vec, mutate


# Functions, cells, globals and builtins


def _closure(k):
    return lambda x: x * k


@scenario
def cell_contents_of_callee_assigned():
    callee = _closure(2)
    mutate = assign(callee.__closure__[0], "cell_contents", 3)
    return lambda x: callee(x) + 1, one_vec, mutate


@scenario
def cell_contents_on_module_assigned():
    callee = _closure(2)
    mutate = assign(callee.__closure__[0], "cell_contents", 3)
    return nested(Apply(callee)), one_vec, mutate


@scenario
def defaults_replaced():
    def callee(x, k=2):
        return x * k

    return lambda x: callee(x) + 1, one_vec, assign(callee, "__defaults__", (3,))


@scenario
def defaults_lengthened():
    def callee(x, unused=None, k=2):
        return x * k

    mutate = assign(callee, "__defaults__", (None, 2, 3))
    return lambda x: callee(x, 0) + 1, one_vec, mutate


@scenario
def kwdefaults_replaced():
    def callee(x, *, k=2):
        return x * k

    return lambda x: callee(x) + 1, one_vec, assign(callee, "__kwdefaults__", {"k": 3})


@scenario
def kwdefaults_item_assigned():
    def callee(x, *, k=2):
        return x * k

    return lambda x: callee(x) + 1, one_vec, store(callee.__kwdefaults__, "k", 3)


@scenario
def code_on_module_replaced():
    def callee(x):
        return x * 2

    return nested(Apply(callee)), one_vec, assign(callee, "__code__", triple.__code__)


@scenario
def code_of_method_replaced():
    box = boxed()
    type(box).apply = lambda self, x: x * 2
    mutate = assign(type(box).apply, "__code__", (lambda self, x: x * 3).__code__)
    return lambda x: box.apply(x) + 1, one_vec, mutate


@scenario
def function_attribute_assigned():
    callee = _closure(1)
    callee.k = 2
    return lambda x: x * callee.k, one_vec, assign(callee, "k", 3)


@scenario
def function_with_same_code_and_other_globals():
    def callee(x):
        return x * FACTOR  # noqa: F821

    first, scope = in_namespace(callee, FACTOR=2)
    second = types.FunctionType(first.__code__, {**scope, "FACTOR": 3})
    return new_args(lambda x, f: f(x), lambda: (vec(), first), lambda: (vec(), second))


@scenario
def global_rebound():
    fn, scope = in_namespace(lambda x: x * FACTOR, FACTOR=2)  # noqa: F821
    return fn, one_vec, store(scope, "FACTOR", 3)


@scenario
def global_function_rebound():
    fn, scope = in_namespace(lambda x: double(x) + 1, double=double)
    return fn, one_vec, store(scope, "double", triple)


@scenario
def global_shadows_builtin():
    fn, scope = in_namespace(lambda x: x * max(2, 3))
    return fn, one_vec, store(scope, "max", min)


@scenario
def builtin_replaced():
    fn, scope = in_namespace(lambda x: x * max(2, 3))
    return fn, one_vec, store(scope["__builtins__"], "max", min)


@scenario
def python_module_attribute_assigned():
    settings = types.ModuleType("settings")
    settings.k = 2
    return lambda x: x * settings.k, one_vec, assign(settings, "k", 3)


@scenario
def environment_variable_set():
    def fn(x):
        return x * (3 if os.environ.get("GUARD_SCENARIO_FLAG") else 2)

    def mutate():
        hold(mock.patch.dict(os.environ, GUARD_SCENARIO_FLAG="1"))

    return fn, one_vec, mutate


# Values that compare equal and behave differently


def _sign_scaled(x, value):
    return x * math.copysign(1.0, value)


@scenario
def zero_becomes_negative_zero():
    return new_args(_sign_scaled, lambda: (vec(), 0.0), lambda: (vec(), -0.0))


@scenario
def zero_becomes_negative_zero_in_tuple():
    box = boxed(pair=(0.0, 1))
    mutate = assign(box, "pair", (-0.0, 1))
    return lambda x: _sign_scaled(x, box.pair[0]), one_vec, mutate


@scenario
def nan_becomes_number():
    return new_args(lambda x, k: x * k, lambda: (vec(), math.nan), lambda: (vec(), 1.0))


@scenario
def int_becomes_equal_float():
    ints = torch.arange(4)
    return new_args(lambda x, k: x * k, lambda: (ints, 1), lambda: (ints, 1.0))


@scenario
def int_changes_above_64_bits():
    def fn(x, n):
        return x * (n >> 64)

    return new_args(fn, lambda: (vec(), 1 << 64), lambda: (vec(), 2 << 64))


# Lifetimes and identity


@scenario
def instance_freed_and_address_reused():
    cls = type("Slotted", (), {"__slots__": ("k",)})
    slot = [cls()]
    slot[0].k = 2

    def mutate():
        slot.append(reallocate(slot.pop, cls))
        slot[0].k = 3

    return lambda x: x * slot[0].k, one_vec, mutate


@scenario
def function_freed_and_address_reused():
    slot = [_closure(2)]

    def mutate():
        slot.append(reallocate(slot.pop, lambda: _closure(3)))

    return lambda x: slot[0](x), one_vec, mutate


@scenario
def class_freed_and_address_reused():
    def make(k):
        return type("Box", (), {"apply": lambda self, x: x * k})

    slot = [make(2)()]

    def mutate():
        slot.append(reallocate(lambda: type(slot.pop()), lambda: make(3), 2000)())

    return lambda x: slot[0].apply(x), one_vec, mutate


@scenario
def weak_referent_dies():
    owner = [boxed()]
    ref = weakref.ref(owner[0])

    def mutate():
        owner.clear()
        collect_classes()

    return lambda x: x * (3 if ref() is None else 2), one_vec, mutate


def _same_or_not(x, a, b):
    return x * (2 if a is b else 3)


@scenario
def tensors_become_aliased():
    a, b = vec(), vec()
    return new_args(_same_or_not, lambda: (vec(), a, b), lambda: (vec(), a, a))


@scenario
def argument_becomes_long_lived_tensor():
    box = boxed(t=vec())
    return new_args(lambda x: _same_or_not(x, x, box.t), one_vec, lambda: (box.t,))


@scenario
def parameters_become_aliased():
    a, b = nn.Parameter(vec()), nn.Parameter(vec())
    return new_args(_same_or_not, lambda: (vec(), a, b), lambda: (vec(), a, a))


@scenario
def objects_become_aliased():
    a = boxed()
    b = type(a)()
    return new_args(_same_or_not, lambda: (vec(), a, b), lambda: (vec(), a, a))


# Tensor metadata


def _parameter_changed(change):
    leaf = Weighted()

    def mutate():
        with torch.no_grad():
            change(leaf.weight)

    return nested(leaf), one_vec, mutate


@scenario
def parameter_data_assigned_other_shape():
    return _parameter_changed(lambda p: setattr(p, "data", torch.ones(5, 3)))


@scenario
def parameter_data_assigned_other_dtype():
    return _parameter_changed(lambda p: setattr(p, "data", p.data.half()))


@scenario
def parameter_frozen():
    return _parameter_changed(lambda p: p.requires_grad_(False))


@scenario
def parameter_transposed_in_place():
    return _parameter_changed(lambda p: p.t_())


@scenario
def parameter_set_to_other_storage():
    return _parameter_changed(lambda p: p.set_(torch.ones(6)))


@scenario
def parameter_swapped():
    other = nn.Parameter(torch.ones(3, 3))
    return _parameter_changed(lambda p: torch.utils.swap_tensors(p, other))


@scenario
def tensor_in_dict_resized():
    state = {"t": torch.ones(2, 3)}
    return lambda x: describe(x, state["t"]), one_vec, lambda: state["t"].resize_(2, 2)


@scenario
def base_of_view_starts_requiring_grad():
    base = torch.ones(4, 3)
    box = boxed(view=base[:2])
    return lambda x: describe(x, box.view), one_vec, base.requires_grad_


@scenario
def same_argument_resized():
    t = torch.ones(2, 3)
    return describe, lambda: (vec(), t), lambda: t.resize_(2, 2)


@scenario
def inference_tensor_transposed_in_place():
    with torch.inference_mode():
        t = torch.ones(2, 3)  # Has no version counter.

    def mutate():
        with torch.inference_mode():
            t.t_()

    return describe, lambda: (vec(), t), mutate


@scenario
def tensor_attribute_assigned():
    leaf = Weighted()
    leaf.weight.k = 2
    return lambda x: x * leaf.weight.k, one_vec, assign(leaf.weight, "k", 3)


@scenario
def device_changes():
    def fn(x, t):
        return x * (3 if t.device.type == "meta" else 2)

    return new_args(fn, lambda: (vec(), vec()), lambda: (vec(), vec().to("meta")))


# Modules


@scenario
def module_attribute_assigned():
    leaf = Scale()
    return nested(leaf), one_vec, assign(leaf, "k", 3)


@scenario
def module_class_assigned():
    leaf = Scale()
    return nested(leaf), one_vec, assign(leaf, "__class__", Shift)


@scenario
def module_class_attribute_assigned():
    class Leaf(nn.Module):
        k = 2

        def forward(self, x):
            return x * self.k

    return nested(Leaf()), one_vec, assign(Leaf, "k", 3)


@scenario
def module_converted_to_dtype():
    model = nested(Weighted())
    return model, one_vec, lambda: model.to(torch.float64)


@scenario
def module_switched_to_eval():
    class Leaf(nn.Module):
        def forward(self, x):
            return x * (2 if self.training else 3)

    model = nested(Leaf())
    return model, one_vec, model.eval


@scenario
def sequential_appended():
    layers = nn.Sequential(Scale())
    return nested(layers), one_vec, lambda: layers.append(Shift())


@scenario
def sequential_reordered():
    layers = nn.Sequential(Scale(), Shift())

    def mutate():
        layers[0], layers[1] = layers[1], layers[0]

    return nested(layers), one_vec, mutate


@scenario
def submodule_shadowed_in_instance_dict():
    model = nested(Scale())
    return model, one_vec, store(vars(model.inner), "inner", Shift())


@scenario
def weights_untied():
    layers = nn.Sequential(linear(), linear())
    layers[1].weight = layers[0].weight
    return nested(layers), one_vec, assign(layers[1], "weight", linear(2.0).weight)


@scenario
def parametrization_registered():
    leaf = linear()

    def mutate():
        parametrize.register_parametrization(leaf, "weight", Scale())

    return nested(leaf), one_vec, mutate


@scenario
def forward_hook_added():
    leaf = Scale()
    return nested(leaf), one_vec, lambda: leaf.register_forward_hook(add_one_hook)


@scenario
def forward_hook_removed():
    leaf = Scale()
    return nested(leaf), one_vec, leaf.register_forward_hook(add_one_hook).remove


@scenario
def forward_hooks_reordered():
    leaf = Scale()
    first = leaf.register_forward_hook(add_one_hook)
    leaf.register_forward_hook(double_hook)
    return nested(leaf), one_vec, lambda: leaf._forward_hooks.move_to_end(first.id)


@scenario
def global_forward_hook_added():
    leaf = Scale()

    def mutate():
        hold(nn.modules.module.register_module_forward_hook(add_one_hook))

    return lambda x: leaf(x) + 1, one_vec, mutate


# Ambient state


def _grad_mode_scaled(x):
    return x * (2 if torch.is_grad_enabled() else 3)


@scenario
def grad_mode_disabled():
    return _grad_mode_scaled, one_vec, lambda: hold(torch.no_grad())


def _matmul_width(x):
    return x * (x[None] @ x[:, None]).element_size()


@scenario
def autocast_entered():
    return _matmul_width, one_vec, lambda: hold(torch.autocast("cpu"))


@scenario
def autocast_dtype_changed():
    hold(torch.autocast("cpu", dtype=torch.bfloat16))

    def fn(x):
        return x * (3 if (x[None] @ x[:, None]).dtype == torch.float16 else 2)

    return fn, one_vec, lambda: hold(torch.autocast("cpu", dtype=torch.float16))


@scenario
def default_device_changed():
    x = vec()

    def fn(x):
        return x * (3 if torch.ones(1).device.type == "meta" else 2)

    return fn, lambda: (x,), lambda: hold(torch.device("meta"))


@scenario
def deterministic_algorithms_enabled():
    def fn(x):
        return x * (3 if torch.are_deterministic_algorithms_enabled() else 2)

    return fn, one_vec, switch(torch._C._set_deterministic_algorithms, False, True)


class SineAsScale(TorchFunctionMode):
    """Replaces sine outright, so that also seeing the traced graph is harmless."""

    def __init__(self, k):
        super().__init__()
        self.k = k

    def __torch_function__(self, func, types, args=(), kwargs=None):
        if func is torch.sin:
            return args[0] * self.k
        return func(*args, **(kwargs or {}))


@scenario
def torch_function_mode_attribute_assigned():
    mode = hold(SineAsScale(2))
    return lambda x: torch.sin(x) + 1, one_vec, assign(mode, "k", 3)


# Dynamic shapes


def dynamic(*sizes):
    """An argument factory for vectors whose lengths are symbolic."""

    def args_factory():
        args = tuple(vec(size) for size in sizes)
        for arg in args:
            torch._dynamo.maybe_mark_dynamic(arg, 0)
        return args

    return args_factory


def _branch_on_length(condition, before, after):
    def fn(x):
        return x * (2 if condition(x.shape[0]) else 3)

    return new_args(fn, dynamic(before), dynamic(after))


@scenario
def length_crosses_bound():
    return _branch_on_length(lambda n: n <= 8, 8, 9)


@scenario
def length_drops_to_zero():
    return _branch_on_length(lambda n: n > 0, 4, 0)


@scenario
def length_under_negative_floor_division():
    # -4 // 4 and -5 // 4 differ; truncating division gives -1 for both.
    return _branch_on_length(lambda n: (n - 10) // 4 == -1, 6, 5)


@scenario
def length_product_overflows_64_bits():
    # 65536 ** 4 wraps around to zero.
    return _branch_on_length(lambda n: n * n * n * n < 1 << 62, 4, 65536)


@scenario
def lengths_stop_being_equal():
    def fn(x, y):
        return x * (2 if x.shape[0] == y.shape[0] else 3)

    return new_args(fn, dynamic(4, 4), dynamic(4, 5))


# Changes that must not cause a recompilation


@benign
def parameter_data_assigned_same_metadata():
    return _parameter_changed(lambda p: setattr(p, "data", p.data * 2))


@benign
def parameter_swapped_with_same_metadata():
    other = nn.Parameter(torch.zeros(2, 3))
    return _parameter_changed(lambda p: torch.utils.swap_tensors(p, other))


@benign
def parameter_moved_to_shared_memory():
    return _parameter_changed(lambda p: p.share_memory_())


@benign
def state_dict_loaded():
    leaf = linear()
    return nested(leaf), one_vec, lambda: leaf.load_state_dict(linear(2.0).state_dict())


@benign
def submodule_replaced_with_equivalent():
    model = nested(linear())
    return model, one_vec, assign(model.inner, "inner", linear(2.0))


@benign
def eval_then_train_again():
    model = nested(nn.Dropout(0.0))
    return model, one_vec, lambda: model.eval().train()


@benign
def equal_int_reassigned():
    leaf = Scale(100_000)
    return nested(leaf), one_vec, assign(leaf, "k", int("100000"))


@benign
def equal_string_reassigned():
    box = boxed(name="fast path")
    mutate = assign(box, "name", "FAST PATH".lower())
    return lambda x: x * len(box.name), one_vec, mutate


@benign
def nan_replaced_with_other_nan_object():
    def args_factory():
        return vec(), float("nan")

    return lambda x, k: x * k, args_factory, lambda: None


@benign
def unrelated_attribute_set():
    leaf = Scale()
    return nested(leaf), one_vec, assign(leaf, "note", "unused")


@benign
def unrelated_global_set():
    fn, scope = in_namespace(lambda x: x * FACTOR, FACTOR=2)  # noqa: F821
    return fn, one_vec, store(scope, "NOTE", "unused")


@benign
def unrelated_dict_keys_added():
    config = {"k": 2}
    extra = dict.fromkeys(range(500))
    return lambda x: x * config["k"], one_vec, lambda: config.update(extra)


@benign
def list_reallocated_with_same_items():
    items = [1, 2]

    def mutate():
        items.extend(range(1000))
        del items[2:]

    return lambda x: x * digits(items), one_vec, mutate


@benign
def instance_dict_replaced_with_copy():
    box = boxed(k=2)
    return lambda x: x * box.k, one_vec, assign(box, "__dict__", {"k": 2})


@benign
def unused_argument_changes_shape():
    return new_args(lambda x, _: x * 2, lambda: (vec(), vec()), lambda: (vec(), vec(9)))


@benign
def length_stays_within_bound():
    return _branch_on_length(lambda n: n <= 8, 4, 8)
