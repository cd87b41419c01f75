"""What a dispatcher keeps alive, and when its entries go."""

import functools
import gc
import weakref

import pytest

from guardkit import _guards, jit
from jit_support import Probe, Thing, dropping, giving, tier  # noqa: F401


@pytest.fixture
def no_collections():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize(
    "guard",
    [
        lambda trace, x: (trace, x, x.attr("n") + 1, trace.checkpoint()),
        dropping(lambda trace, x: x.constant()),
        dropping(lambda trace, x: x.identity()),
        dropping(lambda trace, x: x.attr("__init__").identity()),
        dropping(lambda trace, x: x.attr("parts").constant()),
        dropping(lambda trace, x: trace.root(x.identity(), "it").attr("n").constant()),
        lambda trace, x: (x.type(), x.test(bool), x.has_attr("m"), trace.guard(x.attr("n") > 0)),
    ],
)
def test_no_argument_is_kept_alive(guard, no_collections):
    probe = Probe(guard)
    for n in (1, -1):  # The second call makes a report.
        thing = Thing(n=n, parts=[Thing()])
        references = weakref.ref(thing), weakref.ref(thing.parts[0])
        probe(thing)
        del thing
        assert [each() for each in references] == [None, None]


def test_an_entry_goes_with_its_object_and_leaves_its_place(no_collections):
    targets = weakref.WeakSet()

    @functools.partial(jit.Dispatcher, limit=1)
    def number(trace, thing):
        targets.add(target := giving(trace.arg("thing").identity().n))
        return target

    for n in range(50):  # Each takes the address of the last.
        thing = Thing(n=n)
        assert [number(thing), number(thing), number.entries] == [n, n, 1]
        del thing
        assert (number.entries, len(targets)) == (0, 0)


def test_an_entry_goes_with_a_class():
    probe = Probe(dropping(lambda trace, x: x.type()))
    probe(type("Passing", (), {})())
    gc.collect()
    assert probe.dispatcher.entries == 0


def test_an_object_without_weak_references_is_let_go_when_nobody_else_has_it():
    first, second = (Probe(lambda trace, x: x.identity()[0].n, limit=1) for _ in range(2))
    for n in range(20):
        box = [Thing(n=n)]
        assert first(box) == second(box) == n
    inside = weakref.ref(box[0])
    del box
    gc.collect()
    assert (inside(), first.dispatcher.entries, second.dispatcher.entries) == (None, 0, 0)


def test_a_target_may_remove_its_own_entry():
    @jit.Dispatcher
    def once(trace):
        parts = Thing(n=1)
        return lambda: (once.clear(), gc.collect(0), parts.n)[2]

    assert [once(), once(), once.entries] == [1, 1, 0]


def test_a_list_that_is_guarded_by_identity_goes_though_its_parts_refer_to_it():
    probe, parent = Probe(dropping(lambda trace, x: x.attr("children").identity())), Thing()
    child = Thing(parent=parent)
    parent.children, reference = [child], weakref.ref(parent)
    probe(parent)
    del parent
    gc.collect()
    assert not probe.misses(child.parent)
    del child
    gc.collect()
    assert reference() is None
    assert probe.dispatcher.entries == 0


def test_a_dispatcher_in_a_cycle_is_collected():
    def make():
        scope = {}

        @jit.Dispatcher
        def cyclic(trace):
            trace.root(scope, "scope").item("self").test(lambda _: cyclic)
            return lambda: cyclic

        scope["self"] = cyclic
        return weakref.ref(cyclic() and cyclic() and cyclic())

    make()
    gc.collect()
    before, reference = _guards.allocated_bytes(), make()
    gc.collect()
    assert reference() is None
    assert _guards.allocated_bytes() <= before + 1024
