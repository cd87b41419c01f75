"""guardkit knows this PyTorch's builder methods, means the same by them, and notices others."""

import collections
import functools
import math
import re
import types
import weakref

import pytest
import torch
from torch._C._dynamo import guards as native
from torch._dynamo import guards as dynamo

import guardkit
from guardkit._dynamo import accessors, translation
from guardkit._torch import selftest
from harness import Backend

PLAIN = dynamo.GuardManagerType.GUARD_MANAGER


@pytest.fixture(autouse=True)
def installed(totals):
    guardkit.enable(verify=True)


def test_every_builder_method_is_translated():
    # Shape guards in C++ are turned off, and a clone is made after the translation.
    unused = {"install_symbolic_shape_guard", "clone_manager"}
    owners = (native.GuardManager, native.RootGuardManager)
    names = [(owner, name) for owner in owners for name in vars(owner)]
    names += [(dynamo, name) for name in vars(native) if name in vars(dynamo)]
    builders = [
        (owner, name)
        for owner, name in names
        if re.fullmatch(r"(add|install)_\w+_guard|(?!profile_)\w+_manager", name)
    ]
    assert len(builders) > 50
    assert {n for o, n in builders if not hasattr(getattr(o, n), "__wrapped__")} <= unused


def assert_left_to_dynamo(totals, reason):
    settings, backend = types.SimpleNamespace(name="a"), Backend()
    function = torch.compile(lambda x: x * len(settings.name), backend=backend)
    for settings.name in ("a", "a", "bb", "bb", "a"):
        assert function(torch.ones(1)) == len(settings.name)
    assert (backend.graphs, totals["entries"]) == (2, 0)
    ((found, count),) = totals.left_to_dynamo.items()
    assert (reason in found, count) == (True, 2), found


CHANGES = [("add_equals_match_guard", "EQUALS_MATCH"), ("getattr_manager", "GetAttrGuardAccessor")]


@pytest.mark.parametrize(("name", "kind"), CHANGES)
def test_an_unknown_builder_method_leaves_the_frame_to_dynamo(name, kind, totals, monkeypatch):
    owner = native.GuardManager
    monkeypatch.setattr(owner, "novel", getattr(owner, name).__wrapped__, raising=False)

    def through_the_novel_method(self, *args, **keywords):
        return owner.novel(self, *args, **keywords)

    monkeypatch.setattr(owner, name, through_the_novel_method)
    assert_left_to_dynamo(totals, kind)


@pytest.mark.parametrize("name", [name for name, _ in CHANGES])
def test_a_changed_signature_leaves_the_frame_to_dynamo(name, totals, monkeypatch):
    original = getattr(native.GuardManager, name).__wrapped__

    def changed(self, *args, loosely=False, **keywords):
        return original(self, *args, **keywords)

    changed.__doc__ = original.__doc__.replace(") -> ", ", loosely: bool = False) -> ")
    monkeypatch.setattr(native.GuardManager, name, changed)
    monkeypatch.setattr(translation, "changed_methods", set())
    rows = [row for row in translation.hooks() if row.owner is native.GuardManager]
    assert name not in [row.name for row in rows]
    assert_left_to_dynamo(totals, f"changed the signature of {name}")


class Plain:
    field = 1


class Raising:
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        raise ValueError(name)

    def __len__(self):
        raise ValueError


def lying(base):
    """A subclass whose methods contradict its contents."""
    answers = {"__len__": 1, "__contains__": True, "__getitem__": 1, "__missing__": 1}
    return type("Lying", (base,), {k: lambda *_, v=v: v for k, v in answers.items()})


def with_fields(first=1, *, second=2):
    return first, second


def closure_over(value):
    return lambda: value


def reordered():
    mapping = collections.OrderedDict(a=1, b=2)
    mapping.move_to_end("a")
    return mapping


NAN = float("nan")
Pair = collections.namedtuple("Pair", "a b")
VALUES = [
    *(None, True, False, 0, 1, 1 << 70, 0.0, -0.0, 1.0, NAN, float("nan"), math.inf, 0j, -0j),
    *("", "a", b"a", type("Text", (str,), {})("a"), type("Real", (float,), {})(NAN)),
    *((), (1,), (1.0,), (True,), (0.0,), (-0.0,), (NAN,), (float("nan"),), ((0.0,),), ((-0.0,),)),
    *([], [1], [1.0], [NAN], [0.0], [-0.0], [[1]], (1, 2), Pair(1, 2), torch.Size([1])),
    *(set(), {1}, {1.0}, {"a"}, frozenset({1}), range(1), slice(1), torch.float32),
    *({}, {"a": 1}, {0: 1}, {0.0: 1}, reordered(), collections.defaultdict(int)),
    *(lying(dict)(b=1, c=2), lying(list)([2, 3]), lying(tuple)((2, 3)), lying(set)({2, 3})),
    *(types.MappingProxyType({"a": 1}), Plain, Plain(), Raising(), int, types, len),
    *(with_fields, closure_over(1), types.MethodType(with_fields, 1), functools.partial(int)),
    *(weakref.ref(Plain), weakref.ref(Plain()), torch.ones(1), torch.ones(0)),
]
CONSTANTS = VALUES[: VALUES.index(torch.float32) + 1]


def verdict_of(root, scope):
    try:
        return root.check(scope)
    except SystemError:  # Some of Dynamo's leaves miss without clearing the exception.
        return False


def assert_same_verdicts(operands, build):
    """`build(manager)` guards a value, and Dynamo and guardkit then agree on each of VALUES."""
    for value in VALUES:
        translated, root = translation.Translation(), native.RootGuardManager()
        with translation.activate(translated):
            build(root.dict_getitem_manager("x", "L['x']", value, PLAIN))
        tree = translated.tree_of(root)
        tree.audit()
        check, scope = tree.trace.finish(selftest.results().can_witness, True), {"x": value}
        assert [check(scope) for _ in range(4)] == [verdict_of(root, scope)] * 4, (operands, value)


LEAVES = {
    "add_none_match_guard": [()],
    "add_true_match_guard": [()],
    "add_false_match_guard": [()],
    "add_not_none_guard": [()],
    "add_type_match_guard": [(id(each),) for each in (int, float, tuple, dict, type)],
    "add_id_match_guard": [(id(each),) for each in (NAN, Plain)],
    "add_equals_match_guard": [(each,) for each in CONSTANTS],
    "add_length_check_guard": [(0,), (1,), (2,)],
    "add_dict_length_check_guard": [(0,), (1,), (2,)],
    "add_dict_contains_guard": [(wanted, key) for wanted in (True, False) for key in ("a", 0)],
    "add_set_contains_guard": [(wanted, key) for wanted in (True, False) for key in ("a", 1)],
    "add_no_hasattr_guard": [("field",), ("__len__",), ("a",)],
    "add_lambda_guard": [(bool,), (lambda x: len(x),), (lambda x: x is None,)],
}


@pytest.mark.parametrize("name", LEAVES)
def test_a_leaf_means_the_same_on_edge_values(name):
    for operands in LEAVES[name]:
        assert_same_verdicts(
            operands, lambda manager, given=operands: getattr(manager, name)(*given, [], None)
        )


OPERANDS = {
    "getattr_manager": ["field", "a", "__class__"],
    "generic_getattr_manager": ["field", "a", "__class__"],
    "getitem_manager": [0, -1, "a"],
    "dict_getitem_manager": [0, "a"],
    "list_getitem_manager": [0, -1],
    "tuple_getitem_manager": [0, -1],
    "indexed_manager": [1],
}
WITHOUT_OPERAND = [
    name
    for name, accessor in accessors.ACCESSORS.items()
    # Dynamo's own read any object as a class.
    if accessor.operand is None and name not in ("type_dict_manager", "type_mro_manager")
]


@pytest.mark.parametrize("name", [*OPERANDS, *WITHOUT_OPERAND])
def test_an_accessor_means_the_same_on_edge_values(name):
    def build(operands, leaf, manager):
        child = getattr(manager, name)(*operands, "child", object(), PLAIN)
        child.add_lambda_guard(leaf, [], None)

    for operands in [(each,) for each in OPERANDS.get(name, ())] or [()]:
        for leaf in (lambda _: True, lambda x: x is None, lambda x: type(x) is int and x == 1):
            assert_same_verdicts(operands, functools.partial(build, operands, leaf))
