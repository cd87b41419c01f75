#!/usr/bin/env python3
"""What guards add to one torch.compile'd call: stock Dynamo beside guardkit.

The model is compiled once per engine with a backend whose graph does nothing.
The variants are then called in turn, in one process. An engine's cost is its
median call minus the median call of the variant that has no guards at all, so
the hand-over between Dynamo and the engine is counted too. A second unguarded
variant shows the noise, and no cost is reported as smaller than that.

    guard_cost.py llama resnet        # prints one JSON object per model
"""

import argparse
import contextlib
import functools
import inspect
import itertools
import json
import random
import statistics
import sys
import time
import types

import numpy as np
import torch
import transformers as hf

import bare_loop

SMALL = {"vocab_size": 128, "hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4}
FLUSH_BYTES = 96 << 20
RESOLUTION_US = 0.2
WARM_UP_CALLS = 200
FASTER_GUARDS = {
    "use_recursive_dict_tags_for_guards": True,
    "enable_cpp_symbolic_shape_guards": True,
}


def tokens(batch):
    return (torch.randint(0, 128, (batch, 8)),)


class Holder(torch.nn.Module):
    def __init__(self, model, run):
        super().__init__()
        self.model, self.run = model, run

    def forward(self, *args):
        return self.run(self.model, *args)


def llama():
    config = hf.LlamaConfig(num_hidden_layers=32, num_key_value_heads=2, use_cache=False, **SMALL)
    return hf.LlamaForCausalLM(config).eval(), tokens


def decode():
    """One step of generation: the same cache, holding new tensors of a new length each time."""
    model, _ = llama()
    cache, lengths = hf.DynamicCache(config=model.config), itertools.cycle(range(8, 40))
    model(*tokens(2), past_key_values=cache, use_cache=True)

    def make_args(batch):
        length = next(lengths)
        for layer in cache.layers:
            layer.keys, layer.values = (
                torch.zeros(batch, 2, length, 8),
                torch.zeros(batch, 2, length, 8),
            )
        return torch.randint(0, 128, (batch, 1)), cache

    return Holder(
        model, lambda model, ids, cache: model(ids, past_key_values=cache, use_cache=True).logits
    ), make_args


def static_decode():
    """One step of generation into a preallocated cache, as serving does."""
    model, _ = llama()
    cache = hf.StaticCache(config=model.config, max_cache_len=64)
    model(*tokens(2), past_key_values=cache, use_cache=True)

    def run(model, ids, cache):
        return model(ids, past_key_values=cache, use_cache=True).logits

    return Holder(model, run), lambda batch: (torch.randint(0, 128, (batch, 1)), cache)


def layer():
    """One compiled layer serving all 32 in turn, as after `layer.compile()` on each."""
    model, _ = llama()
    layers = itertools.cycle(model.model.layers)

    def make_args(batch):
        return next(layers), torch.randn(batch, 8, 32), (torch.randn(1, 8, 8), torch.randn(1, 8, 8))

    return Holder(
        model, lambda _, layer, x, angles: layer(x, position_embeddings=angles)
    ), make_args


def bert():
    return hf.BertModel(hf.BertConfig(num_hidden_layers=12, **SMALL)).eval(), tokens


def resnet():
    config = hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16, 32, 64], depths=[3, 4, 6, 3])
    return hf.ResNetModel(config).eval(), lambda batch: (torch.randn(batch, 3, 32, 32),)


def gpt2():
    return hf.GPT2LMHeadModel(
        hf.GPT2Config(use_cache=False, bos_token_id=1, eos_token_id=2, **SMALL)
    ).eval(), tokens


def gemma():
    options = {"num_key_value_heads": 1, "head_dim": 8, "use_cache": False, **SMALL}
    return hf.Gemma3ForCausalLM(hf.Gemma3TextConfig(**options)).eval(), tokens


def t5():
    model = hf.T5Model(hf.T5Config(d_kv=8, d_ff=64, use_cache=False, **SMALL)).eval()
    return model, lambda batch: (*tokens(batch), None, *tokens(batch))


def vit():
    model = hf.ViTModel(hf.ViTConfig(image_size=32, **SMALL)).eval()
    return model, lambda batch: (torch.randn(batch, 3, 32, 32),)


def mlp():
    layers = [layer for _ in range(3) for layer in (torch.nn.Linear(8, 8), torch.nn.ReLU())]
    return torch.nn.Sequential(*layers), lambda batch: (torch.randn(batch, 8),)


def add():
    return (lambda x, y: x + y), lambda batch: (torch.randn(batch), torch.randn(batch))


def with_gradients(model):
    for parameter in model.parameters():
        parameter.grad = torch.ones_like(parameter)


def adamw():
    """The optimizer's step over llama's parameters, with new gradients each time."""
    model, _ = llama()
    optimizer = torch.optim.AdamW(model.parameters(), foreach=True)
    step = inspect.unwrap(torch.optim.AdamW.step)  # The frame that Dynamo compiles for step().

    def make_args(_batch):
        with_gradients(model)
        return (optimizer,)

    holder = Holder(model, lambda _, optimizer: step(optimizer))
    # Dynamo guards an optimizer's parameters by identity alone, so a setting is changed instead.
    settings = type("Settings", (), {})()
    settings.__dict__ = optimizer.param_groups[0]
    holder.guarded_flag = settings, "maximize"
    return holder, make_args


def training():
    """Llama's forward pass, with an optimizer's step before each."""
    model, _ = llama()
    optimizer = torch.optim.AdamW(model.train().parameters(), lr=1e-9, fused=True)

    def make_args(batch):
        with_gradients(model)
        optimizer.step()
        optimizer.zero_grad()
        return tokens(batch)

    return model, make_args


def renew(module):
    """Changes all that a witness knows about the module, and nothing that a guard does."""
    module.__dict__ = {**vars(module), "_parameters": dict(module._parameters)}
    for name, old in module._parameters.items():
        if old is not None:
            module._parameters[name] = torch.nn.Parameter(old.data, old.requires_grad)


def drift():
    """Before each call, the next of llama's modules is renewed."""
    model, _ = llama()
    modules = itertools.cycle(model.modules())
    return model, lambda batch: (renew(next(modules)), tokens(batch))[1]


def churn():
    """Before each call, all of llama's modules are renewed."""
    model, _ = llama()
    return model, lambda batch: (model.apply(renew), tokens(batch))[1]


WORKLOADS = (llama, decode, layer, bert, resnet, mlp, add, adamw, training, drift, churn)
MODELS = {build.__name__: build for build in (*WORKLOADS, static_decode, gpt2, gemma, t5, vit)}


@contextlib.contextmanager
def guardkit_enabled(**options):
    import guardkit

    guardkit.enable(**options)
    try:
        yield
    finally:
        guardkit.disable()


# "stock" is Dynamo as 2.14 ships it; "stock-tuned" turns on the options that speed up its guards.
# Direct calls are off: they save more than guards, and call_cost.py measures that.
ENGINES = {
    "stock": lambda: torch._dynamo.config.patch(use_recursive_dict_tags_for_guards=False),
    "stock-tuned": lambda: torch._dynamo.config.patch(**FASTER_GUARDS),
    "guardkit": functools.partial(guardkit_enabled, direct=False),
    "guardkit-strict": functools.partial(guardkit_enabled, direct=False, strict=True),
}


def call(model, args):
    return model(*args)


def own_copy(function):
    """The function with a new code object, and so a cache of its own.

    It must have a source file: some Dynamo versions run every function without one in one
    shared frame.
    """
    return types.FunctionType(function.__code__.replace(), function.__globals__)


def notices_change(target, flag, run):
    """Whether the guards are live: with `flag` of `target` flipped, `run` must miss the cache."""
    setattr(target, flag, not getattr(target, flag))
    try:
        with torch._dynamo.config.patch(error_on_recompile=True):
            run()
    except torch._dynamo.exc.RecompileError:
        return True
    finally:
        setattr(target, flag, not getattr(target, flag))
    return False


class Variant:
    """One compilation of the model."""

    def __init__(self, model, make_args, batches, dynamic, options=None, warm_up=WARM_UP_CALLS):
        self.compiles = 0
        self.model = model
        self.inputs = map(make_args, itertools.cycle(batches))
        entry = own_copy(call)
        self.compiled = torch.compile(
            entry, backend=self.backend, fullgraph=True, dynamic=dynamic, options=options
        )
        self.repeat(warm_up * len(batches))

    def backend(self, graph, _example_inputs, **_options):
        self.compiles += 1
        outputs = []

        def run(*inputs):
            if not outputs:
                outputs.append(graph(*inputs))
            return outputs[0]

        return run

    def repeat(self, count):
        for _ in range(count):
            self.time_us()

    def time_us(self, flush=None):
        args = next(self.inputs)
        if flush is not None:
            np.add(flush, 1, out=flush)
        start = time.perf_counter_ns()
        self.compiled(self.model, args)
        return (time.perf_counter_ns() - start) / 1e3


def sample(variants, rounds, flush=None):
    """The median call of each variant, taken in a new order every round."""
    times = {name: [] for name in variants}
    order = list(variants)
    shuffle = random.Random(0).shuffle
    for _ in range(rounds):
        shuffle(order)
        for name in order:
            if flush is None:
                variants[name].repeat(2)
            times[name].append(variants[name].time_us(flush))
    return {name: statistics.median(values) for name, values in times.items()}


def summarize(calls, engines):
    noise = max(abs(calls["none"] - calls["control"]), RESOLUTION_US)
    floor = (calls["none"] + calls["control"]) / 2
    return {
        "call_us": {name: round(value, 1) for name, value in calls.items()},
        "guard_us": {name: round(max(calls[name] - floor, noise), 1) for name in engines},
    }


@torch.no_grad()
def measure(build, engines=("stock", "guardkit"), dynamic=False, entries=1):
    """Each engine's call and guard time in microseconds, with warm and with flushed CPU caches."""
    torch.set_num_threads(1)
    torch._dynamo.reset()
    model, make_args = build()
    model(*make_args(2))
    workload = (
        model,
        make_args,
        range(2, 2 + entries),
        dynamic or (None if entries == 1 else False),
    )
    # Teaches Dynamo which sizes vary, so that every variant gets the same graph.
    Variant(*workload)
    no_guards = {"guard_filter_fn": torch.compiler.skip_all_guards_unsafe}
    variants = {name: Variant(*workload, dict(no_guards)) for name in ("none", "control")}
    for name in engines:
        with ENGINES[name]():
            variants[name] = Variant(*workload)
    compiles = [variant.compiles for variant in variants.values()]
    flush = np.zeros(FLUSH_BYTES // 8)
    warm, cold = sample(variants, 1000), sample(variants, 200, flush)
    results = {"warm": summarize(warm, engines), "cold": summarize(cold, engines)}
    if "guardkit" in engines:
        results["limit"] = bare_loop.measure(variants["guardkit"], flush)
    if compiles != [variant.compiles for variant in variants.values()]:
        raise SystemExit("a variant recompiled while it was being timed")
    parameters = list(model.parameters()) if isinstance(model, torch.nn.Module) else []
    for name in engines if parameters else ():
        run = functools.partial(variants[name].repeat, WARM_UP_CALLS)
        middle = parameters[len(parameters) // 2], "requires_grad"
        if not notices_change(*getattr(model, "guarded_flag", middle), run):
            if not name.startswith("stock"):
                raise SystemExit(f"{name} missed a change")
            # PyTorch 2.11 skips the guards of parameters by default, which only makes it cheaper.
            print(f"{name} missed a change", file=sys.stderr)
    return results


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", nargs="+", choices=MODELS)
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=["stock", "guardkit"])
    parser.add_argument("--dynamic", action="store_true", help="compile with symbolic shapes")
    parser.add_argument("--entries", type=int, default=1, help="batch sizes to call in rotation")
    options = parser.parse_args()
    for name in options.models:
        result = measure(MODELS[name], options.engines, options.dynamic, options.entries)
        print(json.dumps({"model": name, **result}), flush=True)


if __name__ == "__main__":
    main()
