"""The misses that lead to no compilation, or whose entries guardkit did not see made."""

import gc
import weakref

import pytest
import torch
from torch._dynamo.package import CompilePackage
from torch.utils._python_dispatch import TorchDispatchMode

import guardkit
from harness import Backend
from report_support import compiled, heard

pytestmark = pytest.mark.usefixtures("reported")

X = torch.ones(2)


def scale(x, tag):
    return x * len(tag)


def row(name):
    [found] = [each for each in guardkit.summary().functions if each.name.endswith(name)]
    return found


def test_every_call_past_the_limit_is_counted_and_the_first_are_explained(reported):
    def limited(x, tag):
        return x * len(tag)

    run = compiled(limited, backend=(backend := Backend()))
    with torch._dynamo.config.patch(recompile_limit=2), heard() as misses:
        for length in range(1, 43):
            assert run(X, "a" * length)[0] == length
    assert run(X, "")[0] == 0  # As in stock, a higher limit does not undo it.
    assert (reported["recompiles"], reported["eager_fallbacks"], backend.graphs) == (1, 41, 2)
    assert [at for at, miss in enumerate(misses) if miss.causes] == [*range(11), 16, 32]
    assert "It reached recompile_limit" in str(misses[-1])
    hits = row("limited").hits
    run(X, "a")
    assert (row("limited").hits, row("limited").misses) == (hits + 1, 42)
    assert "41 calls fell back to eager" in str(row("limited"))
    torch._dynamo.reset()
    run(X, "b")
    assert backend.graphs == 3


def test_fallbacks_that_nobody_listens_for_are_counted(reported):
    def unheard(x, tag):
        return x * len(tag)

    run = compiled(unheard)
    with torch._dynamo.config.patch(recompile_limit=1):
        for tag in "a" + "b" * 20:
            run(X, tag)
    assert reported["eager_fallbacks"] == row("unheard").eager_fallbacks == 20
    assert row("unheard").misses == 20


def test_the_eager_stance_reports_its_fallbacks_and_serves_as_stock_does(reported):
    graphs = []

    def backend(graph, _):
        return lambda *args: graphs.append(graph) or graph(*args)

    compiled(scale, backend=backend)(X, "a")
    choose, other = torch._dynamo.eval_frame._callback_from_stance, compiled(scale)
    with torch.compiler.set_stance("eager_on_recompile"), heard() as misses:
        other(X, "a")  # Under this stance, an entry of any backend serves.
        assert other(X, "bb")[0] == 2
        compiled(lambda x: x + 1)(X)
    assert torch._dynamo.eval_frame._callback_from_stance is choose
    assert (len(graphs), reported["entries"], reported["eager_fallbacks"]) == (2, 1, 2)
    assert [(miss.outcome, miss.entries) for miss in misses] == [("eager", 1), ("eager", 0)]
    assert str(misses[0].causes[0]) == "tag: expected 'a', got 'bb'"


def test_explaining_a_call_does_not_prolong_the_life_of_its_arguments():
    run = compiled(scale)
    run(X, "a")
    gc.disable()
    try:
        with torch.compiler.set_stance("eager_on_recompile"), heard() as misses:
            reference = weakref.ref(x := torch.ones(3))
            run(x, "a")
            del x
            assert reference() is None
    finally:
        gc.enable()
    assert misses[0].causes[0].remedy


def test_the_failing_stance_reports_its_refusals(reported):
    run = compiled(scale)
    run(X, "a")
    with torch.compiler.set_stance("fail_on_recompile"), heard() as misses:
        run(X, "a")
        with pytest.raises(RuntimeError, match="Detected recompile"):
            run(X.double(), "bb")
    [miss] = misses
    assert (miss.outcome, sorted(cause.source for cause in miss.causes)) == (
        "refused",
        ["tag", "x"],
    )
    assert (reported["recompiles"], reported["eager_fallbacks"]) == (0, 0)
    assert "raised instead of being served" in str(guardkit.summary())


def test_a_frame_that_dynamo_will_not_compile_again_is_a_fallback():
    class Plain(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            return operator(*args, **(kwargs or {}))

    run = compiled(scale)
    run(X, "a")
    with heard() as misses, Plain():
        run(X, "a")
    [miss] = [miss for miss in misses if miss.function == "scale"]
    assert miss.outcome == "eager"
    assert "DispatchKeySet" not in str(miss)


def test_a_function_that_is_disabled_without_its_callees_stays_so():
    @torch.compiler.disable(recursive=False)
    def skipped(x):
        return x + torch.compiler.is_compiling()

    assert compiled(lambda x: skipped(x))(X)[0] == 1


def test_a_function_that_was_compiled_ahead_of_time_reports_its_refusals():
    with torch._dynamo.config.patch(enable_aot_compile=True):
        run = compiled(scale, fullgraph=True).aot_compile(((X, "a"), {}))
    with heard() as misses:
        run(X, "a")
        with pytest.raises(RuntimeError, match="GuardManager check failed"):
            run(torch.ones(3), "a")
    [miss] = misses
    assert (miss.outcome, str(miss.causes[0])) == ("refused", "x (shape): expected [2], got [3]")


def loaded(x, tag):
    return x * len(tag)


def test_an_entry_that_was_loaded_is_explained_when_it_misses():
    package = CompilePackage(loaded)
    torch._dynamo.optimize("eager", package=package)(loaded)(X, "a")
    backends = {
        name: torch._dynamo.precompile_context.EagerCacheArtifact(name, graph)
        for name, graph in package.cached_backends.items()
    }
    saved = package.cache_entry()
    torch._dynamo.reset()
    (package := CompilePackage(loaded, saved)).install(backends)
    try:
        with heard() as misses:
            compiled(loaded)(X, "a")
            compiled(loaded)(X.double(), "a")
    finally:
        package.uninstall()
    [miss] = misses
    assert (miss.nearest, miss.causes[0].topic) == ("loaded-0", "x (dtype)")


def test_what_was_compiled_before_enable_gives_no_all_clear():
    def early(x, tag):
        return x * len(tag)

    guardkit.disable()
    run = compiled(early)
    with torch._dynamo.config.patch(recompile_limit=2):
        for tag in "abc":
            run(X, tag)
        guardkit.enable()
        guardkit.enable()
        assert (row("early").entries, row("early").earlier_entries) == (2, 2)
        assert "compiled before enable()" in guardkit.summary().totals
        with heard() as misses:
            for tag in "ade":
                run(X, tag)
    assert [miss.outcome for miss in misses] == ["eager", "eager"]
    assert "tag == 'b'" in str(misses[0])


def past_its_limit(x, tag):
    return x * len(tag) + torch.compiler.is_compiling()


def skipped_once_it_breaks_in_a_loop(x, tag):
    for _ in range(tag == "b"):
        torch._dynamo.graph_break()
    return x + torch.compiler.is_compiling()


@pytest.mark.parametrize(
    ("function", "limit", "values", "outcomes"),
    [(past_its_limit, 1, [2, 1], ["eager"]), (skipped_once_it_breaks_in_a_loop, 8, [1, 1], [])],
)
def test_enable_does_not_undo_what_dynamo_has_decided(function, limit, values, outcomes):
    guardkit.disable()
    run = compiled(function, backend=(backend := Backend()))
    with torch._dynamo.config.patch(recompile_limit=limit):
        run(X, "a"), run(X, "b")
    guardkit.enable()
    with heard() as misses:
        assert [run(X, tag)[0] for tag in "ac"] == values
    assert (backend.graphs, [miss.outcome for miss in misses]) == (1, outcomes)
