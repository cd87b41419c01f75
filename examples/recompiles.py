"""A program that recompiles for three causes at once, and then for more.

Run it with `python -m guardkit run --html report.html examples/recompiles.py`.
"""

import torch


class Layer(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.scale = 1.0

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x * self.scale


class Model(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(Layer() for _ in range(32))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for layer in self.layers:
            x = layer(x)
        return x


model = Model()
compiled = torch.compile(model, backend="eager", dynamic=False)
for _ in range(100):
    compiled(torch.ones(4, 8))

for layer in model.layers:
    layer.scale = 0.5
with torch.no_grad():
    compiled(torch.ones(6, 8))


@torch.compile(backend="eager", dynamic=False)
def loss(x: torch.Tensor, step: int) -> torch.Tensor:
    return x.sum() * min(step / 100, 1)


for step in range(4):
    loss(torch.ones(4), step)
