"""The extension checks guards on Python objects in a process that has no PyTorch."""

import subprocess
import sys

PROGRAM = """
import sys
import types

import pytest

sys.modules["torch"] = None  # Any import of it now fails.
from guardkit import _cpython, _guards

settings = types.ModuleType("settings")
settings.gain = 2
trace = _guards.Trace()
scope = trace.source(None, "scope", (), "L")
gain = trace.source(trace.source(None, "constant", (settings,), "s"), "attribute", ("gain",), "")
trace.guard([gain], "singleton", (2,), None)
trace.guard([scope], "lambda", (lambda given: sorted(given) == ["x"],), None)
with pytest.raises(RuntimeError, match="bind_torch"):
    trace.guard([scope], "no_function_modes", (), None)
with pytest.raises(RuntimeError, match="bind_torch"):
    trace.source(scope, "size", (0,), "")

assert _cpython.can_witness()
check, hits = trace.finish(True, False), _guards.totals()[0]
assert all(check({"x": 1}) for _ in range(9))
assert _guards.totals()[0] > hits
assert not check({"y": 1})
settings.gain = 3
assert not check({"x": 1})
"""


def test_guards_are_checked_and_those_on_tensors_are_refused():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True, timeout=120)
