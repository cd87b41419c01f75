"""Guards on paths into Python objects, made without PyTorch."""

import sys

from guardkit import _cpython, _guards

WARM_CHECKS = 4


def trace_of(path, kind, *arguments):
    """One guard on what `path`, a list of (accessor, *operands), loads from the checked object."""
    trace = _guards.Trace()
    source = trace.source(None, "scope", (), "it")
    for accessor, *operands in path:
        source = trace.source(source, accessor, tuple(operands), "{}")
    trace.guard([source], kind, arguments, None)
    return trace


def trace_of_value(path, expected):
    return trace_of(path, "equals", expected, lambda value: value == expected)


def checker_of(trace):
    """It uses witnesses, and is not verified: that would load everything on each check."""
    assert _cpython.can_witness(), _cpython.witness_outcomes()
    return trace.finish(True, False)


def is_witnessed(checker, it):
    """Whether a warm check passes on witnesses, none of which has broken."""
    assert all(checker(it) for _ in range(WARM_CHECKS))
    hits, runs, _ = _guards.totals()
    return checker(it) and _guards.totals()[:2] == (hits + 1, runs)


def calls_of(function, checker, it):
    """How often a check, which must pass, runs the code of `function`."""
    codes = []
    sys.setprofile(lambda frame, event, _: event == "call" and codes.append(frame.f_code))
    try:
        assert checker(it)
    finally:
        sys.setprofile(None)
    return codes.count(function.__code__)
