"""Arithmetic on sources, which the library evaluates with Python's meaning."""

import functools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

from guardkit import _guards
from guardkit._reports.findings import Finding
from guardkit._reports.spelling import spell
from guardkit.jit import _arrays
from guardkit.jit._nodes import UNSEEN, GuardSet, Node, Note, fits_64_bits

MOST_OPERATIONS = 100_000

_COMPARISON, _ATOM = 1, 10


class _Operation(NamedTuple):
    apply: Callable[..., Any]
    spelling: str
    precedence: int


# By the library's names.
_OPERATIONS = {
    "NOT": _Operation(operator.not_, "not {}", 0),
    "EQ": _Operation(operator.eq, "{} == {}", _COMPARISON),
    "NE": _Operation(operator.ne, "{} != {}", _COMPARISON),
    "LT": _Operation(operator.lt, "{} < {}", _COMPARISON),
    "LE": _Operation(operator.le, "{} <= {}", _COMPARISON),
    "GT": _Operation(operator.gt, "{} > {}", _COMPARISON),
    "GE": _Operation(operator.ge, "{} >= {}", _COMPARISON),
    "BIT_OR": _Operation(operator.or_, "{} | {}", 2),
    "BIT_XOR": _Operation(operator.xor, "{} ^ {}", 3),
    "BIT_AND": _Operation(operator.and_, "{} & {}", 4),
    "SHIFT_LEFT": _Operation(operator.lshift, "{} << {}", 5),
    "SHIFT_RIGHT": _Operation(operator.rshift, "{} >> {}", 5),
    "ADD": _Operation(operator.add, "{} + {}", 6),
    "SUB": _Operation(operator.sub, "{} - {}", 6),
    "MUL": _Operation(operator.mul, "{} * {}", 7),
    "DIV": _Operation(operator.truediv, "{} / {}", 7),
    "FLOOR_DIV": _Operation(operator.floordiv, "{} // {}", 7),
    "MOD": _Operation(operator.mod, "{} % {}", 7),
    "NEG": _Operation(operator.neg, "-{}", 8),
    "POW": _Operation(operator.pow, "{} ** {}", 9),
    "ABS": _Operation(abs, "abs({})", _ATOM),
    "FLOOR": _Operation(math.floor, "floor({})", _ATOM),
    "CEIL": _Operation(math.ceil, "ceil({})", _ATOM),
    "TRUNC": _Operation(math.trunc, "trunc({})", _ATOM),
}
_MIRRORED = {"EQ": "EQ", "NE": "NE", "LT": "GT", "LE": "GE", "GT": "LT", "GE": "LE"}
_OPPOSITE = {"EQ": "NE", "NE": "EQ"}  # A NaN keeps the others from having one.

Postfix = list[tuple[str, Any]]


def _is_native(value: object) -> bool:
    return type(value) in (bool, float) or (type(value) is int and fits_64_bits(value))


def _is_flag(value: object) -> bool:
    return type(value) is bool or _arrays.is_instance(value, "numpy", "bool_")


def _binary(name: str) -> Callable[["Expression", object], "Expression"]:
    return lambda self, other: Expression(name, self, other)


def _reflected(name: str) -> Callable[["Expression", object], "Expression"]:
    return lambda self, other: Expression(name, other, self)


def _unary(name: str) -> Callable[["Expression"], "Expression"]:
    return lambda self: Expression(name, self)


class Expression:
    """What operators on sources build. `Trace.guard` gives its truth.

    Conditions are joined with `&` and `|`, and negated with `~`.
    """

    __slots__ = ("_is_condition", "_operands", "_operation", "_size")

    def __init__(self, operation: str, *operands: object) -> None:
        parts = [each for each in operands if isinstance(each, Expression)]
        self._operation, self._operands = operation, operands
        self._size: int = 1 + sum(each._size for each in parts)
        self._is_condition: bool = operation in (*_MIRRORED, "NOT") or (
            operation.startswith("BIT_")
            and all(type(x) is bool or getattr(x, "_is_condition", False) for x in operands)
        )
        if self._size > MOST_OPERATIONS:
            raise ValueError(f"an expression has at most {MOST_OPERATIONS} operations")

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "the truth of a source or an expression must be guarded: give it to trace.guard(),"
            " and write &, | and ~ for and, or and not"
        )

    __add__, __radd__ = _binary("ADD"), _reflected("ADD")
    __sub__, __rsub__ = _binary("SUB"), _reflected("SUB")
    __mul__, __rmul__ = _binary("MUL"), _reflected("MUL")
    __truediv__, __rtruediv__ = _binary("DIV"), _reflected("DIV")
    __floordiv__, __rfloordiv__ = _binary("FLOOR_DIV"), _reflected("FLOOR_DIV")
    __mod__, __rmod__ = _binary("MOD"), _reflected("MOD")
    __pow__, __rpow__ = _binary("POW"), _reflected("POW")
    __lshift__, __rlshift__ = _binary("SHIFT_LEFT"), _reflected("SHIFT_LEFT")
    __rshift__, __rrshift__ = _binary("SHIFT_RIGHT"), _reflected("SHIFT_RIGHT")
    __and__, __rand__ = _binary("BIT_AND"), _reflected("BIT_AND")
    __or__, __ror__ = _binary("BIT_OR"), _reflected("BIT_OR")
    __xor__, __rxor__ = _binary("BIT_XOR"), _reflected("BIT_XOR")
    __lt__, __le__, __gt__, __ge__ = _binary("LT"), _binary("LE"), _binary("GT"), _binary("GE")
    __neg__, __abs__ = _unary("NEG"), _unary("ABS")
    __floor__, __ceil__, __trunc__ = _unary("FLOOR"), _unary("CEIL"), _unary("TRUNC")
    __hash__ = object.__hash__
    __array_ufunc__ = None  # So that a NumPy scalar on the left leaves the operator to this class.

    def __eq__(self, other: object) -> "Expression":  # type: ignore[override]
        return Expression("EQ", self, other)

    def __ne__(self, other: object) -> "Expression":  # type: ignore[override]
        return Expression("NE", self, other)

    def __invert__(self) -> "Expression":
        return Expression("NOT" if self._is_condition else "INVERT", self)

    def _node_in(self, guards: GuardSet) -> Node | None:
        """That of a source. None for any other expression."""
        return None


def _fold(postfix: Postfix, leaf: Callable[[str, Any], Any], combine: Callable[..., Any]) -> Any:
    stack: list[Any] = []
    for name, value in postfix:
        if operation := _OPERATIONS.get(name):
            arity = operation.spelling.count("{}")
            stack[-arity:] = [combine(operation, *stack[-arity:])]
        else:
            stack.append(leaf(name, value))
    return stack[0]


def _evaluate(postfix: Postfix, operands: Sequence[object]) -> bool:
    def leaf(name: str, value: Any) -> object:
        return operands[value] if name == "OPERAND" else value

    return bool(_fold(postfix, leaf, lambda operation, *values: operation.apply(*values)))


def _spell(postfix: Postfix, names: list[str]) -> str:
    def leaf(name: str, value: Any) -> tuple[str, int]:
        text = names[value] if name == "OPERAND" else repr(value)
        return text, _OPERATIONS["NEG"].precedence if text.startswith("-") else _ATOM

    def combine(operation: _Operation, *parts: tuple[str, int]) -> tuple[str, int]:
        own = operation.precedence
        is_left_bound = own not in (_COMPARISON, _OPERATIONS["POW"].precedence)
        texts = [
            text
            if own in (_ATOM, inner * (at == 0 and is_left_bound)) or inner > own
            else f"({text})"
            for at, (text, inner) in enumerate(parts)
        ]
        return operation.spelling.format(*texts)[:1000], own

    return str(_fold(postfix, leaf, combine)[0])


class _Lowered:
    """An expression in postfix order, over the nodes of its sources."""

    def __init__(self, guards: GuardSet, expression: Expression) -> None:
        self._guards = guards
        self.postfix: Postfix = []
        self.nodes: list[Node] = []
        self.typed: dict[Node, None] = {}
        """The sources on whose classes its meaning depends."""
        self._places: dict[Node, int] = {}
        pending: list[object] = [expression]
        while pending:  # Gives the operations in reverse.
            pending += self._visit(pending.pop())
        self.postfix.reverse()
        self.nodes.reverse()
        last = len(self.nodes) - 1
        self.postfix = [(n, last - v if n == "OPERAND" else v) for n, v in self.postfix]

    def _operand(self, node: Node) -> tuple[()]:
        if node not in self._places:
            self._places[node] = len(self.nodes)
            self.nodes.append(node)
        self.postfix.append(("OPERAND", self._places[node]))
        return ()

    def _visit(self, part: object) -> tuple[object, ...]:
        guards = self._guards
        if not isinstance(part, Expression):
            if not _is_native(part):
                return self._operand(guards.root(part, spell(part)))
            self.postfix.append(("CONSTANT", part))
            return ()
        if node := part._node_in(guards) or self._foreign_comparison(part):
            return self._operand(node)
        if part._operation == "INVERT":
            return self._inversion(*part._operands)
        self.postfix.append((part._operation, None))
        return part._operands

    def _inversion(self, operand: object) -> tuple[object, ...]:
        """`~` negates a flag, and flips the bits of an int. So the classes must stay."""
        is_flag, pending = True, [operand]
        while pending:
            part = pending.pop()
            if not isinstance(part, Expression):
                is_flag &= _is_flag(part)
            elif node := part._node_in(self._guards):
                self.typed[node] = None
                is_flag &= _is_flag(node.value)
            elif part._operation.startswith(("BIT_", "INVERT")):
                pending += part._operands
            else:
                is_flag &= part._is_condition
        self.postfix.append(("NOT" if is_flag else "SUB", None))
        return (operand,) if is_flag else (-1, operand)

    def _foreign_comparison(self, part: Expression) -> Node | None:
        """A source and a str or a long int are compared by a function that is written in C."""
        if part._operation not in _MIRRORED:
            return None
        guards, (source, other) = self._guards, part._operands
        node = source._node_in(guards) if isinstance(source, Expression) else None
        if not node or isinstance(other, Expression) or _is_native(other):
            return None
        apply = _OPERATIONS[_MIRRORED[part._operation]].apply
        key = apply, type(other), other if type(other) in (int, str) else id(other)
        compare = guards.shared(key, lambda: functools.partial(apply, other))
        text = _OPERATIONS[part._operation].spelling.format(node.name, spell(other))
        return guards.result(node, compare, f"({text})")

    def text(self) -> str:
        return _spell(self.postfix, [node.name for node in self.nodes])

    def negate(self) -> None:
        last = self.postfix[-1][0]
        has_numbers = all(_is_native(node.value) for node in self.nodes)
        if last in _OPPOSITE and has_numbers:
            self.postfix[-1] = _OPPOSITE[last], None
        else:
            self.postfix.append(("NOT", None))

    def require(self) -> None:
        guards, postfix, nodes = self._guards, self.postfix, self.nodes
        code = _guards.expression_nodes(postfix)
        arguments = guards.shared(code, lambda: (code, functools.partial(_evaluate, postfix)))
        numbers = [guards.number(node) for node in nodes]
        objects = [node.integer or node.handle for node in nodes]
        shown = [_shown(node) for node in nodes]
        explain = functools.partial(_explain, self.text(), [node.name for node in shown])
        note = Note(guards.request, (*shown, *nodes), explain, takes_all=True)
        guards.add([numbers[0], *numbers, *objects], "condition", arguments, note)


def _shown(node: Node) -> Node:
    """The source whose value a report gives: of a comparison, the one that was compared."""
    return node.base if node.base and isinstance(node.read, functools.partial) else node


def _explain(text: str, names: list[str], values: Any) -> list[Finding]:
    if values is UNSEEN:
        return [Finding(None, "condition", text)]
    spelled = dict(zip(names, map(spell, values), strict=False))
    actual = ", ".join(f"{name} = {value}" for name, value in spelled.items() if name != value)
    return [Finding(None, "condition", text, actual)]


def _terms(expression: Expression) -> Iterator[Expression]:
    """The conditions that `&` has joined. The library checks simple ones fastest."""
    pending = [expression]
    while pending:
        part = pending.pop()
        parts = [each for each in part._operands if isinstance(each, Expression)]
        if part._operation == "BIT_AND" and part._is_condition and len(parts) == 2:
            pending += reversed(parts)
        else:
            yield part


def require_truth(guards: GuardSet, expression: Expression) -> bool:
    """Names the request that is being served, too."""
    whole = _Lowered(guards, expression)
    truth = _evaluate(whole.postfix, [node.value for node in whole.nodes])
    if not truth:
        whole.negate()
    subject = _shown(whole.nodes[0]).name
    guards.request = guards.request._replace(source=subject, condition=whole.text())
    for node in whole.typed:
        guards.require_type(node)
    for lowered in [_Lowered(guards, term) for term in _terms(expression)] if truth else [whole]:
        lowered.require()
    return truth
