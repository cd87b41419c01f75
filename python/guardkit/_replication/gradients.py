"""One autograd node that joins every copy of a broadcast to its original."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor


def _sum(gradients: Sequence[Tensor | None], device: torch.device) -> Tensor | None:
    terms = [gradient.to(device) for gradient in gradients if gradient is not None]
    # A sparse tensor can be added to a dense one, but not the other way round.
    terms.sort(key=attrgetter("is_sparse"))
    return sum(terms[1:], terms[0]) if terms else None


def _has_hooks(register: Any) -> bool:
    """Whether a node has hooks of one kind. Their table can only be reached by adding one."""
    with register(lambda *_: None) as handle:
        return len(handle.hooks_dict_ref()) > 1


def _needs_a_gradient(node: Any) -> bool:
    """Whether an original that no replica used must get zeros, as it always does from PyTorch.

    Autograd calls its hooks even so, and they do not expect None.
    """
    if not hasattr(node, "variable"):  # It is no leaf, and a hook may lie further back.
        return getattr(node, "_forward_cls", None) is not _Link
    return bool(
        node.variable._backward_hooks
        or node.variable._post_accumulate_grad_hooks
        or _has_hooks(node.register_prehook)
        or _has_hooks(node.register_hook)
    )


def _zeros_for(node: Any, position: int) -> Tensor:
    if hasattr(node, "variable"):
        return torch.zeros_like(node.variable)
    expected = node._input_metadata[position]
    return torch.zeros(expected.shape, dtype=expected.dtype, device=expected.device)


class _Link(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, copies: list[Tensor], *originals: Tensor) -> tuple[Tensor, ...]:
        ctx.set_materialize_grads(False)  # A parameter that no replica used gets no gradient.
        ctx.device, ctx.count = originals[0].device, len(originals)
        return tuple(copies)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        sums = [_sum(gradients[i :: ctx.count], ctx.device) for i in range(ctx.count)]
        for i, (node, position) in enumerate(ctx.next_functions):
            if sums[i] is None and node is not None and _needs_a_gradient(node):
                sums[i] = _zeros_for(node, position)
        return None, *sums


def link(copies: list[Tensor], originals: list[Tensor]) -> Any:
    """`copies`, replica by replica, as outputs whose gradients sum into `originals`."""
    if torch._C._are_functorch_transforms_active():
        return _Link.apply(copies, *originals)
    # Function.apply() adds only a slow search of the arguments for such transforms' wrappers.
    return super(torch.autograd.Function, _Link).apply(copies, *originals)
