"""Layers that share a `nested_compile_region`.

Dynamo traces the first, and gives its subgraph to each later one that passes a part of its guards
at that moment. It installs none of those guards for the later layers, and hooks and methods are not
even compared. So in strict mode every layer is traced, and gets all its guards. Equal subgraphs
are still merged, and the backend compiles them once.
"""

import importlib
import importlib.util
from typing import Any

import torch

from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Hook
from guardkit._strict.additions import Additions
from guardkit._strict.observers import Observers

_MODULE = "torch._dynamo.variables.invoke_subgraph"


def hooks() -> list[Hook]:
    if not importlib.util.find_spec(_MODULE):  # Before it, every layer was traced anyway.
        return []
    save = importlib.import_module(_MODULE), "save_reuse_entry"
    return [Observers("strict.regions").before(*save, "tx", lambda *_: False)]


def add(_: Additions) -> None:
    """Dynamo has added the guards itself."""


def self_test() -> None:
    class Layer(torch.nn.Module):
        @torch.compiler.nested_compile_region  # type: ignore[misc,untyped-decorator,unused-ignore]
        def forward(self, x: torch.Tensor) -> Any:
            return x * 2 if self.is_doubling else x + 2

    layers = torch.nn.Sequential(Layer(), Layer())
    for layer in layers:
        vars(layer).update(is_doubling=False)
    expect_followed(lambda x: layers(x), lambda: vars(layers[1]).update(is_doubling=True))
