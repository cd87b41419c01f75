"""The user's names for variables that Dynamo knows only by their positions."""

import inspect
import re
import types
from collections.abc import Iterable, Iterator
from typing import Any

from torch._dynamo.source import ConstDictKeySource
from torch._guards import ChainedSource, Guard, Source

from guardkit._dynamo.accessors import spell_key
from guardkit._dynamo_reports import names
from guardkit._dynamo_reports.notes import Notes

KEYWORDS = "the keyword arguments"

_PASSED_ON = re.compile(r"\bL\['(fn|args|kwargs)'\](?:\[(\d+)\]|\['(\w+)'\])?")
_ITEM = re.compile(r"(?<![\w.'\"])(\w+)\[(?:(\d+)|'([^\W\d]\w*)')\]")
_CELL = re.compile(r"\.__closure__\[\d+\]\.cell_contents")


class Wrapped:
    """A function that Dynamo compiles as the `fn(*args, **kwargs)` of a wrapper."""

    def __init__(self, function: types.FunctionType, is_method: bool) -> None:
        code = getattr(inspect.unwrap(function), "__code__", function.__code__)
        parameters = inspect.getargs(code)
        positional = parameters.args[: code.co_argcount]
        self._receiver = positional.pop(0) if is_method and positional else None
        self._positional, self._named = positional, parameters.args
        self._others = {"args": parameters.varargs, "kwargs": parameters.varkw}

    def rename(self, match: re.Match[str]) -> str:
        local, index, key = match.groups()
        rest = match[0].partition("]")[2]
        if local == "fn":
            return f"L[{self._receiver or local!r}]{rest}"
        if local == "kwargs" and key in self._named:
            return f"L[{key!r}]"
        if local == "args" and index:
            if (extra := int(index) - len(self._positional)) < 0:
                return f"L[{self._positional[int(index)]!r}]"
            rest = f"[{extra}]"
        # As a whole, the wrapper's tuple and dict are not the function's.
        return f"L[{self._others[local]!r}]{rest}" if rest and self._others[local] else match[0]


class Arguments:
    """Calls the items of a frame's *args and **kwargs what the caller calls them.

    `real` is the code that the frame passes them on to, if it is a decorator's wrapper. `skipped`
    of that code's parameters are bound already.
    """

    def __init__(self, code: types.CodeType, real: types.CodeType | None, skipped: int = 0) -> None:
        _, self._args, kwargs = inspect.getargs(code)
        self._kwargs = kwargs if real or kwargs == "kwargs" else None
        self._positional = real.co_varnames[: real.co_argcount] if real else ()
        self._positional = self._positional[code.co_argcount + skipped :]

    def _item(self, match: re.Match[str]) -> str:
        local, index, key = match.groups()
        if local == self._kwargs and key:
            return key
        if local == self._args and index and int(index) < len(self._positional):
            return self._positional[int(index)]
        return match[0]

    def rename(self, text: str) -> str:
        """`text` is in the notation of names.for_user."""
        if text == self._kwargs:
            return KEYWORDS
        if text == self._args and self._positional:
            return "the positional arguments"
        return _ITEM.sub(self._item, text)


def _chain(source: Source) -> Iterator[Any]:
    while isinstance(source, ChainedSource):
        yield source
        source = source.base


def _spellings(source: Source, builder: Any) -> set[str]:
    """Dynamo loads some items by position. Those are named by their key, if that is guarded."""
    spellings = {source.name}
    for link in _chain(source):
        if isinstance(position := getattr(link, "index", None), ConstDictKeySource):
            key, table = builder.get(position), link.base.name
            forms = [f"{table}[{spell_key(key)}]"]
            forms += [f"list(dict.values({table}))[{position.index}]"] * (type(key) is not str)
            spellings = {each.replace(link.name, form) for each in spellings for form in forms}
    return spellings


def note_cells(notes: Notes, builder: Any, guards: Iterable[Guard]) -> None:
    cells = {
        link
        for guard in guards
        if "cell_contents" in guard.name
        for link in _chain(guard.originating_source)
        if getattr(link, "freevar_name", None)
    }
    for cell in cells:
        for spelling in _spellings(cell, builder):
            notes.cells[names.for_user(spelling)] = cell.freevar_name


def note_inputs(notes: Notes, output_graph: Any) -> None:
    """A graph that was loaded has kept neither its inputs nor its shape environment."""
    sources = getattr(output_graph, "input_source_to_var", ())
    numbers = getattr(output_graph, "unspec_variable_map", ())
    notes.inputs = {*(source.name for source in sources), *numbers}
    shape_env = getattr(output_graph, "shape_env", None)
    for symbol, sources in getattr(shape_env, "var_to_sources", {}).items():
        if shape_env and not shape_env.replace(symbol).is_number:
            notes.symbolic.update(source.name for source in sources)
    notes.inputs |= notes.symbolic
    ending = getattr(output_graph, "compile_subgraph_reason", None)
    notes.has_graph_break = bool(ending and ending.graph_break)


def rename(text: str, notes: list[Notes], wrapped: Wrapped | None) -> str:
    """`text`, still in Dynamo's notation, with each variable whose name all `notes` agree on."""

    def cell(match: re.Match[str]) -> str:
        path = names.for_user(text[: match.end()])
        found = {each.cells[path] for each in notes if path in each.cells} or {
            name for each in notes for end, name in each.cells.items() if path.endswith(end)
        }
        return f".<closure>.{found.pop()}" if len(found) == 1 else match[0]

    renamed = _CELL.sub(cell, text)
    return _PASSED_ON.sub(wrapped.rename, renamed) if wrapped else renamed
