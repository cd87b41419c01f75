"""A dispatcher's misses in every report, and the examples of the guide."""

import json
import re
import runpy
import subprocess
import sys
import types
from pathlib import Path

import pytest
import torch

import guardkit
from guardkit import jit
from jit_support import Probe

ROOT = Path(__file__).parents[3]


def last_causes():
    return [str(cause) for cause in guardkit.misses()[-1].causes]


def summary_of(function):
    return next(each for each in guardkit.summary().functions if each.name == function.__qualname__)


class Thing:
    pass


def is_small(n):
    return n < 10


@pytest.mark.parametrize(
    ("guard", "before", "after", "cause"),
    [
        (lambda t, x: x.constant(), 1, "1", "x: expected 1, got '1'"),
        (lambda t, x: x.constant(), "a", None, "x: expected 'a', got None"),
        (lambda t, x: x.constant(), {"a": [1]}, {"a": [2]}, "x['a'][0]: expected 1, got 2"),
        (lambda t, x: x.type(), 1, 1.0, "x (type): expected class int, got class float"),
        (lambda t, x: x.length(), "a", "ab", "x (length): expected 1, got 2"),
        (lambda t, x: x.test(is_small), 1, 11, "x (test): expected is_small(x), got 11"),
        (lambda t, x: x.contains(1), {}, {1: 1}, "x (key 1): expected absent, got present"),
        (lambda t, x: x.has_attr("real"), 1, "", "x.real: expected to exist, got nothing"),
        (
            lambda t, x: x.identity(),
            Thing(),
            Thing(),
            "x (identity): expected <Thing object>, got another <Thing object>",
        ),
        (
            lambda t, x: t.guard((x.item(0) + 1) * 2 > x.item(1) - (x.item(0) - 1)),
            (1, 2),
            (1, 9),
            "x[0] (condition): expected (x[0] + 1) * 2 > x[1] - (x[0] - 1), got x[0] = 1, x[1] = 9",
        ),
        (
            lambda t, x: t.guard(x == "a"),
            "a",
            "b",
            "x (condition): expected (x == 'a'), got x = 'b'",
        ),
    ],
)
def test_each_guard_explains_itself(guard, before, after, cause):
    probe = Probe(guard)
    probe(before)
    probe(after)
    assert last_causes() == [cause]


def test_a_miss_has_every_cause_the_traced_stack_and_the_changes():
    settings = types.SimpleNamespace(gain=1)

    def program(n):
        pass

    def build(trace, n):
        with trace.frame(__file__, 1, "outer"), trace.frame("inner.txt", 7, "inner"):
            trace.root(settings, "settings").attr("gain").constant()
        trace.guard(trace.arg("n") % 2 == 0)
        return program

    dispatcher = jit.Dispatcher(build, wraps=program)
    for n in (2, 4, 6):
        dispatcher(n)
    settings.gain = 2
    with pytest.raises(guardkit.RecompileError), guardkit.no_recompiles():
        dispatcher(3)
    miss = guardkit.misses()[-1]
    gain, parity = miss.causes
    assert (miss.name, miss.line) == (program.__qualname__, program.__code__.co_firstlineno)
    assert [(at.line, at.function) for at in gain.stack] == [(1, "outer"), (7, "inner")]
    assert gain.stack[0].text == f'"""{__doc__}"""'
    assert [at.text for at in parity.stack] == ['trace.guard(trace.arg("n") % 2 == 0)']
    assert miss.caller.text == "dispatcher(3)"
    assert {change.after for change in miss.changes} == {"2", "n % 2 != 0"}
    totals = summary_of(program)
    assert (totals.entries, totals.hits, totals.misses) == (2, 2, 1)


def test_an_entry_that_went_with_its_object_says_so():
    probe = Probe(lambda trace, x: x.identity() is None)
    probe(Thing())
    probe(Thing())
    assert last_causes() == ["x (invalidated): <Thing object> was freed"]


def test_calls_past_the_limit_are_counted():
    def limited(trace, n):
        trace.arg("n").constant()
        return abs

    dispatcher = jit.Dispatcher(limited, limit=1, fallback=abs)
    assert [dispatcher(n) for n in range(30)] == list(range(30))
    totals = summary_of(limited)
    assert (totals.entries, totals.eager_fallbacks, totals.limit) == (1, 29, "its limit of 1")
    assert "It reached its limit of 1" in str(guardkit.misses()[-1])


def test_torch_compile_leaves_a_miss_alone(totals):
    traced = []

    def backend(graph, _):
        traced.extend(node.name for node in graph.graph.nodes)
        return graph

    @jit.Dispatcher
    def scale(trace, x, factor):
        trace.arg("x").array()
        factor = trace.arg("factor").constant()
        x.sin()
        return lambda x, _: x * factor

    compiled = torch.compile(lambda x, factor: scale(x, factor).neg(), backend=backend)
    assert [compiled(torch.ones(1), factor).item() for factor in (2, 3, 2)] == [-2, -3, -2]
    assert "neg" in traced and "sin" not in traced


def run(*arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


WITHOUT_LIBRARIES = """
import runpy, sys

class Absent:
    def find_spec(name, *_):
        assert name not in ("torch", "numpy"), name

sys.meta_path.insert(0, Absent)
runpy.run_module("guardkit", run_name="__main__", alter_sys=True)
"""


def test_the_guide_shows_its_example_which_runs_without_pytorch(tmp_path):
    report, page = tmp_path / "report.json", tmp_path / "report.html"
    options = "--json", report, "--html", page
    output = run("-c", WITHOUT_LIBRARIES, "run", *options, "examples/specializer.py")
    guide = (ROOT / "docs/jit.md").read_text()
    assert f"```text\n{output}```" in guide.replace(
        "text\n$ python examples/specializer.py", "text"
    )
    first, second = json.loads(report.read_text())["compilations"]
    assert [each["source"] for each in first["guards"]] == ["digits", "tax", "tax.__code__", "VAT"]
    assert second["miss"]["causes"][0]["stack"][-1]["text"] == "return amount * VAT"
    assert "return amount * VAT" in page.read_text()

    source = re.sub(r"\s", "", (ROOT / "examples/specializer.py").read_text())
    excerpts = re.findall(r"```python\n# From examples/specializer.py\n(.*?)```", guide, re.DOTALL)
    assert excerpts and all(re.sub(r"\s", "", each) in source for each in excerpts)


def test_the_example_of_a_cuda_graph_captures_again_when_it_must(capsys):
    runpy.run_path(ROOT / "examples/cuda_graph.py", run_name="__main__")
    in_place, moved, hooked = capsys.readouterr().out.split("After ")[1:]
    assert "Capturing" not in in_place
    assert "0.weight (address)" in moved
    assert "2._forward_hooks" in hooked
