"""A small JIT front-end on guardkit.jit: a partial evaluator for Python formulas.

It compiles a function whose body is one `return`. Globals and keyword-only arguments become
constants, which CPython then folds, and calls of other such functions are inlined. Guards make it
compile again when any of that changes. It needs neither PyTorch nor NumPy. See docs/jit.md.
"""

import ast
import inspect
import textwrap
from types import FunctionType

import guardkit
from guardkit import jit

MOST_GUARDS = 4  # Of one inlined call. With more, checking them would cost what inlining saves.
PLAIN_NODES = (
    *(ast.Constant, ast.Name, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.Load),
)


class NotAFormula(Exception):
    pass


def parse(function):
    """Its definition, with the line numbers of its file."""
    lines, first = inspect.getsourcelines(function.__code__)
    definition = ast.parse(textwrap.dedent("".join(lines))).body[0]
    match getattr(definition, "body", None):
        case [ast.Return(formula)] if formula and not function.__closure__:
            if all(isinstance(node, PLAIN_NODES) for node in ast.walk(formula)):
                return ast.increment_lineno(definition, first - 1)
    raise NotAFormula(f"{function.__name__} is not one `return` of plain arithmetic")


class Specializer(ast.NodeTransformer):
    """Rewrites the formula of `function`. `bound` has an expression for each of its parameters."""

    def __init__(self, trace, function, bound, callers=()):
        self.trace, self.function, self.bound, self.callers = trace, function, bound, callers
        self.globals = trace.root(function.__globals__, "globals")

    def at(self, node):
        code = self.function.__code__
        return self.trace.frame(code.co_filename, node.lineno, code.co_name)

    def late(self, name):
        """An expression that looks a global or a built-in up on each call, and needs no guard."""
        if any(name in each.bound for each in self.callers):
            raise NotAFormula(f"{name} would be taken for a parameter of the caller")
        return ast.Name(name, ast.Load())

    def visit_Name(self, node):
        if node.id in self.bound:
            return self.bound[node.id]
        if type(self.function.__globals__.get(node.id)) not in (bool, int, float):
            return self.late(node.id)
        with self.at(node):
            return ast.Constant(self.globals.item(node.id, called=node.id).constant())

    def visit_Call(self, node):
        name = getattr(node.func, "id", None)
        arguments = [self.visit(argument) for argument in node.args]
        if name not in self.bound and type(self.function.__globals__.get(name)) is FunctionType:
            with self.at(node):
                if inlined := self.try_to_inline(name, arguments):
                    return inlined
        return ast.Call(self.visit(node.func), arguments, [])

    def try_to_inline(self, name, arguments):
        checkpoint = self.trace.checkpoint()
        try:
            formula = self.inline(self.globals.item(name, called=name), arguments)
            added = self.trace.diff(checkpoint)
            if len(added) <= MOST_GUARDS:
                return formula
            print(f"Not inlining {name}, which rests on", ", ".join(g.source for g in added))
        except NotAFormula as reason:
            print(f"Not inlining {name}: {reason}")
        self.trace.restore(checkpoint)
        return None

    def inline(self, source, arguments):
        callee = source.identity()
        parameters = inspect.getargs(source.attr("__code__").identity())
        callers = (*self.callers, self)
        if (
            callee.__globals__ is not self.function.__globals__
            or any(callee is each.function for each in callers)
            or parameters.varargs
            or len(parameters.args) != len(arguments)
        ):
            raise NotAFormula("it is recursive, of another module, or has other parameters")
        bound = dict(zip(parameters.args, arguments, strict=True))
        return Specializer(self.trace, callee, bound, callers).visit(parse(callee).body[0].value)


def specialize(function):
    def build(trace, *args, **keywords):
        definition = parse(function)
        bound = {name: ast.Name(name, ast.Load()) for name in function.__code__.co_varnames}
        for parameter in definition.args.kwonlyargs:
            bound[parameter.arg] = ast.Constant(trace.arg(parameter.arg).constant())
        Specializer(trace, function, bound).visit(definition.body[0])
        print("Compiled:", ast.unparse(definition.body[0]))
        definition.decorator_list, made = [], {}
        module = ast.fix_missing_locations(ast.Module([definition], []))
        exec(compile(module, function.__code__.co_filename, "exec"), function.__globals__, made)
        made[function.__name__].__defaults__ = function.__defaults__
        return made[function.__name__]

    return jit.Dispatcher(build, fallback=function, wraps=function)


# The program that is compiled

VAT, BASE, PER_KILO, FUEL = 0.2, 3.0, 0.5, 1.1


def tax(amount):
    return amount * VAT


def shipping(weight):
    return (BASE + PER_KILO * weight) * FUEL


@specialize
def total(price, weight, *, digits=2):
    return round(price + tax(price) + shipping(weight), digits)


if __name__ == "__main__":
    print(total(100, 2))
    FUEL = 1.5  # Nothing that was compiled rests on it.
    print(total(100, 2))
    VAT = 0.25
    print(total(100, 2))
    print(guardkit.misses()[-1])
