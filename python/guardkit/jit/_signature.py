"""The parameters to which a dispatcher's arguments bind."""

import inspect
import types
from collections.abc import Callable
from typing import Any, NamedTuple

_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


class Parameters(NamedTuple):
    """Those of `function`, but for the first `skipped`. C reads the defaults from it."""

    function: types.FunctionType
    skipped: int

    def names(self, code: types.CodeType) -> tuple[str, ...]:
        """In the order of the bound arguments."""
        packs = (code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)).bit_count()
        return code.co_varnames[self.skipped : code.co_argcount + code.co_kwonlyargcount + packs]

    def signature(self) -> inspect.Signature:
        """Without annotations, which Python 3.14 would evaluate."""
        given: Any = self.function
        bare = types.FunctionType(given.__code__, {}, None, given.__defaults__, given.__closure__)
        bare.__kwdefaults__ = given.__kwdefaults__
        return inspect.Signature(list(inspect.signature(bare).parameters.values())[self.skipped :])

    def refusal(self, name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> TypeError:
        """Why a call does not bind."""
        try:
            inspect.signature(self.function).bind(*[None] * self.skipped, *args, **keywords)
        except TypeError as error:
            return TypeError(f"{name}(): {error}")
        return TypeError(f"{name}(): a keyword is not a plain str")


def _stand_in(parameters: list[inspect.Parameter]) -> types.FunctionType:
    """A function that is never called, and has these parameters."""

    def of(*kinds: object) -> list[inspect.Parameter]:
        return [each for each in parameters if each.kind in kinds]

    positional, named = of(*_POSITIONAL), of(inspect.Parameter.KEYWORD_ONLY)
    rest, extra = of(inspect.Parameter.VAR_POSITIONAL), of(inspect.Parameter.VAR_KEYWORD)
    blank = (lambda: None).__code__
    code = blank.replace(
        co_argcount=len(positional),
        co_posonlyargcount=len(of(inspect.Parameter.POSITIONAL_ONLY)),
        co_kwonlyargcount=len(named),
        co_nlocals=len(parameters),
        co_varnames=tuple(each.name for each in positional + named + rest + extra),
        co_flags=blank.co_flags
        | inspect.CO_VARARGS * len(rest)
        | inspect.CO_VARKEYWORDS * len(extra),
    )
    function = types.FunctionType(code, {})
    function.__defaults__ = tuple(p.default for p in positional if p.default is not p.empty)
    function.__kwdefaults__ = {p.name: p.default for p in named if p.default is not p.empty}
    return function


def parameters_of(callable_: Callable[..., Any], skipped: int) -> Parameters:
    function, bound = callable_, 0
    if type(function) is types.MethodType:
        function, bound = function.__func__, 1
    if (
        type(function) is types.FunctionType
        and not vars(function).keys() & {"__wrapped__", "__signature__"}
        and function.__code__.co_argcount >= bound + skipped
    ):
        return Parameters(function, bound + skipped)
    parameters = list(inspect.signature(callable_).parameters.values())
    if skipped and parameters and parameters[0].kind is inspect.Parameter.VAR_POSITIONAL:
        skipped = 0
    elif skipped and not (parameters and parameters[0].kind in _POSITIONAL):
        raise TypeError("build must take the trace as its first argument")
    return Parameters(_stand_in(parameters), skipped)
