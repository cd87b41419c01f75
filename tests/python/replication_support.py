"""What the tests of guardkit.replicate have in common."""

import pytest
import torch
import transformers
from torch import nn
from torch.testing import assert_close

from guardkit import replicate

HAS_SCRIPT = hasattr(torch.jit, "script")
needs_script = pytest.mark.skipif(not HAS_SCRIPT, reason="this PyTorch has no TorchScript")
script_warnings = pytest.mark.filterwarnings("ignore:.*torch.jit.*deprecated")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
TWICE = ["cpu", "cpu"]


def llama():
    config = transformers.LlamaConfig(
        vocab_size=32,
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        tie_word_embeddings=True,
        use_cache=False,
    )
    return transformers.LlamaForCausalLM(config).double()


def mlp():
    return nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 2))


def holding(**tensors):
    module = nn.Module()
    for name, tensor in tensors.items():
        register = module.register_parameter if type(tensor) is nn.Parameter else None
        (register or module.register_buffer)(name, tensor)
    return module


def assert_stands_in(network, devices, make_input, run=lambda module, x: module(x)):
    """Each replica runs on its own tensors, and together they act as the original."""
    network.to(devices[0]).zero_grad()
    batches = [make_input() for _ in devices]
    expected = [run(network, batch.to(devices[0])) for batch in batches]
    sum(each.square().sum() for each in expected).backward()
    gradients = [parameter.grad for parameter in network.parameters()]
    network.zero_grad()

    replicas = replicate(network, devices)
    outputs = [run(r, x.to(d)) for r, x, d in zip(replicas, batches, devices, strict=True)]
    # Parts of a float64 transformer run in float32, which a CPU and a GPU round differently.
    close = {"check_device": False, "rtol": 1e-4, "atol": 1e-4} if len(set(devices)) > 1 else {}
    assert_close(outputs, expected, **close)
    sum(each.square().sum().cpu() for each in outputs).backward()
    assert_close([parameter.grad for parameter in network.parameters()], gradients, **close)

    last, x = replicas[-1], batches[0].to(devices[-1])
    assert type(last) is type(network)
    assert list(last.state_dict()) == list(network.state_dict())
    with torch.no_grad():
        for parameter in last.parameters():
            parameter.add_(torch.rand_like(parameter))
        assert not torch.allclose(run(last, x), expected[0])
        assert_close(run(network, x), expected[0])
    return replicas


def floats(*sizes):
    return lambda: torch.randn(*sizes, dtype=torch.float64)
