import json
import sys
import types
from pathlib import Path

import pytest

import guardkit
import mutation_runner
import mutations
from harness import assert_went_direct, in_both_modes
from mutation_causes import CAUSES

(STALE_ON_STOCK,) = json.loads(
    (Path(__file__).parents[1] / "stale_on_stock.json").read_text()
).values()

# Their guards concern nothing but arguments that are new on every call.
WITHOUT_STABLE_STATE = {
    "autocast_entered",
    "device_changes",
    "lengths_stop_being_equal",
    "nan_replaced_with_other_nan_object",
    "unused_argument_changes_shape",
}


def run_noting_totals(name, totals, monkeypatch):
    """The outcome of a case, and the witness hits and direct calls before its mutation."""
    noted = []
    build = mutations.SCENARIOS[name]

    def note():
        noted.extend(totals[key] for key in ("witness_hits", "direct_calls"))

    def observed():
        function, make_args, mutate = build()
        return function, make_args, lambda: (note(), mutate())

    monkeypatch.setitem(mutations.SCENARIOS, name, observed)
    return mutation_runner.run(name), *noted


@pytest.mark.parametrize(("name", "verify"), in_both_modes(mutations.SCENARIOS, every=8))
def test_gives_the_verdicts_of_stock(name, verify, totals, monkeypatch):
    guardkit.enable(verify=verify)
    # PyTorch 2.11 imports the module that a callee's globals name, and reads them from there.
    monkeypatch.setitem(sys.modules, "scope", types.ModuleType("scope"))
    sys.modules["scope"].FACTOR = 2
    disagreements = []
    outcome = mutation_runner._outcome

    def checked_outcome(function, args):
        result = outcome(function, args)
        disagreements.append(result is guardkit.DisagreementError)
        return result

    monkeypatch.setattr(mutation_runner, "_outcome", checked_outcome)
    earlier = guardkit.misses()
    result, hits, direct_calls = run_noting_totals(name, totals, monkeypatch)
    assert totals.left_to_dynamo == {}
    assert totals["entries"] > 0
    if not verify:
        assert_went_direct(direct_calls)
    assert not any(disagreements)
    reports = [str(miss) for miss in guardkit.misses() if miss not in earlier]
    if reports or result["compiles"] > 1:
        assert CAUSES.get(name, "") in reports[0]
        assert name in CAUSES or name in mutations.BENIGN or name in STALE_ON_STOCK
    if not result["correct"] and name not in STALE_ON_STOCK:
        guardkit.disable()  # Other versions of PyTorch get other cases wrong.
        assert mutation_runner.run(name) == result
    if name in mutations.BENIGN and result["compiles"] != 1:
        guardkit.disable()
        assert mutation_runner.run(name)["compiles"] == result["compiles"]
    if name not in WITHOUT_STABLE_STATE:
        assert hits > 0
