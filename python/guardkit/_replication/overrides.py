"""Two methods of Module that take every parameter for a leaf, remade for a replica.

A replica lists its copies of the parameters, and those are not leaves if their gradients flow back
to the originals. The extension then binds the functions below to it, as attributes that hide the
methods of its class.
"""

import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def register_parameter(replica: Any, name: str, param: Any, *args: Any, **kwargs: Any) -> None:
    """What `replica.weight = other.weight` calls, when a forward ties weights again."""
    if not isinstance(param, Tensor) or param.is_leaf:
        type(replica).register_parameter(replica, name, param, *args, **kwargs)
    elif name in replica._parameters:
        replica._parameters[name] = param
    else:
        vars(replica)[name] = param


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


def apply(replica: Any, fn: Callable[[Tensor], Tensor], *args: Any, **kwargs: Any) -> Any:
    """Module._apply(), which `to()`, `float()`, `cuda()` and their like call."""
    table, attributes = replica._parameters, vars(replica)
    copies = {
        name: _convert(each, fn)
        for name, each in table.items()
        if each is not None and not each.is_leaf
    }
    # The class's method does the rest. For it they are plain attributes, which it leaves alone.
    table.update(dict.fromkeys(copies))
    attributes.update(copies)
    try:
        return type(replica)._apply(replica, fn, *args, **kwargs)
    finally:
        table.update({name: attributes.pop(name, None) for name in copies})
