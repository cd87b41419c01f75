"""Every accessor and leaf gives Dynamo's verdict, on what it was made for and on much else."""

import collections
import types
import weakref

import pytest
import torch
import torch.utils.flop_counter
from torch._C._dynamo import guards as native
from torch._dynamo import guards as dynamo

from guardkit._dynamo import versions
from opinions import Opinions, child, leaf, local, marking_leaf, nan_leaf, tensor_leaf
from random_objects import Defaulting, Doubling, Impostor, Pair, Subtensor, Text

NAN = float("nan")
VECTOR = torch.ones(3)
ONE = type("One", (), {"a": 1})
TWO = type("Two", (), {"a": 2})


class Shrinking(set):
    def __len__(self):
        return 0


class Broken:
    def __len__(self):
        raise KeyboardInterrupt

    def __getitem__(self, _):
        raise SystemExit

    def __call__(self):
        raise ValueError


def function(a=1, *, b=1):
    return a


def advanced(iterable):
    next(iterator := iter(iterable))
    return iterator


def with_grad(grad):
    tensor = torch.ones(3, requires_grad=True)
    tensor.grad = grad
    return tensor


def marked():
    torch._dynamo.mark_dynamic(tensor := torch.ones(3), 0)
    return tensor


def keys_of(tensor):
    return torch._C._dispatch_keys(tensor)


NUMBERS = [None, True, False, 0, 1, 2, 1.0, 0.0, -0.0, NAN, complex(NAN, 0), 1j, 1 << 80]
CONTAINERS = [
    *("a", Text("a"), (), (1,), (True,), (1.0, 2), (1, 2), [1], [1, 2], [[1]], ((0.0,),)),
    *(((-0.0,),), (NAN,), Pair(1, 2), Doubling([1]), torch.Size([1, 2]), range(1), {}, {"a": 1}),
    *({"a": 2, "b": 1}, {"b": 1, "a": 2}, {Impostor("a"): 1}, {0: 1}, Defaulting(), set(), {1}),
    *(frozenset({1}), Shrinking({1}), collections.OrderedDict(a=1), collections.OrderedDict()),
]
TENSORS = [
    *(VECTOR, VECTOR.double(), torch.ones(4), torch.ones(6)[::2], torch.ones(4)[1:], marked()),
    *(torch.ones(3, 1), torch.ones(3, device="meta"), VECTOR.as_subclass(Subtensor)),
    *(torch.nn.Parameter(VECTOR), with_grad(None), with_grad(VECTOR), VECTOR._neg_view()),
    *(VECTOR.to_sparse(), torch._to_functional_tensor(VECTOR), torch._efficientzerotensor(3)),
]
OTHERS = [function, lambda: 2, types.MethodType(function, 1), ONE, TWO, ONE(), len, Broken()]
REFERENCES = [weakref.ref(ONE), weakref.ref(TWO), weakref.ref(ONE()), weakref.proxy(ONE)]
ANYTHING = [*NUMBERS, *CONTAINERS, *TENSORS, *OTHERS, *REFERENCES]


def simple(name, *operands):
    return lambda manager: leaf(manager, name, *operands)


def below(accessor, *operand, then=None):
    then = then or simple("equals_match", 1)
    return lambda manager: then(child(manager, accessor, *operand))


def is_id(value):
    return simple("id_match", id(value))


TUPLE_ITERATORS = [iter((1, 2)), advanced((0, 1, 2)), iter((2, 1)), iter((1,))]
RANGE_ITERATORS = [iter(range(3)), advanced(range(3)), iter(range(0, 3, 2)), iter((0, 1, 2))]
PROXIES = [types.MappingProxyType(each) for each in ({"a": 1}, {"a": 2}, {"b": 1}, {})]
VERSIONED = {"a": 1}

# Where Dynamo takes the sort of a value for granted, it is given only that sort.
CASES = {
    "attribute": (below("getattr", "a"), ANYTHING),
    "generic attribute": (below("generic_getattr", "a"), ANYTHING),
    "subscript": (below("getitem", 0), ANYTHING),
    "subscript by name": (below("getitem", "a"), CONTAINERS),
    "dict item": (below("dict_getitem", "a"), ANYTHING),
    "dict item by a key with code": (below("dict_getitem", Impostor("a")), ANYTHING),
    "list item": (below("list_getitem", 0), ANYTHING),
    "tuple item": (below("tuple_getitem", 0), ANYTHING),
    "set item": (below("set_getitem", 0), [{1}, {2}, frozenset({1})]),
    "iterator item": (below("tuple_iterator_getitem", 0), TUPLE_ITERATORS),
    "type": (below("type", then=is_id(int)), ANYTHING),
    "type's dict": (below("type_dict", then=below("dict_getitem", "a")), [ONE, TWO, Broken]),
    "mro": (below("type_mro", then=simple("length_check", 2)), [ONE, Text, int, object]),
    "code": (below("code", then=is_id(function.__code__)), OTHERS[:3]),
    "closure": (below("closure", then=simple("not_none")), [function, simple("")]),
    "defaults": (below("func_defaults", then=below("getitem", 0)), OTHERS[:3]),
    "keyword defaults": (below("func_kwdefaults", then=below("getitem", "b")), OTHERS[:3]),
    "referent": (below("weakref_call", then=is_id(ONE)), ANYTHING),
    "dead referent": (below("weakref_call", then=simple("none_match")), ANYTHING),
    "global referent": (
        below("global_weakref", "a", then=is_id(ONE)),
        [{}, {"a": 1}, *({"a": each} for each in REFERENCES)],
    ),
    "call": (below("call_function_no_args"), ANYTHING),
    "lambda": (below("lambda", lambda value: value[0]), [*NUMBERS, *CONTAINERS]),
    "grad": (below("grad", then=simple("none_match")), [*TENSORS[:-3], None]),
    "size": (below("tensor_property_size", 0, then=simple("equals_match", 3)), TENSORS[:7]),
    "stride": (below("tensor_property_stride", 0), TENSORS[:7]),
    "storage offset": (below("tensor_property_storage_offset", 0), TENSORS[:7]),
    "none": (simple("none_match"), ANYTHING),
    "true": (simple("true_match"), ANYTHING),
    "false": (simple("false_match"), ANYTHING),
    "not none": (simple("not_none"), ANYTHING),
    "nan": (lambda manager: nan_leaf(manager, NAN), ANYTHING),
    "complex nan": (lambda manager: nan_leaf(manager, complex(NAN, 0)), ANYTHING),
    "length": (
        simple("length_check", 1),
        [each for each in CONTAINERS if not isinstance(each, dict | Shrinking)],
    ),
    "dict length": (simple("dict_length_check", 1), ANYTHING),
    "in a dict": (simple("dict_contains", True, "a"), ANYTHING),
    "not in a dict": (simple("dict_contains", False, "a"), ANYTHING),
    "in a set": (simple("set_contains", True, 1), ANYTHING),
    "not in a set": (simple("set_contains", False, 1), ANYTHING),
    "no attribute": (simple("no_hasattr", "a"), ANYTHING),
    "predicate": (simple("lambda", lambda value: len(value)), ANYTHING),
    "mapping keys": (simple("mapping_keys", PROXIES[0]), PROXIES),
    "dict version": (simple("dict_version", VERSIONED), [VERSIONED, {"a": 1}, 1]),
    "dispatch keys": (simple("dispatch_key_set", keys_of(VECTOR)), [*map(keys_of, TENSORS)]),
    "iterator length": (
        simple("tuple_iterator_length", 2, id(type(iter(())))),
        [*TUPLE_ITERATORS, *RANGE_ITERATORS],
    ),
    "range iterator": (
        simple("range_iterator_match", 0, 3, 1, id(type(iter(range(1))))),
        RANGE_ITERATORS,
    ),
    "marking": (marking_leaf, TENSORS),
    "tensor": (lambda manager: tensor_leaf(manager, VECTOR), ANYTHING),
    "dynamic tensor": (lambda manager: tensor_leaf(manager, VECTOR, [None], [None]), ANYTHING),
    **{
        f"equals {expected!r}": (simple("equals_match", expected), ANYTHING)
        for expected in (1, 0.0, "a", 1 << 80, 1j, (1,), (1, 2), [1], [[1]], ((0.0,),), (NAN,), {1})
    },
}


def verdicts(opinions, values):
    """Each value is met by a new plan and by one that has seen all the others."""
    found = [[opinions(it=value) for _ in range(3)][-1] for value in values]
    for value, verdict in zip(values, found, strict=True):
        opinions.forget()
        assert [opinions(it=value) for _ in range(3)] == [verdict] * 3
    return set(found)


@pytest.mark.parametrize("name", CASES)
def test_a_guard_gives_the_verdicts_of_dynamo(name):
    add, values = CASES[name]
    assert verdicts(Opinions(lambda root: add(local(root, "it"))), values) == {True, False}


def test_the_length_of_a_subclass_of_set_is_taken_as_dynamo_takes_it():
    kind = dynamo.GuardManagerType.GUARD_MANAGER

    def build(root):
        leaf(root.framelocals_manager(("it", 0), "it", Shrinking(), kind), "length_check", 0)

    assert True in verdicts(Opinions(build), [Shrinking(), Shrinking({1})])


def test_the_dict_of_a_builtin_type_is_read_as_dynamo_reads_it():
    add = below("type_dict", then=simple("dict_contains", True, "__doc__"))
    opinions = Opinions(lambda root: add(local(root, "it")))
    if not opinions.root.check({"it": int}):
        pytest.skip("this PyTorch cannot read it, and so never guards it")
    assert verdicts(opinions, [ONE, int, object]) == {True}


@pytest.mark.parametrize("example", [{"a": 1}, {}, collections.OrderedDict(a=1)], ids=repr)
def test_a_dict_is_read_by_position_as_dynamo_reads_it(example):
    def build(root):
        manager = local(root, "it", ordered=example)
        leaf(manager, "dict_contains", True, "a")
        for index in range(len(example)):
            leaf(child(manager, "get_key", index), "equals_match", "a")
            leaf(child(manager, "get_value", index), "equals_match", 1)

    can_pass = bool(example) or versions.IGNORES_EMPTY_DICTS
    assert verdicts(Opinions(build), ANYTHING) == {can_pass, False}


@pytest.mark.parametrize(
    "mode",
    [
        torch.inference_mode,
        lambda: torch.autocast("cpu"),
        torch._C._DisableTorchDispatch,
        torch._C._AutoDispatchBelowAutograd,
        torch._dispatch.python.enable_python_dispatcher,
        lambda: torch.utils.flop_counter.FlopCounterMode(display=False),
    ],
)
def test_a_tensor_is_judged_under_the_dispatch_keys_of_the_thread(mode):
    opinions = Opinions(lambda root: tensor_leaf(local(root, "it"), VECTOR)).warm(it=VECTOR)
    with mode():
        verdicts(opinions, [VECTOR, VECTOR.clone()])
    opinions.warm(it=VECTOR)


@pytest.mark.parametrize(
    ("add", "mode"),
    [
        (simple("default_device"), lambda: torch.utils._device.DeviceContext("meta")),
        (simple("torch_function_mode_stack", []), torch.overrides.BaseTorchFunctionMode),
        (simple("dual_level_match", -1), torch.autograd.forward_ad.dual_level),
        (lambda root: leaf(root, "global_state", native.GlobalStateGuard()), torch.no_grad),
        (simple("lambda", lambda _: torch._C._is_torch_function_enabled()), None),
    ],
)
def test_a_guard_of_the_root_follows_the_thread(add, mode):
    opinions = Opinions(add).warm()
    with (mode or torch._C.DisableTorchFunction)():
        assert not opinions()
    assert opinions()


def test_relations_give_the_verdicts_of_dynamo():
    base = torch.ones(6)
    tensors = [base, base[:3], base[2:], base[3:], VECTOR]
    for install in (
        lambda p, q: dynamo.install_object_aliasing_guard(p, q, [""], None),
        lambda p, q: dynamo.install_no_tensor_aliasing_guard([p, q], ["p", "q"], [""], None),
        lambda p, q: dynamo.install_storage_overlapping_guard([p, q], [], [""], None),
    ):

        def build(root, install=install):
            items = local(root, "it")
            install(child(items, "list_getitem", 0), child(items, "list_getitem", 1))

        pairs = [[p, q] for p in tensors for q in tensors]
        assert verdicts(Opinions(build), pairs) == {True, False}
