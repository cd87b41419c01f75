"""Random changes to a compiled model. Few fail a guard, so the direct call must follow them."""

import contextlib
import gc
import random

import pytest
import torch
from torch import nn

import guardkit
from direct_support import needs_direct_calls

pytestmark = needs_direct_calls

WIDTH = 3
DEPTH = 4


def new_weight():
    return nn.Parameter(torch.randn(WIDTH))


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = new_weight()
        self.shift = nn.Buffer(torch.randn(WIDTH))
        self.extras = {"terms": [torch.randn(WIDTH)]}

    def forward(self, x):
        return x * self.weight + self.shift + self.extras["terms"][0]


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(Layer() for _ in range(DEPTH))

    def forward(self, x):
        for layer in self.layers:
            x = layer(x)
        torch._dynamo.graph_break()
        return self.layers[1](self.layers[0](x))


def reuse_address(layer):
    layer.weight = None
    layer.weight = new_weight()


def change(model, rng):
    index, other = rng.sample(range(DEPTH), 2)
    layers = model.layers
    layer = layers[index]

    def swap_layers():
        layers[index], layers[other] = layers[other], layer

    rng.choice(
        [
            lambda: setattr(layer, "weight", new_weight()),
            lambda: setattr(layer.weight, "data", torch.randn(WIDTH)),
            lambda: setattr(layer, "shift", torch.randn(WIDTH)),
            lambda: setattr(layer, "_parameters", {"weight": new_weight()}),
            lambda: setattr(layer, "__dict__", dict(vars(Layer()))),
            lambda: layer.extras["terms"].__setitem__(0, torch.randn(WIDTH)),
            lambda: layer.extras.update(terms=[torch.randn(WIDTH)]),
            lambda: layers.__setitem__(index, Layer()),
            lambda: setattr(model, "layers", Model().layers),
            lambda: model.load_state_dict(Model().state_dict(), assign=True),
            lambda: reuse_address(layer),
            swap_layers,
            lambda: gc.collect(0),
        ]
    )()


def detour(model, rng):
    """Now and then, something that sends calls the ordinary way."""
    if rng.random() < 0.1:
        return model.register_forward_hook(lambda _, __, result: result + 1)
    return contextlib.nullcontext()


@pytest.mark.parametrize("changes", [300, pytest.param(20_000, marks=pytest.mark.programs)])
@pytest.mark.parametrize("verify", [False, True])
def test_calls_give_the_eager_result(totals, seeded, verify, changes):
    guardkit.enable(verify=verify, required=True)
    rng, models = random.Random(changes), [Model(), Model()]
    pairs = [(model, torch.compile(model, backend="aot_eager")) for model in models]
    for _ in range(changes):
        model, compiled = rng.choice(pairs)
        change(model, rng)
        x = torch.randn(WIDTH)
        with torch.set_grad_enabled(rng.random() < 0.2), detour(model, rng):
            # Enough calls in a row for witnesses to form, at times.
            for _ in range(rng.choice([1, 1, 6])):
                assert torch.equal(compiled(x), model(x))
    assert totals["entries"] > 0 if verify else totals["direct_calls"] > changes
