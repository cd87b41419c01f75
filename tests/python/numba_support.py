"""What the tests of guardkit.numba share."""

import itertools
import sys
import textwrap
import types

import pytest
from numba.core import event

PRELUDE = """\
import collections, enum, math, numba, numpy as np
from numba import extending
from guardkit.numba import njit
"""

_numbers = itertools.count()


@pytest.fixture(name="load")
def loader(tmp_path, monkeypatch):
    """Makes a module of a text, which may use the names of PRELUDE and those that are given."""

    def load(text, name=None, **given):
        module = types.ModuleType(name or f"program{next(_numbers)}")
        path = tmp_path / f"{module.__name__}.py"
        path.write_text(PRELUDE + textwrap.dedent(text))
        vars(module).update(given, __file__=str(path))
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(compile(path.read_text(), path, "exec"), vars(module))
        return module

    return load


def warm(function, *args, **keywords):
    """The result of a call, which stays the same once witnesses have taken over."""
    first, *others = (function(*args, **keywords) for _ in range(7))
    assert all(repr(each) == repr(first) for each in others)
    return first


def compiled_by(action):
    """The names of the tests' functions that Numba compiles during `action`."""
    with event.install_recorder("numba:compile") as recorder:
        action()
    functions = (each.data["dispatcher"].py_func for _, each in recorder.buffer if each.is_start)
    return sorted(each.__name__ for each in functions if not each.__module__.startswith("numba"))
