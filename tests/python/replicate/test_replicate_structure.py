"""A replica has the structure of the original, which does not change."""

import functools

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from guardkit import replicate
from replication_support import (
    TWICE,
    assert_stands_in,
    holding,
    llama,
    mlp,
)

pytestmark = pytest.mark.usefixtures("seeded")


def test_a_transformer_keeps_its_outputs_gradients_ties_and_names(devices):
    model = llama()
    replicas = assert_stands_in(
        model, devices, lambda: torch.randint(0, 32, (2, 5)), lambda m, x: m(x).logits
    )
    for replica, device in zip(replicas, devices, strict=True):
        assert replica.lm_head.weight is replica.model.embed_tokens.weight
        assert replica.lm_head.weight.device == torch.device(device)
        assert list(dict(replica.named_parameters())) == list(dict(model.named_parameters()))
        assert list(dict(replica.named_buffers())) == list(dict(model.named_buffers()))
        assert list(dict(replica.named_modules())) == list(dict(model.named_modules()))
        assert replica.config is model.config


def test_the_original_is_unchanged():
    model = llama()
    tables = ("_modules", "_parameters", "_buffers")

    def identities():
        states = [table for m in model.modules() for table in (vars(m), *map(vars(m).get, tables))]
        return [[(key, id(value)) for key, value in state.items()] for state in states]

    before, keys = identities(), list(model.state_dict())
    replica = replicate(model, TWICE)[1]
    replica.register_buffer("extra", torch.ones(1))
    replica.model.rotary_emb.register_buffer("inv_freq", torch.ones(1), persistent=True)
    replica.lm_head.weight = None
    replica.model.layers.append(nn.Identity())
    replica.eval()
    assert identities() == before
    assert list(model.state_dict()) == keys
    assert all(each.is_leaf and each.grad is None for each in model.parameters())


def test_other_attributes_and_hooks_are_shared():
    network, seen = nn.Linear(2, 2), []
    network.notes, network.activation = [], functools.partial(torch.softmax, dim=0)
    network.register_forward_hook(lambda module, *_: seen.append(module))
    replica = replicate(network, TWICE)[1]
    replica(torch.ones(2))
    assert seen == [replica] and replica._forward_hooks is network._forward_hooks
    assert replica.notes is network.notes and replica.activation is network.activation
    assert replica._is_replica and not hasattr(network, "_is_replica")


@pytest.mark.parametrize("register", ["register_forward_hook", "register_forward_pre_hook"])
def test_a_first_hook_stays_with_the_module_that_was_given_it(register):
    network, seen = nn.Linear(2, 2), []
    modules = [network, *replicate(network, TWICE)]
    for module in modules:
        getattr(module, register)(lambda called, *_: seen.append(called))
    for module in modules:
        module(torch.ones(2))
    assert seen == modules


def test_a_transformer_and_its_replicas_give_the_same_hidden_states():
    model, tokens = llama(), torch.arange(5)[None]
    modules = [*replicate(model, TWICE), model]
    states = [each(tokens, output_hidden_states=True).hidden_states for each in modules]
    states.append(replicate(model, TWICE)[1](tokens, output_hidden_states=True).hidden_states)
    assert len(states[0]) == model.config.num_hidden_layers + 1
    assert_close(states, [states[0]] * 4)


def test_null_slots_stay_null():
    network = nn.Linear(2, 2, bias=False)
    network.register_buffer("mask", None)
    network.add_module("child", None)
    replica = replicate(network, TWICE)[1]
    assert list(replica._parameters) == ["weight", "bias"] and replica.bias is None
    assert replica._buffers == {"mask": None} and replica._modules == {"child": None}
    assert list(dict(replica.named_parameters())) == ["weight"]


def test_shared_modules_cycles_and_ties_stay_and_views_do_not():
    base = torch.arange(4.0)
    network = holding(weight=nn.Parameter(torch.ones(2)), left=base[:3], right=base[1:])
    network.register_buffer("same", network.weight)
    network.a = network.b = nn.Module()
    network.a.parent = network
    for replica in replicate(network, TWICE):
        assert replica.a is replica.b is not network.a
        assert replica.a.parent is replica
        assert replica.same is replica.weight
    replica.left.zero_()
    assert replica.right.tolist() == [1, 2, 3]


def test_a_reordered_table_keeps_its_order():
    network = mlp()
    del network[1]  # Leaves an OrderedDict.
    network._modules.move_to_end("0")
    assert list(replicate(network, TWICE)[1]._modules) == ["1", "0"]


def test_a_replica_of_a_replica_owns_its_weights_and_reaches_the_original():
    network = nn.Linear(2, 1, bias=False)
    middle = replicate(network, TWICE)[1]
    alias, last = replicate(middle, TWICE)
    assert alias.weight.data_ptr() == middle.weight.data_ptr() != last.weight.data_ptr()
    (alias(torch.ones(2)) + 2 * last(torch.ones(2))).backward()
    assert network.weight.grad.tolist() == [[3, 3]]


def test_a_chain_of_2000_modules():
    root = deepest = nn.Module()
    for _ in range(1999):
        deepest.next = nn.Module()
        deepest = deepest.next
    deepest.weight = nn.Parameter(torch.ones(1))
    replica = replicate(root, TWICE)[1]
    for _ in range(1999):
        replica = replica.next
    assert replica.weight.data_ptr() != deepest.weight.data_ptr()
    (3 * replica.weight).backward()
    assert deepest.weight.grad == 3
