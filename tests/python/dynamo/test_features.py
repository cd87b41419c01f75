"""PyTorch's features give stock's outputs from as many graphs, in verify mode and direct."""

import pytest
import torch
import torch.utils.checkpoint
from torch.nn.attention.flex_attention import create_block_mask, flex_attention
from torch.testing._internal.two_tensor import TwoTensor

import models

CALLS = 5


def gradients(model):
    return [parameter.grad for parameter in model.parameters()]


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("compiled_part", ["whole", "block"])
def test_activation_checkpointing(compiled_part, reentrant, like_stock):
    def program(backend):
        model = models.mlp()
        block = torch.compile(model, backend=backend) if compiled_part == "block" else model

        def forward(x):
            return torch.utils.checkpoint.checkpoint(block, x, use_reentrant=reentrant).sum()

        run = torch.compile(forward, backend=backend) if compiled_part == "whole" else forward
        for batch in (2, 2, 3, 2, 5, 2):
            run(torch.randn(batch, 8, requires_grad=True)).backward()
        return gradients(model)

    like_stock(program, "aot_eager")


def test_autocast_inside_and_outside(like_stock):
    def program(backend):
        model = models.mlp()

        @torch.compile(backend=backend)
        def mixed(x):
            with torch.autocast("cpu", torch.bfloat16):
                y = model(x)
                torch._dynamo.graph_break()
                y = model(y)
            return model(y.float())

        results = []
        for options in [{"enabled": False}, {"dtype": torch.bfloat16}, {"dtype": torch.half}] * 2:
            with torch.autocast("cpu", cache_enabled=False, **options):
                results += [mixed(torch.randn(2, 8)) for _ in range(CALLS)]
        return results

    like_stock(program)


def test_compiled_autograd(like_stock):
    def program(backend):
        model = models.mlp()
        model[0].weight.register_hook(lambda gradient: gradient * 2)
        for batch in (2, 2, 2, 2, 3, 4, 2):
            loss = model(torch.randn(batch, 8)).sum()
            with torch._dynamo.compiled_autograd._enable(torch.compile(backend=backend)):
                loss.backward()
        return gradients(model)

    like_stock(program, goes_direct=False)


TRANSFORMS = {
    "vmap": torch.func.vmap,
    "grad": torch.func.grad,
    "jacrev": torch.func.jacrev,
    "jvp": lambda function: lambda x: torch.func.jvp(function, (x,), (x,)),
    "per_sample_gradients": lambda function: torch.func.vmap(torch.func.grad(function)),
}


@pytest.mark.parametrize("name", TRANSFORMS)
def test_a_function_transform_around_and_inside(name, like_stock):
    def program(backend):
        model = models.mlp()
        weights = {key: value.detach() for key, value in model.named_parameters()}

        def loss(x):
            return torch.func.functional_call(model, weights, (x,)).sum()

        inside = torch.compile(TRANSFORMS[name](loss), backend=backend)
        scale = torch.compile(lambda x: (x.sin() * 2).sum(), backend="eager")
        around = TRANSFORMS[name](scale)
        return [run(torch.randn(3, 8)) for _ in range(CALLS) for run in (inside, scale, around)]

    like_stock(program)


class Doubling(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        result = super().__torch_function__(function, types, args, kwargs or {})
        return result * 2 if function is torch.sin else result


def jagged(rows):
    parts = [torch.randn(rows, 8), torch.randn(2, 8)]
    return torch.nested.nested_tensor(parts, layout=torch.jagged)


SUBCLASSES = {
    "torch_function": (
        lambda rows: torch.randn(rows, 8).as_subclass(Doubling),
        lambda result: result.as_subclass(torch.Tensor),
    ),
    "torch_dispatch": (
        lambda rows: TwoTensor(torch.randn(rows, 8), torch.randn(rows, 8)),
        lambda result: (result.a, result.b),
    ),
    "jagged": (jagged, lambda result: result.values()),
}


@pytest.mark.parametrize("name", SUBCLASSES)
def test_a_tensor_subclass_in_turn_with_plain_tensors(name, like_stock):
    make, unwrap = SUBCLASSES[name]

    def program(backend):
        compiled, kept = torch.compile(lambda x: torch.sin(x) + 1, backend=backend), make(3)
        return [
            (unwrap(compiled(kept)), unwrap(compiled(make(rows))), compiled(torch.randn(rows, 8)))
            for rows in (3, 3, 3, 4, 5, 3)
        ]

    like_stock(program, "eager" if name == "torch_function" else "aot_eager")


@pytest.mark.programs
def test_flex_attention(like_stock):
    def program(backend):
        attend = torch.compile(flex_attention, backend=backend)
        results = []
        for window in (2, 2, 2, 2, 3, 4):
            mask = create_block_mask(lambda b, h, q, k, w=window: q - k < w, 1, 1, 8, 8, "cpu")
            results.append(attend(*torch.randn(3, 1, 1, 8, 16), block_mask=mask))
        return results

    like_stock(program)


@pytest.mark.parametrize("strict", [False, True])
def test_export_and_then_compilation(strict, like_stock):
    def program(backend):
        shapes = ({0: torch.export.Dim("batch", max=16)},)
        exported = torch.export.export(
            models.mlp(), (torch.randn(2, 8),), dynamic_shapes=shapes, strict=strict
        )
        compiled = torch.compile(exported.module(), backend=backend)
        return [compiled(torch.randn(batch, 8)) for batch in (2, 2, 2, 3, 4, 2)]

    like_stock(program, goes_direct=False)
