"""A stand-in for torch.multiprocessing.reductions. The names that it lacks are PyTorch's."""

from typing import Any

from torch.multiprocessing import reductions as _stock

from guardkit.multiprocessing._pickling import reduce_for_other_channels as reduce_storage

__all__ = ["reduce_storage"]
__all__ += [name for name in vars(_stock) if name[0] != "_" and name not in __all__]


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_stock, name)
