"""Real programs give stock's outputs from as many graphs, in verify mode and direct."""

import concurrent.futures
from contextlib import nullcontext

import pytest
import torch

import models


def assert_witnessed(totals):
    assert totals["witness_hits"] > 0


@pytest.mark.parametrize("cache", ["dynamic", "static"])
def test_generation_with_a_key_value_cache(cache, like_stock):
    def program(backend):
        model = models.llama(1)
        model.forward = torch.compile(model.forward, backend=backend)
        options = {"max_new_tokens": 8, "min_new_tokens": 8, "do_sample": False}
        return [
            model.generate(models.tokens(), cache_implementation=cache, pad_token_id=0, **options)
            for _ in range(2)
        ]

    assert_witnessed(like_stock(program))


def test_training_with_changing_batch_sizes(like_stock):
    def program(backend):
        model = models.bert(1).train()
        optimizer = torch.optim.AdamW(model.parameters())
        compiled, losses = torch.compile(model, backend=backend), []
        for batch in (2, 2, 3, 5, 1, 4, 2):
            losses.append(compiled(models.tokens(batch)).pooler_output.square().mean())
            losses[-1].backward()
            optimizer.step()
            optimizer.zero_grad()
        return losses

    assert_witnessed(like_stock(program))


def test_a_compiled_optimizer_with_fresh_gradients(like_stock):
    def program(backend):
        model = models.mlp()
        optimizer = torch.optim.AdamW(model.parameters(), lr=torch.tensor(0.01))
        step = torch.compile(optimizer.step, backend=backend)
        for _ in range(6):
            model(torch.randn(2, 8)).sum().backward()
            step()
            optimizer.zero_grad()
        return model.state_dict()

    assert_witnessed(like_stock(program))


def test_graph_breaks(like_stock):
    def program(backend):
        first, second = models.mlp(), models.mlp()

        @torch.compile(backend=backend)
        def branching(x):
            y = first(x)
            y = second(y) if x.sum() > 0 else y * 2
            torch._dynamo.graph_break()
            return second(y) + len(y.tolist())

        return [branching(torch.full((2, 8), sign)) for sign in (1.0, -1.0) * 4]

    assert_witnessed(like_stock(program))


def test_each_layer_compiled(like_stock):
    def program(backend):
        model = models.llama(12)
        for layer in model.model.layers:
            layer.compile(backend=backend)
        with torch.no_grad():
            outputs = [model(models.tokens(), use_cache=False).logits for _ in range(4)]
            model.model.layers[7].input_layernorm.variance_epsilon = 0.5
            return [*outputs, model(models.tokens(), use_cache=False).logits]

    assert_witnessed(like_stock(program))


def test_two_threads_with_their_own_modes(like_stock):
    def program(backend):
        compiled, x = torch.compile(models.mlp(), backend=backend), torch.randn(2, 8)
        modes = (torch.no_grad, torch.inference_mode, lambda: torch.autocast("cpu"))

        def work(mode, calls=100):
            with mode():
                return [compiled(x).float() for _ in range(calls)][-1]

        for mode in modes:
            work(mode, 1)
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            return list(pool.map(work, modes * 2))

    assert_witnessed(like_stock(program))


def test_inductor(like_stock):
    def program(backend):
        model = models.mlp()
        compiled = torch.compile(lambda x: model(x).sin(), backend=backend)
        with torch.no_grad():
            outputs = [compiled(torch.randn(2, 8)) for _ in range(4)]
            model[2].weight.data = torch.randn(8, 8)
            return [*outputs, compiled(torch.randn(2, 8))]

    assert_witnessed(like_stock(program, "inductor"))


def test_inputs_that_overlap(like_stock):
    def program(backend):
        @torch.compile(backend=backend, dynamic=True)
        def update(a, b):
            a.add_(1)
            return a + b

        spans = [(0, 2), (0, 2), (0, 8), (0, 2), (0, 8)]
        bases = [torch.arange(16.0) for _ in spans]
        return [update(t[i : i + 4], t[j : j + 4]) for t, (i, j) in zip(bases, spans, strict=True)]

    like_stock(program, "aot_eager")


def test_saved_tensor_hooks_that_come_and_go(like_stock):
    def program(backend):
        model, x = models.mlp(), torch.randn(2, 8)
        compiled = torch.compile(model, backend=backend)
        halve = [torch.fx.symbolic_trace(f) for f in (lambda t: t / 2, lambda t: t * 2)]
        outputs = []
        for hooks in (None, halve, None, (lambda t: t, lambda t: t), halve):
            scope = torch.autograd.graph.saved_tensors_hooks(*hooks) if hooks else nullcontext()
            with scope:
                outputs.append(compiled(x))
        return outputs

    assert like_stock(program)["entries"] == 2


def test_tensors_that_are_alike_but_for_one_trait(like_stock):
    def program(backend):
        def variants():
            base = torch.ones(2, 2)
            changed = [base.double(), base.t(), base.clone().requires_grad_()]
            return [base.clone(), base.clone(), *changed, torch.nn.Parameter(base, False)]

        total = torch.compile(lambda tensors: sum(tensors), backend=backend)
        outputs = [total(variants()) for _ in range(4)]
        for index in range(2, 5):
            tensors = variants()
            tensors[index] = torch.ones(2, 2)
            outputs.append(total(tensors))
        return outputs

    assert like_stock(program)["entries"] == 4
