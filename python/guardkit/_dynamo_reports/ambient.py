"""Findings about the state of the thread and the process."""

import json
import re
from typing import Any

import torch
from torch._C._dynamo.guards import GlobalStateGuard

from guardkit._dynamo_reports.notes import Notes, thread_keys
from guardkit._reports.findings import Finding

_TITLES = {
    "grad_mode": "grad mode",
    "default_dtype": "default dtype",
    "deterministic_algorithms": "deterministic algorithms",
    "num_threads": "number of threads",
}

# The settings that Dynamo has other names for. The last two have codes, of which 0 is "allowed".
_MATMUL = "torch.backends.cuda.matmul"
_OWN_NAMES = {
    "allow_tf32": f"{_MATMUL}.allow_tf32",
    "allow_fp16_reduce": f"{_MATMUL}.allow_fp16_reduced_precision_reduction",
    "allow_bf16_reduce": f"{_MATMUL}.allow_bf16_reduced_precision_reduction",
    "deterministic_algorithms_warn_only": "warn_only of deterministic algorithms",
    "torch_function": "__torch_function__",
}
_REDUCTIONS = {"0": "True", "1": "False", "2": "False, without split-K"}

# What a dispatch key of the thread means to the user, by how its name begins.
_CONTEXTS = {
    "Python": "a TorchDispatchMode",
    "FuncTorch": "a torch.func transform",
    "Functionalize": "functionalization",
    "PreDispatch": "export's tracing",
    "Autocast": "autocast",
    "Autograd": "autograd",
    "ADInplaceOrView": "autograd",
    "Vmap": "vmap",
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


def in_users_terms(settings: dict[str, str]) -> dict[str, str]:
    found = {}
    for name, value in settings.items():
        if name == "torch_function_all_disabled":
            name, value = "torch function modes", _spell(value == _spell(False))
        is_code = name.endswith("_reduce")
        found[_OWN_NAMES.get(name, name)] = _REDUCTIONS.get(value, value) if is_code else value
    return found


def key_names(keys: Any) -> set[str]:
    return set(re.findall(r"\w+", repr(keys))) - {"DispatchKeySet"}


def _changed_contexts(notes: Notes) -> list[Finding]:
    (included, excluded), (now_included, now_excluded) = notes.thread_keys, thread_keys()
    switched_on = key_names(now_included - included) | key_names(excluded - now_excluded)
    switched_off = key_names(included - now_included) | key_names(now_excluded - excluded)
    found = {
        context: Finding(context, None, _spell(key in switched_off), _spell(key in switched_on))
        for key in sorted(switched_on | switched_off)
        for start, context in _CONTEXTS.items()
        if key.startswith(start)
    }
    return list(found.values())


def changed_settings(guard: Any) -> list[Finding]:
    now = in_users_terms(settings_of(GlobalStateGuard()))
    return [
        Finding(name, None, before, now[name])
        for name, before in in_users_terms(settings_of(guard)).items()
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
    unknown = Finding("the calling context", actual="it changes how PyTorch runs its operators")
    return found or _changed_contexts(notes) or [unknown]
