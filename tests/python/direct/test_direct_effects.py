"""What the wrappers and the rewritten bytecode do besides calling the graph is still done."""

import collections
import dataclasses
import random
import sys

import pytest
import torch
from torch import nn
from torch._C._dynamo.eval_frame import get_eval_frame_callback
from torch._dynamo.mutation_guard import GenerationTracker

import guardkit
from direct_support import (
    Spy,
    assert_direct_like_stock,
    direct_calls,
    fresh,
    needs_direct_calls,
    through_aot,
    warm,
)

pytestmark = needs_direct_calls

X = torch.arange(3.0)
OFFSET = torch.ones(3)


def double(x):
    return x * 2


def broken(x):
    x = x + 1
    torch._dynamo.graph_break()
    return x * 2


def python_calls(function, *args, **options):
    """The names of the Python functions that are running when `function` reaches its last graph."""
    names = []

    def note():
        frame, names[:] = sys._getframe(2), []
        while frame.f_code is not python_calls.__code__:
            names.append(frame.f_code.co_name)
            frame = frame.f_back

    compiled = torch.compile(function, backend=through_aot(Spy(note)), **options)
    for _ in range(3):
        compiled(*args)
    return names


class Linear(nn.Linear):
    def forward(self, x):
        return super().forward(x)


@pytest.mark.parametrize(
    "options", [{}, {"dynamic": True}, {"dynamic": False}, {"fullgraph": True}], ids=str
)
def test_no_wrapper_of_pytorchs_is_left(direct, options):
    assert python_calls(fresh(double), X, **options) == ["g", "double"]
    with torch.no_grad():
        assert python_calls(Linear(3, 3), X, **options) == ["g", "forward"]
        assert python_calls(nn.Linear(3, 3), X, **options) == ["g", "inner"]


@pytest.mark.parametrize("has_closure", [False, True])
def test_the_code_after_a_graph_break_goes_direct_too(direct, has_closure):
    def closure(x):
        x = x + offset
        torch._dynamo.graph_break()
        return x * offset

    offset = X + 1
    names = python_calls(closure if has_closure else fresh(broken), X)
    if has_closure and torch.__version__ < "2.14":  # Its bytecode makes the function itself.
        assert "compile_wrapper" not in names
    else:
        assert [name.startswith("torch_dynamo_resume") for name in names] == [False, True, False]


# ---- The wrapper ----


@pytest.mark.parametrize("function", [double, broken])
def test_each_call_begins_one_generation(direct, function):
    seen = []
    spy = Spy(lambda: seen.append(GenerationTracker.generation))
    compiled = warm(torch.compile(fresh(function), backend=spy), X)
    before = GenerationTracker.generation
    with direct_calls(2):
        compiled(X), compiled(X)
    assert seen[-1] == GenerationTracker.generation == before + 2


def test_a_graph_that_raises_inside_vmap_leaves_no_layer(direct):
    def raise_inside():
        torch._C._functorch._vmap_increment_nesting(2, "error")
        raise ZeroDivisionError

    spy = Spy()
    compiled = warm(torch.compile(fresh(double), backend=spy), X)
    spy.action = raise_inside
    with direct_calls(1), pytest.raises(ZeroDivisionError):
        compiled(X)
    assert torch._C._functorch.get_dynamic_layer_stack_depth() == 0


def test_dispatch_keys_are_left_as_stock_leaves_them(totals):
    def leaks():
        spy = Spy()
        compiled = torch.compile(fresh(double), backend=spy)
        compiled(X), compiled(X)
        spy.action = lambda: torch.set_autocast_enabled("cpu", True)
        compiled(X)
        try:
            return torch.is_autocast_enabled("cpu")
        finally:
            torch.set_autocast_enabled("cpu", False)

    expected = leaks()
    guardkit.enable()
    assert leaks() == expected
    assert totals["direct_calls"] == 2


@pytest.mark.parametrize("function", [double, broken])
def test_dynamo_does_not_see_the_generated_code_and_is_off_afterwards(direct, function):
    seen = []
    spy = Spy(lambda: seen.append(get_eval_frame_callback()))
    warm(torch.compile(fresh(function), backend=spy), X)
    assert {*seen, get_eval_frame_callback()} == {None}


def test_code_after_a_graph_break_stays_compiled(direct):
    def branches(x, other):
        x = x + 1
        if x.sum() > 0:
            return x * other
        return x - other

    spy = Spy()
    compiled = warm(torch.compile(branches, backend=spy), X, X + 1)
    spy.runs.clear()
    with direct_calls(3):
        assert torch.equal(compiled(X - 9, X + 1), torch.full((3,), -9.0))
        compiled(X - 9, X + 1)
        compiled(X, X + 1)
    assert spy.runs == [0, 2, 0, 2, 0, 1]


def test_what_is_compiled_during_a_call_gets_its_settings(totals):
    def program(backend):
        def function(x, other):
            if x.sum() > 0:
                return x + 1
            return other * 2

        compiled = torch.compile(function, backend=backend, dynamic=True)
        results = [compiled(X, X + 1) for _ in range(3)]
        return results + [compiled(X - 9, torch.ones(size)) for size in (4, 5, 6)]

    assert_direct_like_stock(program, "eager")


def test_a_callee_that_is_not_inlined_stays_compiled(totals):
    def program(backend):
        def callee(x):
            for _ in range(2):
                x = broken(x)
            return x

        compiled = torch.compile(lambda x: callee(x - 1) + 1, backend=backend)
        return [compiled(X + step) for step in range(4)]

    assert_direct_like_stock(program, "eager")


# ---- The bytecode ----


def test_python_random_is_called_every_time(totals):
    def program(backend):
        random.seed(0)
        compiled = torch.compile(lambda x: x * random.random(), backend=backend)
        return [compiled(X) for _ in range(5)], random.random()

    assert_direct_like_stock(program)


@dataclasses.dataclass
class Result:
    value: torch.Tensor
    given: torch.Tensor


Pair = collections.namedtuple("Pair", "first second")


def test_side_effects_and_structured_results(totals):
    def program(backend):
        log, state, count = [], {"last": None}, 0

        def function(batch, pair):
            nonlocal count
            total = batch["a"] + pair[1]
            log.clear()
            log.append(total)
            state["last"], count = total * 2, total.sum()
            return Result(total, batch["a"]), {"pair": Pair(total + 1, 7)}

        compiled, seen = torch.compile(function, backend=backend), []
        for step in range(5):
            given = X + step
            result, more = compiled({"a": given}, (None, X * step))
            assert result.given is given
            seen += [result.value, more["pair"], log[0], state["last"], count]
        return seen

    assert_direct_like_stock(program)


def test_a_function_without_a_graph(direct):
    def swap(x, y, log):
        log.append(x)
        return y, x

    compiled, log = torch.compile(swap, backend="eager", fullgraph=True), []
    compiled(X, OFFSET, [])
    assert compiled(X, OFFSET, log) == (OFFSET, X)
    assert log == [X]


class Deep(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(3, 3) for _ in range(3))
        self.extra = {"list": [torch.ones(3)]}
        self.scale = 1.5

    def forward(self, x):
        for layer in self.layers:
            x = layer(x)
        return x * self.scale + self.extra["list"][0] + OFFSET


def new_weight():
    return nn.Parameter(torch.randn(3, 3))


REBINDINGS = {
    "parameter": lambda model: setattr(model.layers[1], "weight", new_weight()),
    "parameters": lambda model: vars(model.layers[1]).update(
        _parameters={"weight": new_weight(), "bias": model.layers[1].bias}
    ),
    "dict": lambda model: setattr(model.layers[1], "__dict__", vars(nn.Linear(3, 3))),
    "layer": lambda model: model.layers.__setitem__(1, nn.Linear(3, 3)),
    "item": lambda model: model.extra["list"].__setitem__(0, torch.randn(3)),
    "list": lambda model: model.extra.update(list=[torch.randn(3)]),
    "global": lambda _: globals().update(OFFSET=torch.randn(3)),
    "data": lambda model: setattr(model.layers[1].weight, "data", torch.randn(3, 3)),
}


@pytest.mark.parametrize("verify", [False, True])
def test_an_input_that_is_replaced_by_an_equal_one_is_the_new_input(totals, verify, monkeypatch):
    monkeypatch.setitem(globals(), "OFFSET", torch.ones(3))
    guardkit.enable(verify=verify)
    model, spy = Deep(), Spy()
    compiled = torch.compile(model, backend=spy)
    for name, rebind in REBINDINGS.items():
        for _ in range(300):
            compiled(X)
        rebind(model)
        assert torch.equal(compiled(X), model(X)), name
    assert spy.graphs == 1
    assert totals["direct_calls"] == (0 if verify else len(spy.runs) - 1)


def test_sizes_and_floats_are_loaded_afresh(totals):
    def program(backend):
        model, results = Deep(), []
        compiled = torch.compile(model, backend=backend, dynamic=True)
        for step in range(2, 7):
            model.scale = step / 3
            results.append(compiled(torch.ones(step + 2, 3)).detach())
        return results

    assert_direct_like_stock(program)


def test_a_load_that_raises_reaches_the_caller(direct):
    model = Deep()
    options = {"guard_filter_fn": lambda guards: ["extra" not in each.name for each in guards]}
    compiled = torch.compile(lambda x: model(x), backend=lambda g, _, **__: g, options=options)
    warm(compiled, X)
    del model.extra["list"]
    with direct_calls(1), pytest.raises(KeyError, match="list"):
        compiled(X)


def test_bytecode_that_a_hook_has_rewritten_is_what_runs(direct):
    def swap_inputs(_, rewritten):
        names = [{"a": "b", "b": "a"}.get(name, name) for name in rewritten.co_names]
        return rewritten.replace(co_names=tuple(names))

    pair = type("Pair", (), {})()
    pair.a, pair.b = X + 5, X + 1
    compiled = torch.compile(lambda pair: pair.a - pair.b, backend="eager")
    with torch._dynamo.convert_frame.register_bytecode_hook(swap_inputs):
        expected = compiled(pair)
    assert torch.equal(expected, pair.b - pair.a)
    assert torch.equal(warm(compiled, pair)(pair), expected)


# ---- AOTAutograd ----


def test_a_written_input_gets_a_new_version(direct):
    def write(x):
        return x.add_(1) * 2

    def write_behind_autograds_back(graph, _example_inputs):
        return lambda x: [(x.data.add_(1), x * 2)[1]]

    compiled = warm(torch.compile(write, backend=through_aot(write_behind_autograds_back)), X + 0)
    x, weight = X + 0, torch.ones(3, requires_grad=True)
    loss = (x * weight).sum()
    with direct_calls(1):
        compiled(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("autocast", [False, True])
def test_the_generated_code_runs_without_grad_mode_and_autocast(direct, autocast):
    seen = []
    spy = Spy(lambda: seen.append((torch.is_grad_enabled(), torch.is_autocast_enabled("cpu"))))
    with torch.autocast("cpu", enabled=autocast):
        warm(torch.compile(fresh(double), backend=through_aot(spy)), X)
        assert torch.is_autocast_enabled("cpu") == autocast
    assert set(seen) == {(False, False)}
    assert torch.is_grad_enabled()


def test_dynamic_dimensions_are_marked_on_outputs(direct):
    compiled = torch.compile(fresh(double), backend="aot_eager", dynamic=True)
    expected = vars(compiled(X))
    assert list(expected.values()) == [{0}]
    assert vars(warm(compiled, X)(X)) == expected


def test_epilogues_run(totals):
    def program(backend):
        def function(x, y):
            x.t_()
            y.mul_(2)
            hidden = y + 1
            torch.set_grad_enabled(False)
            return y.view(-1), hidden[0], hidden[1]

        compiled, results = torch.compile(function, backend=backend), []
        for _ in range(4):
            with torch.enable_grad():
                x, y = torch.ones(2, 3), torch.ones(2, 2)
                view, first, second = compiled(x, y)
                results += [x, y, view._base is y, first._base is second._base]
                results += [torch.is_grad_enabled()]
        return results

    assert_direct_like_stock(program)


def test_training_gives_stocks_gradients_and_buffers(totals):
    def program(backend):
        model = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3), nn.Dropout(), nn.Linear(3, 1))
        compiled = torch.compile(model, backend=backend)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        for _ in range(5):
            optimizer.zero_grad()
            compiled(torch.randn(4, 3)).sum().backward()
            optimizer.step()
        return model.state_dict()

    assert_direct_like_stock(program)


def test_a_graph_with_an_effect_gets_its_token(direct):
    def prints(x):
        torch.ops.aten._print("an effect")
        return x * 2

    assert torch.equal(warm(torch.compile(prints, backend="aot_eager"), X)(X), X * 2)


def test_the_first_run_still_checks_custom_operators(direct):
    from torch._functorch._aot_autograd import runtime_wrappers

    seen = []
    spy = Spy(lambda: seen.append(torch._C._len_torch_dispatch_stack()))
    with runtime_wrappers.config.patch(check_custom_op_aliasing=True):
        warm(torch.compile(fresh(double), backend=through_aot(spy)), X)
    assert seen == [1, 0, 0, 0]


def test_subclasses_are_unwrapped(totals):
    from torch.testing._internal.two_tensor import TwoTensor

    def program(backend):
        compiled = torch.compile(fresh(double), backend=backend)
        pairs = [compiled(TwoTensor(X + step, X + 9)) for step in range(3)]
        return [(pair.a, pair.b) for pair in pairs]

    assert_direct_like_stock(program)


def test_a_torch_function_runs_once(totals):
    class Shifted(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            result = super().__torch_function__(function, types, args, kwargs or {})
            return result.as_subclass(torch.Tensor) + 1 if function is torch.sin else result

    def program(backend):
        compiled = torch.compile(lambda x: torch.sin(x * 1), backend=backend)
        return [compiled(X.as_subclass(Shifted)) for _ in range(3)]

    assert_direct_like_stock(program, "eager")
