#!/usr/bin/env python3
"""What one torch.compile'd call costs beyond the code that the compiler generated.

Each workload is compiled once per engine, the way users compile it, and the variants are called in
turn in one process. The floor is the generated code alone, called with ready arguments. An engine's
overhead is its median call minus the floor's: guards, wrappers and bytecode, all of it.

Small functions go through Inductor. Models go through Dynamo and AOTAutograd as usual, but their
generated code only replays its first result, because real work would drown the figure in noise.

    call_cost.py rmsnorm llama        # prints one JSON object per workload
"""

import argparse
import contextlib
import dataclasses
import functools
import itertools
import json
import random
import statistics
import time
from collections.abc import Callable
from unittest import mock

import numpy as np
import torch
from torch._inductor.compile_fx import compile_fx
from torch._inductor.output_code import CompiledFxGraph

import guard_cost
from guard_cost import FLUSH_BYTES, RESOLUTION_US, own_copy

WARM_UP_CALLS = 192
INPUTS = 64  # Calls take turns among this many sets of arguments, so none can be remembered.


@dataclasses.dataclass
class Variant:
    """One compilation of a workload."""

    step: Callable[[], object]
    is_right: Callable[[], bool]
    """Whether it gives eager's results or, if the code only replays, whether its guards work."""
    eager: Callable[[], object] | None = None


def in_turn(function, arguments):
    turns = itertools.cycle(arguments)
    return lambda: function(*next(turns))


def guards_parameters(model, step):
    parameters = list(model.parameters())
    return lambda: guard_cost.notices_change(
        parameters[len(parameters) // 2], "requires_grad", step
    )


class Replay(CompiledFxGraph):
    """Inductor's own wrapper, around code that runs its graph once and then repeats the result."""

    _boxed_call = True
    _compile_context = compiled_fn_runner = partition_maps = None

    def __init__(self, graph, *_example_inputs, **_options):
        outputs = []

        def replay(inputs):
            if not outputs:
                outputs.append(graph(*inputs))
            inputs.clear()
            return outputs[0]

        self.current_callable = replay

    def post_compile(self, *_):
        pass


def replaying(graph, example_inputs, **_options):
    return compile_fx(graph, example_inputs, inner_compile=Replay)


def _add(x, y):
    return x + y


def _rmsnorm(x, weight):
    return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6) * weight


def _two_graphs(x, weight):
    x = x.sin() * weight
    torch._dynamo.graph_break()
    return x.cos() + weight


def small(function, grad=False, dynamic=False, entries=1):
    def workload(options):
        compiled = torch.compile(own_copy(function), dynamic=dynamic, options=options)
        arguments = [
            (torch.randn(4 + i % entries, 64, requires_grad=grad), torch.randn(64))
            for i in range(INPUTS)
        ]

        def is_right():
            return all(
                torch.allclose(function(x.clone(), w), compiled(x, w), atol=1e-4)
                for x, w in arguments
            )

        return Variant(in_turn(compiled, arguments), is_right, in_turn(function, arguments))

    workload.grad, workload.needs_guards = grad, entries > 1
    return workload


def _forward(self, *args):
    return self.run(self.model, *args)


def holder_class():
    """A class whose forward has its own cache, so that no variant meets another's entries."""
    return type("Holder", (guard_cost.Holder,), {"forward": own_copy(_forward)})


def whole(build, grad=False):
    def workload(options):
        model, run, make_args = build()
        compiled = torch.compile(holder_class()(model, run), backend=replaying, options=options)
        step = in_turn(compiled, [make_args(2) for _ in range(INPUTS)])
        return Variant(step, guards_parameters(model, step))

    workload.grad = grad
    return workload


def plain(build):
    model, make_args = build()
    return model, lambda model, *args: model(*args), make_args


def static_decode():
    holder, make_args = guard_cost.static_decode()
    return holder.model, holder.run, make_args


def layers(options):
    """Thirty-two layers, each compiled with `layer.compile()`."""
    model, _ = guard_cost.llama()
    holder, angles = holder_class(), (torch.randn(1, 8, 8), torch.randn(1, 8, 8))
    stack = [
        holder(layer, lambda layer, x, angles: layer(x, position_embeddings=angles))
        for layer in model.model.layers
    ]
    for layer in stack:
        layer.compile(backend=replaying, options=options)
    inputs = itertools.cycle([torch.randn(2, 8, 32) for _ in range(INPUTS)])

    def step():
        for layer in stack:
            layer(next(inputs), angles)

    return Variant(step, guards_parameters(stack[17], step))


WORKLOADS = {
    "add": small(_add),
    "rmsnorm": small(_rmsnorm),
    "rmsnorm-dynamic": small(_rmsnorm, dynamic=True),
    "rmsnorm-grad": small(_rmsnorm, grad=True),
    "rmsnorm-entries": small(_rmsnorm, entries=INPUTS),
    "graph-break": small(_two_graphs),
    "mlp": whole(functools.partial(plain, guard_cost.mlp)),
    "layers": layers,
    "llama": whole(functools.partial(plain, guard_cost.llama)),
    "llama-grad": whole(functools.partial(plain, guard_cost.llama), grad=True),
    "decode": whole(static_decode),
}

# "unguarded" is what serving engines do today: stock Dynamo with every guard dropped.
ENGINES = {
    "stock": (contextlib.nullcontext, None),
    "unguarded": (
        contextlib.nullcontext,
        {"guard_filter_fn": torch.compiler.skip_all_guards_unsafe},
    ),
    "guardkit": (guard_cost.guardkit_enabled, None),
    "guardkit-strict": (functools.partial(guard_cost.guardkit_enabled, strict=True), None),
}


def generated_code_of(step):
    """A function that runs only the generated code of each `step` in turn, on its arguments."""
    turns, original = [], CompiledFxGraph.__call__

    def noting(self, inputs):
        turns[-1].append((self.current_callable, list(inputs)))
        return original(self, inputs)

    with mock.patch.object(CompiledFxGraph, "__call__", noting):
        for _ in range(INPUTS):
            turns.append([])
            step()
    if not all(turns):
        raise SystemExit("the workload ran no generated code")

    def floor(*calls):
        for function, inputs in calls:
            function(inputs.copy())

    return in_turn(floor, turns)


def sample(steps, rounds, flush=None):
    """The median time of each step in microseconds, taken in a new order every round."""
    times = {name: [] for name in steps}
    order, shuffle = list(steps), random.Random(0).shuffle
    for _ in range(rounds):
        shuffle(order)
        for name in order:
            step = steps[name]
            if flush is None:
                step(), step()
            else:
                np.add(flush, 1, out=flush)
            start = time.perf_counter_ns()
            step()
            times[name].append((time.perf_counter_ns() - start) / 1e3)
    return {name: statistics.median(values) for name, values in times.items()}


def summarize(calls):
    floor, eager = calls.pop("floor"), calls.pop("eager", None)
    overheads = {name: round(max(call - floor, RESOLUTION_US), 1) for name, call in calls.items()}
    return {
        "generated_us": round(floor, 1),
        "eager_us": eager and round(eager, 1),
        "overhead_us": overheads,
    }


@torch._dynamo.config.patch(recompile_limit=INPUTS + 1)
def measure(workload, engines=("stock", "unguarded", "guardkit")):
    """Each engine's overhead in microseconds, with warm and with flushed CPU caches."""
    torch.set_num_threads(1)
    torch._dynamo.reset()
    left_out = ("stock", "unguarded") if getattr(workload, "needs_guards", False) else ("stock",)
    variants = {}
    with torch.set_grad_enabled(getattr(workload, "grad", False)):
        for name in ("stock", *(engine for engine in engines if engine not in left_out)):
            context, options = ENGINES[name]
            with context():
                variants[name] = workload(options and dict(options))
                for _ in range(WARM_UP_CALLS):
                    variants[name].step()
            if name == "stock":
                floor = generated_code_of(variants[name].step)
        steps = {"floor": floor, **{name: variant.step for name, variant in variants.items()}}
        if eager := variants["stock"].eager:
            steps["eager"] = eager
        frames = dict(torch._dynamo.utils.counters["frames"])
        warm, cold = sample(steps, 1000), sample(steps, 200, np.zeros(FLUSH_BYTES // 8))
        if frames != dict(torch._dynamo.utils.counters["frames"]):
            raise SystemExit("a variant recompiled while it was being timed")
        for name, variant in variants.items():
            if name.startswith("guardkit") and not variant.is_right():
                raise SystemExit(f"{name} gave a wrong result, or missed a changed parameter")
    return {"warm": summarize(warm), "cold": summarize(cold)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workloads", nargs="+", choices=WORKLOADS)
    parser.add_argument(
        "--engines", nargs="+", choices=ENGINES, default=["stock", "unguarded", "guardkit"]
    )
    options = parser.parse_args()
    for name in options.workloads:
        print(
            json.dumps({"workload": name, **measure(WORKLOADS[name], options.engines)}), flush=True
        )


if __name__ == "__main__":
    main()
