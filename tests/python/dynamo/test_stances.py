"""Stock learns from every failure of its tree. Without verify mode that tree hardly runs."""

import contextlib
import dataclasses
import itertools
import random
import types

import pytest
import torch

import guardkit
from guardkit._dynamo import full_tree
from guardkit._dynamo.selftest import Compiled

X = torch.ones(1)


def skipping():
    return torch.compiler.set_stance(skip_guard_eval_unsafe=True)


def step(x, name, training):
    return x * len(name) if training else x - 100


TRAIN, EVALUATE = (X, "abc", True), (X, "", False)


def test_skipping_guards_keeps_those_that_failed_in_calls_that_hit(enabled):
    compiled = Compiled(step)
    for args in (TRAIN, EVALUATE, TRAIN, (X.double(), "", False)):
        compiled(*args)
    with skipping():
        assert [compiled(*args) for args in (EVALUATE, TRAIN) * 2] == [-99, 3] * 2
        with pytest.raises(RuntimeError, match="skip_guard_eval_unsafe"):
            compiled(X, "abcd", True)


def test_skipping_guards_ignores_a_change_to_what_all_entries_guard_alike(enabled):
    settings = types.SimpleNamespace(offset="a")

    def shifted(x, name, training):
        return step(x, name, training) + len(settings.offset)

    compiled = Compiled(shifted)
    for args in (TRAIN, EVALUATE):
        compiled(*args)
    settings.offset = "bb"
    with skipping():
        assert [compiled(*args) for args in (TRAIN, EVALUATE) * 2] == [4, -98] * 2
        with pytest.raises(RuntimeError, match="skip_guard_eval_unsafe"):
            compiled(X.double(), "", False)
    assert (compiled(*TRAIN), compiled.graphs) == (5, 3)


@pytest.mark.parametrize("served", list(itertools.product([False, True], repeat=2))[1:])
def test_skipping_guards_among_entries_of_which_dynamo_checks_some(served, totals):
    compiled = Compiled(step)
    for args, is_served in zip((TRAIN, EVALUATE), served, strict=True):
        guardkit.enable() if is_served else guardkit.disable()
        compiled(*args)
    with skipping():
        assert [compiled(*args) for args in (TRAIN, EVALUATE) * 2] == [3, -99] * 2


def test_skipping_guards_tells_apart_values_that_are_spelled_alike(enabled):
    @dataclasses.dataclass(frozen=True)
    class Setting:
        value: int = dataclasses.field(repr=False)

    def add(x, name, setting):
        return x + (len(name) if setting.value else 10)

    torch.utils._pytree.register_constant(Setting)
    try:
        compiled, calls = Compiled(add), [(X, "abc", Setting(1)), (X, "", Setting(0))]
        for args in calls:
            compiled(*args)
        with skipping():
            assert [compiled(*args) for args in calls * 2] == [4, 11] * 2
    finally:
        torch.utils._pytree._deregister_pytree_node(Setting)


def test_skipping_guards_picks_the_right_graph_after_any_warm_up(totals):
    settings = types.SimpleNamespace(unused="a")

    def branch(x, a, box, mode):
        x = x + 0 * len(settings.unused)
        if mode == "a":
            return x * len(a)
        return x + len(box.extra) if hasattr(box, "extra") else x - len(mode)

    boxes = types.SimpleNamespace(), types.SimpleNamespace(extra=[1, 2])
    calls = [(X, *rest) for rest in itertools.product(("p", "qq"), boxes, ("a", "bb"))]
    guardkit.enable()
    for seed in range(3):
        compiled, order = Compiled(branch), random.Random(seed)
        for args in order.sample(calls, len(calls)):
            compiled(*args)
        for suffix in ("", "a"):
            settings.unused += suffix
            with skipping():
                assert all(compiled(*args) == branch(*args) for args in order.choices(calls, k=40))


@pytest.mark.parametrize(
    "functions", [contextlib.nullcontext, torch._C.DisableTorchFunctionSubclass]
)
@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
def test_a_guard_that_would_raise_on_an_unused_argument_is_a_miss(enabled, functions):
    compiled = Compiled(lambda x, mode, t: x * t if mode == "use" else x + len(mode))
    nested = torch.nested.nested_tensor([X, X])
    with functions():
        was_enabled = torch._C._is_torch_function_enabled()
        for _ in range(3):
            compiled(X, "skip", X.clone()), compiled(X, "use", X.clone())
        assert [compiled(X, "other", nested) for _ in range(2)] == [6, 6]
        with skipping():
            assert [compiled(X, "use", X.clone()), compiled(X, "other", nested)] == [1, 6]
        assert torch._C._is_torch_function_enabled() == was_enabled
        assert not torch._C._is_torch_function_all_disabled()


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
def test_a_tree_that_raises_is_left_as_it_was(enabled):
    compiled, y = Compiled(lambda x, y: x + y), X.clone()
    compiled(X, y)
    root, nested = compiled.guards().full_root, torch.nested.nested_tensor([X, X])
    for raising in ({"x": X, "y": nested}, {"x": nested, "y": y}):
        assert not full_tree.check(root, raising)
        assert full_tree.check(root, {"x": X, "y": y})
        assert not compiled.guards().check_verbose(raising).result
        assert full_tree.check(root, {"x": X, "y": y})
    assert torch._C._is_torch_function_enabled()
