"""The clauses of Dynamo's Python guards mean natively what they mean in Python."""

import itertools
import math
import re
import types

import pytest
import torch
from torch._dynamo import guards as dynamo

from guardkit._dynamo import clauses
from opinions import Opinions, child, leaf, local
from random_objects import Subtensor

A, B = "L['a']", "L['b']"
SMALL = [-7, -2, -1, 0, 1, 2, 3, 8, True, 0.5, -2.5, 0.0]
EXTREME = [(1 << 63) - 1, -(1 << 63), (1 << 53) + 1, 1 << 64, 1e308, math.inf, math.nan, None, 1j]


def guarding(*parts, globals_dict=None, first=lambda root: None):
    def build(root):
        first(root)
        scope = {"G": {} if globals_dict is None else globals_dict}
        child(root, "globals_dict", scope["G"])
        builder = types.SimpleNamespace(scope=scope, guard_manager=types.SimpleNamespace(root=root))
        builder.runtime_global_scope = scope["G"]
        closure = {**dynamo.SYMPY_INTERP, **dynamo._get_closure_vars()}
        dynamo.GuardBuilder.add_python_lambda_leaf_guard_to_root(builder, [*parts], [""], closure)

    return Opinions(build)


def guard_locals(root):
    """An operand that Python might not evaluate is read natively only if it is known to exist."""
    for name in "ab":
        local(root, name)


@pytest.fixture
def left_to_python(monkeypatch):
    """The clauses that guardkit has had Python evaluate."""
    texts, evaluate = [], clauses.PythonClause.__call__

    def noting(self, scope):
        texts.append(self.text)
        return evaluate(self, scope)

    monkeypatch.setattr(clauses.PythonClause, "__call__", noting)
    return texts


ARITHMETIC = [
    "a == b",
    "a != b",
    "2 <= a <= 9223372036854775806",
    "-2 < a <= b < 8",
    "a + b > 2",
    "a - b >= -1",
    "a*b == 2*a",
    "a // b == -4",
    "a % b == 1",
    "(-a) % 3 != b",
    "a / b < 0.5",
    "a and b",
    "not (a > 0 or 1 // a > b)",
    "(a if b else 1 // b) > 0",
    "max(a, b, 1) == min(a, 2)",
    "torch.sym_max(a, b) == a",
    "torch.sym_min(1, a) < b",
    "torch.sym_float(a) == b",
    "abs(a) == b",
    "math.floor(a / 2) == math.ceil(b / 2)",
    "math.trunc(a) == b",
    "torch._sym_sqrt(a) > b",
    "math.sqrt(a) > b",
    "not math.isnan(a - b) and a",
    "__math_isnan(a) or b",
    "a**2 > b",
]
ON_INTEGERS = ["a & b == 2", "a | b == 3", "a ^ b == 1", "a << 2 > b", "a >> 1 == b"]
LEFT_TO_PYTHON = [
    "a < 18446744073709551616",
    "a * 4611686018427387904 * 4 > b",
    "a - 9223372036854775807 - 2 < b - 9223372036854775807",
    "round(a) == b",
    "a in (1, 2)",
    "~int(a) == b",
    "a is None",
    "a < math.inf",
    "torch.sym_max(a, b) & 1",
    "torch.sym_ite(a > 0, a, b) == 1",
    " + ".join("a" * 300) + " > b",
]


def spelt(clause):
    return re.sub(r"\b([ab])\b", r"L['\1']", clause)


def verdicts(opinions, values):
    return {opinions(a=a, b=b) for a, b in itertools.product(values, repeat=2)}


@pytest.mark.parametrize("clause", ARITHMETIC + ON_INTEGERS)
def test_an_ordinary_clause_is_evaluated_natively(clause, left_to_python):
    opinions = guarding(spelt(clause), first=guard_locals)
    ordinary = [each for each in SMALL if clause in ARITHMETIC or type(each) is int]
    assert verdicts(opinions, ordinary) == {True, False}
    assert left_to_python == []
    verdicts(opinions, SMALL + EXTREME)
    assert left_to_python


@pytest.mark.parametrize("clause", LEFT_TO_PYTHON, ids=lambda clause: clause[:40])
def test_any_other_clause_gives_the_verdicts_of_python(clause):
    assert verdicts(guarding(spelt(clause), first=guard_locals), SMALL + EXTREME) == {True, False}


def test_a_clause_is_left_to_python_alone(left_to_python):
    opinions = guarding(f"{A} > 0", f"round({A}) == 1", f"{A} < 2")
    assert [opinions(a=a) for a in (1, 1.25, 1.75)] == [True, True, False]
    assert set(left_to_python) == {f"round({A}) == 1"}


def test_an_operand_that_python_would_not_evaluate_need_not_exist():
    opinions = guarding(f"{A} == 1 or {B}.missing == 1", f"2 < {A} < {B}.absent or {A} < 2")
    assert opinions(a=1, b=None)
    assert not opinions(a=3, b=None)


def test_globals_are_read_as_python_reads_them():
    class Doubled(dict):
        def __getitem__(self, name):
            return 2 * super().__getitem__(name)

    for names, expected in (({"n": 2}, 2), (Doubled(n=2), 4)):
        opinions = guarding(f"G['n'] == {A}", globals_dict=names).warm(a=expected)
        names["n"] = 3
        assert not opinions(a=expected)


SHAPES = [
    f"{A}.size()[0] == {B}.size()[1]",
    f"2 <= {A}.size()[1] <= 3",
    f"{A}.stride()[0] == max(1, {B}.size()[1])",
    f"{A}.size()[0]*{A}.size()[1] % 4 != {B}.storage_offset()",
]


def plain_tensors():
    return [
        *(torch.ones(shape) for shape in ((2, 2), (2, 3), (3, 4), (2, 2, 1, 1, 1, 1, 2))),
        torch.ones(3, 2).t(),
        torch.nn.Parameter(torch.ones(3, 3)[1:, 1:]),
        torch.ones(2, 3).as_subclass(Subtensor),
    ]


@pytest.mark.parametrize("clause", SHAPES)
def test_the_shape_of_a_tensor_is_read_natively(clause, left_to_python):
    class Misleading(torch.Tensor):
        def size(self):
            return (4, 4)

    opinions = guarding(clause)
    assert verdicts(opinions, plain_tensors()) == {True, False}
    assert left_to_python == []
    patched = torch.ones(2, 2)
    patched.size = patched.stride = lambda: (3, 3)
    odd = [torch.ones(2), torch.ones(2, 2).to_sparse(), torch.ones(2, 2).as_subclass(Misleading)]
    verdicts(opinions, [*plain_tensors(), *odd, patched, None, types.SimpleNamespace()])


def test_a_witnessed_shape_follows_its_tensor():
    holder = types.SimpleNamespace(tensor=torch.ones(2, 3))
    for change in (
        lambda tensor: tensor.t_(),
        lambda tensor: tensor.resize_(2, 4),
        lambda tensor: torch.utils.swap_tensors(tensor, torch.ones(2, 4)),
        lambda tensor: setattr(tensor, "size", lambda: (2, 4)),
    ):
        holder.tensor = torch.ones(2, 3)
        opinions = guarding(f"{A}.tensor.size()[1] == 3").warm(a=holder)
        change(holder.tensor)
        assert not opinions(a=holder)


def test_a_tensor_may_lose_its_metadata_in_mid_check():
    """The size keeps changing, so it is read after the witness, and after the guard's code."""
    holder, swaps = types.SimpleNamespace(hook=None, tensor=torch.ones(2)), []

    def swap(_):
        if swaps:
            torch.utils.swap_tensors(holder.tensor, swaps.pop())
        return True

    def first(root):
        leaf(child(local(root, "a"), "getattr", "hook"), "lambda", swap)

    opinions = guarding(f"{A}.tensor.size()[0] < 50", first=first)
    opinions.forget(verified=False)
    for size in range(3, 12):
        holder.tensor.resize_(size)
        assert opinions(a=holder)
    swaps.append(torch.ones(50))
    assert not opinions.checker({"a": holder})
