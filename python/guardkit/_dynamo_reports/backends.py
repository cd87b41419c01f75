"""Says how the backend and options of an entry differ from those of a call."""

from typing import Any

import torch

from guardkit._reports.findings import Finding
from guardkit._reports.spelling import describe, spell

_SUBJECT = "torch.compile"


def innermost(backend: Any) -> Any:
    while inner := getattr(backend, "_torchdynamo_orig_backend", None):
        backend = inner
    return backend


def _settings(backend: Any) -> dict[str, str]:
    """The arguments of torch.compile. Inductor's `mode` has become the options that it sets."""
    if isinstance(backend, torch._TorchCompileInductorWrapper):
        name, options = repr(backend.compiler_name), backend.config
    elif isinstance(backend, torch._TorchCompileWrapper):
        name, options = spell(backend.compiler_name), backend.kwargs
        if not hasattr(backend.compiler_fn, "__name__") and " at 0x" in backend.compiler_name:
            name = describe(backend.compiler_fn)
    else:
        return {"backend": describe(backend)}
    given = {key: spell(value) for key, value in options.items()}
    return {"backend": name, "dynamic": repr(backend.dynamic), **given}


def difference(old: Any, new: Any) -> Finding:
    before, after = _settings(old), _settings(new)
    if not (keys := [key for key in before | after if before.get(key) != after.get(key)]):
        remedy = "make the backend once, and give that same object to every torch.compile"
        name = before["backend"]
        return Finding(_SUBJECT, "backend", name, f"another object like {name}", remedy)
    expected, actual = (
        ", ".join(f"{key}={side.get(key, 'the default')}" for key in keys)
        for side in (before, after)
    )
    remedy = "give every torch.compile of this function the same backend and options"
    return Finding(
        _SUBJECT, "backend" if "backend" in keys else "options", expected, actual, remedy
    )
