"""What a function reads from outside itself, by its bytecode and that of the code nested in it."""

import dataclasses
import dis
import itertools
import types
from typing import NamedTuple

_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_WITH_STATEMENTS = ("BEFORE_WITH", "LOAD_SPECIAL")


class Read(NamedTuple):
    """The load of a global or a closure's variable, and the attributes that are chained on it."""

    is_cell: bool
    name: str
    attributes: tuple[str, ...]
    line: int


@dataclasses.dataclass
class Scan:
    reads: list[Read] = dataclasses.field(default_factory=list)
    words: set[str] = dataclasses.field(default_factory=set)
    """All that may name an attribute: those that it loads from anything, and its strings."""
    has_with: bool = False
    writes_outside: bool = False


def scan(code: types.CodeType) -> Scan:
    found = Scan()
    _scan(code, frozenset(code.co_freevars), found)
    return found


def _scan(code: types.CodeType, cells: frozenset[str], found: Scan) -> None:
    """`cells` are those of the outermost function's closure that `code` can see."""
    instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    for index, each in enumerate(instructions):
        is_cell = each.opname.endswith("_DEREF") and each.argval in cells
        if is_cell or each.opname.endswith("_GLOBAL"):
            if not each.opname.startswith("LOAD_"):
                found.writes_outside = True
                continue
            after = (instructions[at] for at in range(index + 1, len(instructions)))
            chain = itertools.takewhile(lambda load: load.opname in _ATTRIBUTE_LOADS, after)
            line = (each.positions and each.positions.lineno) or code.co_firstlineno
            found.reads.append(Read(is_cell, each.argval, tuple(a.argval for a in chain), line))
        elif each.opname in _ATTRIBUTE_LOADS:
            found.words.add(each.argval)
        elif each.opname in _WITH_STATEMENTS:
            found.has_with = True
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            _scan(constant, cells.intersection(constant.co_freevars), found)
        for word in constant if isinstance(constant, tuple) else (constant,):
            if isinstance(word, str) and word.isidentifier():
                found.words.add(word)
