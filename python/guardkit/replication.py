"""Replicate a network across devices."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import torch

Network = TypeVar("Network", bound="torch.nn.Module")


def replicate(
    network: Network, devices: Iterable[int | str | torch.device | None], detach: bool = False
) -> list[Network]:
    """Return one replica of `network` for each of `devices`, leaving it unchanged.

    A device is a CUDA index, a name or a `torch.device`. The CPU is allowed, and so is one device
    several times. The network's tensors must be on the first device, whose replica aliases their
    memory; every other replica owns its own. Gradients through the replicas sum into the
    network's, unless `detach` is set.

    Raises `RuntimeError`, naming the device or the path, for an unknown device, a tensor that is
    not on the first device or not initialized, and a plain module inside a script module.
    """
    import torch

    from guardkit import _replicate, _replication

    def name(device: int | str | torch.device | None) -> str:
        if isinstance(device, str | torch.device):
            return str(device)
        if device is None:
            return "cuda"
        if not hasattr(device, "__index__"):
            raise TypeError(f"a device is an index, a name or a torch.device, not {device!r}")
        return f"cuda:{operator.index(device)}"

    if not isinstance(network, torch.nn.Module):
        raise TypeError(f"network must be a torch.nn.Module, not {type(network).__name__}")
    if isinstance(devices, str | int | torch.device):
        raise TypeError(f"devices must be a sequence of devices, such as [{devices!r}]")
    names = tuple(map(name, devices))
    check_scripts = bool(torch.jit._state._enabled)
    return _replicate.replicate(_replication, network, names, detach, check_scripts)
