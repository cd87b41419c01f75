"""Whatever PyTorch's wrappers would have noticed sends a warm call the ordinary way."""

import contextlib
import cProfile
import sys
import threading
from unittest import mock

import pytest
import torch
from torch import nn
from torch._C._dynamo import eval_frame as native
from torch._dynamo import eval_frame
from torch.nn.modules import module as modules
from torch.utils._python_dispatch import TorchDispatchMode

import guardkit
from direct_support import Spy, direct_calls, fresh, needs_direct_calls, through_aot, warm

pytestmark = needs_direct_calls

X = torch.arange(3.0)


def double(x):
    return x * 2


class Double(nn.Module):
    def forward(self, x):
        return x * 2


@pytest.fixture
def spy():
    return Spy()


@pytest.fixture
def compiled(direct, spy):
    """Warm before the test, and direct again after it."""
    function = warm(torch.compile(fresh(double), backend=spy), X)
    spy.runs.clear()
    yield function
    with direct_calls(1):
        function(X)


@pytest.fixture(params=["wrapped", "in place"])
def module_pair(request, direct):
    """A module, and what to call."""
    module = Double()
    if request.param == "wrapped":
        return module, warm(torch.compile(module, backend="eager"), X)
    module.compile(backend="eager")
    return module, warm(module, X)


# ---- Modules ----


@pytest.mark.parametrize(
    "register",
    [
        lambda module: module.register_forward_hook(lambda _, __, result: result + 2),
        lambda module: module.register_forward_pre_hook(lambda _, args: args[0] + 1),
    ],
)
def test_forward_hooks_of_the_root_module_run(module_pair, register):
    module, compiled = module_pair
    with register(module), direct_calls(0):
        assert torch.equal(compiled(X), X * 2 + 2)
    assert torch.equal(warm(compiled, X)(X), X * 2)


@pytest.mark.parametrize("kind", ["full_backward_hook", "full_backward_pre_hook"])
def test_backward_hooks_of_the_root_module_run(module_pair, kind):
    (module, compiled), seen = module_pair, []
    x = X.clone().requires_grad_()
    warm(compiled, x)
    getattr(module, f"register_{kind}")(lambda *_: seen.append(kind))
    with contextlib.suppress(RuntimeError), direct_calls(0):
        compiled(x).sum().backward()
    assert seen == [kind]


def test_hooks_of_the_wrapper_run(direct):
    compiled = warm(torch.compile(Double(), backend="eager"), X)
    compiled.register_forward_hook(lambda _, __, result: result + 1)
    assert torch.equal(compiled(X), X * 2 + 1)


def test_global_hooks_run_and_are_warned_of(direct):
    compiled, seen = warm(torch.compile(Double(), backend="eager"), X), []
    hook = modules.register_module_forward_pre_hook(lambda module, _: seen.append(type(module)))
    with hook, pytest.warns(UserWarning, match="global hooks"), direct_calls(0):
        compiled(X)
    assert seen == [eval_frame.OptimizedModule, Double]


def test_a_forward_that_is_set_later_is_called(module_pair):
    module, compiled = module_pair
    module.forward = lambda x: x * 3
    assert torch.equal(compiled(X), X * 3)
    del module.forward
    assert torch.equal(compiled(X), X * 2)
    with mock.patch.object(Double, "forward", lambda _, x: x * 4):
        assert torch.equal(compiled(X), X * 4)


def test_a_forward_that_is_set_on_the_wrapper_is_called(direct):
    compiled = warm(torch.compile(Double(), backend="eager"), X)
    compiled.forward = lambda x: x * 3
    assert torch.equal(compiled(X), X * 3)


@pytest.mark.parametrize("name", ["_compiled_call_impl", "_call_impl"])
@pytest.mark.parametrize("is_outer", [False, True])
def test_another_way_into_the_module_is_taken(direct, name, is_outer):
    module = Double()
    compiled = warm(torch.compile(module, backend="eager"), X)
    vars(compiled if is_outer else module)[name] = lambda x: x * 3
    assert torch.equal(compiled(X), X * 3)


def test_a_lazy_module_is_initialized(direct):
    compiled = torch.compile(nn.LazyLinear(2), backend="eager")
    assert all(compiled(X).shape == (2,) for _ in range(4))


# ---- Stances ----


def test_force_eager_does_not_run_the_graph(compiled, spy):
    with torch.compiler.set_stance("force_eager"), direct_calls(0):
        compiled(X)
    assert spy.runs == []


def test_force_backend_compiles_with_that_one(compiled, spy):
    other = Spy()
    with torch.compiler.set_stance("default", force_backend=other), direct_calls(0):
        compiled(X)
    assert (spy.runs, other.runs) == ([], [0])


@pytest.mark.parametrize(
    "stance",
    [
        {"stance": "eager_on_recompile"},
        {"stance": "fail_on_recompile"},
        {"skip_guard_eval_unsafe": True},
    ],
    ids=str,
)
def test_other_stances_go_the_ordinary_way(compiled, spy, stance):
    with torch.compiler.set_stance(**stance), direct_calls(0):
        compiled(X)
    assert spy.runs == [0]


# ---- Outer tracers ----


def test_fx_tracing_raises(compiled):
    with pytest.raises(RuntimeError, match="using FX to symbolically trace"):
        torch.fx.symbolic_trace(lambda y: y + compiled(X))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="gone in 2.16")
def test_jit_tracing_raises(compiled):
    with pytest.raises(RuntimeError, match=r"torch\.jit\.trace"):
        torch.jit.trace(lambda y: y + compiled(X), X)


def test_export_sees_the_function_and_not_its_graph(compiled, spy):
    class Outer(nn.Module):
        def forward(self, y):
            return y + compiled(X)

    program = torch.export.export(Outer(), (X,), strict=False)
    assert spy.runs == []
    assert torch.equal(program.module()(X), X * 3)


def test_inside_a_fake_kernel_the_function_itself_runs(compiled, spy):
    context = mock.Mock(fake_mode=torch._subclasses.FakeTensorMode())
    context.fake_mode.in_kernel_invocation = True
    with mock.patch.object(torch._guards._TLS, "tracing_context", context, create=True):
        compiled(X)
    assert spy.runs == []


@pytest.mark.skipif(not hasattr(eval_frame, "_use_eager_on_nested_compile"), reason="new in 2.14")
def test_only_the_thread_that_asks_for_eager_gets_it(compiled, spy):
    with eval_frame._use_eager_on_nested_compile():
        compiled(X)
        assert spy.runs == []
        other = threading.Thread(target=compiled, args=(X,))
        with direct_calls(1):
            other.start()
            other.join()


@pytest.mark.parametrize("is_mode", [True, False])
def test_dispatch_modes_and_transforms_go_the_ordinary_way(direct, is_mode):
    class Mode(TorchDispatchMode):
        @classmethod
        def ignore_compile_internals(cls):
            return True

        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            return function(*args, **(kwargs or {}))

    compiled = warm(torch.compile(fresh(double), backend="eager"), X)
    with direct_calls(0), Mode() if is_mode else contextlib.nullcontext():
        for _ in range(3):
            compiled(X) if is_mode else torch.vmap(lambda y: y + compiled(X))(torch.ones(2, 3))


def test_inference_mode_goes_direct(direct):
    with torch.inference_mode():
        warm(torch.compile(fresh(double), backend="aot_eager"), X + 1)


def test_an_outer_frame_callback_stays_on(compiled, spy):
    @torch._dynamo.decorators.skip
    def between(x):
        return fresh_triple(compiled(x))

    fresh_triple, outer_spy = fresh(lambda x: x * 3), Spy()
    outer = torch.compile(lambda x: between(x + 0), backend=outer_spy)
    for _ in range(3):
        assert torch.equal(outer(X), X * 6)
    assert spy.runs == [0, 0, 0]
    assert outer_spy.runs == [0, 1] * 3


@pytest.mark.skipif(not hasattr(native, "set_fullgraph_compiled_frame_count"), reason="new in 2.14")
def test_an_outer_fullgraph_call_counts_the_frame(compiled):
    native.set_fullgraph_compiled_frame_count(0)
    compiled(X)
    assert native.set_fullgraph_compiled_frame_count(-1) == 1


def test_fullgraph_stops_compilation_below_it_as_on_stock(totals):
    def runs(is_enabled):
        torch._dynamo.reset()
        guardkit.enable() if is_enabled else guardkit.disable()

        def broken(x):
            x = x + 1
            torch._dynamo.graph_break()
            return x * 2

        inner_spy = Spy()
        inner = torch.compile(broken, backend=inner_spy)
        inner(X), inner(X)
        outer = torch.compile(fresh(double), backend=Spy(lambda: inner(X)), fullgraph=True)
        for _ in range(3):
            outer(X)
        inner(X)
        return inner_spy.runs

    assert runs(True) == runs(False)
    assert totals["direct_calls"] > 0


# ---- Tools ----


def test_the_profiler_gets_its_events(direct):
    compiled = warm(torch.compile(fresh(double), backend="aot_eager"), X)
    with torch.profiler.profile() as profile, direct_calls(0):
        compiled(X)
    names = {event.name for event in profile.events()}
    assert {"TorchDynamo Cache Lookup", "AOTDispatcher Runtime Wrapper Prologue"} <= names
    assert "Pregraph bytecode" in names
    warm(compiled, X)


def test_an_observer_of_operators_gets_its_events(compiled, tmp_path):
    observer = torch.profiler.ExecutionTraceObserver().register_callback(str(tmp_path / "trace"))
    observer.start()
    with direct_calls(0):
        compiled(X)
    observer.stop()
    observer.unregister_callback()
    assert "Torch-Compiled Region" in (tmp_path / "trace").read_text()


@pytest.mark.parametrize("install", [sys.settrace, sys.setprofile])
def test_a_debugger_sees_the_wrapper(compiled, install):
    names = []
    install(lambda frame, *_: names.append(frame.f_code.co_name))
    try:
        compiled(X)
    finally:
        install(None)
    assert "compile_wrapper" in names


def test_a_monitoring_tool_sees_the_wrapper(compiled):
    with cProfile.Profile() as profile:
        compiled(X)
    assert any(getattr(e.code, "co_name", "") == "compile_wrapper" for e in profile.getstats())


@pytest.mark.skipif(not hasattr(native, "get_bytecode_debugger_callback"), reason="not in 2.11")
def test_the_bytecode_debugger_is_told(compiled):
    seen = []
    native.set_bytecode_debugger_callback(seen.append)
    try:
        compiled(X)
    finally:
        native.set_bytecode_debugger_callback(None)
    assert [code.co_name for code in seen] == ["double"]


def test_every_rank_votes_on_a_hit(compiled):
    votes = []
    native.set_guard_complete_hook(lambda hit: votes.append(hit) or hit)
    try:
        compiled(X)
    finally:
        native.set_guard_complete_hook(None)
    assert votes == [True]


# ---- What has been replaced ----


@pytest.mark.parametrize(
    "target",
    [
        "torch._dynamo.eval_frame._callback_from_stance",
        "torch._dynamo.eval_frame._maybe_set_eval_frame",
        "torch._dynamo.eval_frame.OptimizedModule.__call__",
        "torch.nn.Module._call_impl",
        "torch.nn.Module.__call__",
    ],
)
def test_a_wrapper_that_is_replaced_is_run(direct, target):
    compiled, calls = warm(torch.compile(Double(), backend="eager"), X), []
    original = mock.patch(target).get_original()[0]

    def replacement(*args, **keywords):
        calls.append(args)
        return original(*args, **keywords)

    eval_frame.skip_code(replacement.__code__)
    with mock.patch(target, replacement):
        assert torch.equal(compiled(X), X * 2)
    assert calls
    warm(compiled, X)


def test_a_graph_that_is_replaced_is_run(compiled):
    [name] = [name for name in globals() if name.startswith("__compiled_fn")][-1:]
    with mock.patch.dict(globals(), {name: torch.compiler.disable(lambda x: (x * 5,))}):
        assert torch.equal(compiled(X), X * 5)


def test_inductors_wrapper_runs_when_it_has_something_to_do(direct):
    from torch._inductor import debug
    from torch._inductor.output_code import CompiledFxGraph

    compiled = warm(torch.compile(fresh(double)), X)
    with debug.record_and_log_graph_execution_order():
        compiled(X)
        assert len(debug.GRAPH_EXECUTION_ORDER) == 1
    graphs = []
    with mock.patch.object(CompiledFxGraph, "__call__", lambda own, _: [graphs.append(own) or X]):
        assert compiled(X) is X
    generated, metrics = (
        graphs[0].current_callable,
        torch._dynamo.utils.get_runtime_metrics_context(),
    )
    with mock.patch.object(graphs[0], "current_callable", lambda _: [X]):
        assert compiled(X) is X
    assert graphs[0].current_callable is generated
    metrics.increment("runtime_triton_autotune_time_us", 1)
    with direct_calls(1), mock.patch.object(metrics, "_on_exit") as log:
        compiled(X)
    log.assert_called_once()


def test_a_backends_context_is_entered(direct):
    spy, entered = Spy(), []
    spy.backend_ctx_ctor = lambda: entered.append(True) or contextlib.nullcontext()
    compiled = torch._dynamo.optimize(spy)(fresh(double))
    for _ in range(3):
        compiled(X)
    assert len(entered) == 3


def test_an_unknown_wrapper_around_a_graph_is_called(direct):
    calls, spy = [], Spy()

    def backend(graph, example_inputs):
        inner = through_aot(spy)(graph, example_inputs)
        return lambda *args: calls.append(args) or inner(*args)

    warm(torch.compile(fresh(double), backend=backend), X)
    assert len(calls) == len(spy.runs) == 4
