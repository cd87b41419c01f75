"""Times the guards of a small model, as what they add to a call whose graph does nothing."""

import dataclasses
import statistics
import time
import types
from collections.abc import Callable
from typing import Any

import torch

import guardkit

BLOCKS = 16
_WIDTH = 8
_ROUNDS = 500
_RESOLUTION_US = 0.2


@dataclasses.dataclass(frozen=True)
class Outcome:
    stock_us: float
    guardkit_us: float
    caught_change: bool


def _forward(model: torch.nn.Module, x: torch.Tensor) -> Any:
    return model(x)


class _Variant:
    """One compilation of the model, with a cache of its own."""

    def __init__(self, model: torch.nn.Module, **options: Any) -> None:
        self.graphs = 0
        self._model = model
        function = types.FunctionType(_forward.__code__.replace(), globals())
        self._compiled = torch.compile(function, backend=self._backend, options=options or None)
        self.time_us()

    def _backend(self, _graph: object, _inputs: object, **_: object) -> Callable[..., Any]:
        self.graphs += 1
        outputs = (torch.zeros(_WIDTH),)
        return lambda *_: outputs

    def time_us(self) -> float:
        x = torch.zeros(_WIDTH)
        start = time.perf_counter_ns()
        self._compiled(self._model, x)
        return (time.perf_counter_ns() - start) / 1e3


def _block() -> torch.nn.Module:
    nn = torch.nn
    return nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _WIDTH), nn.GELU())


def run() -> Outcome:
    model = torch.nn.Sequential(*(_block() for _ in range(BLOCKS)))
    guardkit.disable()
    unguarded = _Variant(model, guard_filter_fn=lambda guards: [False] * len(guards))
    stock = _Variant(model)
    guardkit.enable(direct=False)  # Or the call would lose more than its guards.
    served = _Variant(model)

    rounds = [[each.time_us() for each in (unguarded, stock, served)] for _ in range(_ROUNDS)]
    floor, *calls = map(statistics.median, zip(*rounds, strict=True))
    stock_us, guardkit_us = (max(call - floor, _RESOLUTION_US) for call in calls)

    graphs = served.graphs
    model.get_parameter(f"{BLOCKS // 2}.1.weight").requires_grad_(False)
    served.time_us()
    return Outcome(stock_us, guardkit_us, caught_change=served.graphs > graphs)
