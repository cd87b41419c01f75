"""More scenarios like those of mutations.py, around the edges of each blind spot of stock."""

import abc
import collections
import collections.abc
import contextlib
import functools
import math
import operator
import os
import sys
import threading
import types
import typing
from unittest import mock

import numpy as np
import torch
from torch import nn

from mutations import (
    Scale,
    Shift,
    add_one_hook,
    assign,
    boxed,
    digits,
    double,
    double_hook,
    hold,
    in_namespace,
    linear,
    nested,
    new_args,
    one_vec,
    store,
    triple,
    vec,
)

SCENARIOS = {}
BENIGN = set()
FLAG = "GUARD_SCENARIO_FLAG"


def scenario(build):
    SCENARIOS[build.__name__] = build
    return build


def benign(build):
    BENIGN.add(build.__name__)
    return scenario(build)


def or_two(read, error):
    """A function that scales by `read()`, or by two if that raises `error`."""

    def fn(x):
        try:
            return x * read()
        except error:
            return x * 2

    return fn


def with_args(fn, before, after):
    return new_args(fn, lambda: (vec(), *before), lambda: (vec(), *after))


def setting_flag(value):
    return lambda: hold(mock.patch.dict(os.environ, {FLAG: value}))


def family(**members):
    """An instance of a class whose grandparent has `members`, with its three classes."""
    root = type("Root", (), members)
    middle = type("Middle", (root,), {})
    leaf = type("Leaf", (middle,), {})
    return leaf(), root, middle, leaf


def times(k):
    return lambda self, x: x * k


# Lookups that found nothing


@scenario
def key_appears_in_ordered_dict():
    table = collections.OrderedDict(a=1)
    return or_two(lambda: table["k"], KeyError), one_vec, store(table, "k", 3)


@scenario
def key_appears_in_dict_subclass():
    table = type("Table", (dict,), {})()
    return or_two(lambda: table["k"], KeyError), one_vec, store(table, "k", 3)


@scenario
def key_appears_in_user_dict():
    table = collections.UserDict()
    return or_two(lambda: table["k"], KeyError), one_vec, store(table, "k", 3)


@scenario
def key_appears_before_missing_method():
    table = type("Table", (dict,), {"__missing__": lambda self, key: 2})()
    return lambda x: x * table["k"], one_vec, store(table, "k", 3)


@scenario
def key_appears_in_first_map_of_chain():
    chain = collections.ChainMap({}, {"k": 2})
    return lambda x: x * chain["k"], one_vec, store(chain, "k", 3)


@scenario
def key_appears_behind_mapping_proxy():
    table = {"a": 1}
    proxy = types.MappingProxyType(table)
    return or_two(lambda: proxy["k"], KeyError), one_vec, store(table, "k", 3)


def _gains_attribute(owner):
    return or_two(lambda: owner.k, AttributeError), one_vec, assign(owner, "k", 3)


@scenario
def slot_is_filled():
    return _gains_attribute(type("Slotted", (), {"__slots__": ("k",)})())


def _fallback(self, name):
    if name != "k":
        raise AttributeError(name)
    return 2


@scenario
def slot_is_filled_before_getattr():
    return _gains_attribute(type("Slotted", (), {"__slots__": ("k",), "__getattr__": _fallback})())


@scenario
def slot_is_filled_that_getattr_refused():
    box = type("Slotted", (), {"__slots__": ("j",), "__getattr__": _fallback})()
    return or_two(lambda: box.j, AttributeError), one_vec, assign(box, "j", 3)


@scenario
def attribute_of_thread_appears_before_getattr():
    return _gains_attribute(type("Local", (threading.local,), {"__getattr__": _fallback})())


@benign
def other_slot_is_filled_before_getattr():
    box = type("Slotted", (), {"__slots__": ("j", "k"), "__getattr__": _fallback})()
    return or_two(lambda: box.k, AttributeError), one_vec, assign(box, "j", 3)


@scenario
def attribute_of_thread_appears():
    return _gains_attribute(threading.local())


@scenario
def attribute_of_tensor_appears():
    return _gains_attribute(vec())


@scenario
def python_module_gains_getattr():
    module = types.ModuleType("settings")
    fallback = types.SimpleNamespace(k=3).__getattribute__
    return lambda x: x * getattr(module, "k", 2), one_vec, assign(module, "__getattr__", fallback)


@scenario
def object_key_appears():
    table, key = {}, boxed()
    return or_two(lambda: table[key], KeyError), one_vec, store(table, key, 3)


@scenario
def class_key_appears():
    table, key = {}, type("Key", (), {})
    return or_two(lambda: table[key], KeyError), one_vec, store(table, key, 3)


@scenario
def attribute_appears_after_attribute_error():
    box = boxed()
    return or_two(lambda: box.k, AttributeError), one_vec, assign(box, "k", 3)


@scenario
def class_attribute_appears_after_attribute_error():
    box, root, _, _ = family()
    return or_two(lambda: box.k, AttributeError), one_vec, assign(root, "k", 3)


@scenario
def attribute_of_class_appears():
    _, root, _, leaf = family()
    return lambda x: x * getattr(leaf, "k", 2), one_vec, assign(root, "k", 3)


@scenario
def attribute_of_python_module_appears():
    settings = types.ModuleType("settings")
    return lambda x: x * (3 if hasattr(settings, "k") else 2), one_vec, assign(settings, "k", 1)


@scenario
def attribute_of_python_module_disappears():
    settings = types.ModuleType("settings")
    settings.k = 1
    return (
        lambda x: x * (3 if hasattr(settings, "k") else 2),
        one_vec,
        lambda: delattr(settings, "k"),
    )


@scenario
def attribute_of_function_appears():
    def marked():
        pass

    return lambda x: x * (3 if hasattr(marked, "k") else 2), one_vec, assign(marked, "k", 1)


@scenario
def submodule_appears_after_attribute_error():
    model = Scale()
    fn = or_two(lambda: model.extra.k, AttributeError)
    return fn, one_vec, assign(model, "extra", Scale(3))


@scenario
def buffer_appears_after_attribute_error():
    model = Scale()
    fn = or_two(lambda: model.extra, AttributeError)
    return fn, one_vec, lambda: model.register_buffer("extra", vec())


@scenario
def global_of_callee_shadows_builtin():
    callee, _ = _twins(lambda x: x * max(2, 3), {}, {})
    return lambda x: callee(x) + 1, one_vec, store(callee.__globals__, "max", min)


@scenario
def global_appears_after_name_error():
    def fn(x):
        try:
            return x * FACTOR
        except NameError:
            return x * 2

    copy, scope = in_namespace(fn)
    return copy, one_vec, store(scope, "FACTOR", 3)


@scenario
def variable_set_under_getenv():
    return lambda x: x * int(os.getenv(FLAG, "2")), one_vec, setting_flag("3")


@scenario
def variable_changed_under_getenv():
    setting_flag("2")()
    return lambda x: x * int(os.getenv(FLAG)), one_vec, setting_flag("3")


@scenario
def variable_unset_under_getenv():
    setting_flag("3")()
    return lambda x: x * int(os.getenv(FLAG, "2")), one_vec, lambda: os.environ.pop(FLAG)


@scenario
def variable_set_under_membership_test():
    return lambda x: x * (3 if FLAG in os.environ else 2), one_vec, setting_flag("")


@scenario
def global_of_standard_library_patched():
    def mutate():
        hold(mock.patch.object(os, "environ", {FLAG: "3"}))

    return lambda x: x * int(os.getenv(FLAG, "2")), one_vec, mutate


@benign
def other_key_appears():
    table = {}
    return or_two(lambda: table["k"], KeyError), one_vec, store(table, "other", 3)


@benign
def other_variable_set():
    return lambda x: x * int(os.getenv(f"{FLAG}_2", "2")), one_vec, setting_flag("3")


@benign
def variable_set_to_same_text():
    setting_flag("22")()
    return lambda x: x * int(os.getenv(FLAG)), one_vec, setting_flag("22")


@benign
def attribute_written_before_it_is_read():
    box = boxed()

    def fn(x):
        box.last = x * 2
        return box.last + 1

    return fn, one_vec, lambda: None


@benign
def name_read_elsewhere_appears():
    box, other = boxed(k=2), boxed(j=1)
    return lambda x: x * box.k * other.j, one_vec, assign(other, "k", 3)


# Imports

_PLUG_IN = """
def scale(x):
    return x * K
def sibling(x):
    from .part import K
    return x * K
"""


def plug_in(name, k):
    """Put a new module in sys.modules, until the scenario ends."""
    module = sys.modules[name] = types.ModuleType(name)
    module.__path__, module.__package__ = [], name
    exec(f"K = {k}{_PLUG_IN}", vars(module))
    hold(contextlib.ExitStack()).callback(sys.modules.pop, name, None)
    return module


def _replacing(fn, name, package=None):
    for each in filter(None, (package, name)):
        plug_in(each, 2)
    return fn, one_vec, lambda: plug_in(name, 3)


@scenario
def imported_module_replaced():
    def fn(x):
        import plug_in_a

        return x * plug_in_a.K

    return _replacing(fn, "plug_in_a")


@scenario
def module_of_imported_function_replaced():
    def fn(x):
        from plug_in_b import scale

        return scale(x)

    return _replacing(fn, "plug_in_b")


@scenario
def package_of_imported_module_replaced():
    def fn(x):
        import plug_in_c.part

        return x * plug_in_c.K

    return _replacing(fn, "plug_in_c", "plug_in_c.part")


@scenario
def module_of_relative_import_in_callee_replaced():
    callee = plug_in("plug_in_d", 1).sibling
    return _replacing(lambda x: callee(x) + 1, "plug_in_d.part")


@scenario
def replaced_module_put_back():
    def fn(x):
        import plug_in_e

        return plug_in_e.scale(x)

    first = plug_in("plug_in_e", 2)
    torch.compile(lambda x: fn(x), backend="eager")(vec())
    plug_in("plug_in_e", 3)
    return fn, one_vec, store(sys.modules, "plug_in_e", first)


@benign
def module_that_is_not_imported_replaced():
    def fn(x):
        import plug_in_f

        return x * plug_in_f.K

    return _replacing(fn, "plug_in_g", "plug_in_f")


# Classes


@scenario
def method_of_named_tuple_replaced():
    cls = type("Pair", (collections.namedtuple("Pair", "a b"),), {"apply": times(2)})
    pair = cls(1, 2)
    return lambda x: pair.apply(x), one_vec, assign(cls, "apply", times(3))


@scenario
def code_of_generator_method_replaced():
    def two(self):
        yield 2

    def three(self):
        yield 3

    box, *_ = family(factors=two)
    return lambda x: x * sum(box.factors()), one_vec, assign(two, "__code__", three.__code__)


@scenario
def property_comes_to_take_an_assignment():
    _, root, _, leaf = family()

    def fn(x):
        box = leaf()
        box.k = 2
        return x * box.k

    return fn, one_vec, assign(root, "k", property(lambda self: 3, lambda self, value: None))


@scenario
def inherited_method_replaced():
    box, root, _, _ = family(apply=times(2))
    return lambda x: box.apply(x) + 1, one_vec, assign(root, "apply", times(3))


@scenario
def method_overridden_in_between():
    box, _, middle, _ = family(apply=times(2))
    return lambda x: box.apply(x) + 1, one_vec, assign(middle, "apply", times(3))


@scenario
def method_overridden_under_super():
    _, _, middle, leaf = family(apply=times(2))

    class Child(leaf):
        def apply(self, x):
            return super().apply(x) + 1

    box = Child()
    return lambda x: box.apply(x) + 1, one_vec, assign(middle, "apply", times(3))


@scenario
def method_with_computed_name_replaced():
    box, root, _, _ = family(run_fast=times(2))
    fn = lambda x, how: getattr(box, "run_" + how)(x)
    return fn, lambda: (vec(), "fast"), assign(root, "run_fast", times(3))


@scenario
def class_method_replaced():
    _, root, _, leaf = family(apply=classmethod(times(2)))
    return lambda x: leaf.apply(x) + 1, one_vec, assign(root, "apply", classmethod(times(3)))


@scenario
def code_of_class_method_replaced():
    box, root, _, _ = family(apply=classmethod(lambda cls, x: x * 2))
    mutate = assign(root.apply.__func__, "__code__", (lambda cls, x: x * 3).__code__)
    return lambda x: box.apply(x) + 1, one_vec, mutate


@scenario
def static_method_overridden():
    box, _, _, leaf = family(apply=staticmethod(double))
    return lambda x: box.apply(x) + 1, one_vec, assign(leaf, "apply", staticmethod(triple))


@scenario
def property_overridden():
    box, _, _, leaf = family(k=property(lambda self: 2))
    return lambda x: x * box.k, one_vec, assign(leaf, "k", property(lambda self: 3))


@scenario
def default_of_method_changed():
    box, root, _, _ = family(apply=lambda self, x, k=2: x * k)
    return lambda x: box.apply(x) + 1, one_vec, assign(root.apply, "__defaults__", (3,))


@scenario
def operator_replaced():
    box, root, _, _ = family(__getitem__=lambda self, i: 2)
    return lambda x: x * box[0], one_vec, assign(root, "__getitem__", lambda self, i: 3)


@scenario
def truth_operator_added():
    box, root, _, _ = family()
    return lambda x: x * (2 if box else 3), one_vec, assign(root, "__len__", lambda self: 0)


@scenario
def getattr_fallback_added():
    box, root, _, _ = family()
    mutate = assign(root, "__getattr__", lambda self, name: 3)
    return or_two(lambda: box.k, AttributeError), one_vec, mutate


@scenario
def constructor_replaced():
    _, root, _, leaf = family(__init__=lambda self: setattr(self, "k", 2))
    mutate = assign(root, "__init__", lambda self: setattr(self, "k", 3))
    return lambda x: x * leaf().k, one_vec, mutate


@scenario
def method_of_new_instance_replaced():
    _, root, _, leaf = family(apply=times(2))
    return lambda x: leaf().apply(x), one_vec, assign(root, "apply", times(3))


@scenario
def forward_of_library_module_replaced():
    def mutate():
        hold(mock.patch.object(nn.ReLU, "forward", times(3)))

    return nested(nn.ReLU()), one_vec, mutate


@scenario
def forward_overridden_in_subclass():
    cls = type("Child", (Scale,), {})
    return nested(cls()), one_vec, assign(cls, "forward", times(3))


@scenario
def call_of_module_overridden():
    cls = type("Child", (Scale,), {})
    return nested(cls()), one_vec, assign(cls, "__call__", times(3))


@scenario
def parameter_shadowed_by_class_attribute():
    cls = type("Child", (nn.Linear,), {})
    return nested(cls(4, 4)), one_vec, assign(cls, "bias", None)


@scenario
def parameter_shadowed_in_instance_dict():
    leaf = linear()
    return nested(leaf), one_vec, store(vars(leaf), "bias", None)


@scenario
def module_attribute_shadowed_by_property():
    cls = type("Child", (Scale,), {})
    return nested(cls()), one_vec, assign(cls, "k", property(lambda self: 3))


@scenario
def bases_of_grandparent_replaced():
    _, root, middle, leaf = family()
    mutate = assign(middle, "__bases__", (type("Other", (), {}),))
    return lambda x: x * (2 if issubclass(leaf, root) else 3), one_vec, mutate


@scenario
def base_registered_with_library_class():
    box, root, _, _ = family()
    fn = lambda x: x * (3 if isinstance(box, (int, collections.abc.Sequence)) else 2)
    return fn, one_vec, lambda: collections.abc.Sequence.register(root)


@scenario
def class_registered_with_child_of_abstract_class():
    marker = abc.ABCMeta("Marker", (), {})
    child, cls = abc.ABCMeta("Child", (marker,), {}), type(boxed())
    return lambda x: x * (3 if issubclass(cls, marker) else 2), one_vec, lambda: child.register(cls)


@scenario
def built_in_class_registered():
    marker = abc.ABCMeta("Marker", (), {})
    fn = lambda x: x * (3 if isinstance([x], marker) else 2)
    return fn, one_vec, lambda: marker.register(list)


@scenario
def instance_comes_to_satisfy_protocol():
    @typing.runtime_checkable
    class HasK(typing.Protocol):
        k: int

    box = boxed()
    return lambda x: x * (3 if isinstance(box, HasK) else 2), one_vec, assign(box, "k", 1)


@benign
def unused_method_replaced():
    box, root, _, _ = family(apply=times(2), unused=times(2))
    return lambda x: box.apply(x) + 1, one_vec, assign(root, "unused", times(3))


@benign
def overridden_method_replaced():
    box, root, _, leaf = family(apply=times(5))
    leaf.apply = times(2)
    return lambda x: box.apply(x) + 1, one_vec, assign(root, "apply", times(3))


@benign
def unused_class_attribute_added():
    cls = type("Child", (Scale,), {})
    return nested(cls()), one_vec, assign(cls, "instances", 1)


@benign
def method_patched_and_restored():
    def mutate():
        with mock.patch.object(Scale, "forward", times(3)):
            pass

    return nested(Scale()), one_vec, mutate


@benign
def other_class_registered():
    marker, box = abc.ABCMeta("Marker", (), {}), boxed()
    fn = lambda x: x * (3 if isinstance(box, marker) else 2)
    return fn, one_vec, lambda: marker.register(type(boxed()))


# Module hooks


def _double_input(module, args):
    return (args[0] * 2,)


def _add_to_input(module, args):
    return (args[0] + 1,)


@scenario
def forward_pre_hook_added():
    leaf = linear()
    return nested(leaf), one_vec, lambda: leaf.register_forward_pre_hook(_double_input)


@scenario
def hook_with_keywords_added():
    leaf = Scale()
    hook = lambda module, args, keywords, output: output + 1
    return nested(leaf), one_vec, lambda: leaf.register_forward_hook(hook, with_kwargs=True)


@scenario
def pre_hook_added_beside_forward_hook():
    leaf = Scale()
    leaf.register_forward_hook(add_one_hook)
    return nested(leaf), one_vec, lambda: leaf.register_forward_pre_hook(_double_input)


@scenario
def hook_registered_again_in_front():
    leaf = Scale()
    leaf.register_forward_pre_hook(_double_input)
    last = leaf.register_forward_pre_hook(_add_to_input)

    def mutate():
        last.remove()
        leaf.register_forward_pre_hook(_add_to_input, prepend=True)

    return nested(leaf), one_vec, mutate


@scenario
def global_pre_hook_added():
    leaf = Scale()

    def mutate():
        hold(nn.modules.module.register_module_forward_pre_hook(_double_input))

    return lambda x: leaf(x) + 1, one_vec, mutate


@scenario
def global_hook_removed():
    leaf, handle = Scale(), hold(nn.modules.module.register_module_forward_hook(add_one_hook))
    return lambda x: leaf(x) + 1, one_vec, handle.remove


@scenario
def global_hooks_reordered():
    leaf, first = Scale(), hold(nn.modules.module.register_module_forward_hook(add_one_hook))
    hold(nn.modules.module.register_module_forward_hook(double_hook))
    mutate = lambda: nn.modules.module._global_forward_hooks.move_to_end(first.id)
    return lambda x: leaf(x) + 1, one_vec, mutate


@benign
def hook_added_and_removed():
    leaf = Scale()
    return nested(leaf), one_vec, lambda: leaf.register_forward_hook(add_one_hook).remove()


@benign
def state_dict_hook_added():
    leaf = Scale()
    return nested(leaf), one_vec, lambda: leaf.register_state_dict_pre_hook(print)


@benign
def hook_added_to_module_that_is_not_called():
    model = nested(Scale())
    model.spare = Shift()
    return model, one_vec, lambda: model.spare.register_forward_hook(add_one_hook)


# Functions


def _twins(template, first, second):
    """Two functions with one code object, and with these globals."""
    return [
        types.FunctionType(template.__code__, {"__builtins__": __builtins__, **names})
        for names in (first, second)
    ]


def _scale_by_global(x):
    return x * FACTOR  # noqa: F821


@scenario
def attribute_replaced_by_function_with_other_globals():
    first, second = _twins(_scale_by_global, {"FACTOR": 2}, {"FACTOR": 3})
    box = boxed(f=first)
    return lambda x: box.f(x) + 1, one_vec, assign(box, "f", second)


@scenario
def partial_of_function_with_other_globals():
    first, second = map(functools.partial, _twins(_scale_by_global, {"FACTOR": 2}, {"FACTOR": 3}))
    return with_args(lambda x, f: f(x), [first], [second])


@scenario
def bound_method_with_other_globals():
    functions = _twins(lambda self, x: x * FACTOR, {"FACTOR": 2}, {"FACTOR": 3})  # noqa: F821
    box = boxed()
    first, second = (types.MethodType(function, box) for function in functions)
    return with_args(lambda x, f: f(x), [first], [second])


@scenario
def inner_function_with_other_globals():
    template = lambda x: (lambda: x * FACTOR)()  # noqa: F821
    first, second = _twins(template, {"FACTOR": 2}, {"FACTOR": 3})
    return with_args(lambda x, f: f(x), [first], [second])


@scenario
def other_globals_shadow_builtin():
    first, second = _twins(lambda x: x * max(2, 3), {}, {"max": min})
    return with_args(lambda x, f: f(x), [first], [second])


@scenario
def bound_method_becomes_another():
    box, _, _, _ = family(twice=lambda self, x: x * 2, thrice=lambda self, x: x * 3)
    return with_args(lambda x, f: f(x), [box.twice], [box.thrice])


@scenario
def tensor_operator_becomes_another():
    return with_args(lambda x, f: f(x, x), [torch.Tensor.__add__], [torch.Tensor.__mul__])


@scenario
def tensor_method_becomes_another():
    return with_args(lambda x, f: f(x), [torch.Tensor.sin], [torch.Tensor.cos])


@benign
def other_globals_that_are_not_read():
    first, second = _twins(double, {}, {})
    return with_args(lambda x, f: f(x), [first], [second])


@benign
def closure_made_afresh():
    return lambda x, f: f(x), lambda: (vec(), lambda x: torch.sin(x)), lambda: None


# Order


def _table(cls=collections.OrderedDict):
    return cls(a=1, b=2, c=3)


@scenario
def ordered_argument_moved_to_front():
    table = _table()
    fn = lambda x, table: x * digits(table[key] for key in table)
    return fn, lambda: (vec(), table), lambda: table.move_to_end("c", last=False)


@scenario
def ordered_dict_moved_back():
    table = _table()
    table.move_to_end("a")
    return lambda x: x * digits(table.values()), one_vec, lambda: table.move_to_end("a", last=False)


@scenario
def ordered_subclass_reordered():
    table = _table(type("Table", (collections.OrderedDict,), {}))
    return lambda x: x * digits(table.values()), one_vec, lambda: table.move_to_end("a")


@scenario
def ordered_dict_inside_iterated_dict_reordered():
    inner = _table()
    fn = lambda x, outer: x * sum(digits(table.values()) for table in outer.values())
    return fn, lambda: (vec(), {"inner": inner}), lambda: inner.move_to_end("a")


@scenario
def ordered_dict_with_object_keys_reordered():
    keys = boxed(), boxed()
    table = collections.OrderedDict(zip(keys, (1, 2), strict=True))
    return lambda x: x * digits(table.values()), one_vec, lambda: table.move_to_end(keys[0])


@scenario
def equal_set_in_other_order():
    return with_args(lambda x, s: x * digits(s), [set((0, 8, 1))], [set((8, 0, 1))])  # noqa: C405


@scenario
def equal_frozenset_in_other_order():
    return with_args(lambda x, s: x * digits(s), [frozenset([0, 8])], [frozenset([8, 0])])


@scenario
def unpacked_set_in_other_order():
    return with_args(lambda x, s: x * digits([*s]), [{0, 8}], [set().union([8], [0])])


def _reordered(fn):
    return with_args(fn, [{"a": 1, "b": 2}], [{"b": 2, "a": 1}])


@scenario
def copied_dict_reordered():
    return _reordered(lambda x, table: x * digits(table.copy().values()))


@scenario
def unpacked_dict_reordered():
    return _reordered(lambda x, table: x * digits(map(ord, [*table])))


@scenario
def unpacked_dict_gains_a_key():
    return with_args(lambda x, table: x * len([*table]), [{"a": 1}], [{"a": 1, "b": 2}])


@scenario
def merged_dict_reordered():
    return _reordered(lambda x, table: x * digits(map(ord, {"c": 3, **table})))


@scenario
def keywords_reordered():
    return _reordered(lambda x, table: x * (lambda **named: digits(named.values()))(**table))


@scenario
def copied_ordered_dict_reordered():
    table = _table()
    return lambda x: x * digits(table.copy().values()), one_vec, lambda: table.move_to_end("a")


@benign
def keywords_of_named_parameters_reordered():
    return _reordered(lambda x, table: x * (lambda a, b: a - b)(**table))


@benign
def ordered_dict_reordered_under_lookup():
    table = _table()
    return lambda x: x * table["a"], one_vec, lambda: table.move_to_end("a")


@benign
def ordered_dict_rotated_all_the_way():
    table = _table()
    mutate = lambda: [table.move_to_end(key) for key in "abc"]
    return lambda x: x * digits(table.values()), one_vec, mutate


# Exact values


def _signed(x, value):
    return x * math.copysign(1.0, value)


@scenario
def negative_zero_on_module_becomes_zero():
    class Leaf(Scale):
        def forward(self, x):
            return _signed(x, self.k)

    leaf = Leaf(-0.0)
    return nested(leaf), one_vec, assign(leaf, "k", 0.0)


@scenario
def zero_in_list_changes_sign():
    items = [0.0]
    return lambda x: _signed(x, items[0]), one_vec, store(items, 0, -0.0)


@scenario
def zero_in_nested_tuple_changes_sign():
    return with_args(lambda x, t: _signed(x, t[1][0]), [(1, (0.0,))], [(1, (-0.0,))])


@scenario
def imaginary_zero_changes_sign():
    return with_args(lambda x, z: _signed(x, z.imag), [complex(1, 0.0)], [complex(1, -0.0)])


@scenario
def only_member_of_set_changes_sign():
    return with_args(lambda x, s: _signed(x, *s), [frozenset([0.0])], [frozenset([-0.0])])


@scenario
def nan_changes_sign():
    return with_args(_signed, [math.nan], [-math.nan])


@scenario
def zero_key_changes_sign():
    return with_args(lambda x, d: _signed(x, next(iter(d))), [{0.0: 1}], [{-0.0: 1}])


@scenario
def zero_changes_sign_after_other_values():
    values = iter([1.0, 2.0])
    return new_args(_signed, lambda: (vec(), next(values, 0.0)), lambda: (vec(), -0.0))


@scenario
def item_becomes_equal_float():
    return with_args(lambda x, t: x.long() * t[0], [(2, 1)], [(2.0, 1)])


@scenario
def item_becomes_equal_bool():
    return with_args(lambda x, t: x * (2 if t[0] is True else 3), [(1, 2)], [(True, 2)])


@benign
def zero_made_afresh():
    return _signed, lambda: (vec(), float("0")), lambda: None


@benign
def tuple_made_afresh():
    fn = lambda x, t: x * t[0] * t[1]
    return fn, lambda: (vec(), (float("2"), int("1000"))), lambda: None


@benign
def numpy_scalar_changes():
    return with_args(lambda x, k: x * k, [np.float32(0)], [np.float32(2)])


# Aliasing


def _is(x, a, b):
    return x * (2 if a is b else 3)


@scenario
def weights_tied_under_deduplication():
    layers = nn.Sequential(linear(), linear())
    fn = lambda x: x * len(list(layers.parameters()))
    return fn, one_vec, assign(layers[1], "weight", layers[0].weight)


@scenario
def two_of_many_weights_tied():
    layers = nn.Sequential(*(linear(bias=False) for _ in range(12)))
    fn = lambda x: layers(x) * len(list(layers.parameters()))
    return fn, one_vec, assign(layers[11], "weight", layers[3].weight)


@scenario
def submodules_become_shared():
    layers = nn.Sequential(Scale(), Scale())
    return lambda x: x * len(list(layers.children())), one_vec, store(layers, 1, layers[0])


@scenario
def buffers_become_shared():
    first, second = nn.BatchNorm1d(4), nn.BatchNorm1d(4)
    fn = lambda x: _is(x, first.running_mean, second.running_mean)
    return fn, one_vec, assign(second, "running_mean", first.running_mean)


@scenario
def written_object_becomes_read_object():
    def fn(x, written, read):
        written.k = 3
        return x * read.k

    cls = type(boxed())

    def make(is_shared):
        pair = cls(), cls()
        pair[0].k = pair[1].k = 2
        return vec(), pair[0], pair[not is_shared]

    return new_args(fn, lambda: make(False), lambda: make(True))


@scenario
def appended_list_becomes_measured_list():
    def fn(x, appended, measured):
        appended.append(1)
        return x * len(measured)

    return new_args(fn, lambda: (vec(), [1], [1]), lambda: (vec(), *[[1]] * 2))


@scenario
def written_dict_becomes_iterated_dict():
    def fn(x, written, iterated):
        written["k"] = 3
        return x * sum(iterated.values())

    return new_args(fn, lambda: (vec(), {"k": 2}, {"k": 2}), lambda: (vec(), *[{"k": 2}] * 2))


@scenario
def lists_become_one():
    items = [1]
    return with_args(_is, [items, [1]], [items, items])


@scenario
def sentinels_become_one():
    sentinel = object()
    return with_args(_is, [sentinel, object()], [sentinel, sentinel])


@scenario
def sentinel_becomes_two():
    sentinel = object()
    return with_args(_is, [sentinel, sentinel], [sentinel, object()])


def _add_identity_scenarios(name, make):
    """`make()` gives a new object that equals its others."""
    one = make()
    same, equal = [one, one], [one, make()]
    SCENARIOS[f"equal_{name}_become_one"] = lambda: with_args(_is, equal, same)
    SCENARIOS[f"{name}_become_two"] = lambda: with_args(_is, same, equal)


for _name, _make in {
    "tuples": lambda: tuple(range(2)),
    "tuples_of_tensors": functools.partial(tuple, [vec()]),
    "named_tuples": functools.partial(collections.namedtuple("Pair", "a b"), 1, 2),
    "sizes": lambda: torch.Size([1, 2]),
    "frozen_sets": lambda: frozenset(range(2)),
    "ranges": lambda: range(3),
    "strings": lambda: "-".join("ab"),
    "integers": lambda: int("1000"),
    "floats": lambda: float("1.5"),
    "devices": lambda: torch.device("cpu"),
    "methods": functools.partial(types.MethodType, times(2), boxed()),
}.items():
    _add_identity_scenarios(_name, _make)


@scenario
def tuple_stops_being_the_global():
    shape = tuple(range(2))
    fn, _ = in_namespace(lambda x, a: x * (2 if a is not SHAPE else 3), SHAPE=shape)  # noqa: F821
    return with_args(fn, [shape], [tuple(range(2))])


@scenario
def tuple_becomes_the_default():
    shape = tuple(range(2))
    callee = lambda x, a, b=shape: x * (2 if operator.is_(a, b) else 3)
    return with_args(lambda x, a: callee(x, a), [tuple(range(2))], [shape])


@scenario
def tuples_on_a_module_become_one():
    leaf = Scale()
    leaf.a, leaf.b = tuple(range(2)), tuple(range(2))
    return lambda x: _is(x, leaf.a, leaf.b), one_vec, assign(leaf, "b", leaf.a)


@scenario
def argument_becomes_the_string_in_a_dict():
    table = {"k": "-".join("ab")}
    return with_args(lambda x, a: _is(x, a, table["k"]), ["-".join("ab")], [table["k"]])


@scenario
def argument_stops_being_the_item_of_a_global():
    shapes = ((1, 2), (3, 4))
    fn, _ = in_namespace(lambda x, a: x * (2 if a is SHAPES[0] else 3), SHAPES=shapes)  # noqa: F821
    return with_args(fn, [shapes[0]], [tuple(range(1, 3))])


@benign
def compared_tuples_made_afresh():
    return _is, lambda: (vec(), *[tuple(range(2))] * 2), lambda: None


def _writer_and_reader():
    k = 1

    def write():
        nonlocal k
        k = 3

    return write, lambda: k


def _write_then_read(x, write, read):
    write()
    return x * read()


@scenario
def closures_come_to_share_a_variable():
    apart = lambda: (vec(), _writer_and_reader()[0], _writer_and_reader()[1])
    return new_args(_write_then_read, apart, lambda: (vec(), *_writer_and_reader()))


@scenario
def closures_stop_sharing_a_variable():
    apart = lambda: (vec(), _writer_and_reader()[0], _writer_and_reader()[1])
    return new_args(_write_then_read, lambda: (vec(), *_writer_and_reader()), apart)


@scenario
def closures_become_one():
    first, second = times(2), times(2)
    return with_args(_is, [first, second], [first, first])


@scenario
def object_becomes_member_of_list():
    box = boxed()
    members = [box]
    return with_args(lambda x, a: x * (2 if a in members else 3), [type(box)()], [box])


@scenario
def argument_stops_being_the_global():
    box = boxed(k=2)
    other = type(box)()
    other.k = 3
    fn, _ = in_namespace(lambda x, a: x * SHARED.k + a.k, SHARED=box)  # noqa: F821
    return with_args(fn, [box], [other])


@scenario
def argument_stops_being_the_global_tensor():
    shared = vec()
    fn, _ = in_namespace(lambda x, a: x * SHARED + a, SHARED=shared)  # noqa: F821
    return with_args(fn, [shared], [vec() * 2])


@benign
def distinct_objects_swap_places():
    a = boxed()
    b = type(a)()
    return with_args(_is, [a, b], [b, a])


@benign
def lists_that_are_only_read_become_one():
    items = [1]
    return with_args(lambda x, a, b: x * a[0] * b[0], [items, [1]], [items, items])


@benign
def tied_weights_replaced_together():
    layers = nn.Sequential(linear(), linear())

    def tie():
        layers[0].weight = layers[1].weight = linear(2.0).weight

    tie()
    return nested(layers), one_vec, tie
