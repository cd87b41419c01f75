"""cache=True: compiled code on disk, with the guards under which it holds.

docs/numba.md describes the format. Whatever is wrong with a file, it is only not used.
"""

import contextlib
import hashlib
import itertools
import json
import os
import pathlib
import pickle
import secrets
import struct
import sys
import types
import warnings
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import bytecode, caching, config, serialize, sigutils
from numba.core.typing import templates

from guardkit.numba import _contents

FORMAT = 1
MOST_FILES = 64  # For one function.

_MAGIC = b"GKNUMBA\0"
_HEAD = struct.Struct("<8sI32s")  # The magic, the format, and the SHA-256 of the rest.
_SUFFIX = ".gkn"
_UNRESOLVED = ".numba.unresolved$"
_SETTINGS = ("BOUNDSCHECK", "OPT", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "SLP_VECTORIZE")


def _number_functions_apart() -> None:
    """Numba tells functions of one name apart by a number in their symbols, counted from 1 in each
    process. Two versions that two processes saved would then share a symbol in a third, and the
    linker could take either for it."""
    bytecode.FunctionIdentity._unique_ids = itertools.count((1 + secrets.randbits(40)) << 22)


_number_functions_apart()
os.register_at_fork(after_in_child=_number_functions_apart)


def _extensions() -> list[str]:
    """The hashes of the files that overload methods and library functions. Numba finds those by the
    types of values, so no function's code tells whether it uses them."""
    files = set()
    for template in (*templates.builtin_registry.functions, *templates.builtin_registry.attributes):
        overload, key = getattr(template, "_overload_func", None), getattr(template, "key", None)
        is_followed = type(key) is types.FunctionType and not _contents.is_library(key.__module__)
        if overload and not is_followed and not _contents.is_library(overload.__module__):
            files.add(pathlib.Path(overload.__code__.co_filename))
    return sorted(hashlib.sha256(each.read_bytes()).hexdigest() for each in files if each.is_file())


def _calls_back(library: Any) -> bool:
    """Whether it has a call of a function that was still being compiled. Loading that aborts."""
    return any(each.name.startswith(_UNRESOLVED) for each in library._final_module.global_variables)


def _is_of_this_process(kind: Any) -> bool:
    """Whether the type of an argument stands for a function or a module."""
    if isinstance(kind, numba.types.BaseTuple):
        return any(map(_is_of_this_process, kind))
    if isinstance(kind, numba.types.Omitted):
        return callable(kind.value) or isinstance(kind.value, types.ModuleType)
    return isinstance(kind, (numba.types.Callable, numba.types.Module)) and not isinstance(
        kind, (numba.types.NumberClass, numba.types.FunctionType)
    )


class Cache(caching.NullCache):  # type: ignore[misc]
    """In place of Numba's, for one version. `unknown` names what cannot be compared."""

    def __init__(self, function: types.FunctionType, guards: list[Any], unknown: list[str]) -> None:
        self._function, self._guards, self._unknown = function, guards, unknown
        self._numbas = caching.CompileResultCacheImpl(function)
        self._folder = pathlib.Path(self._numbas.locator.get_cache_path())
        name = f"{pathlib.Path(function.__code__.co_filename).stem}.{function.__qualname__}"
        self._stem = "".join(each for each in name if each.isalnum() or each in "._")[:60]
        self._used: set[pathlib.Path] = set()

    @property
    def cache_path(self) -> str:
        return str(self._folder)

    def _find(self, signature: Any, codegen: Any) -> tuple[pathlib.Path, bytes]:
        """The file for a signature, and the line of conditions that it must have."""
        conditions = {
            "versions": [sys.version, numba.__version__, llvmlite.__version__, np.__version__],
            "machine": str(codegen.magic_tuple()),
            "settings": {name: repr(getattr(config, name)) for name in _SETTINGS},
            "extensions": _extensions(),
            "module": self._function.__module__,
            "signature": str(_normalize(signature)),
            "functions": self._guards,
        }
        line = json.dumps(conditions).encode() + b"\n"
        return self._folder / f"{self._stem}-{hashlib.sha256(line).hexdigest()[:32]}{_SUFFIX}", line

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        if self._unknown:
            return None
        with contextlib.suppress(Exception):  # Unpickling may raise anything.
            path, conditions = self._find(signature, context.codegen())
            data = path.read_bytes()
            body = data[_HEAD.size :]
            if data.startswith(_head(body) + conditions):
                saved_for, code = pickle.loads(body[len(conditions) :])
                if saved_for == _normalize(signature):  # Two types may have one name.
                    self._used.add(path)
                    return self._numbas.rebuild(context, code)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._unknown:
            self._warn(f"another process could not compare {', '.join(self._unknown)}")
        elif _calls_back(result.library):
            self._warn("it calls functions that call each other")
        elif any(map(_is_of_this_process, result.signature.args)):
            return
        elif self._numbas.check_cachable(result):
            try:
                path, conditions = self._find(signature, result.codegen)
                code = serialize.dumps((_normalize(signature), self._numbas.reduce(result)))
                self._write(path, conditions + code)
            except (OSError, TypeError, pickle.PicklingError) as error:
                self._warn(str(error))

    def _write(self, path: pathlib.Path, body: bytes) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{secrets.token_hex(8)}")
        try:
            partial.write_bytes(_head(body) + body)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        self._used.add(path)
        with contextlib.suppress(FileNotFoundError):  # Another process is at it too.
            files = sorted(self._folder.glob(f"{self._stem}-*{_SUFFIX}"), key=os.path.getmtime)
            for old in files[:-MOST_FILES]:
                old.unlink()

    def flush(self) -> None:
        while self._used:
            with contextlib.suppress(OSError):
                self._used.pop().unlink()

    def _warn(self, reason: str) -> None:
        code = self._function.__code__
        message = f'Cannot cache compiled function "{code.co_name}": {reason}'
        warnings.warn_explicit(message, numba.NumbaWarning, code.co_filename, code.co_firstlineno)


def _head(body: bytes) -> bytes:
    return _HEAD.pack(_MAGIC, FORMAT, hashlib.sha256(body).digest())


def _normalize(signature: Any) -> tuple[Any, Any]:
    arguments, result = sigutils.normalize_signature(signature)
    return tuple(arguments), result
