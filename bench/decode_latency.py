#!/usr/bin/env python3
"""What guards cost a user: the time per generated token of a compiled language model on a GPU.

Each model has the shape of a public one and random weights. One decoding step is compiled with
CUDA graphs and a static cache, and the new token is read back every step, as a server does.
"none" is stock with every guard dropped, and guardkit's token should take no longer than that.
"guardkit-ordinary" has no direct calls.

    decode_latency.py llama-1b --engines none stock guardkit
"""

import argparse
import contextlib
import functools
import json
import random
import statistics
import time

import torch
import transformers as hf

import guard_cost
from guard_cost import notices_change, own_copy

CONTEXT = 256
ENGINES = {
    **guard_cost.ENGINES,
    "guardkit": guard_cost.guardkit_enabled,
    "guardkit-strict": functools.partial(guard_cost.guardkit_enabled, strict=True),
    "guardkit-ordinary": guard_cost.ENGINES["guardkit"],
}


def config(family, layers, width, inner, heads, head_dim, vocabulary):
    return family(
        num_hidden_layers=layers,
        hidden_size=width,
        intermediate_size=inner,
        num_attention_heads=heads,
        num_key_value_heads=8,
        head_dim=head_dim,
        vocab_size=vocabulary,
    )


MODELS = {
    "qwen3-0.6b": config(hf.Qwen3Config, 28, 1024, 3072, 16, 128, 151936),
    "llama-1b": config(hf.LlamaConfig, 16, 2048, 8192, 32, 64, 128256),
    "llama-8b": config(hf.LlamaConfig, 32, 4096, 14336, 32, 128, 128256),
}


def step(model, token, cache):
    return model(token, past_key_values=cache, use_cache=True).logits[:, -1:].argmax(-1)


class Decoder:
    """One compilation of the step, with a code object and a key-value cache of its own."""

    def __init__(self, engine, model):
        self.model = model
        self.cache = hf.StaticCache(config=model.config, max_cache_len=CONTEXT)
        self.prefill()
        options = {"triton.cudagraphs": True}
        if engine == "none":
            options["guard_filter_fn"] = lambda guards: [False] * len(guards)
        self.step = torch.compile(own_copy(step), fullgraph=True, options=options)
        with ENGINES.get(engine, contextlib.nullcontext)():
            self.generate(10)

    def prefill(self):
        self.cache.reset()
        self.model(torch.arange(8, device="cuda")[None], past_key_values=self.cache, use_cache=True)

    def generate(self, count):
        """The tokens, and the microseconds that each took."""
        self.prefill()
        token, tokens, times = torch.ones(1, 1, dtype=torch.long, device="cuda"), [], []
        torch.cuda.synchronize()
        for _ in range(count):
            start = time.perf_counter_ns()
            token = self.step(self.model, token, self.cache).clone()
            tokens.append(token.item())
            times.append((time.perf_counter_ns() - start) / 1e3)
        return tokens, times


@torch.no_grad()
def measure(name, engines):
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = hf.AutoModelForCausalLM.from_config(MODELS[name], dtype=torch.bfloat16).eval()
    decoders = {engine: Decoder(engine, model) for engine in engines}
    times, texts, order = {engine: [] for engine in engines}, set(), list(engines)
    shuffle = random.Random(0).shuffle
    with torch._dynamo.config.patch(error_on_recompile=True):
        for _ in range(10):
            shuffle(order)
            for engine in order:
                tokens, taken = decoders[engine].generate(100)
                texts.add(tuple(tokens))
                times[engine] += taken
    attention = model.model.layers[-2].self_attn
    guarded = [
        e
        for e in engines
        if notices_change(attention, "training", lambda e=e: decoders[e].generate(1))
    ]
    medians = {engine: round(statistics.median(taken)) for engine, taken in times.items()}
    return {"us_per_token": medians, "same_tokens": len(texts) == 1, "noticed_a_change": guarded}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", nargs="+", choices=MODELS)
    parser.add_argument(
        "--engines", nargs="+", choices=["none", *ENGINES], default=["none", "stock", "guardkit"]
    )
    options = parser.parse_args()
    for name in options.models:
        torch._dynamo.reset()
        result = measure(name, options.engines)
        print(
            json.dumps({"model": name, "gpu": torch.cuda.get_device_name(), **result}), flush=True
        )


if __name__ == "__main__":
    main()
