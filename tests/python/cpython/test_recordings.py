"""A recording only borrows its objects, so none of the program's code may run in it."""

import gc
import itertools
import operator
import subprocess
import sys
from pathlib import Path

import pytest

from guarding import WARM_CHECKS, calls_of, checker_of, is_witnessed, trace_of, trace_of_value

SYMBOLS = {"*": operator.mul, "//": operator.floordiv, "%": operator.mod, "/": operator.truediv}
INTEGERS = [0, True, -1, 7, -7, 2**31 + 1, -(2**40), 2**53, 2**53 + 1, 2**63 - 1, -(2**63)]


def holder_of(expression, **attributes):
    it = type("Holder", (), {"result": property(eval(f"lambda self: {expression}"))})()
    vars(it).update(attributes)
    return it


@pytest.mark.parametrize("symbol", SYMBOLS)
def test_integer_arithmetic_gives_what_python_gives(symbol):
    for a, b in itertools.product(INTEGERS, filter(None, INTEGERS)):
        it = holder_of(f"self.a {symbol} self.b", a=a, b=b)
        expected = SYMBOLS[symbol](a, b)
        checker = checker_of(trace_of_value([("attribute", "result")], expected))
        assert all(checker(it) for _ in range(WARM_CHECKS))
        is_in_reach = abs(expected) < 2**63 and (symbol != "/" or max(abs(a), abs(b)) <= 2**53)
        if is_in_reach and (a, b) != (-(2**63), -1):
            assert calls_of(type(it).result.fget, checker, it) == 0, (a, b)


@pytest.mark.parametrize("symbol", SYMBOLS)
def test_no_collection_runs_in_a_recording(symbol):
    """The lists make one due, and CPython's arithmetic on large integers would run it."""
    expression = f"[[n] for n in [self.a] * 200][0][0] {symbol} self.b"
    it = holder_of(expression, a=3**30 if symbol != "*" else 3**19, b=2**31 + 1)
    checker = checker_of(trace_of_value([("attribute", "result")], it.result))
    getter, intruders = type(it).result.fget, []

    def on_collection(*_):
        is_in_getter = sys._getframe(1).f_code.co_filename == getter.__code__.co_filename
        if checker.running and not is_in_getter:
            intruders.append(sys._getframe(1).f_code.co_name)

    threshold = gc.get_threshold()
    gc.callbacks.append(on_collection)
    gc.set_threshold(1)
    try:
        assert is_witnessed(checker, it)
    finally:
        gc.set_threshold(*threshold)
        gc.callbacks.remove(on_collection)
    assert intruders == []
    assert gc.isenabled()


def test_a_collector_that_is_off_stays_off():
    it = holder_of("self.a", a=1)
    gc.disable()
    try:
        assert is_witnessed(checker_of(trace_of_value([("attribute", "result")], 1)), it)
        assert not gc.isenabled()
    finally:
        gc.enable()


class Mimic:
    """A key that hashes as the name "value" does, and equals it once it is told to."""

    is_equal = False

    def __hash__(self):
        return hash("value")

    def __eq__(self, other):
        return self.is_equal


@pytest.mark.filterwarnings("ignore:non-string key")
@pytest.mark.parametrize("place", ["class", "base"])
def test_a_class_with_a_key_that_compares_in_python_gets_no_proof(place):
    odd = type("Odd", (), {Mimic(): None})
    it = (odd if place == "class" else type("Derived", (odd,), {}))()
    assert not is_witnessed(checker_of(trace_of((), "no_attribute", "value")), it)


def test_the_warning_about_bytes_is_left_to_the_plan():
    program = """if True:
        import warnings
        from guarding import checker_of, trace_of

        table, checker = {b"name": 1}, checker_of(trace_of((), "dict_contains", "name", 0))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            assert all(checker(table) for _ in range(9))
        assert len(caught) >= 9 and len(caught) % 9 == 0, len(caught)
    """
    command = [sys.executable, "-b", "-c", program]
    subprocess.run(command, check=True, timeout=120, cwd=Path(__file__).parent)
