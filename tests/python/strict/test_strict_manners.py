"""Strict mode runs none of the user's code, keeps nothing alive, and reports its own failures."""

import collections
import enum
import gc
import sys
import weakref

import pytest
import torch
from torch import nn

import guardkit
from guardkit import _features, _hooks
from guardkit._strict import additions, order
from mutations import add_one_hook, vec

pytestmark = pytest.mark.filterwarnings("error:guardkit")

SPIED = (
    *("__repr__", "__str__", "__format__", "__eq__", "__ne__", "__hash__", "__bool__", "__len__"),
    *("__iter__", "__getitem__", "__contains__", "__getattribute__", "__float__", "keys", "dim"),
)


def _is_strict_modes_own_call():
    """Whether strict mode has made this call itself, and not by way of Dynamo. If so, where."""
    frame = sys._getframe(2)
    while frame and not (module := frame.f_globals.get("__name__", "")).startswith("torch"):
        if module.startswith("guardkit._strict"):
            return f"{module}:{frame.f_lineno}"
        frame = frame.f_back
    return None


def spy(base, calls, names=SPIED, metaclass=None, **members):
    """A subclass of `base` that adds to `calls` whichever of its methods guardkit calls."""

    def spying(name):
        inherited = getattr(base, name)

        def method(self, *args):
            if not torch.compiler.is_dynamo_compiling() and (place := _is_strict_modes_own_call()):
                calls.append((name, place))
            return inherited(self, *args)

        return method

    spies = {name: spying(name) for name in names if callable(getattr(base, name, None))}
    return (metaclass or type(base))("Spy", (base,), spies | members)


def _watched_instance(calls, **members):
    class Watched:
        __slots__ = ()

        def __getattribute__(self, name):
            if not torch.compiler.is_dynamo_compiling() and name != "k":
                calls.extend(filter(None, [_is_strict_modes_own_call()]))
            return super().__getattribute__(name)

    return spy(Watched, calls, ("__repr__", "__str__", "__eq__", "__hash__"), **members)()


def _or_two(table, key):
    try:
        return table[key]
    except KeyError:
        return 2


def _number(calls):
    return lambda x, rate: x * float(rate), spy(float, calls, ("__repr__", "__str__", "__eq__"))(0)


def _numbers_in_a_tuple(calls):
    names = ("__repr__", "__str__", "__getattribute__")
    return lambda x, pair: x * len(pair) * (pair[0] + 1), (spy(int, calls, names)(1), 0.0)


def _absent_key(calls):
    key, table = enum.Enum("Key", "A", type=spy(object, calls, ("__repr__", "__str__"))).A, {"a": 1}
    return lambda x, key: x * _or_two(table, key), key


def _ordered_keys(calls):
    cls = spy(object, calls, ("__repr__", "__hash__", "__eq__"))
    table = collections.OrderedDict.fromkeys([cls(), cls()], 2)
    return lambda x, table: x * sum(table.values()), table


def _set_members(calls):
    cls = spy(nn.ReLU, calls, ("__repr__",))
    return lambda x, layers: sum(layer(x) for layer in layers), {cls(), cls()}


def _object(calls):
    return lambda x, box: x * box.k, _watched_instance(calls, k=2)


def _slots(calls):
    box = _watched_instance(calls, __slots__=("k",))
    box.k = 2
    return lambda x, box: x * box.k, box


def _metaclass(calls):
    # PyTorch 2.16 cannot trace a class's attribute under a metaclass with __getattribute__.
    names = [name for name in SPIED if name != "__getattribute__" or torch.__version__ < "2.16"]
    box = spy(type, calls, names)("Box", (), {"k": 2})()
    return lambda x, box: x * box.k * isinstance(box, int), box


def _tensor_subclass(calls):
    cls = spy(torch.Tensor, calls, ("__repr__", "dim", "size", "stride", "storage_offset"))
    return lambda x, other: x.add_(1) + other, vec().as_subclass(cls)


@pytest.mark.parametrize(
    "make",
    [
        *(_number, _numbers_in_a_tuple, _absent_key, _ordered_keys, _set_members, _object),
        *(_slots, _metaclass, _tensor_subclass),
    ],
)
def test_no_method_of_the_users_is_called(make, totals):
    if make is _numbers_in_a_tuple and torch.__version__ < "2.14":
        pytest.skip("this PyTorch cannot trace a subclass of int")
    calls = []
    function, argument = make(calls)
    guardkit.enable(strict=True)
    entries = guardkit.stats()["entries"]
    compiled = torch.compile(function, backend="eager", dynamic=False)
    for _ in range(3):
        assert compiled(vec(), argument).equal(function(vec(), argument))
    assert guardkit.stats()["entries"] > entries
    assert calls == []


def _apply_all(x, layers):
    for layer in layers:
        x = layer(x)
    return x


def _in_a_set():
    layer = nn.Linear(4, 4)
    return _apply_all, {layer}, layer


def _in_a_frozen_set():
    layer = nn.Linear(4, 4)
    return _apply_all, frozenset({layer}), layer


def _class_with_descriptors():
    class Box:
        __slots__ = ("__weakref__", "k")

        @property
        def double(self):
            return self.k * 2 * (__class__ is Box)

    box = Box()
    box.k = 1
    return lambda x, box: x * box.double * box.k, box, Box


def _class_as_an_absent_key():
    cls, table = type("Key", (), {}), {"a": 1}
    return lambda x, key: x * _or_two(table, key), cls, cls


def _class_that_its_module_drops():
    cls = globals()["Dropped"] = type("Dropped", (), {"get": lambda self: 2})
    return lambda x, box: x * box.get(), cls(), cls


def _compared_function():
    function = lambda: None
    return lambda x, pair: x * (pair[0] == pair[1]), [function, object()], function


def _written_tensor():
    cache = torch.zeros(4)
    return lambda x, cache: cache.add_(x) * 2, cache, cache


@pytest.mark.parametrize(
    "make",
    [
        *(_in_a_set, _in_a_frozen_set, _class_with_descriptors),
        *(_class_as_an_absent_key, _class_that_its_module_drops, _compared_function),
        _written_tensor,
    ],
)
def test_what_stock_frees_is_freed(make, totals):
    def is_freed():
        torch._dynamo.reset()
        function, argument, target = make()
        compiled, reference = torch.compile(function, backend="eager"), weakref.ref(target)
        for _ in range(10):
            compiled(vec(), argument)
        globals().pop("Dropped", None)
        del argument, target
        for _ in range(3):
            gc.collect()
            if reference() is None:
                return True
        return False

    guardkit.enable(strict=True)
    if not is_freed():
        guardkit.disable()
        assert not is_freed()
        pytest.skip("this PyTorch keeps it alive too")


class UnprintableError(Exception):
    def __repr__(self):
        raise AssertionError("this was called")


def _fail(*_):
    raise UnprintableError("no room")


def test_an_error_with_one_guard_costs_only_that_one(totals, monkeypatch):
    first, second = nn.ReLU(), nn.Tanh()
    require = additions.Place.require_same_length
    monkeypatch.setattr(
        additions.Place,
        "require_same_length",
        lambda place: (_fail if "first" in place.name else require)(place),
    )
    guardkit.enable(strict=True)
    compiled = torch.compile(lambda x: second(first(x)), backend="eager")
    with pytest.warns(RuntimeWarning, match=r"on module hooks .*UnprintableError\('no room'\)"):
        compiled(vec())
    monkeypatch.undo()
    second.register_forward_hook(add_one_hook)
    assert compiled(vec()).equal(second(first(vec())))


def test_an_error_in_an_observer_is_a_warning(totals, monkeypatch):
    monkeypatch.setattr(order, "_on_iteration", _fail)
    guardkit.enable(strict=True)
    table = {"a": 1, "b": 2}
    compiled = torch.compile(lambda x: x * sum(table.values()), backend="eager")
    with pytest.warns(RuntimeWarning, match="could not add all its guards on order"):
        assert compiled(vec()).equal(vec() * 3)


FAMILIES = [feature for feature in _features.FEATURES if feature.name.startswith("strict.")]


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_a_self_test_passes_by_its_family_alone(family, totals, monkeypatch):
    guardkit.enable(strict=True)
    others = {each.name for each in FAMILIES if each is not family}
    working = _hooks.in_force
    monkeypatch.setattr(_hooks, "in_force", working - others)
    _features.call(family.self_test)
    monkeypatch.setattr(_hooks, "in_force", working - {family.name})
    try:
        _features.call(family.self_test)
    except Exception as error:
        assert "unnoticed" in str(error)
    else:
        assert not torch.__version__.startswith("2.14")
        pytest.skip("this PyTorch has the guard itself")
