"""A feature is installed whole or not at all, and takes down only those that need it."""

import json
import types
from pathlib import Path

import pytest

import guardkit
from guardkit import _hooks
from guardkit._features import FEATURES
from guardkit._hooks import Hook, HookError
from harness import run_python


def doubled(function):
    return lambda *args: 2 * function(*args)


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setattr(_hooks, "table", {})

    class Base:
        def method(self, a, b=0, *, c=0):
            return 1

        @staticmethod
        def static():
            return 1

        @classmethod
        def named(cls):
            return cls.__name__

    class Derived(Base):
        pass

    return types.SimpleNamespace(Base=Base, Derived=Derived, table=[lambda: 1])


def rows_of(toy):
    return [
        Hook(toy.Base, "method", "self a", doubled),
        Hook(toy.Derived, "method", "self _ * c", doubled),
        Hook(toy.Base, "static", "", doubled),
        Hook(toy.Base, "named", "cls", doubled),
        Hook(toy.table, 0, "", doubled, label="table"),
    ]


def results(toy):
    derived = toy.Derived()
    return (
        toy.Base().method(0),
        derived.method(0),
        derived.static(),
        derived.named(),
        toy.table[0](),
    )


def test_each_kind_of_target_is_wrapped_once(toy):
    _hooks.install("toy", rows_of(toy))
    assert results(toy) == (2, 2, 2, "DerivedDerived", 2)


@pytest.mark.parametrize(
    ("name", "signature", "message"),
    [
        ("absent", "", r"has no test_hooks\.Base\.absent"),
        ("method", "self b", "does not take b as its parameter 2"),
        ("method", "self _ _ _", "does not take anything as its parameter 4"),
        ("method", "self * d", "does not take d"),
    ],
)
def test_a_target_that_differs_is_named_and_nothing_is_replaced(toy, name, signature, message):
    with pytest.raises(HookError, match=message):
        _hooks.install("toy", [*rows_of(toy), Hook(toy.Base, name, signature, doubled)])
    assert (results(toy), _hooks.table) == ((1, 1, 1, "Derived", 1), {})


def test_a_wrapper_that_cannot_be_made_undoes_the_others(toy):
    with pytest.raises(ZeroDivisionError):
        _hooks.install("toy", [*rows_of(toy), Hook(toy.table, 0, "", lambda _: 1 / 0)])
    assert (results(toy), _hooks.table) == ((1, 1, 1, "Derived", 1), {})
    assert "method" not in vars(toy.Derived)


def test_stats_say_what_is_in_force(totals):
    def in_force():
        return {name for name, is_on in guardkit.stats()["features"].items() if is_on}

    usual = {each.name for each in FEATURES if each.is_possible and not each.option}
    assert {"checking", "witnesses", "reports", "strict"} <= set(guardkit.stats()["features"])
    guardkit.enable(strict=True, required=True)
    assert in_force() >= {name.partition(".")[0] for name in usual} | {"strict"}
    guardkit.enable()
    assert "strict" not in in_force()
    guardkit.disable()
    assert in_force() == set()


@pytest.fixture(scope="module")
def trials():
    return json.loads(
        run_python("import hook_trials; hook_trials.main()", cwd=Path(__file__).parent).stdout
    )


def test_each_row_fails_in_turn(trials):
    installed, outcomes = trials["table"], trials["outcomes"]
    assert len(outcomes) > 60
    for name, (users, warned, in_force, overview) in outcomes.items():
        lost = set(users)
        for feature in FEATURES:
            if lost.intersection(feature.needs):
                lost.add(feature.name)
        assert set(in_force) == set(installed) - lost, name
        assert len(warned) == 1 and name in warned[0], (name, warned)
        assert not any(overview.get(feature.partition(".")[0]) for feature in lost), name


def test_nothing_of_pytorch_is_replaced_outside_the_table(trials):
    assert trials["replaced"] > 60
    assert trials["unlisted"] == []
