"""The clauses of Dynamo's Python guards, such as those on symbolic shapes, as native checks.

A clause that cannot be lowered is left to Python, alone. So is any evaluation that overflows.
"""

import ast
import builtins
import math
from collections.abc import Callable
from typing import Any, cast

import torch

from guardkit._dynamo import accessors, relations
from guardkit._dynamo.tree import Node, Tree
from guardkit._reports.findings import Stack

_OPERATORS: dict[type[ast.AST], str] = {
    ast.USub: "NEG",
    ast.Not: "NOT",
    ast.Add: "ADD",
    ast.Sub: "SUB",
    ast.Mult: "MUL",
    ast.Div: "DIV",
    ast.FloorDiv: "FLOOR_DIV",
    ast.Mod: "MOD",
    ast.Pow: "POW",
    ast.LShift: "SHIFT_LEFT",
    ast.RShift: "SHIFT_RIGHT",
    ast.BitAnd: "BIT_AND",
    ast.BitOr: "BIT_OR",
    ast.BitXor: "BIT_XOR",
    ast.Eq: "EQ",
    ast.NotEq: "NE",
    ast.Lt: "LT",
    ast.LtE: "LE",
    ast.Gt: "GT",
    ast.GtE: "GE",
    ast.And: "AND",
    ast.Or: "OR",
}
_UNARY_FUNCTIONS: dict[object, str] = {
    abs: "ABS",
    float: "TO_FLOAT",
    math.ceil: "CEIL",
    math.floor: "FLOOR",
    math.isnan: "IS_NAN",
    math.sqrt: "SQRT",
    math.trunc: "TRUNC",
    torch.sym_float: "TO_FLOAT",
    torch._sym_sqrt: "SQRT",  # type: ignore[attr-defined]
}
_FOLDING_FUNCTIONS: dict[object, str] = {
    max: "MAX",
    min: "MIN",
    torch.sym_max: "MAX",
    torch.sym_min: "MIN",
}
_FLOAT_OPERATIONS = ("DIV", "POW", "SQRT", "TO_FLOAT")
_TENSOR_METHODS = {
    name: vars(torch._C.TensorBase)[name] for name in ("size", "stride", "storage_offset")
}
_EXACT_ITEMS = {id(list): "list_item", id(tuple): "tuple_item", id(dict): "dict_item"}
_MAX_NODES = 200  # Keeps within the depth that an expression may have.
_INT64 = range(-(1 << 63), 1 << 63)


class _NotNativeError(Exception):
    pass


class PythonClause:
    """A clause as Dynamo would evaluate it. It is compiled when first needed."""

    __slots__ = ("_function", "_names", "text")

    def __init__(self, text: str, names: dict[str, Any]) -> None:
        self.text, self._names = text, names
        self._function: Callable[[dict[str, Any]], object] | None = None

    def __call__(self, scope: dict[str, Any]) -> object:
        if self._function is None:
            self._function = eval(f"lambda L: ({self.text}\n)", self._names)
        return self._function(scope)


class _Lowering:
    """One clause, in postfix order."""

    def __init__(self, tree: Tree, names: dict[str, Any]) -> None:
        self.tree, self.names = tree, names
        self.nodes: list[tuple[str, object]] = []
        self.operands: list[Node] = []
        self.numbers: set[Node] = set()  # The operands that are not a tensor's dimensions.
        self.may_skip = False  # Whether Python might not evaluate what is being lowered.

    def source(self, node: ast.expr) -> Node:
        """The source that `node` names. Its failing to load is a miss, as an exception is."""
        tree = self.tree
        key: str | int
        match node:
            case ast.Name("L"):
                return tree.scope
            case ast.Name("G") if tree.globals and tree.globals_dict is self.names["G"]:
                return tree.globals
            case ast.Attribute(base, name):
                parent, kind = self.source(base), "attribute"
                key, spelling = name, f"{{}}.{name}"
            case ast.Subscript(base, ast.Constant(str() | int() as key)):
                parent, spelling = self.source(base), f"{{}}[{accessors.spell_key(key)}]"
                is_dict = parent is tree.scope or (
                    parent is tree.globals and type(tree.globals_dict) is dict
                )
                kind = "dict_item" if is_dict else _EXACT_ITEMS.get(parent.exact_type or 0, "")
                if not kind or (kind != "dict_item" and type(key) is not int):
                    kind = "subscript"
            case _:
                raise _NotNativeError
        is_guarded = (kind, (key,)) in parent.children
        if parent.is_ignored or (self.may_skip and not is_guarded):
            raise _NotNativeError
        return tree.child(parent, kind, spelling, key)

    def _number(self, node: ast.expr) -> Node:
        match node:
            case ast.Subscript(
                ast.Call(ast.Attribute(base, "size" | "stride" as name), [], []),
                ast.Constant(int(dim)),
            ):
                return self.tree.child(self._impl(base), name, f"{{}}.{name}()[{dim}]", dim)
            case ast.Call(ast.Attribute(base, "storage_offset" as name), [], []):
                return self.tree.child(self._impl(base), name, f"{{}}.{name}()")
        number = self.tree.child(self.source(node), "number", "{}")
        self.numbers.add(number)
        return number

    def _impl(self, tensor: ast.expr) -> Node:
        return self.tree.child(self.source(tensor), "impl", "{}", _TENSOR_METHODS)

    def _function(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name) if name not in ("L", "G"):
                return self.names.get(name, getattr(builtins, name, None))
            case ast.Attribute(ast.Name("math" | "torch") as module, name):
                return getattr(self._function(module), name, None)
        return None

    def _operator(self, operator: ast.AST) -> None:
        if type(operator) not in _OPERATORS:
            raise _NotNativeError
        self.nodes.append((_OPERATORS[type(operator)], None))

    def _lower_skippable(self, node: ast.expr) -> None:
        outer, self.may_skip = self.may_skip, True
        self.lower(node)
        self.may_skip = outer

    def _may_be_float(self, nodes: list[tuple[str, object]]) -> bool:
        return any(
            name in _FLOAT_OPERATIONS
            or type(value) is float
            or (name == "OPERAND" and self.operands[cast(int, value)] in self.numbers)
            for name, value in nodes
        )

    def _fold(self, function: object, arguments: list[ast.expr]) -> None:
        promotion: list[tuple[str, object]] = []
        for index, argument in enumerate(arguments):
            start = len(self.nodes)
            self.lower(argument)
            # PyTorch's functions give a float if any argument is one. So does a factor of x ** 0.
            if function not in (max, min) and self._may_be_float(lowered := self.nodes[start:]):
                promotion += [*lowered, ("CONSTANT", 0), ("POW", None), ("MUL", None)]
            self.nodes += [(_FOLDING_FUNCTIONS[function], None)] * bool(index)
        self.nodes += promotion

    def lower(self, node: ast.expr) -> None:
        match node:
            case ast.Constant(int() | float() as value):
                if type(value) is int and value not in _INT64:
                    raise _NotNativeError
                self.nodes.append(("CONSTANT", value))
            case ast.UnaryOp(operator, operand):
                self.lower(operand)
                self._operator(operator)
            case ast.BinOp(left, operator, right):
                self.lower(left)
                self.lower(right)
                self._operator(operator)
            case ast.BoolOp(operator, [first, *others]):
                self.lower(first)
                for other in others:
                    self._lower_skippable(other)
                    self._operator(operator)
            case ast.Compare(left, operators, rights):
                for index, (comparison, right) in enumerate(zip(operators, rights, strict=True)):
                    lower = self._lower_skippable if index else self.lower
                    lower(rights[index - 1] if index else left)
                    lower(right)
                    self._operator(comparison)
                    self.nodes += [("AND", None)] * bool(index)
            case ast.IfExp(condition, chosen, other):
                self.lower(condition)
                self._lower_skippable(chosen)
                self._lower_skippable(other)
                self.nodes.append(("SELECT", None))
            case ast.Call(function, [only], []) if self._function(function) in _UNARY_FUNCTIONS:
                self.lower(only)
                self.nodes.append((_UNARY_FUNCTIONS[self._function(function)], None))
            case ast.Call(function, [_, _, *_], []) if (
                self._function(function) in _FOLDING_FUNCTIONS
            ):
                self._fold(self._function(function), node.args)
            case _:
                number = self._number(node)
                if number not in self.operands:
                    self.operands.append(number)
                self.nodes.append(("OPERAND", self.operands.index(number)))
        if len(self.nodes) > _MAX_NODES:
            raise _NotNativeError


def add_python(tree: Tree, function: Callable[[Any], object], stack: Stack) -> None:
    """A function of the frame's locals, to be called after all other guards have passed."""
    if isinstance(function, relations.NativeRelation):
        function.translate(tree, stack)
    else:
        tree.guard([tree.scope], "expression", stack, function, [("OPERAND", 0)])


def add(tree: Tree, text: str, names: dict[str, Any], stack: Stack) -> None:
    """`names` holds the globals with which Dynamo would evaluate `text`."""
    lowering, python = _Lowering(tree, names), PythonClause(text, names)
    try:
        match ast.parse(text, mode="eval").body:
            case ast.Compare(left, [ast.Is()], [right]):
                tree.guard([lowering.source(left), lowering.source(right)], "same", stack)
            case expression:
                lowering.lower(expression)
                nodes = [*lowering.operands, tree.scope]
                tree.guard(nodes, "expression", stack, python, lowering.nodes)
    except (_NotNativeError, RecursionError):
        add_python(tree, python, stack)
