"""Where a direct call reads a tensor's memory itself, it gets the answer that PyTorch gives."""

import random

import pytest
import torch
from torch.overrides import TorchFunctionMode

import guardkit
from direct_support import Spy, direct_calls, fresh, needs_direct_calls, through_aot, warm
from guardkit import _guards
from harness import cache_entries

pytestmark = needs_direct_calls


def history():
    """Which of many entries each call runs, and their order. Some share sizes, and one has any."""
    torch._dynamo.reset()
    spy, function, generator = Spy(), fresh(lambda x, y: x + y.sum()), random.Random(0)
    compiled, steps = torch.compile(function, backend=spy, dynamic=False), []
    for step in range(120):
        x = torch.ones(generator.randrange(2, 6), dtype=torch.int64 if step > 60 else None)
        x = x.float() if step % 2 else x
        if step == 90:
            x = torch.ones(9)
            torch._dynamo.mark_dynamic(x, 0)
        compiled(x, torch.ones(generator.randrange(2, 4)) if step != 90 else torch.ones(2))
        order = [each.compile_id.frame_compile_id for each in cache_entries(function)]
        steps.append((spy.runs[-1], order))
    return steps


@torch._dynamo.config.patch(recompile_limit=32)
def test_a_long_list_of_entries_is_searched_as_stock_searches_it(totals):
    expected = history()
    assert len(expected[60][1]) == 8
    guardkit.enable()
    assert history() == expected
    assert totals["direct_calls"] == len(expected) - totals["entries"]


def write(x):
    return x.add_(1) * 2


def without_writing(_graph, _example_inputs):
    return lambda x: [x * 2]


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("kind", [torch.Tensor.clone, lambda x: x[:2], torch.nn.Parameter])
def test_a_write_counts_once_for_a_tensor_and_its_base(direct, mode, kind):
    base = torch.ones(3)
    x = kind(base)
    with mode():
        compiled = torch.compile(fresh(write), backend=through_aot(without_writing))
        compiled(x)
        ordinary = x._version, base._version
        with direct_calls(1):
            compiled(x)
    assert (x._version, base._version) == tuple(2 * each for each in ordinary)


def test_an_inference_tensor_has_no_version_to_increment(direct):
    with torch.inference_mode():
        x = torch.zeros(3)
        warm(torch.compile(fresh(write), backend="aot_eager"), x)
    assert torch.equal(x, torch.full((3,), 4.0))


def test_a_size_is_what_the_method_returns(direct):
    class Seven(TorchFunctionMode):
        def __torch_function__(self, *_):
            return 7

    plain, overridden = torch.ones(2, 3), torch.ones(2, 3)
    overridden.size = lambda _: 5
    subclass = plain.as_subclass(type("Own", (torch.Tensor,), {"size": lambda *_: 6}))
    sizes = [_guards.tensor_size(each, 1) for each in (plain, overridden, subclass)]
    with Seven():
        sizes.append(_guards.tensor_size(plain, 1))
    assert (sizes, _guards.tensor_size(plain, -2)) == ([3, 5, 6, 7], 2)
    with pytest.raises(IndexError):
        _guards.tensor_size(plain, 2)
