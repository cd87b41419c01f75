"""The versions of PyTorch that direct calls serve, and the code of theirs that was read.

A function is skipped only if its fingerprint is listed here. One that a patch release has changed,
or that somebody has replaced, is run.
"""

import ctypes
import functools
import hashlib
import inspect
import linecache
import sys
import types
from collections.abc import Iterator

import torch

from guardkit._dynamo.frame_cache import LAYOUT, LAYOUTS
from guardkit._hooks import HookError

# Byte offsets: in a TensorImpl the pointer to its version counter, and in that the version.
VERSION_COUNTER, VERSION = 40, 16

# By qualified name, those of 2.11, 2.14 and 2.16.
_FINGERPRINTS = {
    "_TorchDynamoContext.__call__.<locals>.compile_wrapper": "df624208 238108ab a40d8ea2",
    "_TorchDynamoContext.__init__.<locals>.call_on_enter": "096411a7",
    "OptimizeContext.__init__.<locals>.on_enter": "08a71656 0e100562",
    "OptimizedModule.__call__": "4efc66ad",
    "DisableContext.__call__.<locals>._fn": "b7c35fc1 f32cec84",
    "_callback_from_stance": "ee2252a8 60114a51 0acd6c11",
    "_maybe_set_eval_frame": "df5da55e",
    "install_generation_tagging_init": "1a5235b1 7d07dc07",
    "justknobs_check": "62280f60",
    "ConfigModule._make_closure_patcher.<locals>.change": "449dbe56 2059ab2e 52852606",
    "Module._wrapped_call_impl": "6b885816",
    "Module._call_impl": "07d39839 42a1763b",
    "_disable_dynamo.<locals>.inner": "58cf12b4",
    "record_pregraph_bytecode_enter": "a40daed4 f6d78e33",
    "record_pregraph_bytecode_exit": "0ad98a4b 2adde221",
    "call_size": "86e0e835",
    "call_stride": "be0a5056",
    "call_storage_offset": "188e8d25",
    "aot_module_simplified.<locals>.forward": "88163719 c52a8fff",
    "SerializableCompiledFunction.__call__": "fadd3f30",
    "_create_runtime_wrapper": "caeadf45 6c54371f b023dba8",
    "_create_runtime_wrapper.<locals>.runtime_wrapper": "6ac0fbfb 4d3d7da2 249290c8",
    "_codegen_increment_mutation_versions": "5a2bcb9f",
    "_codegen_compiled_fn_invocation": "ebfc51d4 bece7d4e",
    "_codegen_epilogue": "628970a6",
    "EffectTokensWrapper.post_compile.<locals>.inner_fn": "5bef925d",
    "FunctionalizedRngRuntimeWrapper.post_compile.<locals>.wrapper": "8d64bcfc",
    "CompiledFxGraph.__call__": "a25b49a9 86aa0e51 e3cd90da",
}


def lacking() -> str | None:
    if sys.version_info < (3, 12):
        return "CPython 3.12 or later"
    return None if LAYOUT else f"one of the releases {', '.join(LAYOUTS)} of PyTorch"


def confirm_version_counter() -> None:
    with torch.inference_mode(False), torch._C._DisableTorchDispatch():
        tensor = torch.empty(0, device="cpu")
    counter = ctypes.c_void_p.from_address(tensor._cdata + VERSION_COUNTER).value
    for _ in range(2):
        torch.autograd.graph.increment_version(tensor)
        if not counter or ctypes.c_uint32.from_address(counter + VERSION).value != tensor._version:
            raise HookError("a tensor's version is not where guardkit expects it")


@functools.cache
def _fingerprint(file: str, first_line: int) -> str:
    """Of the source and not the bytecode, so that it is the same on every CPython."""
    block = inspect.getblock(linecache.getlines(file)[first_line - 1 :])
    lines = (line.rstrip() for line in block if not line.lstrip().startswith("#"))
    return hashlib.sha256("\n".join(filter(None, lines)).encode()).hexdigest()[:8]


def fingerprint(code: types.CodeType) -> str:
    return _fingerprint(code.co_filename, code.co_firstlineno)


def is_known(code: types.CodeType, name: str) -> bool:
    return code.co_qualname == name and fingerprint(code) in _FINGERPRINTS[name].split()


def is_function(candidate: object, name: str) -> bool:
    """Whether it is PyTorch's function of that qualified name, in a version that was read."""
    return type(candidate) is types.FunctionType and is_known(candidate.__code__, name)


def _layers(function: object) -> Iterator[object]:
    while function is not None:
        yield function
        function = getattr(function, "__wrapped__", None)


def original(function: object, name: str) -> object:
    """That function, from under any wrappers; or else a new object, which nothing is."""
    return next((each for each in _layers(function) if is_function(each, name)), object())


def inner_code(function: object, name: str) -> types.CodeType:
    """The code of the known function `name`, which is defined inside `function`."""
    for each in _layers(function):
        for constant in getattr(getattr(each, "__code__", None), "co_consts", ()):
            if isinstance(constant, types.CodeType) and is_known(constant, name):
                return constant
    raise HookError(f"this PyTorch's {name} is not one that guardkit knows")


def cell(function: types.FunctionType, *names: str) -> types.CellType:
    """That of the first of `names` that is a free variable of the function."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    return next(cells[name] for name in names if name in cells)
