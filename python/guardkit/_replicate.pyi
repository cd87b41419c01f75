from types import ModuleType
from typing import TypeVar

from torch.nn import Module

_Network = TypeVar("_Network", bound=Module)

def replicate(
    helpers: ModuleType,
    network: _Network,
    devices: tuple[str, ...],
    detach: bool,
    check_scripts: bool,
    /,
) -> list[_Network]: ...
