"""What the tests of guard checking have in common."""

import collections
import itertools
import subprocess
import sys
import textwrap

import pytest
import torch

import guardkit
from guardkit._direct import versions


class Totals:
    """guardkit.stats(), counted from when this was made."""

    def __init__(self):
        self._start = guardkit.stats()

    def __getitem__(self, name):
        return guardkit.stats()[name] - self._start[name]

    @property
    def left_to_dynamo(self):
        now, start = (
            collections.Counter(s["left_to_dynamo"]) for s in (guardkit.stats(), self._start)
        )
        return dict(now - start)


class Backend:
    """Counts graphs, and runs them as they are or through another backend."""

    def __init__(self, inner="eager"):
        self.graphs = 0
        self._inner = torch._dynamo.lookup_backend(inner)

    def __call__(self, graph, example_inputs, **_):
        self.graphs += 1
        return self._inner(graph, example_inputs)


def without_dict_tags():
    """Turns off the shortcuts by which stock misses changes that its own guards describe."""
    return torch._dynamo.config.patch(
        use_recursive_dict_tags_for_guards=False, skip_tensor_guards_with_matching_dict_tags=False
    )


def in_both_modes(names, every):
    """Parameters (name, verify). Without verify, `make test` runs one name in `every`."""
    return [pytest.param(name, True, id=f"{name}-verified") for name in names] + [
        pytest.param(name, False, id=f"{name}-direct", marks=[pytest.mark.programs] * bool(rest))
        for name, rest in zip(names, itertools.cycle(range(every)))
    ]


def assert_went_direct(calls):
    assert calls > 0 or versions.lacking()


def assert_like_stock(program, inner="eager", strict=False, verify=True, goes_direct=True):
    """`program(backend)` gives the same result and graphs as under stock.

    Verify mode sends every call the ordinary way. Without it some must go direct, if `goes_direct`.
    """
    outcomes = []
    for is_stock in (True, False):
        torch._dynamo.reset()
        torch.manual_seed(0)
        totals, backend = Totals(), Backend(inner)
        guardkit.disable() if is_stock else guardkit.enable(verify=verify, strict=strict)
        try:
            with without_dict_tags():
                outcomes.append((program(backend), backend.graphs))
        finally:
            guardkit.disable()
    (expected, stock_graphs), (actual, graphs) = outcomes
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, equal_nan=True)
    assert graphs == stock_graphs > 0, (graphs, stock_graphs, *map(str, guardkit.misses()[-1:]))
    assert totals.left_to_dynamo == {}
    assert totals["entries"] > 0
    if goes_direct and not verify:
        assert_went_direct(totals["direct_calls"])
    return totals


def run_python(source, **options):
    """Run `source` in a new interpreter, which must succeed, and return what it did."""
    command = [sys.executable, "-X", "faulthandler", "-c", textwrap.dedent(source)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done


def cache_entries(function):
    return torch._dynamo.eval_frame._debug_get_cache_entry_list(function.__code__)
