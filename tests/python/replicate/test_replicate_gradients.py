"""Gradients through replicas sum into the original's."""

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from guardkit import replicate
from replication_support import (
    TWICE,
    holding,
    llama,
    mlp,
    needs_gpu,
)

pytestmark = pytest.mark.usefixtures("seeded")


def test_frozen_and_unused_parameters_get_no_gradient():
    network = mlp()
    network[0].bias.requires_grad_(False)
    for replica in replicate(network, TWICE):
        assert not replica[0].bias.requires_grad and not replica[0].weight.is_leaf
        replica[0](torch.ones(4)).sum().backward()
    assert [each.grad is None for each in network.parameters()] == [False, True, True, True]
    assert_close(network[0].weight.grad, torch.full((4, 4), 2.0))


def test_the_hook_of_an_unused_parameter_gets_a_tensor():
    network = mlp()
    for layer in network[::2]:
        layer.bias.register_hook(lambda gradient: 2 * gradient)
    replicate(network, TWICE)[1][0](torch.ones(4)).sum().backward()
    assert [layer.bias.grad.tolist() for layer in network[::2]] == [[2] * 4, [0] * 2]
    assert network[2].weight.grad is None


def accumulator(parameter):
    return parameter.view_as(parameter).grad_fn.next_functions[0][0]


@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("kind", ["post-accumulate", "on the node", "before the node", "behind"])
def test_other_hooks_of_an_unused_parameter_see_zeros(kind, depth):
    unused, seen = nn.Parameter(torch.ones(2)), []
    network = holding(used=nn.Parameter(torch.ones(1)), unused=unused)
    if kind == "behind":
        network = holding(used=2 * network.used, unused=2 * unused)
    node = accumulator(unused)
    if kind == "on the node":
        node.register_hook(lambda *_: seen.append(unused.grad))
    elif kind == "before the node":
        node.register_prehook(seen.extend)
    else:
        unused.register_post_accumulate_grad_hook(lambda each: seen.append(each.grad))
    for _ in range(depth):
        network = replicate(network, TWICE)[1]
    network.used.sum().backward()
    assert_close(seen, [torch.zeros(2)])


def test_a_buffer_that_requires_a_gradient_is_linked(devices):
    scale = torch.ones(2, device=devices[0], requires_grad=True)
    network = holding(count=torch.ones(2, device=devices[0]), scale=scale)
    for replica in replicate(network, devices):
        assert list(replica._buffers) == ["count", "scale"] and not replica.count.requires_grad
        replica.scale.sum().backward()
    assert scale.grad.tolist() == [3, 3]


def test_detach_leaves_no_link(devices):
    network = nn.Linear(2, 2).to(devices[0])
    network.register_buffer("scale", torch.ones(2, device=devices[0], requires_grad=True))
    replicas = replicate(network, devices, detach=True)
    assert replicas[0].weight.data_ptr() == network.weight.data_ptr()
    for replica in replicas:
        assert not any(each.requires_grad for each in (*replica.parameters(), replica.scale))
        replica.weight.requires_grad_().sum().backward()
    assert network.weight.grad is None


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_without_autograd_the_outputs_are_the_same(mode):
    network, x = mlp(), torch.ones(4)
    with mode():
        for replica in replicate(network, TWICE):
            assert_close(replica(x), network(x))
            assert not replica[0].weight.requires_grad


def test_second_derivatives_and_sparse_gradients_pass():
    network = holding(x=nn.Parameter(torch.tensor(2.0)))
    cubes = sum(replica.x**3 for replica in replicate(network, TWICE))
    (slope,) = torch.autograd.grad(cubes, network.x, create_graph=True)
    assert (slope, torch.autograd.grad(slope, network.x)[0]) == (24, 24)

    table = nn.Embedding(3, 1, sparse=True)
    sum(r(torch.tensor(i)) for i, r in enumerate(replicate(table, TWICE))).backward()
    assert table.weight.grad.is_sparse and table.weight.grad.to_dense().tolist() == [[1], [1], [0]]
    first, second = replicate(table, TWICE)
    (mixed,) = torch.autograd.grad(first(torch.tensor(0)) + second.weight.sum(), table.weight)
    assert mixed.tolist() == [[2], [1], [1]]


def test_a_step_between_forward_and_backward_is_noticed():
    network = nn.Linear(2, 2)
    output = replicate(network, TWICE)[0](torch.ones(2, requires_grad=True)).sum()
    with torch.no_grad():
        network.weight.add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        output.backward()


@needs_gpu
def test_parallel_apply():
    model = llama().cuda()
    batches = [torch.randint(0, 32, (2, 5), device="cuda") for _ in range(3)]
    sum(model(batch).logits.square().sum() for batch in batches).backward()
    expected = [parameter.grad for parameter in model.parameters()]
    model.zero_grad()
    outputs = nn.parallel.parallel_apply(replicate(model, [0, 0, 0]), batches)
    sum(each.logits.square().sum() for each in outputs).backward()
    assert_close([parameter.grad for parameter in model.parameters()], expected)
