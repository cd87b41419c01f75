"""Waits for the program to import PyTorch, since it may first set variables that PyTorch reads."""

import importlib.machinery
import importlib.util
import sys
import types
from collections.abc import Callable
from typing import Any

waiting: list[Callable[[], None]] = []


class _Finder:
    """Lets the other finders find PyTorch, and adds a step to its loading."""

    _is_searching = False

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        if name != "torch" or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        loader: Any = spec and spec.loader

        def exec_module(module: types.ModuleType) -> None:
            del loader.exec_module
            loader.exec_module(module)
            sys.meta_path.remove(self)
            while waiting:
                waiting.pop(0)()

        if loader:
            loader.exec_module = exec_module
        return spec


_finder: Any = _Finder()


def when_imported(callback: Callable[[], None]) -> None:
    if "torch" in sys.modules:
        callback()
        return
    waiting.append(callback)
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
