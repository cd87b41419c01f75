"""Lookups in a dict that keeps changing elsewhere, where CPython 3.11's version tag is no use."""

import collections
import random
import types

import pytest

from guarding import WARM_CHECKS, calls_of, checker_of, is_witnessed, trace_of, trace_of_value
from guardkit import _guards


def test_a_counter_in_the_globals_costs_no_witness():
    module = types.ModuleType("counting")
    source = "steps, gain = 0, [2]\ndef read(_): return len(gain)"
    exec(f"{source}\ndef step():\n global steps\n steps += 1", vars(module))
    checker = checker_of(trace_of_value([("applied", module.read)], 1))
    for _ in range(WARM_CHECKS):
        assert checker(module)
        module.step()
    hits, runs, _ = _guards.totals()
    for _ in range(100):
        module.step()
        assert calls_of(module.read, checker, module) == 0
    assert _guards.totals()[:2] == (hits + 100, runs)
    module.len = lambda _: 2
    assert not checker(module)


def test_a_counter_in_an_instance_costs_no_witness():
    it = type("Model", (), {})()
    it.steps, it.gain = 0, 2
    checker = checker_of(trace_of_value([("attribute", "gain")], 2))
    it.steps += 1
    assert is_witnessed(checker, it)
    runs = _guards.totals()[1]
    for it.steps in range(100):
        assert checker(it)
    assert _guards.totals()[1] == runs


def split_table():
    it = type("Holder", (), {})()
    it.n0 = it.n1 = it.n2 = 0
    return vars(it)


def change(rng, table, size):
    # Each name is made afresh, so that the addresses of dead ones are reused.
    name, roll = f"n{rng.randrange(size)}", rng.random()
    if roll < 0.5:
        table[name] = rng.randrange(2) + 1000
    elif roll < 0.9:
        table.pop(name, None)
    elif roll < 0.91:
        table[rng.randrange(9)] = 0
    else:
        items = [(f"n{rng.randrange(size)}", rng.randrange(2) + 1000) for _ in table]
        table.clear()
        table.update(items)


@pytest.mark.parametrize("size", [4, 20, 300])
@pytest.mark.parametrize("make_table", [dict, collections.OrderedDict, split_table])
def test_lookups_follow_random_changes(make_table, size):
    rng, witnessed = random.Random(size), 0
    for _ in range(30):
        table = make_table()
        table.update((f"n{i}", 1000) for i in range(0, size, 2))
        for _ in range(10):
            name = f"n{rng.randrange(size)}"
            has = checker_of(trace_of_value([("dict_item", name)], 1000))
            lacks = checker_of(trace_of((), "dict_contains", name, 0))
            for _ in range(8):
                change(rng, table, size)
                hits = _guards.totals()[0]
                assert has(table) == (table.get(name) == 1000)
                assert lacks(table) == (name not in table)
                witnessed += _guards.totals()[0] > hits
    assert witnessed > 300
