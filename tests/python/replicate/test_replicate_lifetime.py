"""Replicas are freed at once, and hold nothing of the original."""

import gc
import sys
import weakref

import pytest
import torch
from torch import nn
from torch.nn.utils import parametrizations

from guardkit import replicate
from replication_support import (
    HAS_SCRIPT,
    TWICE,
    llama,
    mlp,
    script_warnings,
)

pytestmark = script_warnings


@pytest.mark.parametrize("detach", [False, True])
def test_dropped_replicas_are_freed_without_the_collector(devices, detach):
    scripted = torch.jit.script(mlp()) if HAS_SCRIPT else mlp()
    network = nn.ModuleList([llama(), nn.LSTM(2, 2), scripted, torch.compile(mlp())])
    network.append(parametrizations.weight_norm(nn.Linear(2, 2))).to(devices[0])
    gc.collect()
    gc.disable()
    try:
        allocated = torch.cuda.memory_allocated()
        replicas = replicate(network, devices, detach)
        parts = [part for each in replicas for part in (*each.modules(), *each.parameters())]
        parts += [each.untyped_storage() for each in replicas[1].parameters()]
        references = list(map(weakref.ref, parts))
        del replicas, parts
        assert [each() for each in references if each() is not None] == []
        assert torch.cuda.memory_allocated() == allocated
    finally:
        gc.enable()


def test_no_reference_to_the_original_is_left():
    network = mlp()
    network.run = network.forward
    watched = [*network.modules(), *network.parameters()]
    before = list(map(sys.getrefcount, watched))
    replicate(network, TWICE)
    with pytest.raises(RuntimeError):
        replicate(network, ["cpu", "nowhere"])
    gc.collect()
    assert list(map(sys.getrefcount, watched)) == before
