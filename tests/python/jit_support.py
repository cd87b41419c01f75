"""What the tests of guardkit.jit share."""

import pytest

from guardkit import jit
from guardkit.jit import _entries

WARM_CALLS = 6  # Enough for witnesses to be recorded, and then used.


@pytest.fixture(autouse=True, params=[False, True], ids=["plain", "verified"])
def tier(request, monkeypatch):
    """Runs each test of a module that imports it without verify mode, and with."""
    monkeypatch.setattr(_entries, "verifies", request.param)


class Probe:
    """A dispatcher of one argument, x, that returns what `guard(trace, source of x)` returned."""

    def __init__(self, guard, **options):
        self.builds = 0

        def build(trace, x):
            self.builds += 1
            seen = guard(trace, trace.arg("x"))
            return lambda x: seen

        self.dispatcher = jit.Dispatcher(build, **{"limit": 256, **options})

    def __call__(self, x=None):
        """Only the first of several calls may build."""
        result = self.dispatcher(x)
        builds = self.builds
        for _ in range(WARM_CALLS):
            self.dispatcher(x)
        assert self.builds == builds
        return result

    def misses(self, x=None):
        before = self.builds
        self(x)
        return self.builds > before


def dropping(guard):
    """A guard whose result, which may be the argument, the target does not keep."""
    return lambda trace, x: guard(trace, x) is None


class Thing:
    def __init__(self, **fields):
        vars(self).update(fields)


def echo(*args, **keywords):
    return args, keywords


def giving(value):
    return lambda *_, **__: value
