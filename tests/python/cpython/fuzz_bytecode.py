"""Random programs, as Python's own compiler makes them, against the interpreter that proves them.

A guard on a program's result must follow the program while its state changes at random. A plain
program must be proved, which it only is if the interpreter gets the same result. A wild one also
uses what the interpreter must give up on, such as writes.
"""

import argparse
import collections
import itertools
import random
import time
import warnings

from guarding import WARM_CHECKS, calls_of, checker_of, trace_of_value

CHANGES_PER_PROGRAM = 6

PRELUDE = """
gain, limits, writes = 3, (1, 4), [0]

class Base:
    level = 2
    def twice(self, n=1):
        return self.a * 2 + n

class State(Base):
    def twice(self, n=5):
        return super().twice(n) + super(State, self).level
    def captured(self):
        return sum([self.b for _ in self.items]) + super().twice()
    @property
    def both(self):
        return self.a + self.b
    def __getattr__(self, name):
        if name in self.table:
            return self.table[name]
        raise AttributeError(name)
"""

# In a rule, I is an integer, C a condition, S a sequence, B a block, and V a local variable.
ATOMS = {
    "I": ["0", "1", "7", "300", "it.a", "it.b", "it.level", "gain", "it.both", "it.twice()"],
    "C": ["it.flag", "it.maybe is None", "it.maybe is not None", "it.table", "it.items"],
    "S": ["it.items", "limits", "(1, 2)", "[4, 5, 6]"],
    "B": ["V = I", "V += I", "x, y = y, x", "V, V = I, I", "pass"],
}
PLAIN = {
    "I": [
        *("(I + I)", "(I - I)", "(I * I % 1009)", "(I // 7)", "(I % 5)", "(I / 4 > 1)"),
        *("(I if C else I)", "(I and I)", "(I or I)", "len(S)", "sum(S)", "limits[-1]"),
        *("sum(n + I for n in S)", "it.twice(I)", "it.captured()", "it.table.get('k', I)"),
        *("getattr(it, 'k', I)", "(it.maybe or I)", "(lambda n: n + it.a)(I)"),
    ],
    "C": [
        *("(I < I)", "(I == I)", "(I >= I)", "(I < I <= I)", "(not C)", "(C and C)", "(C or C)"),
        *("(I in S)", "('k' not in it.table)", "hasattr(it, 'k')", "isinstance(it.maybe, int)"),
        *("any(n > I for n in S)", "all(n for n in S if C)", "(f'{it.name}!' == 'p!')"),
    ],
    "S": [
        *("(I, I)", "[I]", "[n + I for n in S]", "[n for n in S if n > I]", "[*S, I]"),
        *("[m for m in (it.maybe, I) if m is not None]", "(list(S) + [I])", "(tuple(S) * 2)"),
    ],
    "B": [
        "B\nB",
        "if C:\n B",
        "if C:\n B\nelse:\n B",
        "if C:\n return I",
        "for V in S:\n B",
        "for V in S:\n if C:\n  break\n if C:\n  continue\n B\nelse:\n B",
        "z = 0\nwhile z < 3 and not it.maybe:\n z += 1\n V += z",
    ],
}
WILD = {
    "I": [
        *("(-I)", "(I // I)", "S[I]", "(I << 70)", "(I * I)", "it.k", "it.twice(n=I)", "max(I, I)"),
        *("it.twice(*[I])", "(w := I)", "len({I: I})", "sum(V for _ in S)", "next(iter(S), I)"),
        *("(it.maybe + I)", "(lambda n=I: n)()", "super().level", "it.missing"),
    ],
    "C": ["(I is I)", "(I in {1, 7})", "(S == S)", "(f'{I}' == '7')", "(it.name < I)"],
    "S": ["S[1:]", "sorted(S)", "(n for n in S)", "(*S, I)", "range(3)", "it.table"],
    "B": [
        *("writes[0] += 1", "del V", "assert C", "V, *w = S", "V, V = S", "raise AttributeError"),
        "try:\n B\nexcept AttributeError:\n B",
        "try:\n B\nfinally:\n writes[0] += 1",
        "match I:\n case 1:\n  B\n case _:\n  B",
        "def inner():\n nonlocal x\n x += 1\ninner()",
        "w = it.items\nw += []",
    ],
}
CHANGES = [
    *("it.a += 1", "it.b = 9", "it.flag = not it.flag", "it.name = 'q'", "it.level = 8"),
    *("it.maybe = None if it.maybe else 4", "it.items.append(3)", "it.items[:1] = [11]"),
    *("it.items = []", "it.table['k'] = 6", "it.table.clear()", "gain += 1", "limits = (0,)"),
    *("Base.level += 1", "State.twice.__defaults__ = (9,)", "Base.twice = lambda _, n=0: n"),
    *("State.both = 1", "len = lambda _: 2", "sum = lambda _: 4", "any = all", "it.k = 12"),
]


def expand(rng, symbol, depth, is_wild):
    if symbol == "V":
        return rng.choice("xy")
    if depth <= 0 or rng.random() < 0.15:
        rules = ATOMS[symbol]
    else:
        rules = (WILD if is_wild and rng.random() < 0.15 else PLAIN)[symbol]
    lines = []
    for line in rng.choice(rules).split("\n"):
        runs = ("".join(run) for _, run in itertools.groupby(line, str.isalpha))
        parts = (expand(rng, r, depth - 1, is_wild) if r in {*"ICSBV"} else r for r in runs)
        indent = line[: len(line) - len(line.lstrip())]
        lines.append("".join(parts).replace("\n", "\n" + indent))
    return "\n".join(lines)


def make_source(rng, is_wild):
    body = [expand(rng, "B", 3, is_wild), f"return x, y, {expand(rng, 'I', 3, is_wild)}"]
    return "def program(it):\n x, y = 1, 2\n " + "\n".join(body).replace("\n", "\n ")


def outcome_of(scope):
    """The program's result or None, and the writes that it made."""
    before = scope["writes"][0]
    try:
        result = scope["program"](scope["it"])
    except Exception:
        result = None
    return result, scope["writes"][0] - before


def try_program(rng, source, is_wild):
    """Returns what became of it, and raises on a disagreement."""
    scope = {"__name__": "fuzzed"}
    try:
        exec(PRELUDE + source, scope)
    except SyntaxError:
        assert is_wild
        return "refused by the compiler"
    it = scope["it"] = scope["State"]()
    vars(it).update(a=2, b=5, flag=True, maybe=None, name="p", items=[3, 0, 8], table={"j": 1})
    fate = "raised"
    for change in rng.sample(CHANGES, CHANGES_PER_PROGRAM):
        expected, writes = outcome_of(scope)
        if expected is None:
            break
        checker = checker_of(trace_of_value([("applied", scope["program"])], expected))
        if rng.random() < 0.5:  # CPython 3.11 proves lookups in such dicts in another way.
            scope["counter"] = it.counter = object()
        before = scope["writes"][0]
        assert all(checker(it) for _ in range(WARM_CHECKS))
        assert scope["writes"][0] - before == writes * WARM_CHECKS
        if fate == "raised":
            fate = "left to run" if calls_of(scope["program"], checker, it) else "proved"
            assert is_wild or fate == "proved"
        exec(change, scope)
        assert checker(it) == (outcome_of(scope)[0] == expected), change
    return fate


def run(seeds):
    fates = collections.Counter()
    for seed in seeds:
        rng, is_wild = random.Random(seed), seed % 2 == 1
        source = make_source(rng, is_wild)
        try:
            with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
                fates[try_program(rng, source, is_wild)] += 1
        except Exception as error:
            error.add_note(f"in the program of seed {seed}:\n{source}")
            raise
    return fates


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    options = parser.parse_args()
    end = time.monotonic() + options.seconds
    done = run(itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(options.seed)))
    print("No disagreement:", ", ".join(f"{count:,} {what}" for what, count in done.most_common()))
