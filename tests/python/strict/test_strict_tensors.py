"""Strict mode on tensors that overlap or have tangents, and on layers that share a region."""

import random
import sys
from pathlib import Path

import pytest
import torch
from torch import nn
from torch._dynamo.testing import CompileCounterWithBackend
from torch.autograd import forward_ad

import guardkit
from harness import cache_entries

pytestmark = pytest.mark.filterwarnings("error:guardkit")


@pytest.fixture(autouse=True)
def strict(totals):
    guardkit.enable(strict=True, verify=True)
    yield
    assert totals.left_to_dynamo == {}


def memory(size=16):
    return torch.arange(float(size))


def slices(first, second, size=16):
    whole = memory(size)
    return whole[first : first + 4], whole[second : second + 4]


def apart():
    return memory(4), memory(4)


def write_then_read(a, b):
    a.add_(10)
    return b * 2


def graphs_to_follow(function, *makers, backend="aot_eager"):
    """Call it with what each of `makers` gives, and compare results and arguments with eager."""
    counter = CompileCounterWithBackend(backend)
    compiled = torch.compile(function, backend=counter, dynamic=False)
    for make in makers:
        for _ in range(3):
            given, expected = make(), make()
            torch.testing.assert_close((compiled(*given), given), (function(*expected), expected))
    return counter.frame_count


@pytest.mark.parametrize(
    ("makers", "graphs"),
    [
        pytest.param([apart, lambda: slices(0, 2)], 2, id="begins"),
        pytest.param([lambda: slices(0, 8), lambda: slices(0, 3)], 2, id="begins in one storage"),
        pytest.param([lambda: slices(0, 2), lambda: slices(0, 1)], 2, id="moves"),
        pytest.param([lambda: slices(0, 2), lambda: slices(4, 6)], 2, id="both move"),
        pytest.param([lambda: slices(0, 2), lambda: slices(0, 2, 8)], 2, id="base shrinks"),
        pytest.param([lambda: slices(0, 2), apart], 2, id="ends"),
        pytest.param([lambda: slices(0, 2), lambda: slices(0, 4)], 2, id="ends in one storage"),
        pytest.param([apart, lambda: slices(0, 4), lambda: slices(9, 5)], 1, id="side by side"),
        pytest.param([lambda: slices(0, 4), lambda: slices(9, 5), apart], 1, id="slices first"),
    ],
)
def test_an_overlap_with_a_written_input_changes(makers, graphs):
    assert graphs_to_follow(write_then_read, *makers) == graphs


@torch.library.custom_op("guardkit_tests::bump", mutates_args=["x"])
def bump(x: torch.Tensor) -> None:
    x.add_(10)


def _assign(a):
    a[2:] = 7


@pytest.mark.parametrize(
    "write",
    [
        pytest.param(_assign, id="item"),
        pytest.param(lambda a: a.view(2, 2).t().mul_(3), id="view"),
        pytest.param(lambda a: a.data.add_(1), id="data"),
        pytest.param(lambda a: torch.add(torch.ones(4), 1, out=a), id="out"),
        pytest.param(lambda a: torch._foreach_add_([a], 1), id="foreach"),
        pytest.param(bump, id="custom operator"),
        pytest.param(
            lambda a: nn.functional.batch_norm(torch.eye(4), a, torch.ones(4), training=True),
            id="running mean",
        ),
    ],
)
@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_every_kind_of_write_counts(write, mode):
    def function(a, b):
        write(a)
        return b * 2

    with mode():
        assert graphs_to_follow(function, apart, lambda: slices(0, 2), backend="eager") == 2


def test_tensors_that_are_only_read_may_overlap():
    def function(a, b, c):
        return a.add_(1) + b * c

    makers = (lambda: (memory(4), *apart()), lambda: (memory(4), *slices(0, 2)))
    assert graphs_to_follow(function, *makers) == 1


@pytest.mark.programs
def test_the_backends_cache_does_not_bring_back_the_old_code(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path))
    counters = torch._dynamo.utils.counters
    counters.clear()

    def view_after_write(a, b):
        a.add_(10)
        return b.roll(1)

    settings = {"compile_threads": 1, "cpp.simdlen": 1, "cpp.vec_isa_ok": False}
    with torch._inductor.config.patch(settings):
        graphs_to_follow(view_after_write, apart, lambda: slices(2, 0), backend="inductor")
    assert counters["aot_autograd"]["autograd_cache_saved"] == 1
    assert counters["aot_autograd"]["autograd_cache_hit"] == 0


class Cached(nn.Module):
    """Writes each of its buffers, as a model does its key-value cache."""

    def __init__(self, layers):
        super().__init__()
        self.weights = nn.ParameterList(torch.ones(4) for _ in range(2 * layers))
        self.names = [f"cache_{index}" for index in range(layers)]
        for name in self.names:
            self.register_buffer(name, torch.zeros(4))
        self.requires_grad_(False)

    def forward(self, x):
        for name in self.names:
            getattr(self, name).add_(1)
        return sum(self.weights) + x


@pytest.mark.parametrize("layers", [1, 24], ids=["few tensors", "many"])
@pytest.mark.parametrize(
    ("change", "subject"),
    [
        (lambda model: model.cache_0[:], "x"),
        (lambda model: setattr(model.weights[1], "data", model.cache_0), "weights"),
        (lambda model: model.weights[1].set_(model.cache_0) is None or None, "weights"),
    ],
    ids=["input", "data", "set_"],
)
def test_something_comes_to_overlap_a_buffer(layers, change, subject):
    def run(wrap):
        model, x = Cached(layers), torch.ones(4)
        call = wrap(model)
        for _ in range(10):
            call(x)
        given = change(model)
        return call(x if given is None else given)

    assert run(lambda model: torch.compile(model, backend="aot_eager")).equal(run(lambda m: m))
    (cause,) = guardkit.misses()[-1].causes
    assert subject in str(cause).partition("(memory)")[0]
    assert "cache_0, which the graph writes" in str(cause)
    assert "stock Dynamo would have missed" in cause.note


@pytest.mark.parametrize("is_sliced", [False, True], ids=["own buffers", "slices of one"])
def test_a_cache_is_guarded_without_python(is_sliced):
    guardkit.enable(strict=True)
    model, called = Cached(24), []
    for name, cache in zip(model.names, torch.zeros(24, 4), strict=True):
        setattr(model, name, cache if is_sliced else cache.clone())
    compiled = torch.compile(model.forward, backend="eager")
    for _ in range(20):
        compiled(torch.ones(4))
    (entry,) = cache_entries(Cached.forward)
    scope = {"self": model, "x": torch.ones(4)}
    sys.setprofile(lambda frame, event, _: event == "call" and called.append(frame.f_code))
    try:
        passes = entry.guard_manager.checker(scope)
    finally:
        sys.setprofile(None)
    assert passes
    assert [code for code in called if "guardkit" in Path(code.co_filename).parts[-3:]] == []
    assert not entry.guard_manager.checker({**scope, "x": model.cache_23[:]})


def _elements(tensor):
    start = tensor.data_ptr() // 4
    return set(range(start, start + 1 + (len(tensor) - 1) * tensor.stride(0)))


@pytest.mark.parametrize("count", [4, 70])
def test_the_verdict_is_that_of_comparing_every_pair(count):
    def write_half(tensors):
        torch._foreach_add_(tensors[: count // 2], 1)
        return torch.cat(tensors)

    def place(pools):
        stride = lambda index: 1 + index % 2
        return [
            pool[(start := rng.randrange(0, 60)) : start + 2 * stride(index) : stride(index)]
            for index, pool in enumerate(pools)
        ]

    rng, verdicts = random.Random(count), set()
    torch.compile(write_half, backend="eager")(place([memory(64) for _ in range(count)]))
    (entry,) = cache_entries(write_half)
    for _ in range(60):
        pools = [memory(64) for _ in range(rng.choice([1, count // 2, 2 * count]))]
        owners = rng.choices(range(len(pools)), k=count)
        tensors = place([pools[owner] for owner in owners])
        spans = list(map(_elements, tensors))
        is_free = not any(
            owners[i] in owners[: count // 2] and spans[i] & spans[j]
            for i in range(count)
            for j in range(i)
        )
        scope = {"tensors": tensors, "count": count}
        assert entry.guard_manager.checker(scope) == is_free
        assert entry.guard_manager.full_root.check(scope) == is_free
        verdicts.add(is_free)
    assert verdicts == {False, True}


def _drops_tangents(graph, _):
    """As generated code does."""
    return lambda *inputs: graph(*(each.detach() for each in inputs))


@pytest.mark.skipif(torch.__version__ < "2.14", reason="a new trace drops the tangent too")
@pytest.mark.parametrize("is_traced_inside", [False, True], ids=["traced outside", "inside"])
@pytest.mark.parametrize("dual", ["x", "weights[0]"])
def test_a_dual_tensor_follows_a_plain_one(dual, is_traced_inside):
    x, weights = memory(3), [torch.full((3,), 2.0)]
    compiled = torch.compile(lambda x: x * weights[0], backend=_drops_tangents)
    if not is_traced_inside:
        compiled(x)
    with forward_ad.dual_level():
        for _ in range(5):
            compiled(x)
        before = guardkit.stats()["entries"]
        if dual == "x":
            expected, x = weights[0], forward_ad.make_dual(x, torch.ones(3))
        else:
            expected, weights[0] = x, forward_ad.make_dual(weights[0], torch.ones(3))
        assert forward_ad.unpack_dual(compiled(x)).tangent.equal(expected)
    assert guardkit.stats()["entries"] <= before + 1
    assert f"{dual} (tangent): expected none" in str(guardkit.misses()[-1])


def test_plain_tensors_keep_their_graph_inside_a_dual_level():
    counter = CompileCounterWithBackend("eager")
    compiled = torch.compile(lambda x: x * x, backend=counter)
    compiled(memory())
    with forward_ad.dual_level():
        compiled(memory())
    assert counter.frame_count == 1


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.shift, self.steps = 1, [1]
        self.drop = nn.Dropout(1.0).eval()

    @torch.compiler.nested_compile_region
    def forward(self, x):
        return self.drop(x) + self.shift * len(self.steps) * getattr(self, "gain", 1)


LAYER_CHANGES = {
    "number": lambda layer: setattr(layer, "shift", 5),
    "list": lambda layer: layer.steps.append(1),
    "new attribute": lambda layer: setattr(layer, "gain", 3),
    "mode": lambda layer: layer.drop.train(),
    "child": lambda layer: setattr(layer, "drop", nn.Tanh()),
    "hook": lambda layer: layer.drop.register_forward_hook(lambda *args: args[2] + 1),
    "method": lambda layer: setattr(layer.drop, "forward", torch.neg),
}


@pytest.mark.parametrize("index", [0, 2])
@pytest.mark.parametrize("change", LAYER_CHANGES)
def test_each_layer_of_a_region_is_guarded(change, index):
    model, x = nn.Sequential(Layer(), Layer(), Layer()), torch.ones(2)
    compiled = torch.compile(model, backend="eager", fullgraph=True)
    before = compiled(x)
    LAYER_CHANGES[change](model[index])
    assert not model(x).equal(before)
    assert compiled(x).equal(model(x))


def test_equal_layers_of_a_region_still_share_one_subgraph():
    counter = CompileCounterWithBackend("eager")
    torch.compile(nn.Sequential(*(Layer() for _ in range(10))), backend=counter)(torch.ones(2))
    (graph,) = counter.graphs
    calls = [node for node in graph.graph.nodes if "invoke_subgraph" in str(node.target)]
    assert len(calls) == 10
    assert len({call.args[1] for call in calls}) == 1
