"""Findings about the state of the thread and the process."""

import json
from typing import Any

import torch
from torch._C._dynamo.guards import GlobalStateGuard

from guardkit._dynamo_reports.notes import Notes
from guardkit._reports.findings import Finding

_TITLES = {
    "grad_mode": "grad mode",
    "default_dtype": "default dtype",
    "deterministic_algorithms": "deterministic algorithms",
    "num_threads": "number of threads",
}

# PyTorch's codes for the types that can be a default, or that of autocast.
_DTYPES = {5: torch.float16, 6: torch.float32, 7: torch.float64, 15: torch.bfloat16}


def _spell(value: object) -> str:
    return ("enabled" if value else "disabled") if type(value) is bool else str(value)


def settings_of(guard: Any) -> dict[str, str]:
    """What a GlobalStateGuard has captured."""
    state = json.loads(guard.__getstate__())
    autocast = state.pop("autocast_state")
    state["default_dtype"] = _DTYPES.get(state["default_dtype"], state["default_dtype"])
    state["autocast cache"] = autocast["cached_enabled"]
    devices = torch._C._autocast_supported_devices()
    for device, enabled, dtype in zip(
        devices, autocast["enabled"], autocast["dtype"], strict=False
    ):
        state[f"autocast on {device}"] = enabled and f"enabled with {_DTYPES.get(dtype, dtype)}"
    return {_TITLES.get(name, name): _spell(value) for name, value in state.items()}


def changed_settings(guard: Any) -> list[Finding]:
    now = settings_of(GlobalStateGuard())
    return [
        Finding(name, None, before, now[name])
        for name, before in settings_of(guard).items()
        if before != now[name]
    ]


def changed_dispatch(notes: Notes) -> list[Finding]:
    """Why the thread dispatches differently, which fails the guard of every tensor.

    These findings are the same for all of those tensors, and so make one cause.
    """
    settings = changed_settings(notes.global_state) if notes.global_state else []
    found = [each for each in settings if str(each.subject).startswith("autocast")]
    if notes.in_inference_mode != (now := torch.is_inference_mode_enabled()):
        found.append(Finding("inference mode", None, _spell(not now), _spell(now)))
    included = torch._C._dispatch_tls_local_include_set()
    return found or [Finding("the thread's dispatch keys", actual=f"changed, to {included}")]
