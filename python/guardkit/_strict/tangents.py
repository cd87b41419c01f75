"""Forward-mode autograd. A compiled graph drops the tangent of a dual tensor.

Dynamo breaks the graph when it meets one in a trace, but has no guard that tells it from a plain
tensor. Tangents exist only inside a dual level, so outside one the guard is a single lookup.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad

from guardkit._cpython import expect
from guardkit._dynamo.relations import NativeRelation
from guardkit._dynamo.selftest import Compiled
from guardkit._hooks import Hook
from guardkit._reports.findings import Finding
from guardkit._strict.additions import Additions
from guardkit._strict.static import is_a

_LEVEL = "_current_level"


def hooks() -> list[Hook]:
    return [Hook(forward_ad, _LEVEL, ""), Hook(forward_ad, "unpack_dual", "tensor")]


def _has_tangent(tensor: Any) -> bool:
    """As Dynamo decides it, which leaves the tensors of torch.func to their own guards."""
    if vars(forward_ad)[_LEVEL] < 0 or torch._C._functorch.peek_interpreter_stack() is not None:
        return False
    try:
        with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
            return forward_ad.unpack_dual(tensor).tangent is not None
    except RuntimeError:
        return False


class _NoTangents:
    """The guard in Python, over the locals of a frame."""

    def __init__(self, names: list[str], load: Callable[[Any], list[Any]]) -> None:
        self._names, self._load = names, load

    def __call__(self, scope: Any) -> bool:
        return vars(forward_ad)[_LEVEL] < 0 or not any(map(_has_tangent, self._load(scope)))

    def findings(self, scope: Any, name_for_user: Callable[[str], str]) -> list[Finding]:
        if scope is None:
            return [Finding("every tensor", "tangent", "none")]
        return [
            Finding(name_for_user(name), "tangent", "none", "that of a dual tensor")
            for name, tensor in zip(self._names, self._load(scope), strict=True)
            if _has_tangent(tensor)
        ]


def add(additions: Additions) -> None:
    reads = [
        read
        for read in additions.reads
        if read.guards and is_a(read.value, torch.Tensor) and not _has_tangent(read.value)
    ]
    if reads:
        ask = _NoTangents([read.name for read in reads], additions.loader(reads))
        # An operand makes it a guard that spans sources, and those come after all the others.
        operands: list[tuple[int, str | None]] = [(id(additions.place(reads[0]).manager), None)]
        relation = NativeRelation("no_tangents", ask, operands, (vars(forward_ad), _LEVEL, ask))
        additions.require_last(relation, "no tensor has a forward-mode tangent", None)


def self_test() -> None:
    compiled, x = Compiled(lambda x: x * x), torch.ones(1)
    with forward_ad.dual_level():
        compiled.warm(x)
        check = compiled.guards().check
        expect(check({"x": x}), "a plain tensor was refused")
        expect(not check({"x": forward_ad.make_dual(x, x)}), "a tangent went unnoticed")
