"""Confirms, in the running process, each private fact about CPython that the C code relies on."""

import functools
import sys
import sysconfig
import types
from collections.abc import Callable
from typing import Any

from guardkit import _guards

_WARM_CHECKS = 4

own_totals = [0, 0, 0]
"""The part of _guards.totals() that self-tests have added."""


class SelfTestError(RuntimeError):
    pass


def expect(condition: object, what: str) -> None:
    if not condition:
        raise SelfTestError(what)


def require_supported() -> None:
    """Raises unless guards can be checked in this Python."""
    expect(sys.implementation.name == "cpython", "this Python is not CPython")
    expect(not sysconfig.get_config_var("Py_GIL_DISABLED"), "this Python is free-threaded")


def _expect_noticed(what: str, target: object, change: Callable[[], object]) -> None:
    """`change` makes `target.value` other than 1, and a witness of that must not outlive it."""
    trace = _guards.Trace()
    value = trace.source(
        trace.source(None, "constant", (target,), "x"), "attribute", ("value",), ""
    )
    trace.guard([value], "singleton", (1,), None)
    check, hits = trace.finish(True, False), _guards.totals()[0]
    expect(all(check({}) for _ in range(_WARM_CHECKS)), f"{what} could not be checked")
    expect(_guards.totals()[0] > hits, f"{what} could not be witnessed")
    change()
    expect(not check({}), f"a change to {what} went unseen")


def _dict_changes() -> None:
    _guards.watch_dicts()

    def store(target: Any, value: int) -> None:
        target.value = value

    def instance() -> Any:
        made = type("Probe", (), {})()
        for _ in range(100):  # Enough for the interpreter to specialize the store.
            store(made, 1)
        return made

    inline, module = instance(), types.ModuleType("probe")
    _expect_noticed("an inline attribute", inline, lambda: store(inline, 2))
    for _ in range(100):
        store(inline, 1)
    _expect_noticed("an attribute in a dict", inline, lambda: store(inline, 2))
    store(inline, 1)
    _expect_noticed("a deleted attribute", inline, lambda: delattr(inline, "value"))
    store(inline, 1)
    _expect_noticed("a whole __dict__", inline, lambda: setattr(inline, "__dict__", {}))
    vars(module)["value"] = 1
    _expect_noticed("a global", module, lambda: exec("global value; value = 2", vars(module)))


def _type_tags() -> None:
    base = type("Base", (), {"value": 1})
    inheritor = type("Derived", (base,), {})()
    _expect_noticed("a base class", inheritor, lambda: setattr(base, "value", 2))


def run_until_failure(*tests: Callable[[], None]) -> dict[str, str | None]:
    """The outcome of each test that ran: None, or why it failed."""
    outcomes: dict[str, str | None] = {}
    for test in tests:
        name = test.__name__.strip("_").replace("_", " ")
        before = _guards.totals()
        try:
            test()
        except Exception as error:
            return {**outcomes, name: f"the self-test of {name} failed: {error}"}
        finally:
            for index, count in enumerate(_guards.totals()):
                own_totals[index] += count - before[index]
        outcomes[name] = None
    return outcomes


@functools.cache
def witness_outcomes() -> dict[str, str | None]:
    """Starts to watch dicts, and tests once that witnesses notice changes."""
    return run_until_failure(_dict_changes, _type_tags)


def can_witness() -> bool:
    """Whether a trace may be finished with witnesses."""
    return not any(witness_outcomes().values())
