"""A direct call takes the entry that Dynamo would, and leaves Dynamo's order as Dynamo would."""

import gc
import inspect
import random

import pytest
import torch
from torch._C._dynamo import eval_frame as native
from torch._C._dynamo.eval_frame import _set_lru_cache
from torch._dynamo import eval_frame
from torch._dynamo.guards import GuardBuilder, GuardManagerWrapper

import guardkit
from direct_support import Spy, direct_calls, fresh, needs_direct_calls, warm
from harness import cache_entries

pytestmark = needs_direct_calls

X = torch.arange(3.0)


def double(x):
    return x * 2


def history(reorders):
    """Which graph each of many calls runs, and Dynamo's order after it. Entries overlap."""
    torch._dynamo.reset()
    spy, function, steps = Spy(), fresh(lambda x, flag: x * 2 if flag else x + 1), []
    compiled, generator = torch.compile(function, backend=spy), random.Random(0)
    _set_lru_cache(reorders)
    try:
        for size in (3, 4, 1, *generator.choices((1, 3, 4, 5), k=60)):
            is_ordinary = generator.random() < 0.2
            native.set_guard_complete_hook((lambda hit: hit) if is_ordinary else None)
            compiled(torch.ones(size), generator.random() < 0.5)
            order = [each.compile_id.frame_compile_id for each in cache_entries(function)]
            steps.append((spy.runs[-1], order))
    finally:
        _set_lru_cache(True)
        native.set_guard_complete_hook(None)
    return steps


@pytest.mark.parametrize("reorders", [True, False])
def test_chooses_and_reorders_as_stock_does(totals, reorders):
    expected = history(reorders)
    guardkit.enable()
    assert history(reorders) == expected
    assert totals["direct_calls"] > 30
    guardkit.enable(verify=True)
    assert history(reorders) == expected


def test_counts_what_the_ordinary_way_counts(totals):
    def counted(**options):
        guardkit.enable(**options)
        compiled = torch.compile(fresh(double), backend="eager", dynamic=False)
        before = guardkit.stats()["misses"]
        for size in (2, 3, 4) * 3:
            compiled(torch.ones(size))
        return guardkit.stats()["misses"] - before

    assert counted() == counted(direct=False) > 0


def test_uses_only_the_entries_of_its_own_backend(direct):
    function, spies = fresh(double), (Spy(), Spy())
    first, second = (warm(torch.compile(function, backend=spy), X) for spy in spies)
    with direct_calls(3):
        first(X), second(X), first(X)
    assert [len(spy.runs) for spy in spies] == [6, 5]


def test_an_entry_that_stock_compiled_comes_first(totals):
    spy = Spy()
    compiled = torch.compile(fresh(double), backend=spy)
    guardkit.enable()
    warm(compiled, X)
    guardkit.disable()
    compiled(torch.ones(4))
    with direct_calls(0):
        compiled(X)
    assert spy.runs[-1] == 1


@pytest.mark.skipif(
    "isolate_recompiles" not in inspect.signature(torch.compile).parameters, reason="new in 2.14"
)
def test_isolated_regions_keep_to_their_own_entries(direct):
    def broken(x):
        x = x + 1
        torch._dynamo.graph_break()
        return x * 2

    spy = Spy()
    first, second = (
        warm(torch.compile(broken, backend=spy, isolate_recompiles=True), X) for _ in range(2)
    )
    spy.runs.clear()
    with direct_calls(2):
        first(X), second(X)
    assert spy.runs == [0, 1, 2, 3]


def test_a_precompiled_entry_comes_first(direct):
    function = fresh(double)
    compiled = warm(torch.compile(function, backend="eager"), X)
    guards, other = GuardManagerWrapper(), fresh(lambda x: x).__code__
    native._load_precompile_entry(function.__code__, guards, other)
    assert compiled(X) is X
    native._reset_precompile_entries(function.__code__)
    assert torch.equal(warm(compiled, X)(X), X * 2)


def test_code_that_dynamo_skips_runs_as_it_is(direct):
    spy, function = Spy(), fresh(double)
    compiled = warm(torch.compile(function, backend=spy), X)
    eval_frame.skip_code(function.__code__)
    spy.runs.clear()
    compiled(X)
    assert spy.runs == []


def test_entries_go_on_hitting_past_the_recompile_limit(direct):
    spy = Spy()
    compiled = torch.compile(fresh(double), backend=spy, dynamic=False)
    with torch._dynamo.config.patch(recompile_limit=2):
        for size in range(2, 6):
            compiled(torch.ones(size))
    with direct_calls(1):
        assert torch.equal(compiled(torch.ones(5)), torch.full((5,), 2.0))
        compiled(torch.ones(2))
    assert spy.runs == [0, 1, 0]


@pytest.mark.parametrize("forget", [lambda _: torch._dynamo.reset(), eval_frame.remove_from_cache])
def test_an_entry_that_was_removed_is_not_run(direct, forget):
    spy, function = Spy(), fresh(double)
    compiled = warm(torch.compile(function, backend=spy), X)
    kept = cache_entries(function)[0].guard_manager
    forget(function)
    compiled(X)
    assert spy.runs[-1] == 1
    assert cache_entries(function)[0].guard_manager is not kept


def test_an_entry_whose_object_has_died_is_passed_over(direct):
    def make(factor):
        return type("Kind", (), {"factor": factor})

    compiled = torch.compile(lambda x, kind: x * kind.factor, backend="eager")
    kept = make(2)
    warm(compiled, X, kept)
    warm(compiled, X, make(3))
    gc.collect()
    assert torch.equal(warm(compiled, X, make(4))(X, kept), X * 2)


class Resetter:
    """Removes a function's entries, once, when it is next called."""

    code = None

    def __call__(self, *_):
        if self.code:
            native.reset_code(vars(self).pop("code"))
            gc.collect()
        return True


def test_survives_a_reset_by_a_guard(direct, monkeypatch):
    reset, function, tensor_match = Resetter(), fresh(double), GuardBuilder.TENSOR_MATCH

    def with_reset(builder, guard, *args, **keywords):
        tensor_match(builder, guard, *args, **keywords)
        builder.get_guard_manager(guard).add_lambda_guard(reset, ["reset"], None)

    monkeypatch.setattr(GuardBuilder, "TENSOR_MATCH", with_reset)
    spy = Spy()
    compiled = warm(torch.compile(function, backend=spy), X)
    reset.code = function.__code__
    assert torch.equal(compiled(X), X * 2)
    assert spy.runs[-1] == 1


def test_survives_a_reset_by_the_graph(direct):
    def broken(x):
        x = x + 1
        torch._dynamo.graph_break()
        return x * 2

    reset = Resetter()
    compiled = warm(torch.compile(broken, backend=Spy(reset)), X)
    reset.code = broken.__code__
    with direct_calls(1):
        assert torch.equal(compiled(X), X * 2 + 2)
    assert reset.code is None
