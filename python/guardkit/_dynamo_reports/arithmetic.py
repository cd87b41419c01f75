"""Reads the source to tell whether a tensor could take the place of a number.

It could where the number only takes part in arithmetic. It could not as a key, an index, a size, a
condition or an option of some function. What is not understood counts as the latter.
"""

import ast
import functools
import linecache
import re

from guardkit.reports import Cause, Frame

_LAST_NAME = re.compile(r"(?:^|\.)(\w+)$|\['(\w+)'\]$")
_FUNCTIONS = (ast.FunctionDef, ast.Lambda)
_LITERALS = (ast.List, ast.Tuple, ast.ListComp, ast.JoinedStr)


@functools.lru_cache(maxsize=4)
def _functions(source: str) -> list[ast.FunctionDef | ast.Lambda]:
    try:
        return [node for node in ast.walk(ast.parse(source)) if isinstance(node, _FUNCTIONS)]
    except (SyntaxError, ValueError, RecursionError):
        return []


def _function_at(frame: Frame) -> list[ast.FunctionDef | ast.Lambda]:
    """Several, if lambdas share the line."""
    functions = _functions("".join(linecache.getlines(frame.file)))
    around = [each for each in functions if each.lineno <= frame.line <= (each.end_lineno or 0)]
    named = [each for each in around if getattr(each, "name", "<lambda>") == frame.function]
    return named or around[-1:]


def _is_read_of(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Name(id=found, ctx=ast.Load()) | ast.Attribute(attr=found, ctx=ast.Load()):
            return found == name
        case ast.Subscript(slice=ast.Constant(value=key), ctx=ast.Load()):
            return key == name
    return False


class _Body:
    def __init__(self, function: ast.AST, may_pass_on: bool) -> None:
        self._may_pass_on, self._followed = may_pass_on, set[str]()
        self._parents = {
            child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)
        }

    def reads(self, name: str) -> list[ast.AST]:
        return [node for node in self._parents if _is_read_of(node, name)]

    def allows(self, node: ast.AST, is_float: bool, is_mixed: bool = False) -> bool:
        """Of the value of `node`. `is_mixed`: it has met a variable, which may be a tensor."""
        match parent := self._parents[node]:
            case ast.BinOp(left=left, op=operator, right=right):
                other = right if node is left else left
                is_number = isinstance(other, ast.Constant) and not isinstance(other.value, str)
                if isinstance(other, _LITERALS) or (isinstance(other, ast.Constant) != is_number):
                    return False
                is_float |= isinstance(operator, ast.Div)
                return self.allows(parent, is_float, is_mixed or not is_number)
            case ast.UnaryOp(op=ast.USub()) | ast.Call(func=ast.Name(id="min" | "max" | "abs")):
                return self.allows(parent, is_float, is_mixed)
            case ast.Assign(targets=[ast.Name(id=name)]):
                if name in self._followed:
                    return True
                self._followed.add(name)
                return all(self.allows(read, is_float, is_mixed) for read in self.reads(name))
            case ast.AugAssign():
                return True
            case ast.Assign(targets=[ast.Attribute(attr=name)]):  # As a counter is advanced.
                return any(_is_read_of(each, name) for each in ast.walk(node))
            case ast.Call() | ast.keyword() if self._may_pass_on:
                return True
            case ast.Call(func=ast.Name(id="int" | "float" | "round" | "range")):
                return False
            case ast.Call():
                return is_mixed and is_float
            case ast.Tuple():
                return self.allows(parent, is_float, is_mixed)
            case ast.Subscript(value=value):
                return is_mixed and value is node
            case ast.Return() | ast.Lambda() | ast.Attribute():
                return is_mixed
        return False


def is_only_use(source: str, kind: type, cause: Cause) -> bool:
    """In the frames in which its guard was made. The outer ones may also pass it on."""
    if not (found := _LAST_NAME.search(source)):
        return False
    name, is_used = found[1] or found[2], False
    for frame in cause.stack:
        for function in _function_at(frame):
            body = _Body(function, may_pass_on=frame is not cause.stack[-1])
            if not all(body.allows(read, kind is float) for read in body.reads(name)):
                return False
            is_used |= frame is cause.stack[-1] and bool(body.reads(name))
    return is_used
