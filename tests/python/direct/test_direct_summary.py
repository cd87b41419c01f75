"""summary() says whether a function's calls go direct, and if not, why and what would help."""

import re
from pathlib import Path

import pytest
import torch
from torch import nn

import guardkit
from direct_support import needs_direct_calls, warm
from guardkit._dynamo_reports.obstacles import OBSTACLES

pytestmark = needs_direct_calls

X = torch.arange(3.0)


def summary_of(name):
    [function] = [each for each in guardkit.summary().functions if each.function.endswith(name)]
    return function


def test_follows_the_latest_call(direct):
    class Hooked(nn.Module):
        def forward(self, x):
            return x * 2

    module = Hooked()
    compiled = torch.compile(module, backend="eager")
    compiled(X)
    assert "no call has hit" in str(summary_of("Hooked.forward"))
    compiled(X), compiled(X)
    function = summary_of("Hooked.forward")
    assert (function.direct, function.direct_calls, function.hits) == (True, 2, 2)
    assert "Calls go direct." in str(function)
    with module.register_forward_hook(lambda *_: None):
        compiled(X)
    function = summary_of("Hooked.forward")
    assert (function.direct, function.direct_calls, function.hits) == (False, 2, 3)
    assert re.search("do not go direct: .* has hooks.* would help: remove them", str(function))
    torch._dynamo.reset()
    assert summary_of("Hooked.forward") == function


def test_the_remedy_for_hooks_works(direct):
    module = nn.Identity()
    module.register_forward_hook(lambda _, __, result: result + 1)
    assert torch.equal(warm(torch.compile(lambda x: module(x), backend="eager"), X)(X), X + 1)


@pytest.mark.parametrize(
    ("options", "words"), [({"direct": False}, "without direct"), ({"verify": True}, "verify mode")]
)
def test_names_the_option_that_is_in_the_way(totals, options, words):
    def with_options(x):
        return x + 1

    guardkit.enable(**options)
    compiled = torch.compile(with_options, backend="eager")
    compiled(X), compiled(X)
    assert words in summary_of("with_options").direct_reason


def test_says_what_a_direct_call_still_runs(direct):
    def needs_gradients(x):
        return x * 2

    warm(torch.compile(needs_gradients, backend="aot_eager"), X.clone().requires_grad_())
    assert "Calls go direct, but AOTAutograd's wrapper is run" in str(summary_of("needs_gradients"))


def test_says_that_a_callee_is_a_frame_of_its_own(direct):
    def not_inlined(x):
        x = x + 1
        torch._dynamo.graph_break()
        return x

    warm(torch.compile(lambda x: not_inlined(x * 2) + 1, backend="eager"), X)
    assert "inside another compiled function" in summary_of("<locals>.not_inlined").direct_reason


def test_every_obstacle_of_the_c_code_has_its_words():
    header = (Path(__file__).parents[3] / "python/native/direct/bindings.h").read_text()
    keys = re.findall(r"X\((\w+)\)", header.partition("GKPY_OBSTACLES(X)")[2].partition("\n\n")[0])
    assert keys
    assert set(keys) <= set(OBSTACLES)
