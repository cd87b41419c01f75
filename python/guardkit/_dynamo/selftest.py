"""Self-tests that compile a function, and show the effect of a feature on it."""

import types
from collections.abc import Callable
from typing import Any

import torch

from guardkit import _guards
from guardkit._cpython import expect

_WARM_CALLS = 5


class Compiled:
    """`function`, compiled with a cache of its own and with graphs that run as they are."""

    def __init__(self, function: Any) -> None:
        self.graphs = 0
        self.code = function.__code__.replace()
        copy = types.FunctionType(
            self.code, function.__globals__, None, function.__defaults__, function.__closure__
        )
        self._compiled = torch.compile(copy, backend=self._backend, dynamic=False)

    def _backend(self, graph: torch.fx.GraphModule, _: object) -> Callable[..., Any]:
        self.graphs += 1
        return graph.forward

    def __call__(self, *args: object) -> Any:
        return self._compiled(*args)

    def warm(self, *args: object) -> None:
        for _ in range(_WARM_CALLS):
            self(*args)

    def guards(self) -> Any:
        """The GuardManagerWrapper of its only entry."""
        [entry] = torch._C._dynamo.eval_frame._debug_get_cache_entry_list(self.code)
        return entry.guard_manager


def expect_followed(function: Callable[[torch.Tensor], Any], change: Callable[[], object]) -> None:
    """`change` alters what `function` makes of a tensor, and a warm compiled copy must follow."""
    compiled, x = Compiled(function), torch.ones(1)
    compiled.warm(x)
    expect(compiled.graphs == 1, f"a function that stays the same got {compiled.graphs} graphs")
    before = function(x)
    change()
    expect(not torch.equal(function(x), before), "the change has no effect")
    expect(torch.equal(compiled(x), function(x)), "a change went unnoticed")


def scaler() -> tuple[Compiled, types.SimpleNamespace, torch.Tensor]:
    """A warm function that multiplies its argument by `len(settings.name)`."""
    settings, x = types.SimpleNamespace(name="a"), torch.ones(1)
    compiled = Compiled(lambda x: x * len(settings.name))
    compiled.warm(x)
    return compiled, settings, x


def checking() -> None:
    compiled, settings, x = scaler()
    checker = getattr(compiled.guards(), "checker", None)
    expect(checker and checker.hits, "guardkit did not take over a function's guards")
    settings.name = "bb"
    expect(compiled(x) == 2, "a change went unnoticed")


def witnesses() -> None:
    hits = _guards.totals()[0]
    compiled, settings, x = scaler()
    expect(_guards.totals()[0] > hits, "no witness held")
    settings.name = "bb"
    expect(compiled(x) == 2, "a witness outlived a change")


def verify_mode() -> None:
    compiled, _, x = scaler()
    compiled.guards().root.add_lambda_guard(lambda _: False, ["planted()"], None)
    try:
        compiled(x)
    except _guards.DisagreementError:
        return
    expect(False, "a guard that only Dynamo checks went unnoticed")
