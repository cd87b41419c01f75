"""What a callable is, beyond the code by which Dynamo tells functions apart."""

import dis
import types

import torch
from torch._dynamo.guards import GuardBuilder

from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Hook
from guardkit._strict import values
from guardkit._strict.additions import Additions, Read
from guardkit._strict.static import is_a

_GLOBAL_OPCODES = {dis.opmap[f"{verb}_GLOBAL"] for verb in ("LOAD", "STORE", "DELETE")}
_DESCRIPTORS = (types.WrapperDescriptorType, types.MethodDescriptorType)


def hooks() -> list[Hook]:
    return [Hook(GuardBuilder, "CLOSURE_MATCH", "self guard")]  # The guard that these complete.


def _uses_globals(code: types.CodeType) -> bool:
    return not _GLOBAL_OPCODES.isdisjoint(code.co_code[::2]) or any(
        _uses_globals(each) for each in code.co_consts if type(each) is types.CodeType
    )


def add(additions: Additions) -> None:
    def add_read(read: Read) -> None:
        is_method = type(read.value) is types.MethodType
        if id(read.value.__func__ if is_method else read.value) in additions.notes.inlined:
            place = additions.place(read)
            function = place.attribute("__func__") if is_method else place
            values.require_body(function)
            if _uses_globals(function.value.__code__):
                function.attribute("__globals__").require_same_object()
        elif is_a(read.value, _DESCRIPTORS) and not read.guards:
            additions.place(read).require_same_object()

    additions.for_each(additions.reads, add_read)


def self_test() -> None:
    operators = [torch.Tensor.__add__]
    expect_followed(
        lambda x: operators[0](x, x + 2), lambda: operators.__setitem__(0, torch.Tensor.__mul__)
    )
