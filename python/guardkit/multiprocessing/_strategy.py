"""Where tensors go when they are first sent."""

import warnings

import torch

from guardkit import _sharing

_CODES = {"file_descriptor": _sharing.SHARE_POOLED, "file_system": _sharing.SHARE_NAME}

code = _sharing.SHARE_POOLED
_manager = b""


def get_all_sharing_strategies() -> set[str]:
    """Return the names that set_sharing_strategy() accepts."""
    return set(_CODES)


def get_sharing_strategy() -> str:
    """Return the strategy of this module's channels."""
    return next(name for name in _CODES if _CODES[name] == code)


def set_sharing_strategy(new_strategy: str) -> None:
    """Choose how this process, and those that it starts later, share new CPU tensors.

    It sets PyTorch's strategy too, which a plain DataLoader and share_memory_() follow.
    """
    if new_strategy not in _CODES:
        raise ValueError(f"the sharing strategy is one of {sorted(_CODES)}, not {new_strategy!r}")
    needs_manager = _CODES[new_strategy] == _sharing.SHARE_NAME and not _manager
    restore(_CODES[new_strategy], _start_manager() if needs_manager else _manager)
    torch.multiprocessing.set_sharing_strategy(new_strategy)


def _start_manager() -> bytes:
    try:
        address: bytes = torch.UntypedStorage(1)._share_filename_cpu_()[0]
    except RuntimeError as error:
        warnings.warn(
            "torch_shm_manager did not start, so killed processes and unread messages will leave "
            f"files in /dev/shm: {error}",
            RuntimeWarning,
            stacklevel=3,
        )
        return b""
    return address


def settings() -> tuple[int, bytes]:
    """Return the arguments with which restore() sets up another process like this one."""
    return code, _manager


def restore(new_code: int, manager: bytes) -> None:
    global code, _manager
    if manager:
        _sharing.set_manager(manager)
    code, _manager = new_code, manager
    if code == _sharing.SHARE_NAME:  # The default must not undo a choice made through PyTorch.
        torch.multiprocessing.set_sharing_strategy("file_system")
