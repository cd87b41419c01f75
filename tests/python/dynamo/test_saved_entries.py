"""Entries that one process compiles and saves, and another loads, are checked like any other."""

import pytest

from harness import run_python

PROGRAM = """
import torch
import guardkit

class Scaled(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear, self.mode = torch.nn.Linear(8, 8), "ab"

    def forward(self, x):
        return self.linear(x) * len(self.mode)

def apply(model, x):
    return model(x) + 1

def assert_served(function):
    hits = guardkit.stats()
    for _ in range(6):
        torch.testing.assert_close(function(model, x), apply(model, x))
    now = guardkit.stats()
    assert now["witness_hits"] + now["plan_runs"] >= hits["witness_hits"] + hits["plan_runs"] + 6
    assert now["left_to_dynamo"] == {}, now

def assert_said_to_be_loaded():
    (function,) = guardkit.summary().functions
    if guardkit.stats()["features"]["direct"]:
        assert not function.direct and "ahead of time" in function.direct_reason, function

def assert_refused(function, reason, *args):
    try:
        function(*args)
    except RuntimeError as error:
        assert reason in str(error) and type(error) is not guardkit.DisagreementError, error
    else:
        raise AssertionError(f"a stale entry ran in spite of {reason}")

def assert_changes_are_refused(function):
    assert_refused(function, "dtype mismatch", model, x.double())
    model.mode = "abc"
    assert_refused(function, "mode", model, x)

torch.set_grad_enabled(False)
guardkit.enable(verify=True)
model, x = Scaled(), torch.randn(2, 8)
"""


@pytest.fixture
def run_step(tmp_path, monkeypatch):
    """Runs a step in a process of its own. What it compiles comes from a module, as it must."""
    (tmp_path / "program.py").write_text(PROGRAM)
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "cache"))

    def run(*lines):
        imports = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); from program import *"
        run_python("\n".join([imports, *lines]))

    return run


@pytest.mark.programs
def test_ahead_of_time_compilation(run_step, tmp_path):
    path = repr(str(tmp_path / "saved"))
    run_step(
        "torch._dynamo.config.enable_aot_compile = True",
        "compiled = torch.compile(apply, fullgraph=True, backend='aot_eager')",
        "function = compiled.aot_compile(((model, x), {}))",
        "assert_served(function)",
        f"function.save_compiled_function({path})",
    )
    run_step(
        f"function = torch.compiler.load_compiled_function(open({path}, 'rb'))",
        "assert_served(function)",
        "assert_said_to_be_loaded()",
        "assert_changes_are_refused(function)",
    )


@pytest.mark.programs
def test_precompile_caching(run_step):
    start = "torch._dynamo.config.caching_precompile = True"
    run_step(
        start,
        "from torch._dynamo.package import CompilePackage, DynamoCache",
        "from torch._dynamo.precompile_context import PrecompileContext",
        "package = CompilePackage(apply)",
        "function = torch._dynamo.optimize('eager', package=package)(apply)",
        "function(model, x)",
        "assert_served(function)",
        # Dynamo saves only Inductor's graphs by itself.
        "for pair in package.cached_backends.items(): DynamoCache.record_eager_backend(*pair)",
        "PrecompileContext.save_to_dynamo_cache()",
    )
    run_step(
        start,
        "function = torch.compile(apply, backend='eager')",
        "torch.compiler.set_stance('fail_on_recompile')",
        "assert_served(function)",
        "assert_said_to_be_loaded()",
        "assert_changes_are_refused(function)",
    )
