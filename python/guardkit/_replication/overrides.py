"""Hooks for two methods of Module that take every parameter for a leaf.

A replica lists its copies of the parameters, and those are not leaves if their gradients flow back
to the originals. For any other tensor the wrappers only call PyTorch's methods. They are on the
class, since a forward may hand a copy to any module, as slicing a ParameterList does.
"""

import threading
import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import Module, ParameterDict, ParameterList

from guardkit import _hooks
from guardkit._hooks import Function, Hook

_FEATURE = "replicas"
_lock = threading.Lock()


def _is_linked_copy(value: Any) -> bool:
    return isinstance(value, Tensor) and not value.is_leaf and hasattr(value, "_is_param")


def _registering_copies(stock: Function) -> Function:
    """`module.weight = other.weight` calls it, as when a forward ties weights again."""

    def register_parameter(self: Any, name: str, param: Any) -> None:
        if not _is_linked_copy(param):
            stock(self, name, param)
        elif name in self._parameters or isinstance(self, (ParameterList, ParameterDict)):
            self._parameters[name] = param
        else:  # In PyTorch's replicas it is a plain attribute, which any tensor may replace.
            vars(self)[name] = param

    return register_parameter


def _convert(copy: Tensor, convert: Callable[[Tensor], Tensor]) -> Tensor:
    """Convert so that gradients still flow, and only once if the copy is tied to another slot."""
    converter, result = vars(copy).get("_converted", (None, None))
    converted: Tensor | None = result() if converter is convert else None
    if converted is None:
        with torch.set_grad_enabled(True):
            converted = convert(copy)
        if converted is not copy:
            vars(converted)["_is_param"] = True
            vars(copy)["_converted"] = convert, weakref.ref(converted)
    return converted


def _converting_copies(stock: Function) -> Function:
    """`to()`, `float()`, `cuda()` and their like call it."""

    def apply(self: Any, fn: Callable[[Tensor], Tensor], *args: Any, **kwargs: Any) -> Any:
        table = self._parameters
        copies = {name: _convert(each, fn) for name, each in table.items() if _is_linked_copy(each)}
        if not copies:
            return stock(self, fn, *args, **kwargs)
        table.update(dict.fromkeys(copies))  # PyTorch does the rest, and skips what is None.
        try:
            return stock(self, fn, *args, **kwargs)
        finally:
            table.update(copies)

    return apply


def accept_linked_copies() -> None:
    with _lock:
        if _FEATURE not in _hooks.table:
            rows = (
                Hook(Module, "register_parameter", "self name param", _registering_copies),
                Hook(Module, "_apply", "self fn", _converting_copies),
            )
            _hooks.install(_FEATURE, rows)
