"""Guards that are checked in the middle of a change to a dict, and again after it.

Dropping a value or comparing a key runs code there, and can let another thread run.
"""

import collections
import concurrent.futures
import contextlib
import random
import sys
import threading
import types

import pytest

from guarding import WARM_CHECKS, checker_of, is_witnessed, trace_of, trace_of_value

NAMES = ("before", "scale", "after")
interruptions = []


def interrupt():
    if interruptions:
        action = interruptions.pop()
        action()
        interruptions.append(action)


class Value:
    def __init__(self, number):
        self.number = number

    def __del__(self):
        interrupt()


class Name(str):
    __hash__ = str.__hash__

    def __eq__(self, other):
        interrupt()
        return str.__eq__(self, other)


def new_instance():
    return type("Holder", (), {})()


def with_own_table():
    holder = new_instance()
    holder.__dict__ = {}
    return holder


def with_ordered_table():
    holder = new_instance()
    holder.__dict__ = collections.OrderedDict.fromkeys([*NAMES, "plain"])
    return holder


def with_any_keys():
    holder = new_instance()
    holder.__dict__ = {0: None}
    return holder


def with_copied_table():
    """It shares its keys with an instance, and has its values outside of any."""
    donor, holder = new_instance(), new_instance()
    donor.before = donor.scale = donor.after = donor.plain = None
    holder.__dict__ = vars(donor).copy()
    return holder


HOLDERS = [
    new_instance,
    with_own_table,
    with_ordered_table,
    with_any_keys,
    with_copied_table,
    lambda: types.ModuleType("holder"),
    types.SimpleNamespace,
]
CHANGES = [
    "it.scale = Value(7)",
    "it.before = Value(7)",
    "setattr(it, 'scale', Value(7))",
    "del it.scale",
    "vars(it)['scale'] = Value(7)",
    "vars(it)[Name('scale')] = Value(7)",
    "del vars(it)['scale']",
    "del vars(it)[Name('scale')]",
    "vars(it).pop('scale')",
    "[vars(it).popitem() and None for _ in NAMES]",
    "vars(it).setdefault(Name('scale'), Value(7))",
    "vars(it).clear()",
    "vars(it).clear(), vars(it).update({'scale': Value(7)})",
    "vars(it).update(before=Value(7), scale=Value(7), after=Value(7))",
    "vars(it).update((name, interrupt() or Value(7)) for name in map(str, range(40)))",
    "vars(it).__ior__(dict.fromkeys(NAMES, Value(7)))",
    "vars(it).__init__(scale=Value(7), after=Value(7))",
    "it.__dict__ = {'scale': Value(7)}",
    "del it.__dict__",
    "exec('global scale; scale = Value(7)', vars(it), globals())",
    "exec('global scale; del scale', vars(it))",
]


def fill(it):
    for name in NAMES:
        setattr(it, name, Value(5))
    it.plain = 5  # The death of a Value is reported too, which could hide a fault.


def make_hot(change, it):
    """A function that makes the change, whose bytecode has been specialized for `it`."""
    scope = {}
    exec(f"def change(it): {change}", globals(), scope)
    for _ in range(40 if change.startswith("it.") else 0):
        fill(it)
        scope["change"](it)
    fill(it)
    return scope["change"]


def number_of(it):
    return getattr(getattr(it, "scale", None), "number", None)


class Guards:
    """Checkers of one object, each with what it has to answer."""

    PATH = (("attribute", "scale"), ("attribute", "number"))

    def __init__(self, it):
        self.it, self.pairs, self.faults = it, [], []

    def add(self):
        it = self.it
        made = [(trace_of_value(self.PATH, n), lambda n=n: number_of(it) == n) for n in (5, 7, 9)]
        plain = trace_of_value([("attribute", "plain")], 5)
        made.append((plain, lambda: getattr(it, "plain", None) == 5))
        made.append((trace_of((), "no_attribute", "scale"), lambda: not hasattr(it, "scale")))
        made += [
            (trace_of([("instance_dict",)], "dict_length", n), lambda n=n: len(vars(it)) == n)
            for n in (0, 3, 4)
        ]
        self.pairs[:0] = [(checker_of(trace), truth) for trace, truth in made]

    def check(self, when):
        for index, (checker, truth) in enumerate(self.pairs):
            if [checker(self.it) for _ in range(WARM_CHECKS)] != [truth()] * WARM_CHECKS:
                self.faults.append((when, index))

    def add_and_check(self, when):
        """The new checkers go first, as their recordings may revive the witnesses of the old."""
        self.add()
        self.check(when)


@contextlib.contextmanager
def interrupted_by(action):
    interruptions.append(action)
    try:
        yield
    finally:
        interruptions.clear()


@pytest.fixture(params=["finalizer", "thread"])
def run(request):
    """Calls a function in the interrupted thread, or makes that wait for another which does."""
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        yield (lambda f: f()) if request.param == "finalizer" else lambda f: pool.submit(f).result()


def faults_of(change, it, run, is_checked_before):
    guards, hot_change = Guards(it), make_hot(change, it)
    if is_checked_before:
        guards.add_and_check("before")
    with interrupted_by(lambda: run(lambda: guards.add_and_check("during"))):
        hot_change(it)
    if is_checked_before:  # Otherwise a witness that lost its watch gets no chance to find out.
        guards.check("after")
    it.scale, it.plain = Value(9), 9
    guards.add_and_check("after one more store")
    return guards.faults


def applies(change, it):
    if isinstance(it, types.ModuleType | types.SimpleNamespace):
        return "__dict__" not in change
    return type(vars(it)) is dict or not change.startswith(("it.s", "it.b", "set", "del it", "ex"))


@pytest.mark.parametrize("change", CHANGES)
def test_no_witness_outlives_the_change_in_which_it_was_recorded(change, run):
    for make_holder in HOLDERS:
        for is_checked_before in (False, True):
            if applies(change, make_holder()):
                assert faults_of(change, make_holder(), run, is_checked_before) == [], make_holder


@pytest.mark.parametrize("make_holder", HOLDERS)
def test_each_holder_is_witnessed(make_holder):
    it = make_holder()
    fill(it)
    assert is_witnessed(checker_of(trace_of_value(Guards.PATH, 5)), it)


def test_a_finalizer_that_stores_into_the_dict_that_is_being_cleared():
    it = new_instance()
    fill(it)
    guards = Guards(it)

    def store_and_check():
        if not guards.pairs:
            it.before = None
            guards.add_and_check("during")

    with interrupted_by(store_and_check):
        vars(it).clear()
    guards.check("after")
    assert guards.pairs
    assert guards.faults == []


def test_a_dict_is_witnessed_again_after_a_store_in_which_it_was_checked():
    it = with_own_table()
    store = make_hot("it.before = Value(7)", it)
    checker = checker_of(trace_of_value([("attribute", "plain")], 5))
    with interrupted_by(lambda: is_witnessed(checker, it)):
        store(it)
    assert is_witnessed(checker, it)


def test_a_dict_that_dies_after_a_store_in_which_it_was_checked():
    checkers = []
    for _ in range(50):
        it = with_own_table()
        store = make_hot("it.before = Value(7)", it)
        checkers.append(checker_of(trace_of_value([("attribute", "plain")], 5)))
        with interrupted_by(lambda it=it: is_witnessed(checkers[-1], it)):
            store(it)
        it.__dict__ = {}
        it.__dict__ = {"plain": 7}  # It is likely to get the address of the dead one.
        assert not any(checker(it) for checker in checkers)


@pytest.mark.parametrize("change", ["it.scale = Value(7)", "del it.scale", "it.before = None"])
def test_a_change_to_a_class(change, run):
    """Only afterwards: before 3.13, CPython's own lookups may find the dying value meanwhile."""
    it = type("Holder", (), {})
    guards, hot_change = Guards(it()), make_hot(change, it)
    guards.add_and_check("before")
    with interrupted_by(lambda: run(lambda: guards.add_and_check("during"))):
        hot_change(it)
    guards.add_and_check("after")
    assert [fault for fault in guards.faults if fault[0] != "during"] == []


@pytest.mark.parametrize("make_holder", [new_instance, with_own_table])
def test_a_thread_that_checks_all_the_time(make_holder):
    it, choices, done = make_holder(), random.Random(0), threading.Event()
    changes = [make_hot(change, it) for change in CHANGES if "__dict__" not in change]
    guards = Guards(it)

    def keep_checking():
        while not done.is_set():
            for checker, _ in guards.pairs:
                checker(it)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        checking = pool.submit(keep_checking)
        try:
            for _ in range(100):
                guards.pairs = []
                fill(it)
                guards.add()
                with interrupted_by(lambda: done.wait(1e-5)):
                    choices.choice(changes)(it)
                guards.check("after")
        finally:
            done.set()
            sys.setswitchinterval(interval)
    checking.result()
    assert guards.faults == []
