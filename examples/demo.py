"""What a call of transformers' Llama costs with and without guardkit, and a change being caught.

Run it with `make demo`, which puts bench/call_cost.py on the path. Nothing is downloaded.
"""

import sys

import torch

import call_cost
import guard_cost
import guardkit

WARM_UP_CALLS = 20
COLUMNS = {"stock": "stock", "unguarded": "no guards", "guardkit": "guardkit"}


def compare_costs() -> None:
    print("Compiling a 32-layer Llama three times and timing it. This takes a minute or two.")
    result = call_cost.measure(call_cost.WORKLOADS["llama"])
    titles = "".join(f"{title:>12}" for title in COLUMNS.values())
    print(f"\n{'A call, beyond its generated code':<34}{titles}{'gain':>8}")
    for caches, figures in result.items():
        costs = figures["overhead_us"]
        columns = "".join(f"{costs[engine]:>9.1f} us" for engine in COLUMNS)
        gain = costs["stock"] / costs["guardkit"]
        print(f"  {f'{caches} CPU caches':<32}{columns}{gain:>7.1f}x")


@torch.no_grad()
def catch_a_change() -> None:
    torch._dynamo.reset()
    model, make_args = guard_cost.llama()
    (tokens,) = make_args(2)
    guardkit.enable()
    compiled = torch.compile(model, backend="eager", fullgraph=True)
    at_start = guardkit.stats()
    for _ in range(WARM_UP_CALLS):
        old_logits = compiled(tokens).logits
    before = guardkit.stats()

    hits = before["witness_hits"] - at_start["witness_hits"]
    direct = before["direct_calls"] - at_start["direct_calls"]
    print(f"\nCompiled again and called {WARM_UP_CALLS} times.")
    print(f"The witness held in {hits} checks, and {direct} calls went direct.")
    if not hits:
        sys.exit("The witness was not in use.")
    if not before["features"]["direct"]:
        print("This Python or PyTorch has no direct calls: see `python -m guardkit doctor`.")
    elif not direct:
        sys.exit("Direct calls were not in use.")

    print("Now: model.model.layers[17].self_attn.scaling *= 100")
    model.model.layers[17].self_attn.scaling *= 100
    new_logits = compiled(tokens).logits
    after = guardkit.stats()
    if after["misses"] == before["misses"] or torch.equal(new_logits, old_logits):
        sys.exit("The change was not caught.")
    torch.testing.assert_close(new_logits, model(tokens).logits)
    print("Caught: the guards missed, Dynamo compiled again, and the new output is eager mode's.")

    print(f"\nguardkit.stats() = {after}")
    if after["left_to_dynamo"]:
        sys.exit("Some frames were left to Dynamo.")


if __name__ == "__main__":
    torch.manual_seed(0)
    compare_costs()
    catch_a_change()
