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


class _Link(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, copies: list[Tensor], *originals: Tensor) -> tuple[Tensor, ...]:
        ctx.set_materialize_grads(False)  # A parameter that no replica used gets no gradient.
        ctx.device, ctx.count = originals[0].device, len(originals)
        return tuple(copies)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        sums = [_sum(gradients[i :: ctx.count], ctx.device) for i in range(ctx.count)]
        for i, (node, _) in enumerate(ctx.next_functions):
            # Autograd calls the hooks of an unused parameter too, and they do not expect None.
            if sums[i] is None and hasattr(node, "variable") and node.variable._backward_hooks:
                sums[i] = torch.zeros_like(node.variable)
        return None, *sums


def link(copies: list[Tensor], originals: list[Tensor]) -> Any:
    """`copies`, replica by replica, as outputs whose gradients sum into `originals`."""
    if torch._C._are_functorch_transforms_active():
        return _Link.apply(copies, *originals)
    # Function.apply would only look at each argument for the wrappers of those transforms.
    return super(torch.autograd.Function, _Link).apply(copies, *originals)
