"""What the tests of direct calls have in common."""

import contextlib
import types

import pytest
import torch
import torch._dynamo  # AOTAutograd, which guardkit._direct uses, cannot be imported before it.

import guardkit
from guardkit._direct import versions
from harness import Backend, without_dict_tags

needs_direct_calls = pytest.mark.skipif(
    versions.lacking() is not None, reason=f"direct calls need {versions.lacking()}"
)


@pytest.fixture
def direct(totals):
    """Runs a test with direct calls on, and without verify mode, in which no call goes direct."""
    guardkit.enable(required=True)
    return totals


@contextlib.contextmanager
def direct_calls(count):
    before = guardkit.stats()["direct_calls"]
    yield
    assert guardkit.stats()["direct_calls"] - before == count


def fresh(function):
    """A copy with a cache of its own."""
    copy = types.FunctionType(
        function.__code__.replace(),
        function.__globals__,
        None,
        function.__defaults__,
        function.__closure__,
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def warm(compiled, *args, **keywords):
    """Call until it has been seen to go direct."""
    compiled(*args, **keywords)
    for _ in range(3):
        with direct_calls(1):
            compiled(*args, **keywords)
    return compiled


class Spy:
    """A backend whose generated code calls `action` before it runs the graph."""

    def __init__(self, action=lambda: None):
        self.action, self.graphs, self.runs = action, 0, []

    def __call__(self, graph, _example_inputs):
        number, self.graphs = self.graphs, self.graphs + 1

        def run(*inputs):
            self.runs.append(number)
            self.action()
            return graph.forward(*inputs)

        return run


def through_aot(spy):
    """`spy` under AOTAutograd's wrappers, with writes kept in the graph as Inductor keeps them."""
    from functorch.compile import make_boxed_func
    from torch._dynamo.backends.common import aot_autograd

    return aot_autograd(
        fw_compiler=lambda graph, inputs: make_boxed_func(spy(graph, inputs)),
        keep_inference_input_mutations=True,
    )


def assert_direct_like_stock(program, inner="aot_eager"):
    """`program(backend)` gives stock's result and graphs, both direct and in verify mode."""
    outcomes = []
    for options in (None, {}, {"verify": True}):
        torch._dynamo.reset()
        torch.manual_seed(0)
        guardkit.disable() if options is None else guardkit.enable(**options)
        backend, before = Backend(inner), guardkit.stats()["direct_calls"]
        with without_dict_tags():
            outcomes.append((program(backend), backend.graphs))
        assert (guardkit.stats()["direct_calls"] > before) == (options == {})
    (expected, stock_graphs), *others = outcomes
    for actual, graphs in others:
        torch.testing.assert_close(actual, expected, rtol=0, atol=0)
        assert graphs == stock_graphs
