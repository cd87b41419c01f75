"""Installs direct calls."""

import dataclasses
import functools
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch._C._dynamo import eval_frame as native
from torch._dynamo import config, eval_frame
from torch._dynamo.mutation_guard import GenerationTracker
from torch._functorch._aot_autograd import runtime_wrappers

from guardkit import _guards
from guardkit._direct import entrances, exits, gates, recipes, rehearsal, versions
from guardkit._dynamo import entry, frame_cache, verify
from guardkit._hooks import Function, Hook

_RUNTIME_FACTS = "_ * runtime_metadata trace_joint keep_input_mutations disable_amp"


@dataclasses.dataclass(frozen=True)
class Bindings:
    """What the C code uses, by these names."""

    set_fullgraph: Function
    """Sets the state that fullgraph=True keeps during a call, and returns the one before."""
    inside_fullgraph: object
    outside_fullgraph: object
    generation_tracker: object
    wrapper_code: types.CodeType
    function_cell: int
    """In the closure of a wrapper: the callable that was compiled."""
    callback_cell: int
    restores_keys: bool
    """Whether a wrapper leaves the thread's dispatch keys as it found them."""
    thread_gate: gates.Gate
    modules_gate: gates.Gate
    module_call: object
    module_call_impl: object
    new_thread_state: Callable[[], object]
    new_module_gate: Callable[[bool], gates.Gate]
    set_region: Function | None
    refuses_callbacks: Callable[[], bool]
    """Whether under fullgraph=True it is an error for the rewritten code to call Python code."""
    get_callback: Function = native.get_eval_frame_callback
    set_callback: Function = native.set_eval_frame
    optimized_module: type = eval_frame.OptimizedModule
    tensor: type = torch.Tensor
    tensor_size: object = vars(torch._C.TensorBase)["size"]
    version_counter: int = versions.VERSION_COUNTER
    version: int = versions.VERSION
    increment_version: Function = torch._C._increment_version
    pop_functorch_layers: Function = torch._C._functorch.pop_dynamic_layer_stack_and_undo_to_depth
    default_keys: int = torch._C.DispatchKeySet(torch._C.DispatchKey.ADInplaceOrView).raw_repr()
    """Those that a thread includes unless it is in inference mode."""
    refresh: Function = gates.refresh
    prepare: Function = recipes.prepare
    compare_backend: Function = entrances.compare_backend
    rehearse: Function = rehearsal.Rehearsal


def _fullgraph_state() -> tuple[Function, object, object]:
    """A count of compiled frames, of which a direct call is one; or before that, an override."""
    names = vars(native)
    if "set_fullgraph_compiled_frame_count" in names:
        return names["set_fullgraph_compiled_frame_count"], 1, -1
    overrides = names["_EvalFrameOverride"]
    return names["set_eval_frame_override"], overrides.SKIP, overrides.NONE


def _bindings() -> Bindings:
    code, gate = entrances.wrapper_code(), gates.thread_gate()
    call_impl = gates.module_function("_call_impl")
    return Bindings(
        *_fullgraph_state(),
        generation_tracker=GenerationTracker,
        wrapper_code=code,
        function_cell=code.co_freevars.index("fn"),
        callback_cell=code.co_freevars.index("callback"),
        restores_keys="_dynamo_restore_local_dispatch_key_set" in code.co_names,
        thread_gate=gate,
        modules_gate=gates.modules_gate(),
        module_call=gates.module_function("_wrapped_call_impl"),
        module_call_impl=call_impl,
        new_thread_state=functools.partial(gates.new_thread_state, gate),
        new_module_gate=functools.partial(gates.new_module_gate, call_impl),
        set_region=getattr(native, "set_eval_frame_isolate_recompiles_id", None),
        refuses_callbacks=lambda: config.error_on_dynamo_callback_in_fullgraph_compiled_code,
    )


_CONTEXT_CALL = Hook(eval_frame._TorchDynamoContext, "__call__", "self fn")
_RESET = Hook(native, "reset_code", "")
_MODULE_CALL = Hook(eval_frame.OptimizedModule, "__call__", "self")


def _setters() -> Iterator[Hook]:
    """The built-in functions that change what `gates.refresh` asks."""
    yield Hook(native, "_set_lru_cache", "")
    yield Hook(sys.monitoring, "use_tool_id", "")
    yield Hook(sys.monitoring, "free_tool_id", "")
    if hasattr(native, "get_bytecode_debugger_callback"):
        yield Hook(native, "set_bytecode_debugger_callback", "")


def hooks() -> Iterator[Hook]:
    """All but the first keep their targets, whose calls `start` takes over or observes."""
    yield Hook(runtime_wrappers, "_create_runtime_wrapper", _RUNTIME_FACTS, exits.note_inference)
    yield from (_CONTEXT_CALL, _MODULE_CALL, _RESET, *_setters())


def _attach(guards: Any, code: types.CodeType, features: frozenset[str]) -> None:
    if "direct" in features:
        parameters = recipes.parameters(code)
        guards.direct = _guards.attach_entry(
            guards, guards.checker, parameters, "verify" in features
        )


def start() -> None:
    """Whatever this has taken over does nothing until an entry is compiled with direct calls."""
    frame_cache.bind()
    versions.confirm_version_counter()
    _guards.bind_direct(_bindings())
    for setter in _setters():
        _guards.observe(setter.target(), _guards.note_changed_settings)
    _guards.observe(_RESET.target(), _guards.forget_indexes)
    _guards.observe(_CONTEXT_CALL.target(), entrances.take_over)
    _guards.take_over_module_call(
        versions.original(_MODULE_CALL.target(), "OptimizedModule.__call__")
    )
    entrances.take_over_earlier()
    verify.listeners.append(rehearsal.see_check)
    entry.listeners.append(_attach)
