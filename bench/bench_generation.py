"""Tokens a second of a pretrained model through Inductor on the CPU, with and without guardkit.

The model decodes greedily into a static cache, compiled whole or layer by layer. The engines take
turns token by token, and must all give the same tokens. It downloads the model.

    bench_generation.py
    bench_generation.py --model distilbert/distilgpt2 --ways whole
"""

import argparse
import copy
import random
import statistics
import time
import types

import torch
import transformers as hf

import call_cost
import guard_cost
import guardkit

# Without guards, the layers would all run the first one's entry.
ENGINES = {"whole": ("stock", "unguarded", "guardkit"), "layers": ("stock", "guardkit")}
PROMPT = "The three most important things about a compiler are"
TOKENS = 64
WARM_UP_TOKENS = 4


def next_token(model, token, cache):
    return model(token, past_key_values=cache, use_cache=True).logits[:, -1:].argmax(-1)


def layers_of(model):
    stacks = (each for each in model.modules() if isinstance(each, torch.nn.ModuleList))
    return max(stacks, key=len)


def with_own_cache(layer_class):
    """A subclass whose forward has its own cache, so that no engine meets another's entries."""
    forward = layer_class.forward
    code, closure = forward.__code__.replace(), forward.__closure__
    own = types.FunctionType(code, forward.__globals__, None, forward.__defaults__, closure)
    own.__kwdefaults__ = forward.__kwdefaults__
    return type(layer_class.__name__, (layer_class,), {"forward": own})


class Decoder:
    """One engine's compilation of the model. All share its weights."""

    def __init__(self, model, prompt, engine, way):
        tensors = (*model.parameters(), *model.buffers())
        self.model = copy.deepcopy(model, {id(tensor): tensor for tensor in tensors})
        self.cache = hf.StaticCache(config=model.config, max_cache_len=prompt.size(1) + 2 * TOKENS)
        self.token = next_token(self.model, prompt, self.cache)
        self.tokens, self.seconds = [], []
        context, _ = call_cost.ENGINES[engine]
        self.step = self._compile(way, engine)
        with context():
            for _ in range(WARM_UP_TOKENS):
                self.advance()
        self.seconds.clear()

    def _compile(self, way, engine):
        if way == "whole":
            _, options = call_cost.ENGINES[engine]
            return torch.compile(guard_cost.own_copy(next_token), options=options and dict(options))
        layers = layers_of(self.model)
        own_class = with_own_cache(type(layers[0]))
        for layer in layers:
            layer.__class__ = own_class
            layer.compile()
        return next_token

    def advance(self):
        start = time.perf_counter()
        self.token = self.step(self.model, self.token, self.cache)
        self.tokens.append(self.token.item())
        self.seconds.append(time.perf_counter() - start)


def take_turns(decoders):
    order, shuffle = list(decoders), random.Random(0).shuffle
    for _ in range(TOKENS):
        shuffle(order)
        for decoder in order:
            decoder.advance()


@torch.no_grad()
def measure(model, prompt, way):
    """Each engine's tokens a second, by its median token."""
    torch._dynamo.reset()
    # A layer's index in the cache is guarded, so each layer has an entry of its own.
    limit = 2 * len(layers_of(model))
    with torch._dynamo.config.patch(recompile_limit=limit, accumulated_recompile_limit=limit):
        decoders = {engine: Decoder(model, prompt, engine, way) for engine in ENGINES[way]}
        calls = guardkit.stats()["direct_calls"]
        take_turns(decoders.values())
    if len({tuple(decoder.tokens) for decoder in decoders.values()}) != 1:
        raise SystemExit("the engines generated different tokens")
    calls = (guardkit.stats()["direct_calls"] - calls) / TOKENS
    rates = {name: 1 / statistics.median(each.seconds) for name, each in decoders.items()}
    return rates, calls


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument(
        "--ways", nargs="+", choices=["whole", "layers"], default=["whole", "layers"]
    )
    options = parser.parse_args()
    torch.set_num_threads(1)
    model = hf.AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.float32).eval()
    prompt = hf.AutoTokenizer.from_pretrained(options.model)(PROMPT, return_tensors="pt").input_ids
    for way in options.ways:
        rates, calls = measure(model, prompt, way)
        figures = ", ".join(f"{engine} {rate:.2f}" for engine, rate in rates.items())
        gain = rates["guardkit"] / rates["stock"] - 1
        print(f"{way}: tokens a second: {figures} ({gain:+.1%}); {calls:g} direct calls a token")


if __name__ == "__main__":
    main()
