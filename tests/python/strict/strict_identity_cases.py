"""Scenarios in which a comparison depends on which object a value is."""

import collections
import functools
import operator
import pickle
import types

from strict_cases import SCENARIOS, benign, scenario, times, with_args


def _count(p, q):
    return [q, q].count(p)


def _index(p, q):
    try:
        return [None, q].index(p)
    except ValueError:
        return 0


def _matches(p, q):
    holder = types.SimpleNamespace(q=q)
    match p:
        case holder.q:
            return 1
    return 0


COMPARISONS = {
    "equal": lambda p, q: p == q,
    "unequal": lambda p, q: p != q,
    "operator_eq": lambda p, q: operator.eq(p, q),
    "eq_method": lambda p, q: p.__eq__(q) is True,
    "in_list": lambda p, q: p in [q],
    "not_in_tuple": lambda p, q: p not in (1, q),
    "in_set": lambda p, q: p in {q},
    "in_dict": lambda p, q: p in {q: 1},
    "in_values": lambda p, q: p in {1: q}.values(),
    "in_deque": lambda p, q: p in collections.deque([q]),
    "in_iterator": lambda p, q: p in iter([q]),
    "operator_contains": lambda p, q: operator.contains([q], p),
    "equal_lists": lambda p, q: [1, (p,)] == [1, (q,)],
    "equal_dicts": lambda p, q: {1: p} == {1: q},
    "size_of_set": lambda p, q: len({p, q}),
    "dict_get": lambda p, q: {q: 1}.get(p, 0),
    "count": _count,
    "count_of": lambda p, q: operator.countOf([q], p),
    "index": _index,
    "match": _matches,
    "ids": lambda p, q: id(p) == id(q),
}
_Box = type("Box", (), {"method": lambda self: 1})

# Each kind of value, with the comparisons that are tried on it.
KINDS = {
    "objects": (object, COMPARISONS),
    "functions": (lambda: times(2), ["equal", "in_list", "count", "count_of", "index", "in_dict"]),
    "methods": (lambda: _Box().method, ["equal", "in_set"]),
    "nans": (lambda: float("nan"), ["in_list", "equal_lists", "size_of_set"]),
    "classes": (lambda: type("Class", (), {}), ["dict_get"]),
}


def _aliasing_changes(make, compare, become_one):
    a, b = make(), make()
    pairs = ([a, b], [a, a]) if become_one else ([a, a], [a, b])
    return with_args(lambda x, p, q: x * (2 + compare(p, q)), *pairs)


for _kind, (_make, _names) in KINDS.items():
    for _name in _names:
        for _turn in ("join", "part"):
            SCENARIOS[f"{_kind}_{_turn}_under_{_name}"] = functools.partial(
                _aliasing_changes, _make, COMPARISONS[_name], _turn == "join"
            )


def _literal_tuple():
    return (1000, ("nested", 2.5))


def _literal_text():
    return "two words"


_LITERALS = {
    "tuple": _literal_tuple,
    "item_of_a_tuple": lambda: _literal_tuple()[1],
    "string": _literal_text,
    "integer": lambda: 1000,
    "float": lambda: 2.5,
}


def _is_literal_changes(literal, becomes_it):
    arguments = [[pickle.loads(pickle.dumps(literal()))], [literal()]]
    before, after = arguments if becomes_it else reversed(arguments)
    return with_args(lambda x, value: x * (2 + (value is literal())), before, after)


for _name, _literal in _LITERALS.items():
    SCENARIOS[f"{_name}_becomes_the_literal"] = functools.partial(
        _is_literal_changes, _literal, True
    )
    SCENARIOS[f"{_name}_stops_being_the_literal"] = functools.partial(
        _is_literal_changes, _literal, False
    )


@benign
def copy_of_a_literal_is_replaced_by_another():
    copies = [[pickle.loads(pickle.dumps(_literal_tuple()))] for _ in range(2)]
    return with_args(lambda x, value: x * (2 + (value is _literal_tuple())), *copies)


@benign
def compared_objects_are_replaced_by_others():
    return with_args(lambda x, p, q: x * (2 + (p == q)), [object(), object()], [object(), object()])


@benign
def functions_that_are_only_called_become_one():
    first, second = times(2), times(2)
    return with_args(lambda x, p, q: p(None, x) + q(None, x), [first, second], [first, first])


def _written_function_joins_another(write):
    def run(x, p, q):
        write(p, 3)
        k = q.k
        write(p, 2)
        return x * k

    first, second = times(2), times(2)
    first.k = second.k = 2
    return with_args(run, [first, second], [first, first])


@scenario
def function_whose_attribute_is_written_joins_another():
    return _written_function_joins_another(lambda p, k: setattr(p, "k", k))


@scenario
def function_whose_dict_is_written_joins_another():
    return _written_function_joins_another(lambda p, k: operator.setitem(p.__dict__, "k", k))


@scenario
def object_becomes_the_sentinel():
    sentinel = object()
    return with_args(lambda x, p: x * (2 + (p in (None, sentinel))), [object()], [sentinel])
