"""What happens around a check, or in the middle of one, must not crash it or make it stale.

Stock Dynamo deadlocks when a guard calls the function that is being checked, as it holds that
tree's lock, and uses a freed entry after a guard has reset it. Those two are tried on a checker.
"""

import gc
import sys
import threading
import types
import weakref

import pytest
import torch

import guardkit
from guardkit._dynamo import translation, versions
from harness import Totals, cache_entries, run_python
from opinions import Opinions, child, leaf, local, tensor_leaf

X = torch.ones(3)


class Intruder:
    """Does the next of its deeds whenever a guard reads its `value`."""

    def __init__(self):
        self.deeds = []

    def __getattr__(self, name):
        if name != "value":
            raise AttributeError(name)
        if self.deeds:
            self.deeds.pop()()
        return 1


def guarded_model():
    """The intruder is read between the model's two halves."""

    def half():
        return types.SimpleNamespace(items=[torch.ones(2), "name"])

    model = types.SimpleNamespace(before=half(), intruder=Intruder(), after=half())

    def build(root):
        manager = local(root, "model")
        for name in vars(model):
            part = child(manager, "getattr", name)
            if name == "intruder":
                leaf(child(part, "getattr", "value"), "equals_match", 1)
            else:
                items = child(part, "getattr", "items")
                tensor_leaf(child(items, "list_getitem", 0), torch.ones(2))
                leaf(child(items, "list_getitem", 1), "equals_match", "name")

    opinions = Opinions(build)
    opinions.forget(verified=False)
    return model, opinions.warm(model=model)


@pytest.mark.parametrize("on_another_thread", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.after.items.clear(),
        lambda model: model.after.items[0].resize_(7, 1, 1, 1, 1, 1),
        lambda model: setattr(model, "after", None),
        lambda model: vars(model).clear(),
    ],
)
def test_a_change_that_a_guard_makes_is_seen_by_the_same_check(change, on_another_thread):
    model, opinions = guarded_model()
    thread = threading.Thread(target=change, args=(model,))
    deed = (lambda: (thread.start(), thread.join())) if on_another_thread else thread.run
    model.intruder.deeds += [lambda: (deed(), gc.collect(0))]
    assert not opinions.checker({"model": model})
    assert not opinions(model=model)


def test_a_guard_may_run_the_check_that_it_is_part_of():
    (model, opinions), (other, _) = guarded_model(), guarded_model()
    other.after.items[1], inner = "changed", []
    model.intruder.deeds += [
        lambda: inner.extend(opinions.checker({"model": each}) for each in (model, other))
    ]
    assert opinions.checker({"model": model})
    assert inner == [True, False]
    totals = Totals()
    assert opinions(model=model)
    assert totals["witness_hits"] == 1


@pytest.fixture
def intruder(monkeypatch):
    """One that is read by a guard of every entry that is compiled during the test."""
    made, ambient = Intruder(), torch._dynamo.guards.GuardBuilder.DEFAULT_DEVICE

    def with_intruder(builder, guard):
        ambient(builder, guard)
        leaf(builder.guard_manager.root, "lambda", lambda _: made.value)

    monkeypatch.setattr(torch._dynamo.guards.GuardBuilder, "DEFAULT_DEVICE", with_intruder)
    return made


def test_a_guard_may_compile_and_call_another_function(enabled, intruder):
    settings = types.SimpleNamespace(name="a")
    function = torch.compile(lambda x: x * len(settings.name), backend="eager")
    other = torch.compile(lambda x: x + len(settings.name), backend="eager")
    for _ in range(4):
        function(X)
    results = []
    intruder.deeds += [lambda: (setattr(settings, "name", "bb"), results.append(other(X)[0]))]
    assert (function(X)[0], results) == (2, [3])


def test_a_guard_may_reset_dynamo_and_compile_again(totals, intruder):
    guardkit.enable()
    function = lambda x: x + 1
    compiled = torch.compile(function, backend="eager")
    compiled(X)
    checker = cache_entries(function)[0].guard_manager.checker
    intruder.deeds += [lambda: (torch._dynamo.reset(), compiled(X), gc.collect(0))]
    assert checker({"x": X})
    assert totals["entries"] == 2
    if versions.CACHE_LINK == "cache_entry":  # Otherwise it lasts until this reference goes.
        with pytest.raises(RuntimeError, match="released"):
            checker({"x": X})


def test_an_entry_may_be_invalidated_while_the_next_is_being_built(totals, monkeypatch):
    guardkit.enable()
    function = lambda x, kind: x + kind.step
    compiled = torch.compile(function, backend="eager")
    kinds = [type("Kind", (), {"step": step}) for step in (1, 2)]
    compiled(X, kinds[0])
    first, begin = weakref.ref(kinds[0]), translation.Translation.__init__

    def collect_and_begin(*args):
        del kinds[:-1]
        gc.collect()
        begin(*args)

    monkeypatch.setattr(translation.Translation, "__init__", collect_and_begin)
    assert compiled(X, kinds[1])[0] == 3
    assert first() is None
    assert totals["entries"] == 2


def test_a_checker_outlives_its_release_by_its_own_guard():
    model, opinions = guarded_model()

    def release():
        opinions.checker.close()
        del opinions.checker

    model.intruder.deeds += [release]
    held = guardkit._guards.allocated_bytes()
    assert opinions.checker({"model": model})
    assert guardkit._guards.allocated_bytes() < held


def test_checks_race_with_a_thread_that_keeps_changing_the_model():
    model, opinions = guarded_model()
    is_done, interval = threading.Event(), sys.getswitchinterval()

    def keep_changing():
        """To new objects, for which the guards hold all the same."""
        while not is_done.is_set():
            model.before.items = [torch.ones(2), "name"]
            model.after = types.SimpleNamespace(items=[torch.ones(2), "name"])
            with torch.inference_mode():
                opinions.checker({"model": model})

    thread = threading.Thread(target=keep_changing)
    sys.setswitchinterval(1e-5)
    thread.start()
    try:
        for _ in range(100):
            opinions.forget(verified=False)
            assert all(opinions.checker({"model": model}) for _ in range(30))
    finally:
        is_done.set()
        thread.join()
        sys.setswitchinterval(interval)


PROGRAM = """
    import os, sys, types, warnings, torch, guardkit
    torch.set_num_threads(1)
    settings = types.SimpleNamespace(name="a")
    function = torch.compile(lambda x: x * len(settings.name), backend="eager")

    def follows(name):
        settings.name = name
        return all(function(torch.ones(1)) == len(name) for _ in range(5))
"""


def test_a_forked_child_and_an_exiting_interpreter_go_on_checking():
    done = run_python(f"""{PROGRAM}
    guardkit.enable(verify=True)
    assert follows("a")
    if (pid := os.fork()) == 0:
        os._exit(not (follows("a") and follows("bb") and follows("a")))
    assert os.waitpid(pid, 0)[1] == 0
    guardkit.enable()
    assert follows("ccc")
    assert guardkit.stats()["witness_hits"] > 0

    class Last:
        # Dynamo drops its entries at exit, but another thread may be in one of their checks.

        def __init__(self):
            trace = guardkit._guards.Trace()
            source = trace.source(trace.source(None, "scope", (), "L"), "attribute", ("name",), "")
            trace.guard([source], "equals", (settings.name, None), None)
            self.check, self.settings = trace.finish(True, False), settings
            assert all(self.check(settings) for _ in range(5))

        def __del__(self, write=os.write, is_finalizing=sys.is_finalizing):
            verdicts = [is_finalizing(), self.check(self.settings)]
            self.settings.name = None
            write(1, b"%d %d %d" % (*verdicts, self.check(self.settings)))

    sys.last = Last()
    """)
    assert done.stdout == "1 1 0"


@pytest.mark.skipif(sys.version_info < (3, 12), reason="this Python has no dict watchers")
def test_the_plan_runs_alone_when_every_watcher_slot_is_taken():
    done = run_python(f"""{PROGRAM}
    import contextlib, ctypes
    with contextlib.suppress(RuntimeError):
        while True:
            ctypes.pythonapi.PyDict_AddWatcher(ctypes.pythonapi.Py_IsInitialized)  # Never called.
    warnings.simplefilter("always", RuntimeWarning)
    guardkit.enable()
    guardkit.enable(verify=True)
    assert follows("a") and follows("bb")
    stats = guardkit.stats()
    assert (stats["entries"], stats["witness_hits"], stats["left_to_dynamo"]) == (2, 0, {{}})
    """)
    assert done.stderr.count("guardkit checks without witnesses") == 1
    assert "watcher" in done.stderr


def test_a_lookup_that_lets_another_thread_check_keeps_its_own_dispatch_keys():
    """The other thread has the keys that the entry needs, and this one does not."""

    class Colliding:
        armed = False

        def __hash__(self):
            return hash("x")

        def __eq__(self, other):
            if Colliding.armed:
                Colliding.armed = False
                thread = threading.Thread(target=opinions.checker, args=({"x": X},))
                thread.start()
                thread.join()
            return False

    opinions = Opinions(lambda root: tensor_leaf(local(root, "x"), X))
    opinions.forget(verified=False)
    opinions.warm(x=X)
    scope = {Colliding(): None, "x": X}
    with torch.inference_mode():
        assert not opinions.checker(scope)
        Colliding.armed = True
        assert not opinions.checker(scope)
