"""In verify mode, a direct call that would differ from the ordinary one is a disagreement."""

import weakref

import pytest
import torch

import guardkit
from direct_support import Spy, fresh, needs_direct_calls, through_aot
from guardkit._direct import exits, inputs

pytestmark = needs_direct_calls

X = torch.arange(3.0)


def subtract(x, y):
    return x - y


def call_repeatedly(compiled):
    for _ in range(4):
        compiled(X, X + 1)


def test_calls_take_the_ordinary_way(verified):
    call_repeatedly(torch.compile(fresh(subtract), backend="aot_eager"))
    assert verified["direct_calls"] == 0


def test_other_inputs_are_a_disagreement(verified, monkeypatch):
    assemble = inputs.assemble

    def swapped(prologue):
        loads, variables = assemble(prologue)
        return loads, variables[::-1]

    monkeypatch.setattr(inputs, "assemble", swapped)
    with pytest.raises(guardkit.DisagreementError, match="another object as the graph's input"):
        call_repeatedly(torch.compile(fresh(subtract), backend="eager"))


def test_other_modes_are_a_disagreement(verified, monkeypatch):
    find = exits.find

    def without_inference(*args):
        way = find(*args)
        way.inference = None
        return way

    monkeypatch.setattr(exits, "find", without_inference)
    with pytest.raises(guardkit.DisagreementError, match="with grad mode True, and not False"):
        call_repeatedly(torch.compile(fresh(subtract), backend=through_aot(Spy())))


def test_another_entry_is_a_disagreement(verified):
    function, spies = fresh(subtract), (Spy(), Spy())
    first, second = (torch.compile(function, backend=spy) for spy in spies)
    first(X, X + 1), second(X, X + 1), first(X, X + 1)
    [entrance] = [r for r in weakref.getweakrefs(first) if hasattr(r, "equal_backends")]
    call_repeatedly(second)
    first(X, X + 1)
    entrance.equal_backends[:], entrance.other_backends[:] = (
        entrance.other_backends[:],
        entrance.equal_backends[:],
    )
    with pytest.raises(guardkit.DisagreementError, match="an entry that Dynamo did not try"):
        call_repeatedly(first)
