"""The ways to name devices, and the errors."""

import os
import subprocess
import sys

import pytest
import torch
from torch import nn

import guardkit
from guardkit import replicate
from replication_support import (
    TWICE,
    assert_stands_in,
    floats,
    mlp,
    needs_gpu,
    needs_script,
    script_warnings,
)

pytestmark = script_warnings


def test_no_devices_give_no_replicas():
    assert replicate(nn.Linear(2, 2, device="meta"), []) == []


def test_a_network_without_tensors():
    (replica,) = replicate(nn.ReLU(), iter([torch.device("cpu")]))
    assert replica(torch.tensor(-1)) == 0


@pytest.mark.parametrize("device", ["gpu", "cuda:99", "cuda:x", 99, -2, torch.device("meta")])
def test_an_unknown_device_is_named(device):
    with pytest.raises(RuntimeError, match=f"device '(cuda:)?{device}'"):
        replicate(mlp(), ["cpu", device])


def test_a_tensor_that_is_elsewhere_is_named():
    network = nn.ModuleDict({"head": mlp()})
    network.head[2].to("meta")
    with pytest.raises(RuntimeError, match=r"parameter 'head\.2\.weight': it is on meta"):
        replicate(network, TWICE)


def test_a_lazy_module_must_have_run():
    network = nn.Sequential(nn.LazyLinear(2)).double()
    with pytest.raises(RuntimeError, match=r"parameter '0\.weight': it is not initialized"):
        replicate(network, TWICE)
    network(floats(3)())
    assert_stands_in(network, TWICE, floats(3))


@needs_script
def test_a_plain_module_inside_a_script_module_is_named_first(monkeypatch):
    network = nn.ModuleDict({"scripted": torch.jit.script(nn.Sequential(mlp()))})
    getattr(network.scripted, "0")._modules._python_modules["plain"] = nn.ReLU()
    for devices in ([], ["nowhere"]):
        with pytest.raises(RuntimeError, match=r"module 'scripted\.0\.plain': a plain module"):
            replicate(network, devices)
    monkeypatch.setattr(torch.jit._state._enabled, "enabled", False)
    assert replicate(network, []) == []


def test_with_the_jit_off_a_script_module_may_hold_anything():
    program = """
import guardkit, torch
outer = torch.jit.ScriptModule()
outer.plain = torch.nn.Linear(2, 2)
print(len(list(guardkit.replicate(outer, ["cpu", "cpu"])[1].parameters())))
"""
    home = os.path.dirname(guardkit.__path__[0])
    environment = {**os.environ, "PYTORCH_JIT": "0", "PYTHONPATH": home}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"2\n"


def test_a_broken_module_is_named():
    network = mlp()
    network._modules["1"] = nn.Tanh.__new__(nn.Tanh)
    with pytest.raises(RuntimeError, match=r"module '1': Module.__init__\(\) has not been called"):
        replicate(network, TWICE)
    network._modules["1"] = torch.tanh
    with pytest.raises(RuntimeError, match=r"module '1': .* is not a torch\.nn\.Module"):
        replicate(network, TWICE)


def test_a_module_may_refuse_but_not_hand_over_itself():
    class Refusing(nn.Module):
        def _replicate_for_data_parallel(self):
            raise NotImplementedError("not this one")

    class Selfish(nn.Module):
        def _replicate_for_data_parallel(self):
            return self

    with pytest.raises(NotImplementedError, match="not this one"):
        replicate(nn.Sequential(Refusing()), TWICE)
    with pytest.raises(RuntimeError, match=r"the root module: .* did not return a new module"):
        replicate(Selfish(), TWICE)


@pytest.mark.parametrize(
    ("network", "given", "message"),
    [(len, TWICE, "must be a torch"), (nn.ReLU(), "cpu", "sequence"), (nn.ReLU(), [0.5], "0.5")],
)
def test_arguments_of_the_wrong_type(network, given, message):
    with pytest.raises(TypeError, match=message):
        replicate(network, given)


@needs_gpu
def test_every_way_to_name_a_gpu():
    names = [0, "cuda", "cuda:0", torch.device("cuda"), torch.device("cuda", 0), None]
    replicas = replicate(nn.Linear(2, 2).cuda(), names)
    assert [each.weight.device for each in replicas] == [torch.device("cuda", 0)] * len(names)
    with pytest.raises(RuntimeError, match="'weight': it is on cpu, not on the first device, cuda"):
        replicate(nn.Linear(2, 2), [0, 0])
