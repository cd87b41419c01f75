"""What guards cost transformers' Llama with and without guardkit, and a change that they catch.

Run it with `make demo`, which puts bench/guard_cost.py on the path. Nothing is downloaded.
"""

import sys

import torch

import guard_cost
import guardkit

WARM_UP_CALLS = 20


def compare_costs() -> None:
    print("Compiling a 32-layer Llama for each engine and timing it. This takes about a minute.")
    result = guard_cost.measure(guard_cost.llama, ("stock", "guardkit"))
    print(f"\n{'Guards in one call':<22}{'stock':>12}{'guardkit':>12}{'gain':>8}")
    for caches, label in (("warm", "warm CPU caches"), ("cold", "cold CPU caches")):
        stock, ours = (result[caches]["guard_us"][engine] for engine in ("stock", "guardkit"))
        print(f"  {label:<20}{stock:>9.1f} us{ours:>9.1f} us{stock / ours:>7.1f}x")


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
    print(f"\nCompiled again and called {WARM_UP_CALLS} times: the witness held in {hits} checks.")
    if not hits:
        sys.exit("The witness was not in use.")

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
