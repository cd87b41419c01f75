"""Many architectures give stock's outputs from as many graphs, in verify mode and direct."""

import pytest
import torch
import transformers as hf
from torch.utils import _pytree as pytree

from architectures import ARCHITECTURES

QUICK = {"gpt2", "vit"}


def outputs_of(result):
    leaves = pytree.tree_leaves(result)
    return [each for each in leaves if torch.is_tensor(each) and each.is_floating_point()]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name in QUICK else pytest.mark.programs)
        for name in ARCHITECTURES
    ],
)
def test_training_and_inference(name, like_stock):
    architecture = ARCHITECTURES[name]

    def program(backend):
        model = architecture.build()
        compiled = torch.compile(model, backend=backend)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
        results = []
        # The second round goes back to the entries of the first, past witnesses that have broken.
        for is_training in (True, False) * 2:
            model.train(is_training)
            for _ in range(4):
                with torch.set_grad_enabled(is_training):
                    results.append(outputs_of(compiled(**architecture.inputs(2))))
                if is_training:
                    sum(each.square().mean() for each in results[-1]).backward()
                    optimizer.step()
                    optimizer.zero_grad()
        return results

    assert like_stock(program)["witness_hits"] > 0


@pytest.mark.programs
def test_a_pretrained_model_generates_text(like_stock):
    name = "distilbert/distilgpt2"
    tokenizer = hf.AutoTokenizer.from_pretrained(name)

    def program(backend):
        model = hf.AutoModelForCausalLM.from_pretrained(name)
        model.forward = torch.compile(model.forward, backend=backend)
        options = {"max_new_tokens": 12, "min_new_tokens": 12, "do_sample": False}
        return [
            model.generate(**tokenizer(prompt, return_tensors="pt"), **options)
            for prompt in ("The guard at the gate", "Once upon a time,")
        ]

    assert like_stock(program)["witness_hits"] > 0
