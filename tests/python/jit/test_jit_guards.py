"""Each guard passes what it should, and nothing else."""

import argparse
import collections
import dataclasses
import datetime
import enum
import fractions
import functools
import gc
import math
import operator
import random
import types
import weakref

import numpy as np
import pytest

from guardkit import jit
from jit_support import Probe, tier  # noqa: F401


class Colour(enum.IntEnum):
    RED = 1
    BLUE = 2


@dataclasses.dataclass
class Options:
    block: object


class Tagged:
    def __init__(self, tag):
        self.tag = tag

    def __eq__(self, other):
        return self.tag == other.tag


class Table(dict):
    pass


class Plain:
    __slots__ = ("__dict__", "__weakref__", "filled", "unfilled")

    def __init__(self):
        self.filled, self.sizes, self.itself = 1, [1], self


Pair = collections.namedtuple("Pair", "a b")


def constants():
    """All differ, though many are equal by ==. Each call makes new objects where it can."""
    return [
        *(None, False, True, 0, 1, -1, int("1000"), int("9" * 30), 2**63, 2**63 - 1),
        *(0.0, -0.0, 1.0, float("nan"), math.inf, 1j, complex(0.0, 0.0), complex(0.0, -0.0)),
        *("", "".join("ab"), "a\0b", "\ud800", b"", bytes([97]), bytearray(b"a")),
        *((), (1,), (1.0,), (True,), ((1,),), (1, 2), [1], [1.0], [[1]], [], Pair(1, 2)),
        *({}, {1: 2}, {1.0: 2}, {1: 2.0}, {"a": 1, "b": 2}, {"b": 2, "a": 1}, {(1,): 2}),
        *(
            set(),
            {"a"},
            {"b"},
            {"a", "b"},
            frozenset("a"),
            {1},
            {1.0},
            collections.OrderedDict(a=1),
        ),
        *(range(2), range(3), slice(1), slice(1.0), Colour.RED, Colour.BLUE, int, float, len, math),
        *(Options(1), Options(1.0), Tagged(1), Tagged(2), types.SimpleNamespace(a=1)),
        *(np.float32(0), np.float32(-0.0), np.float64(0), np.float32("nan"), np.int64(1)),
        *(np.dtype("f4"), np.dtype("f8"), fractions.Fraction(1), datetime.date(2000, 1, 1)),
        *(np.datetime64("2000-01-01"), np.datetime64("2000-01-01T00")),
        *(collections.deque([1]), collections.deque([1.0]), argparse.Namespace(a=1.0)),
        *(argparse.Namespace(a=1), collections.UserDict(a=1), collections.UserDict(a=True)),
        *("a".upper, "a".lower, Pair._make),
    ]


@pytest.mark.parametrize("is_argument", [True, False])
def test_constants_are_told_apart(is_argument, monkeypatch):
    monkeypatch.setattr(jit._dispatcher._Builder, "records", lambda self: [])  # Slow reports.

    def guard(trace, x):
        (x if is_argument else x.item(0)).constant()
        return probe.builds - 1

    probe, first = Probe(guard), constants()
    for values in (first, constants()):
        wrapped = values if is_argument else [[value] for value in values]
        assert [probe(value) for value in wrapped] == list(range(len(values)))


def test_a_text_is_found_whether_or_not_it_is_interned_and_is_forgotten_with_its_entry():
    probe = Probe(lambda trace, x: len(x.constant()))
    texts = [f"text {'a' * n}" for n in (1, 2, 300)]
    assert [probe(text) for text in texts * 2 + ["".join(list(t)) for t in texts]] == [
        6,
        7,
        305,
    ] * 3
    assert probe.builds == 3
    assert probe.misses(type("Text", (str,), {})(texts[0]))
    probe.dispatcher.clear()
    assert not jit._lifetime.interned.keys() & texts


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (lambda: [1], lambda x: x.append(2)),
        (lambda: ([1],), lambda x: x[0].__setitem__(0, 2)),
        (lambda: {"a": {"b": 1}}, lambda x: x["a"].update(b=2)),
        (lambda: {"a"}, lambda x: x.symmetric_difference_update("ab")),
        (lambda: {1}, lambda x: x.symmetric_difference_update({1, 2})),
        (lambda: collections.OrderedDict(a=1, b=2), lambda x: x.move_to_end("a")),
        (lambda: Options([1]), lambda x: x.block.clear()),
        (lambda: Tagged([1]), lambda x: x.tag.clear()),
        (lambda: types.SimpleNamespace(), lambda x: setattr(x, "a", 1)),
        (lambda: bytearray(1), lambda x: x.clear()),
        (lambda: types.MappingProxyType({}), lambda x: gc.get_referents(x)[0].update(a=1)),
        (lambda: np.zeros(1, "i4,f4")[0], lambda x: x.__setitem__(0, 1)),
        (lambda: functools.partial(max, key=None), lambda x: x.keywords.update(key=abs)),
        (Table, lambda x: setattr(x, "a", 1)),
    ],
)
def test_a_constant_that_changes_in_place(make, change):
    probe, value = Probe(lambda trace, x: x.constant()), make()
    assert probe(value) is value
    change(value)
    assert probe.misses(value)
    assert not probe.misses(make())


@pytest.mark.parametrize(
    "change", ["x.filled = 2", "x.unfilled = 1", "x.sizes[0] = 2", "x.new = 1", "del x.sizes"]
)
def test_a_constant_without_equality_has_its_attributes_guarded(change):
    probe, value = Probe(lambda trace, x: x.constant()), Plain()
    assert probe(value) is value
    exec(change, {"x": value})
    assert probe.misses(value)


def test_a_flag_is_negated_and_an_int_is_inverted():
    values = [0, -1, 1, True, False, np.True_, np.False_]
    expected = [True, False, True, False, True, False, True]
    for expression in (lambda x: ~x, lambda x: ~(x & x), lambda x: ~~~x):
        probe = Probe(lambda trace, x, expression=expression: trace.guard(expression(x)))
        assert [probe(value) for value in values * 2] == expected * 2


def test_a_root_that_is_an_argument_is_let_go_though_it_has_no_weak_references():
    def guard(trace, x):
        return trace.root(object=x.identity(), name="table").item(key="n").constant()

    probe, table = Probe(guard), {"n": 1, "part": Plain()}
    part = weakref.ref(table["part"])
    assert probe(table) == 1
    del table
    gc.collect()
    assert part() is None


def test_what_is_no_constant_is_refused_and_adds_no_guard():
    class Odd:
        def __eq__(self, other):
            return False

    def guard(trace, x):
        start = trace.checkpoint()
        with pytest.raises((TypeError, ValueError)) as caught:
            x.constant()
        assert trace.diff(start) == []
        return str(caught.value)

    endless = [1]
    endless.append(endless)
    assert Probe(guard)((1, np.zeros(2))).startswith("x[1] is an array")
    assert "does not equal its copy" in Probe(guard)(Odd())
    assert "cannot be copied" in Probe(guard)(memoryview(bytearray(1)))
    assert "holds itself" in Probe(guard)(endless)
    assert "more than 1000000 values" in Probe(guard)([0] * 2_000_000)


def test_type_length_and_identity():
    probe = Probe(lambda trace, x: x.type())
    assert [probe(1), probe(2), probe(True), probe.builds] == [int, int, bool, 2]

    probe = Probe(lambda trace, x: x.length())
    values = [[1], (2,), [], {"a": 1, "b": 2}, "ab", "abc", np.zeros(4), collections.UserList([1])]
    assert [probe(value) for value in values] == list(map(len, values))
    assert probe.builds == 5

    probe, first = Probe(lambda trace, x: x.item(0).identity()), Options(1)
    box = [first]
    assert probe(box) is first
    first.block = 2
    assert not probe.misses([first])
    box[0] = Options(2)
    assert probe(box) is box[0]


def test_a_predicate_is_guarded_to_give_the_same_answer():
    limits = {"most": 3}
    probe = Probe(lambda trace, x: x.test(lambda n: n <= limits["most"]))
    assert [probe(1), probe(2), probe(4), probe(5), probe.builds] == [True, True, False, False, 2]
    limits["most"] = 4
    assert probe(4) is True
    with pytest.raises(TypeError, match="not supported between"):
        probe("a")


def test_globals_modules_cells_classes_and_properties():
    module, scope, factor = types.ModuleType("inner"), {}, 1

    class Config:
        base = 1
        calls = 0

        @property
        def impure(self):
            Config.calls += 0
            return self.base

    def closure():
        return factor

    def guard(trace, x):
        return (
            trace.root(scope, "globals").item("inner", called="inner").attr("gain").constant(),
            trace.root(closure.__closure__[0], "cell").attr("cell_contents").constant(),
            x.attr("base").constant(),
            x.attr("impure").constant(),
        )

    scope["inner"], module.gain, config, probe = module, 1, Config(), Probe(guard)
    assert probe(config) == (1, 1, 1, 1)
    module.gain = 2
    assert probe(config) == (2, 1, 1, 1)
    factor = 3
    assert probe(config) == (2, 3, 1, 1)
    Config.base = 4
    assert probe(config) == (2, 3, 4, 4)
    config.base, scope["inner"] = 5, types.SimpleNamespace(gain=6)
    assert probe(config) == (6, 3, 5, 5)


def test_presence():
    thing, table = types.SimpleNamespace(), {}

    def guard(trace, x):
        in_table = trace.root(table, "table").contains("a")
        return trace.root(thing, "thing").has_attr("a"), in_table, x.contains(1)

    probe, members = Probe(guard), []
    assert probe(members) == (False, False, False)
    thing.a = 1
    assert probe(members) == (True, False, False)
    table["a"] = 1
    assert probe(members) == (True, True, False)
    members.append(1)
    del thing.a
    assert probe(members) == (False, True, True)


@pytest.mark.parametrize(
    ("chain", "message", "lacking", "having"),
    [
        (lambda x: x.attr("block"), "x.block cannot be loaded: Attr", Tagged(1), Options(1)),
        (lambda x: x.item("k"), r"x\['k'\] cannot be loaded: KeyError", {}, {"k": 1}),
        (lambda x: x.item(0), r"x\[0\] cannot be loaded: IndexError", [], [1]),
        (lambda x: x.size(1), "x has no dimension 1: it has 1", np.zeros(1), np.zeros((1, 1))),
        (lambda x: x.size(0), "x cannot be read as an array", "text", np.zeros(1)),
    ],
)
def test_a_source_that_cannot_be_loaded(chain, message, lacking, having):
    with pytest.raises(jit.SourceError, match=message):
        Probe(lambda trace, x: chain(x))(lacking)

    def forgiving(trace, x):
        try:
            return chain(x).constant()
        except jit.SourceError:
            return None

    probe = Probe(forgiving)
    assert [probe(lacking), probe(having), probe(lacking), probe.builds] == [None, 1, None, 2]


def test_mistakes_in_tracing():
    with pytest.raises(jit.SourceError, match="no argument 'y': the parameters are x"):
        Probe(lambda trace, x: trace.arg("y"))()
    with pytest.raises(jit.SourceError, match=r"len\(x\) cannot be loaded"):
        Probe(lambda trace, x: x.length())(1)
    with pytest.raises(TypeError, match="nothing to check later"):
        Probe(lambda trace, x: trace.guard(1 < 2))()
    with pytest.raises(TypeError, match=r"give it to trace\.guard"):
        Probe(lambda trace, x: trace.guard(0 < x < 2))(1)


ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "and_",
    "or_",
    "xor",
    "lt",
    "le",
    "eq",
    "ne",
    "gt",
    "ge",
]
NUMBERS = [0, 1, -1, 2, 7, -8, 16, True, 0.5, -2.0, 2**31, 2**62, -(2**63), 2**64, np.int8(3)]


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice([lambda a, b: a, lambda a, b: b])
    left, right = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    apply, number = getattr(operator, rng.choice(ARITHMETIC)), rng.choice(NUMBERS[:-1])
    return rng.choice(
        [
            lambda a, b: apply(left(a, b), right(a, b)),
            lambda a, b: apply(left(a, b), number),
            lambda a, b: apply(number, left(a, b)),
            lambda a, b: abs(left(a, b)) ** 2 > -right(a, b),
            lambda a, b: (left(a, b) << 3 >> 1) == math.floor(right(a, b)),
        ]
    )


def outcome(function, *args):
    try:
        return bool(function(*args))
    except (ArithmeticError, TypeError) as error:
        return type(error)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_expressions_mean_what_they_do_in_python():
    rng = random.Random(0)
    for _ in range(60):
        formula = random_formula(rng, rng.randrange(4))

        def build(trace, a, b, formula=formula):
            truth = trace.guard(formula(trace.arg("a"), trace.arg("b")))
            return lambda a, b: truth

        dispatcher = jit.Dispatcher(build, limit=3)  # An error needs room to be built.
        for _ in range(15):
            a, b = rng.choice(NUMBERS), rng.choice(NUMBERS)
            assert outcome(dispatcher, a, b) == outcome(formula, a, b)
        assert dispatcher.entries <= 2


def test_conditions_are_joined_and_negated():
    probe = Probe(lambda trace, x: trace.guard((x > 0) & ~(x % 2 == 0) & (x < 9) | (x == 20)))
    assert [n for n in range(-2, 22) if probe(n)] == [1, 3, 5, 7, 20]
    assert probe.builds == 2
    probe = Probe(lambda trace, x: trace.guard((x >= 0) & (x != 3) & (~x > -6)))
    assert [n for n in range(-2, 8) if probe(n)] == [0, 1, 2, 4]
    probe = Probe(lambda trace, x: trace.guard(x < 1))
    assert [probe(n) for n in (2, math.nan, 0, math.nan)] == [False, False, True, False]
    probe = Probe(lambda trace, x: trace.guard((x == "fast") | (x == None)))  # noqa: E711
    assert [probe(each) for each in ("fast", "slow", None, 3)] == [True, False, True, False]


def test_a_long_expression():
    probe = Probe(lambda trace, x: trace.guard(sum(x.item(i) for i in range(2000)) > 0))
    assert [probe([1] * 2000), probe([0] * 2000)] == [True, False]


def test_checkpoints():
    def guard(trace, x):
        x.item("kept").constant()
        start = trace.checkpoint()
        x.item("kept").constant()
        assert trace.diff(start) == []
        with trace.frame("model.txt", 3, "outer"), trace.frame("model.txt", 9, "inner"):
            x.item("shape").constant()
        for _ in range(2):
            trace.guard(x.item("n") % 8 == 0)
            x.item("array").array()
            x.item("word").constant()
        added, later = trace.diff(start), trace.checkpoint()
        trace.restore(start)
        assert trace.diff(start) == trace.diff(later) == []
        trace.restore(later)
        assert trace.diff(start) == added
        trace.restore(start)
        x.item("n").type()
        return added

    def arguments(**changes):
        return {"kept": 1, "shape": (1, 2), "n": 9, "array": np.zeros(1), "word": "a"} | changes

    probe = Probe(guard)
    shape, n, *_ = added = probe(arguments())
    assert [each.source for each in added] == ["x['shape']", "x['n']", "x['array']", "x['word']"]
    assert [(at.file, at.line, at.function) for at in shape.stack] == [
        ("model.txt", 3, "outer"),
        ("model.txt", 9, "inner"),
    ]
    assert str(n) == "x['n']: x['n'] % 8 != 0"
    assert [at.function for at in n.stack] == ["build", "guard"]
    assert n.stack[-1].text == 'trace.guard(x.item("n") % 8 == 0)'
    assert not probe.misses(arguments(shape=(), n=8, array=None, word=None))
    assert probe.misses(arguments(kept=2))
    assert probe.misses(arguments(n=9.0))


def test_an_identity_that_was_taken_back_does_not_end_the_entry():
    def guard(trace, x):
        start = trace.checkpoint()
        x.identity()
        trace.restore(start)

    probe = Probe(guard)
    probe(Options(1))
    assert not probe.misses(Options(2))
