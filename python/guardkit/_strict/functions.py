"""What a callable is, beyond the code by which Dynamo tells functions apart."""

import dis
import types

import torch._dynamo
from torch._dynamo.variables import ConstantVariable

from guardkit._strict import floats
from guardkit._strict.additions import Additions, Place

_GLOBAL_OPCODES = {dis.opmap[f"{verb}_GLOBAL"] for verb in ("LOAD", "STORE", "DELETE")}
_DESCRIPTORS = (types.WrapperDescriptorType, types.MethodDescriptorType)


def _uses_globals(code: types.CodeType) -> bool:
    return not _GLOBAL_OPCODES.isdisjoint(code.co_code[::2]) or any(
        _uses_globals(each) for each in code.co_consts if isinstance(each, types.CodeType)
    )


def _require_literal_defaults(function: Place) -> None:
    for name in ("defaults", "kwdefaults"):
        defaults = getattr(function.value, f"__{name}__")
        if not defaults:
            continue
        table = function.child(f"func_{name}_manager", f"{{}}.__{name}__", defaults)
        table.require_same_length()
        for key in defaults if name == "kwdefaults" else range(len(defaults)):
            if ConstantVariable.is_literal(defaults[key]):
                floats.require_exact(table.item(key))


def require_body(function: Place) -> None:
    """Guard the code of a function that was inlined. Anything else is left alone."""
    if id(function.value) in function.additions.notes.inlined:
        function.child("code_manager", "{}.__code__", function.value.__code__).require_same_object()
        if torch._dynamo.config.skip_guards_on_constant_func_defaults:
            _require_literal_defaults(function)


def close(additions: Additions) -> None:
    for read in additions.reads:
        is_method = type(read.value) is types.MethodType
        if id(read.value.__func__ if is_method else read.value) in additions.notes.inlined:
            place = additions.place(read)
            function = place.attribute("__func__") if is_method else place
            require_body(function)
            if _uses_globals(function.value.__code__):
                function.attribute("__globals__").require_same_object()
        elif type(read.value) in _DESCRIPTORS and not read.guards:
            additions.place(read).require_same_object()
