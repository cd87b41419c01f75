"""Describes a value by its contents, in words that mean the same in every process."""

import enum
import hashlib
import os
import struct
import sys
import types
from collections.abc import Iterable
from typing import Any

import numba
import numpy as np

_STANDARD_FOLDER = os.path.dirname(os.__file__) + os.sep
_HOMES = ("numpy", "numpy.random", "random", "numba")  # Of functions that do not name their module.


class NoContents(Exception):
    """Only its identity tells the value from others."""


def digest(text: object) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()


def is_library(module: object) -> bool:
    """Whether the module of this name is one whose version says what its functions do."""
    package = str(module).partition(".")[0]
    if package in sys.stdlib_module_names:  # A user's wave.py hides the standard one.
        file = getattr(sys.modules.get(package), "__file__", None)
        return file is None or file.startswith(_STANDARD_FOLDER)
    return package in ("numba", "numpy")


def _all(values: Iterable[object]) -> str:
    return ", ".join(map(describe, values))


def _name_in_library(value: object) -> str:
    name = getattr(value, "__name__", None)
    for home in (getattr(value, "__module__", None), *_HOMES):
        module = sys.modules.get(str(home)) if is_library(home) else None
        if isinstance(name, str) and module and vars(module).get(name) is value:
            return f"{home}.{name}"
    raise NoContents


def _describe_class(kind: Any) -> str:
    name = f"{kind.__module__}.{kind.__qualname__}"
    if issubclass(kind, enum.Enum):
        members = {key: member.value for key, member in kind.__members__.items()}
        return f"enum {name} {issubclass(kind, int)} {describe(members)}"
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return f"namedtuple {name} {kind._fields} {describe(kind.__new__.__defaults__)}"
    if issubclass(kind, BaseException):
        return f"exception {name}"
    return _name_in_library(kind)


def _describe_code(code: types.CodeType) -> str:
    """Without its lines, so that code which has only moved is the same."""
    arguments = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags)
    names = (code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars)
    body = (code.co_code, code.co_exceptiontable, _all(code.co_consts))
    return f"code {digest((arguments, names, body))}"


def describe(value: Any) -> str:
    """Values with the same description compile to the same code. Raises NoContents."""
    kind = type(value)
    if value is None or value is ... or kind in (bool, str, bytes):
        return ascii(value)
    if kind is int:
        return hex(value)
    if kind in (float, complex):
        return f"{kind.__name__} {struct.pack('2d', value.real, value.imag).hex()}"
    if isinstance(value, (np.ndarray, np.generic)) and not value.dtype.hasobject:
        layout = (kind.__name__, describe(value.dtype), value.shape, value.strides)
        return f"{layout} {hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, np.dtype):
        return f"{value!r} {value.str}"
    if isinstance(value, enum.Enum):
        return f"{describe(kind)} {describe(value.value)}"
    if isinstance(value, tuple) or kind is list:
        return f"{describe(kind)}({_all(value)})"
    if kind in (set, frozenset):
        return f"{kind.__name__}{sorted(map(describe, value))}"
    if kind is dict:
        return f"dict({_all(value.items())})"
    if kind in (slice, range):
        return f"{kind.__name__}({_all((value.start, value.stop, value.step))})"
    if kind is types.CodeType:
        return _describe_code(value)
    if isinstance(value, type):
        return _describe_class(value)
    if isinstance(value, (numba.types.Type, numba.core.typing.Signature)):
        return f"{kind.__name__} {value}"
    return _name_in_library(value)
