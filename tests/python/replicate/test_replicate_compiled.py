"""Replicas under torch.compile."""

import copy

import pytest
import torch
from torch import nn
from torch._dynamo.testing import CompileCounterWithBackend
from torch.testing import assert_close

import guardkit
from guardkit import replicate
from replication_support import (
    TWICE,
    assert_stands_in,
    floats,
    llama,
    needs_gpu,
)

pytestmark = pytest.mark.usefixtures("seeded")


@pytest.fixture(params=["stock", "guardkit"])
def engine(request):
    torch._dynamo.reset()
    entries = guardkit.stats()["entries"]
    if request.param == "guardkit":
        guardkit.enable(verify=True)
    yield
    guardkit.disable()
    assert (guardkit.stats()["entries"] > entries) == (request.param == "guardkit")


def call(module, x):
    return module(x)


@pytest.mark.parametrize("detach", [False, True])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_replicas_on_one_device_share_a_compiled_entry(engine, device, detach):
    model, ids = llama().to(device), torch.randint(0, 32, (2, 5), device=device)
    backend = CompileCounterWithBackend("eager")
    compiled = torch.compile(call, backend=backend, fullgraph=True)
    for _ in range(2):
        for replica in replicate(model, [device] * 3, detach):
            replica.lm_head.weight.data.mul_(1.5)
            assert_close(compiled(replica, ids).logits, replica(ids).logits)
    assert backend.frame_count == 1


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_one_entry_serves_replicas_that_change_their_buffers(engine, order):
    network = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3))
    network[0].weight = nn.Parameter(torch.randn(3, 6)[:, ::2])
    reference, x = copy.deepcopy(network), torch.randn(4, 3)
    reference(x)
    backend = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(call, backend=backend, fullgraph=True)
    replicas = replicate(network, ["cpu"] * 3)
    for position in order:
        compiled(replicas[position], x).sum().backward()
        assert_close(replicas[position].state_dict(), reference.state_dict())
    assert backend.frame_count == 1


@pytest.mark.parametrize("in_place", [False, True], ids=["torch.compile", "Module.compile"])
def test_a_compiled_network_stays_compiled(engine, in_place):
    class Network(nn.Linear):
        def forward(self, x):
            return super().forward(x).tanh()

    network, backend = Network(4, 2).double(), CompileCounterWithBackend("eager")
    if in_place:
        network.compile(backend=backend)
    else:
        network = torch.compile(network, backend=backend)
    for replica in replicate(network, TWICE):
        replica(floats(3, 4)())
    assert backend.frame_count == 1
    assert_stands_in(network, TWICE, floats(3, 4))
