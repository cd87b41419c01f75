"""The layout of Dynamo's cache, which the C code reads in place for what Dynamo has no getter for.

It is confirmed on entries that are made for the purpose.
"""

import dataclasses
import re
import sys
import types
from typing import Any, cast

import torch
from torch._C._dynamo import eval_frame as native
from torch._dynamo.guards import GuardManagerWrapper
from torch._dynamo.types import GuardedCode, wrap_guarded_code
from torch._guards import CompileId

from guardkit import _guards
from guardkit._hooks import HookError


@dataclasses.dataclass(frozen=True)
class CacheLayout:
    """Byte offsets in Dynamo's ExtraState, from torch/csrc/dynamo/extra_state.h."""

    precompiled: int
    entries: int
    """A list, or where there are regions a map from each to its list."""
    strategy: int
    region_strategies: int
    """Zero where there are no regions."""
    backend: int
    """In a CacheEntry."""


LAYOUTS = {
    "2.11": CacheLayout(8, 32, 64, 0, 40),
    "2.14": CacheLayout(8, 32, 104, 112, 40),
    "2.16": CacheLayout(0, 24, 96, 104, 48),
}

# A nightly build's structs may differ from those of the release that it is named after.
_RELEASE = re.fullmatch(r"(\d+\.\d+)\.\d+(?:\.post\d+)?(?:\+.*)?", torch.__version__)
LAYOUT = LAYOUTS.get(_RELEASE[1]) if _RELEASE and torch.compiled_with_cxx11_abi() else None


def _identity(key: int) -> int:
    return key


def _new_function() -> types.FunctionType:
    return types.FunctionType(_identity.__code__.replace(), globals())


def _add_entry(frame: Any, *_: object) -> Any:
    """A frame callback that compiles nothing."""
    key = frame.f_locals["key"]
    guards: Any = GuardManagerWrapper()
    guards.root.add_lambda_guard(lambda scope: scope["key"] == key, [], None)
    compile_id = CompileId(frame_id=key, frame_compile_id=0)
    return wrap_guarded_code(GuardedCode(_new_function().__code__, guards, compile_id))


def _call(function: types.FunctionType, *keys: int) -> None:
    # Other ranks would not join the vote, and Dynamo looks at no frame in a debugger's prompt.
    vote = native.set_guard_complete_hook(None)
    is_unsafe = native.set_skip_guard_eval_unsafe(False)
    callback = native.set_eval_frame(cast(Any, _add_entry))
    try:
        for key in keys:
            sys.call_tracing(function, (key,))
    finally:
        native.set_eval_frame(callback)
        native.set_skip_guard_eval_unsafe(is_unsafe)
        native.set_guard_complete_hook(vote)


def _keys(function: types.FunctionType) -> list[Any]:
    entries = native._debug_get_cache_entry_list(function.__code__)
    return [entry.compile_id.frame_id for entry in entries]


def reorders() -> bool:
    """Whether Dynamo moves an entry that hits to the front. That can be set, but not asked."""
    function = _new_function()
    _call(function, 0, 1)
    last = _keys(function)[-1]
    _call(function, last)
    return bool(_keys(function)[0] == last)


def bind() -> None:
    function = _new_function()
    code = function.__code__
    _call(function, 0, 1, 2, 1)
    _guards.bind_frame_cache(LAYOUT, code)
    region = getattr(native, "get_eval_frame_isolate_recompiles_id", lambda: -1)()
    entries = [
        (id(entry.guard_manager), id(entry.code), id(entry.backend))
        for entry in native._debug_get_cache_entry_list(code)
    ]

    def expect(*flags: bool) -> None:
        if _guards.read_frame_cache(code, region) != (entries, 3, *flags):
            raise HookError("Dynamo's cache is not laid out as guardkit expects")

    expect(False, False, False)
    native._load_precompile_entry(code, GuardManagerWrapper(), _identity.__code__)
    expect(True, False, False)
    skip, default = native._FrameAction.SKIP, native._FrameAction.DEFAULT
    native.set_code_exec_strategy(code, native._FrameExecStrategy(skip, default))
    expect(True, True, False)
    native.set_code_exec_strategy(code, native._FrameExecStrategy(default, skip))
    expect(True, False, True)
    native.reset_code(code)
