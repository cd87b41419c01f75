"""Gates: what PyTorch's wrappers test on every call, as guards that a witness answers at once."""

import sys
import threading
from typing import Any

import torch
from torch._C._dynamo import eval_frame as native
from torch._dynamo import eval_frame, utils
from torch.fx import _symbolic_trace
from torch.nn.modules import module as modules

from guardkit import _cpython, _guards
from guardkit._direct import versions
from guardkit._dynamo import frame_cache

Gate = tuple[_guards.Checker, dict[int, str], dict[str, object]]
"""A checker, the obstacle that each of its guards stands for, and its scope."""

_MONITORING_TOOLS = 6
_HOOKS = ("_backward_hooks", "_backward_pre_hooks", "_forward_hooks", "_forward_pre_hooks")


def value_at(owner: Any, name: str) -> Any:
    """An item of a dict, or an attribute of anything else."""
    return owner[name] if type(owner) is dict else getattr(owner, name)


class GateBuilder:
    """Every source hangs from the scope, so that one witness answers for the whole gate."""

    def __init__(self) -> None:
        self._trace = _guards.Trace()
        self._obstacles: dict[int, str] = {}
        self.scope: dict[str, object] = {}
        self.root = self._trace.source(None, "scope", (), "scope")

    def load(self, base: "_guards.Source", kind: str, *operands: object) -> "_guards.Source":
        return self._trace.source(base, kind, operands, "{}")

    def place(self, owner: object, name: str) -> "_guards.Source":
        """The source of value_at(owner, name)."""
        key = str(id(owner))
        self.scope[key] = owner
        kind = "dict_item" if type(owner) is dict else "attribute"
        return self.load(self.load(self.root, "dict_item", key), kind, name)

    def require(self, source: "_guards.Source", obstacle: str, kind: str, *args: object) -> None:
        self._obstacles[self._trace.guard([source], kind, args, None)] = obstacle

    def require_same(self, owner: object, name: str, value: object, obstacle: str) -> None:
        self.require(self.place(owner, name), obstacle, "singleton", value)

    def require_original(self, owner: object, name: str) -> None:
        original = versions.original(value_at(owner, name), name)
        self.require_same(owner, name, original, "replaced")

    def finish(self) -> Gate:
        return self._trace.finish(_cpython.can_witness(), False), self._obstacles, self.scope


# ---- The thread and the process ----

# What can only be asked by a call. refresh() asks again after each call that may change it.
_settings = {"traced": False, "breakpoint": False}


def refresh() -> bool:
    """Returns whether Dynamo reorders its entries."""
    get_debugger = getattr(native, "get_bytecode_debugger_callback", lambda: None)
    _settings["breakpoint"] = get_debugger() is not None
    _settings["traced"] = any(
        sys.monitoring.get_tool(tool) is not None for tool in range(_MONITORING_TOOLS)
    )
    # While either is set no call goes direct, and the tool should not see the trial's frames.
    return not any(_settings.values()) and frame_cache.reorders()


def _thread_flags() -> dict[str, tuple[threading.local, object]]:
    """By name, each thread-local variable that tells of an outer tracer, with its default."""
    flags = {
        "tracing_context": (torch._guards._TLS, None),
        "depth": (getattr(eval_frame, "_force_eager_nested_compile", None), 0),
        "flag": (getattr(_symbolic_trace, "_is_fx_tracing_tls", None), False),
    }
    return {name: (local, default) for name, (local, default) in flags.items() if local is not None}


def _require_no_stance(gate: GateBuilder) -> None:
    stance = gate.place(vars(eval_frame), "_stance")
    gate.require(gate.load(stance, "attribute", "stance"), "stance", "equals", "default", None)
    for name, default in (("skip_guard_eval_unsafe", False), ("backend", None)):
        gate.require(gate.load(stance, "attribute", name), "stance", "singleton", default)


def _require_no_tracer(gate: GateBuilder) -> None:
    for name, (_, default) in _thread_flags().items():
        flag = gate.load(gate.load(gate.root, "dict_item", name), "dict_item", name)
        gate.require(flag, "outer_tracer", "singleton", default)
    for module, name, default in (
        (torch.compiler, "_is_exporting_flag", False),
        (torch.compiler, "_SESSIONS_ACTIVE", 0),
        (_symbolic_trace, "_is_fx_tracing_flag", False),
    ):
        if name in vars(module):
            gate.require_same(vars(module), name, default, "outer_tracer")


def thread_gate() -> Gate:
    gate, names = GateBuilder(), vars(eval_frame)
    for obstacle in _settings:
        gate.require_same(_settings, obstacle, False, obstacle)
    gate.require_same(vars(torch.autograd.profiler), "_is_profiler_enabled", False, "profiler")
    _require_no_stance(gate)
    _require_no_tracer(gate)
    gate.require_same(names, "set_eval_frame", native.set_eval_frame, "replaced")
    for name in ("_callback_from_stance", "install_generation_tagging_init"):
        gate.require_original(names, name)
    if names["_maybe_set_eval_frame"] is native.set_eval_frame:
        gate.require_same(names, "_maybe_set_eval_frame", native.set_eval_frame, "replaced")
    else:
        gate.require_original(names, "_maybe_set_eval_frame")
        gate.require_original(names, "justknobs_check")
    return gate.finish()


def new_thread_state(gate: Gate) -> tuple[dict[str, object], object, dict[str, Any]]:
    """This thread's scope for that gate, and its context of runtime metrics with its dict."""
    scope = dict(gate[2])
    for name, (local, default) in _thread_flags().items():
        vars(local).setdefault(name, default)
        scope[name] = vars(local)
    metrics = utils.get_runtime_metrics_context()
    return scope, metrics, vars(metrics)


# ---- Modules ----


def module_function(name: str) -> object:
    """nn.Module's own function of that name, even while something else stands in its place."""
    return versions.original(getattr(modules.Module, name), f"Module.{name}")


def modules_gate() -> Gate:
    gate = GateBuilder()
    for name in _HOOKS:
        gate.require(gate.place(vars(modules), f"_global{name}"), "global_hooks", "dict_length", 0)
    for name in ("_global_forward_hooks_always_called", "_global_forward_hooks_with_kwargs"):
        gate.require(gate.place(vars(modules), name), "global_hooks", "dict_length", 0)
    call = module_function("_wrapped_call_impl")
    gate.require_same(modules.Module, "__call__", call, "replaced")
    return gate.finish()


def new_module_gate(call_impl: object, is_whole_call: bool) -> Gate:
    """Its scope is one module. A whole call is that of `__call__`, and not just of `_call_impl`."""
    gate = GateBuilder()
    kind, own = gate.load(gate.root, "type"), gate.load(gate.root, "instance_dict")
    lookup = gate.load(kind, "attribute", "__getattribute__")
    gate.require(lookup, "own_call", "singleton", object.__getattribute__)
    if is_whole_call:
        gate.require(gate.load(kind, "attribute", "_call_impl"), "own_call", "singleton", call_impl)
        gate.require(own, "own_call", "dict_contains", "_call_impl", False)
        compiled = gate.load(gate.root, "attribute", "_compiled_call_impl")
        gate.require(compiled, "compiled_twice", "singleton", None)
    for name in _HOOKS:
        gate.require(gate.load(gate.root, "attribute", name), "hooks", "dict_length", 0)
    return gate.finish()
