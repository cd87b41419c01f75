#!/usr/bin/env python3
"""What strict mode's guards cost for a model that writes a key-value cache in place.

It is guard_cost.py's method on its llama, with 291 parameters and a static cache of 64 tensors.
Strict mode then also guards that no tensor comes to overlap those.

    strict_cache_cost.py        # prints the costs of both modes as JSON
"""

import json

import torch
import transformers as hf

import guard_cost


def static_decode():
    model, _ = guard_cost.llama()
    cache = hf.StaticCache(config=model.config, max_cache_len=64)
    model(*guard_cost.tokens(2), past_key_values=cache, use_cache=True)

    def step(model, ids, cache):
        return model(ids, past_key_values=cache, use_cache=True).logits

    return guard_cost.Holder(model, step), lambda batch: (torch.randint(0, 128, (batch, 1)), cache)


def main():
    with torch.no_grad():
        result = guard_cost.measure(static_decode, ["guardkit", "guardkit-strict"], False, 1)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
