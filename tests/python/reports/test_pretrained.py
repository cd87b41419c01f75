"""Scripts around pretrained models get reports that name their lines, and remedies that work."""

import pytest
import torch
import transformers

import guardkit
from report_support import compiled, misses_of, remedies

pytestmark = [pytest.mark.programs, pytest.mark.usefixtures("reported")]

GPT2 = "distilbert/distilgpt2"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["guards hold " * count for count in (3, 3, 5, 4, 6, 6, 4)]


def tokenizer():
    made = transformers.AutoTokenizer.from_pretrained(GPT2)
    made.pad_token = made.eos_token
    return lambda texts: made(texts, padding=True, return_tensors="pt")


def fine_tune(follow):
    model = transformers.AutoModelForCausalLM.from_pretrained(GPT2, n_layer=2).train()
    optimizer = torch.optim.SGD(model.parameters(), 1e-4)
    run = compiled(model, dynamic=follow or None)
    warm_up = compiled(lambda loss, step: loss * min(step / 10, 1))
    loader = torch.utils.data.DataLoader(TEXTS, 2, collate_fn=tokenizer(), drop_last=follow)
    for step, batch in enumerate(loader, 1):
        for tensor in batch.values() if follow else ():
            torch._dynamo.mark_dynamic(tensor, 1)
        loss = run(**batch, labels=batch["input_ids"]).loss
        warm_up(loss, torch.tensor(step) if follow else step).backward()
        optimizer.step()


def test_fine_tuning():
    misses = misses_of(fine_tune, False)
    for miss in misses:
        assert miss.caller.file == __file__
        assert len(str(miss).splitlines()) <= 20
        assert "kwargs[" not in str(miss)
    assert misses[0].name == "GPT2LMHeadModel.forward"
    assert misses[0].caller.text.startswith("loss = run(")
    followed = ("mark_dynamic(", "dynamic=True", "drop_last=True", "make it a tensor")
    assert all(any(part in each for part in followed) for each in remedies(misses))
    assert "mark_dynamic(input_ids, 1)" in str(guardkit.summary())
    assert misses_of(fine_tune, True) == []


def test_embedding_and_then_evaluating():
    def embed(follow):
        model = transformers.AutoModel.from_pretrained(MINILM, num_hidden_layers=2).train()
        run = compiled(model)
        for length in (5, 7, 9):
            ids = torch.ones(2, length, dtype=torch.long)
            if follow:
                torch._dynamo.mark_dynamic(ids, 1)
            run(input_ids=ids)
        model.eval()
        run(input_ids=ids)

    shape, _ = misses_of(embed, False)
    assert shape.name == "BertModel.forward"
    assert "mark_dynamic(input_ids, 1)" in shape.causes[0].remedy
    [mode] = misses_of(embed, True)
    assert ["eval()" in cause.name for cause in mode.causes] == [True]


def test_generating():
    def generate(cache):
        model = transformers.AutoModelForCausalLM.from_pretrained(GPT2, n_layer=2)
        model.forward = compiled(model.forward)
        prompt = tokenizer()(TEXTS[:1])
        model.generate(**prompt, min_new_tokens=5, max_new_tokens=5, cache_implementation=cache)

    first_step, *later = misses_of(generate, None)
    assert remedies([first_step]) == set()
    [remedy] = remedies(later)
    assert 'cache_implementation="static"' in remedy
    [first_step] = misses_of(generate, "static")
    assert "compiles the prompt apart" in str(first_step)
