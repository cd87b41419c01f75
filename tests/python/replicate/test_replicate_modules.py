"""Modules that hold more than their tables."""

import copy
import functools
import pickle

import pytest
import torch
from torch import nn
from torch.nn.utils import parametrizations
from torch.testing import assert_close

from guardkit import replicate
from replication_support import (
    TWICE,
    assert_stands_in,
    floats,
    mlp,
    needs_script,
    script_warnings,
)

pytestmark = [script_warnings, pytest.mark.usefixtures("seeded")]


def first_output(module, x):
    return module(x)[0]


@pytest.mark.filterwarnings("error:RNN module weights")
def test_an_lstm_runs_on_its_own_flat_weights(devices):
    lstm = nn.LSTM(3, 4, num_layers=2, bidirectional=True).double()
    replicas = assert_stands_in(lstm, devices, floats(5, 2, 3), first_output)
    assert replicas[0].weight_ih_l0.data_ptr() == lstm.weight_ih_l0.data_ptr()
    for module in (lstm, *replicas):
        assert list(map(id, module._flat_weights)) == list(map(id, module.parameters()))


def test_parametrizations(devices):
    network = mlp().double()
    parametrizations.weight_norm(network[0])
    parametrizations.orthogonal(network[2], orthogonal_map="cayley")
    assert_stands_in(network, devices, floats(3, 4))


def test_a_parametrized_recurrent_layer():
    gru = parametrizations.weight_norm(nn.GRU(3, 4).double(), "weight_hh_l0")
    assert_stands_in(gru, TWICE, floats(5, 2, 3), first_output)


def old_style_script():
    class OldStyleScript(torch.jit.ScriptModule):
        def __init__(self):
            super().__init__()
            self.inner = mlp().double()

        @torch.jit.script_method
        def forward(self, x):
            return self.inner(x)

    return OldStyleScript()


def reloaded(module, folder):
    torch.jit.save(torch.jit.script(module), folder / "module.pt")
    return torch.jit.load(folder / "module.pt")


@pytest.mark.parametrize(
    "compile_child",
    [
        lambda child, _: torch.jit.script(child),
        lambda child, _: torch.jit.trace(child, floats(3, 4)()),
        lambda *_: old_style_script(),
        reloaded,
    ],
    ids=["scripted", "traced", "subclass", "loaded"],
)
@needs_script
def test_a_script_child(devices, compile_child, tmp_path):
    child = compile_child(mlp().double(), tmp_path)
    network = nn.Sequential(nn.Linear(4, 4).double(), child)
    replica = assert_stands_in(network, devices, floats(3, 4))[1]
    assert type(replica[1]) is type(child) and replica[1]._is_replica
    assert_stands_in(child, devices, floats(3, 4))


@needs_script
@pytest.mark.parametrize("pick", [lambda net: net[0], lambda net: next(iter(net))])
def test_a_scripted_container_hands_out_its_own_children(pick):
    network = torch.jit.script(mlp().double())
    assert_stands_in(network, TWICE, floats(3, 4), lambda module, x: pick(module)(x))


@needs_script
def test_a_scripted_lstm():
    class Recurrent(nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm = nn.LSTM(3, 4)

        def forward(self, x):
            return self.lstm(x)[0]

    assert_stands_in(torch.jit.script(Recurrent().double()), TWICE, floats(5, 2, 3))


def test_a_graph_module_leaves_the_graph_to_the_original():
    traced = torch.fx.symbolic_trace(mlp().double())
    assert_stands_in(traced, TWICE, floats(3, 4))
    assert traced.graph.owning_module is traced


def test_slots_and_a_class_of_its_own_mind():
    class Custom(nn.Linear):
        __slots__ = ("scale", "unset")

        def _replicate_for_data_parallel(self):
            replica = super()._replicate_for_data_parallel()
            replica.calls = []
            return replica

    network = Custom(2, 2)
    network.scale, network.calls = 3, [1]
    replica = replicate(network, TWICE)[1]
    assert (replica.scale, replica.calls, hasattr(replica, "unset")) == (3, [], False)
    assert list(dict(replica.named_parameters())) == ["weight", "bias"]


@pytest.mark.parametrize("base", [nn.Linear, nn.GRU])
def test_a_class_whose_new_needs_arguments(base):
    class Sized(base):
        def __new__(cls, inputs, outputs):
            return super().__new__(cls)

    assert_stands_in(Sized(3, 4).double(), TWICE, floats(5, 3), first_output)


class Fussy(nn.Module):
    """Ties its weights and converts itself on every call, as some models do."""

    def __init__(self):
        super().__init__()
        self.first, self.second, self.gru = nn.Linear(4, 4), nn.Linear(4, 4), nn.GRU(4, 4)
        self.second.weight = self.first.weight

    def forward(self, x):
        self.second.weight = self.first.weight
        self.to(x.device, x.dtype)
        return self.gru(self.second(self.first(x)))[0]


@pytest.mark.filterwarnings("error")
def test_a_forward_that_ties_weights_again_and_calls_to(devices):
    network, x = Fussy().double(), floats(3, 4)()
    assert_stands_in(network, devices, lambda: x)
    for replica, device in zip(replicate(network, devices, detach=True), devices, strict=True):
        assert_close(replica(x.to(device)), network(x.to(devices[0])), check_device=False)


@pytest.mark.filterwarnings("error")
def test_a_converted_replica_keeps_its_ties_and_gradients():
    network, x = Fussy(), torch.randn(3, 4)
    expected = torch.autograd.grad(network(x).sum(), list(network.parameters()))
    for replica in replicate(network, TWICE):
        assert replica.double() is replica and replica.first.weight is replica.second.weight
        assert list(replica.state_dict()) == list(network.state_dict())
        found = torch.autograd.grad(replica(x.double()).sum(), list(network.parameters()))
        assert_close(found, expected)
    assert network.first.weight.dtype is torch.float32


def test_a_replica_takes_new_attributes_and_parameters_and_can_be_saved():
    replica = replicate(replicate(mlp(), TWICE)[1], TWICE)[1]
    replica.alias = replica[0].weight
    replica.alias = 2 * replica.alias
    replica.extra = nn.Parameter(torch.ones(1))
    assert list(replica._parameters) == ["extra"]
    for twin in (pickle.loads(pickle.dumps(replica)), replicate(replica, TWICE, detach=True)[1]):
        assert twin.double()[0].weight.dtype is torch.float64
        assert replica[0].weight.dtype is torch.float32


class Slicing(nn.Module):
    """Hands its parameters to modules that are no part of it."""

    def __init__(self):
        super().__init__()
        self.scales = nn.ParameterList(torch.randn(4) for _ in range(3))
        self.shifts = nn.ParameterDict({"only": torch.randn(4)})

    def forward(self, x):
        helper = nn.Module()
        helper.scale = self.scales[0]
        for scale in (helper.scale, *self.scales[1:].to(x.dtype).parameters()):
            x = x * scale
        return x + self.shifts.copy()["only"]


def test_a_forward_that_slices_a_list_of_parameters(devices):
    assert_stands_in(Slicing().double(), devices, floats(3, 4))


def test_a_shallow_copy_of_a_replica_converts_itself():
    assert copy.copy(replicate(nn.Linear(2, 2), TWICE)[1]).double().weight.dtype is torch.float64


def test_other_modules_still_refuse_a_parameter_that_is_no_leaf():
    network = nn.Linear(2, 2)
    replicate(network, TWICE)
    computed = nn.Parameter(torch.ones(2), requires_grad=False).add_(network.bias)
    with pytest.raises(ValueError, match="non-leaf"):
        network.bias = computed


def decorated(function):
    @functools.wraps(function)
    def wrapper(x):
        return function(x)

    return wrapper


def recursive(network):
    def odd(x, depth):
        return even(x, depth - 1)

    def even(x, depth=2):
        return odd(x, depth - 1) if depth else network(x)

    return even


STORED = {
    "own method": lambda net: net.forward,
    "method of a child": lambda net: net[0].forward,
    "partial of a method": lambda net: functools.partial(net.forward),
    "partial of a module": lambda net: functools.partial(type(net).forward, net),
    "closure": lambda net: lambda x: net(x),
    "default": lambda net: lambda x, a=net[0], *, b=net[2]: b(a(x)),
    "decorated": lambda net: decorated(net.forward),
    "recursive": recursive,
    "compiled": lambda net: torch.compile(net.forward, backend="eager"),
}


@pytest.mark.parametrize("kind", STORED)
def test_a_stored_callable_is_bound_to_the_replica(kind):
    network = mlp().double()
    network.run = STORED[kind](network)
    assert_stands_in(network, TWICE, floats(3, 4), lambda module, x: module.run(x))


def test_a_method_of_something_else_stays_as_it_is():
    network = mlp()
    network.teach = nn.Linear(2, 2).forward
    assert replicate(network, TWICE)[1].teach is network.teach
