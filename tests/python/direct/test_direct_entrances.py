"""The ways into a compiled function, and how its arguments are bound."""

import copy
import functools
import gc
import inspect
import threading
import traceback
import weakref

import pytest
import torch
from torch import nn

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
from harness import run_python

pytestmark = needs_direct_calls

X = torch.arange(3.0)


def add(x, y):
    return x + y


class Scale(nn.Module):
    def __init__(self, factor=2.0):
        super().__init__()
        self.weight = nn.Parameter(torch.full((3,), factor))

    def forward(self, x, bias=0):
        return x * self.weight + bias


@pytest.mark.parametrize("backend", ["eager", "aot_eager", "inductor"])
def test_serves_each_backend(direct, backend):
    compiled = warm(torch.compile(fresh(add), backend=backend), X, X + 1)
    with direct_calls(1):
        assert torch.equal(compiled(X + 2, X + 3), 2 * X + 5)


@pytest.mark.parametrize(
    "options", [{"fullgraph": True}, {"dynamic": True}, {"dynamic": False}], ids=str
)
def test_serves_options(direct, options):
    compiled = warm(torch.compile(fresh(add), backend="aot_eager", **options), X, X + 1)
    assert torch.equal(compiled(X, X + 2), 2 * X + 2)


def compile_in_place(module):
    module.compile(backend="eager")
    return module


def with_own_forward(module):
    module.forward = Scale(5.0).forward
    return torch.compile(module, backend="eager")


@pytest.mark.parametrize(
    ("make", "factor"),
    [
        (functools.partial(torch.compile, backend="eager"), 2),
        (compile_in_place, 2),
        (lambda module: torch.compile(module.forward, backend="eager"), 2),
        (lambda module: torch.compile(nn.Sequential(module), backend="eager"), 2),
        (lambda module: copy.deepcopy(torch.compile(module, backend="eager")), 2),
        (with_own_forward, 5),
    ],
    ids=["wrapped", "in place", "bound", "built in", "copied", "own forward"],
)
def test_serves_modules(direct, make, factor):
    compiled = warm(make(Scale()), X)
    with direct_calls(1):
        assert torch.equal(compiled(X + 1), factor * (X + 1))


def test_serves_methods_for_each_object(direct):
    class Holder:
        def __init__(self, offset):
            self.offset = torch.full((3,), offset)

        @torch.compile(backend="eager")
        def shift(self, x):
            return x + self.offset

    first, second = Holder(1.0), Holder(2.0)
    warm(first.shift, X)
    with direct_calls(2):
        assert torch.equal(second.shift(X), X + 2)
        assert torch.equal(first.shift(X), X + 1)


def test_layers_share_an_entry_and_keep_their_own_parameters(direct):
    layers = [compile_in_place(Scale(float(factor))) for factor in range(4)]
    layers[0](X)
    with direct_calls(12):
        for factor, layer in 3 * list(enumerate(layers)):
            assert torch.equal(layer(X), X * factor)
    assert direct["entries"] == 1


def test_closures_share_an_entry_and_keep_their_own_cells(direct):
    def make(offset):
        return torch.compile(lambda x: x + offset, backend="eager")

    first, second = warm(make(X + 1), X), make(X + 2)
    with direct_calls(2):
        assert torch.equal(second(X), 2 * X + 2)
        assert torch.equal(first(X), 2 * X + 1)


def test_a_decorator_that_ran_before_enable_and_entries_that_outlive_disable():
    run_python("""
        import torch, guardkit

        @torch.compile(backend="eager")
        def double(x):
            return x * 2

        module = torch.compile(torch.nn.Linear(2, 2), backend="eager")
        stock = torch.compile(lambda x: x + 1, backend="eager")
        x = torch.ones(2)
        stock(x)
        attributes = dict(vars(double))
        guardkit.enable()
        double(x), module(x)
        guardkit.disable()
        for _ in range(3):
            double(x), module(x), stock(x)
        assert guardkit.stats()["direct_calls"] == 6
        assert vars(double) == attributes
    """)


def test_compiled_objects_stay_what_they_were(direct):
    function = fresh(add)
    compiled = warm(torch.compile(function, backend="eager"), X, X + 1)
    assert inspect.isfunction(compiled)
    assert compiled._torchdynamo_orig_callable is function
    assert compiled._torchdynamo_wrapper_id == id(compiled)
    spy = Spy()
    outer = torch.compile(lambda x: compiled(x, x) * 2, backend=spy, fullgraph=True)
    assert torch.equal(outer(X), 4 * X)
    assert spy.graphs == 1


def test_direct_false_sends_calls_the_ordinary_way(totals):
    guardkit.enable(direct=False)
    assert not guardkit.stats()["features"]["direct"]
    compiled = torch.compile(fresh(add), backend="eager")
    compiled(X, X + 1)
    guardkit.enable()
    assert guardkit.stats()["features"]["direct"]
    with direct_calls(0):
        compiled(X, X + 1)


def test_binds_arguments_as_python_does(totals):
    def program(backend):
        def function(x, /, y, scale=2, *rest, shift=1, **more):
            return (x + y) * scale + shift + sum(rest) + sum(more.values())

        compiled, results = torch.compile(function, backend=backend, dynamic=False), []
        for _ in range(3):
            results += [compiled(X, X + 1), compiled(X, y=X + 2, shift=3)]
            results += [compiled(X, X + 1, 4, X + 3, x=X + 4)]
        function.__defaults__, function.__kwdefaults__["shift"] = (7,), 8
        return [*results, compiled(X, X + 1), compiled(X, X + 1)]

    assert_direct_like_stock(program, "eager")


def test_a_call_that_does_not_bind_raises_what_python_raises(direct):
    compiled = warm(torch.compile(fresh(add), backend="eager"), X, X + 1)
    with pytest.raises(TypeError, match="missing 1 required positional argument: 'y'"):
        compiled(X)
    with pytest.raises(TypeError, match="multiple values for argument 'x'"):
        compiled(X, X, x=X)


def test_more_arguments_than_fit_go_the_ordinary_way(direct):
    class Last(nn.Module):
        def forward(self, *args):
            return args[-1] + 1

    compiled, args = torch.compile(Last(), backend="eager"), [None] * 300 + [X]
    with direct_calls(0):
        assert all(torch.equal(compiled(*args), X + 1) for _ in range(3))


def test_follows_a_change_of_code(direct):
    function = fresh(add)
    compiled = warm(torch.compile(function, backend="eager"), X, X + 1)
    function.__code__ = (lambda x, y: x - y).__code__
    assert torch.equal(compiled(X, X + 1), -torch.ones(3))


def test_an_error_of_the_generated_code_reaches_the_caller_as_itself(direct):
    spy, error = Spy(), KeyError("from the graph")
    compiled = warm(torch.compile(fresh(add), backend=through_aot(spy)), X, X + 1)

    def fail():
        raise error

    spy.action, runs = fail, len(spy.runs)
    with direct_calls(1), pytest.raises(KeyError) as caught:
        compiled(X, X + 1)
    assert caught.value is error
    assert len(spy.runs) == runs + 1
    caller, compiled_frame = traceback.extract_tb(caught.tb)[:2]
    assert (caller.line, compiled_frame.name) == ("compiled(X, X + 1)", "add")
    assert torch.is_grad_enabled()


def test_the_code_in_a_traceback_can_be_hashed(direct):
    """IPython and other printers of tracebacks keep what they know of code in dicts."""
    spy = Spy()
    compiled = warm(torch.compile(fresh(add), backend=spy), X, X + 1)
    spy.action = lambda: 1 / 0
    with direct_calls(1), pytest.raises(ZeroDivisionError) as caught:
        compiled(X, X + 1)
    names = {frame.f_code: frame.f_code.co_name for frame, _ in traceback.walk_tb(caught.tb)}
    assert "add" in names.values()


class Stack(nn.Sequential):
    def forward(self, x):  # On PyTorch 2.11, compile() leaves a built-in forward uncompiled.
        return super().forward(x)


@pytest.mark.parametrize("wrap", [torch.compile, lambda m, **k: m.compile(**k) or m])
def test_a_deleted_model_is_freed_as_on_stock(totals, wrap):
    def freed():
        model = Stack(*(Scale() for _ in range(4)))
        compiled = wrap(model, backend="aot_eager")
        with torch.no_grad():
            compiled(X)
            gc.collect()
            gc.disable()
            for _ in range(4):
                compiled(X)
        references = weakref.ref(model), weakref.ref(model[2].weight)
        del model, compiled
        at_once = [reference() is None for reference in references]
        gc.enable()
        gc.collect()
        return at_once, [reference() is None for reference in references]

    expected = freed()
    torch._dynamo.reset()
    guardkit.enable()
    assert freed() == expected
    assert expected[1] == [True, True]
    assert totals["direct_calls"] == 4


def test_reset_frees_the_generated_code(direct):
    spy = Spy()
    compiled = warm(torch.compile(fresh(add), backend=spy), X, X + 1)
    [name] = [name for name in globals() if name.startswith("__compiled_fn")][-1:]
    generated = weakref.ref(globals()[name])
    torch._dynamo.reset()
    gc.collect()
    assert generated() is None
    compiled(X, X + 1)
    assert spy.graphs == 2


def test_keeps_no_argument_or_result(direct):
    compiled = warm(torch.compile(fresh(add), backend="aot_eager"), X, X + 1)
    argument = X + 2
    references = weakref.ref(argument), weakref.ref(compiled(argument, X))
    del argument
    assert [reference() for reference in references] == [None, None]


def test_an_input_that_the_graph_may_steal_is_freed_while_it_runs(direct):
    seen = []

    def backend(graph, _example_inputs):
        def run(inputs):
            result, first = inputs[0] + 1, weakref.ref(inputs[0])
            inputs.clear()
            seen.append(first() is None)
            return (result,)

        return run

    def first_plus_one(inputs):
        return inputs[0] + 1

    graph = torch.fx.symbolic_trace(first_plus_one)
    torch._dynamo.utils.set_locals_to_steal(graph, ["inputs"])
    compiled = torch.compile(graph.forward, backend=backend)
    for _ in range(3):
        compiled([X + 1])
    assert seen == [True] * 3
    assert direct["direct_calls"] == 2


def test_threads_call_side_by_side(direct):
    compiled = torch.compile(fresh(add), backend="aot_eager", dynamic=False)
    tensors, wrong = [torch.ones(size) for size in range(2, 6)], []
    for tensor in tensors:
        compiled(tensor, tensor + 1)

    def work(own):
        for _ in range(500):
            if not torch.equal(compiled(own, own + 1), own * 3):
                wrong.append(own)

    threads = [threading.Thread(target=work, args=(tensor,)) for tensor in tensors]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not wrong
    assert direct["entries"] == len(tensors)
    assert direct["direct_calls"] > 1000
