"""Fake-mode detection for PyTorch's fake tensors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from torch._subclasses.fake_tensor import FakeTensorMode

# More than an error's message has room for.
_REPORTED_FRAMES = 8


def _encode(text: str) -> bytes:
    return text.replace("\0", "?").encode(errors="backslashreplace")


def _allocation(mode: FakeTensorMode) -> tuple[tuple[bytes, int, bytes], ...]:
    # The last frame is FakeTensorMode.__init__ itself.
    frames = mode._stack_trace[-_REPORTED_FRAMES - 1 : -1]
    return tuple((_encode(f.filename), f.lineno or 0, _encode(f.name)) for f in frames)


def detect_fake_mode(inputs: object = None) -> FakeTensorMode | None:
    """Return the fake mode that applies to `inputs`, as torch._guards.detect_fake_mode does.

    The mode of PyTorch's tracing context wins unchecked. Otherwise the active fake modes, and those
    of the tensors in `inputs`, which may be any pytree and hold wrapper subclasses, must be one.

    Raises:
        AssertionError: Two of them differ. It says where each was found and allocated.
    """
    from torch import _guards
    from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode, get_plain_tensors
    from torch.utils._python_dispatch import is_traceable_wrapper_subclass
    from torch.utils._pytree import tree_leaves

    from guardkit import _fake, _versions

    modes: list[FakeTensorMode] = []
    numbers: dict[int, int] = {}

    def number(mode: object) -> int | None:
        if not isinstance(mode, FakeTensorMode):
            return None
        if id(mode) not in numbers:
            numbers[id(mode)] = len(modes)
            modes.append(mode)
        return numbers[id(mode)]

    def describe(leaf: Any) -> tuple[int | None, ...]:
        parts = [leaf]
        if is_traceable_wrapper_subclass(leaf):
            get_plain_tensors(leaf, out=parts)
        return tuple(number(p.fake_mode) if isinstance(p, FakeTensor) else None for p in parts)

    context = _guards.TracingContext.try_get()
    context_mode = number(context.fake_mode) if context else None
    stack = tuple(map(number, _versions.fake_mode_candidates()))
    # Flattening runs the user's code, which must not run when the inputs cannot matter.
    leaves = tuple(map(describe, tree_leaves(inputs))) if context_mode is None else ()
    found = _fake.detect(tuple(map(_allocation, modes)), context_mode, stack, leaves)
    return None if found is None else modes[found]
