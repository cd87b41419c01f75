"""Two replicas of a small Llama: guardkit.replicate beside deepcopy and PyTorch's replicate.

The variants take turns in one process, with the cycle collector on. A time covers making the two
replicas, waiting for the GPU and dropping them, and is the median of the rounds.
"""

import copy
import platform
import statistics
import sys
import time
from collections.abc import Callable

import torch
import transformers as hf

import guard_cost
import guardkit

ROUNDS = 51
LAYERS = (32, 80, 160, 320)
DEEPCOPY_TARGET = 10
UPSTREAM_TARGET = 4
# Time a layer at the largest depth over that at the smallest. Quadratic growth would give 10.
GROWTH_LIMIT = 1.5


def llama(layers: int) -> torch.nn.Module:
    config = hf.LlamaConfig(
        num_hidden_layers=layers, num_key_value_heads=2, use_cache=False, **guard_cost.SMALL
    )
    return hf.LlamaForCausalLM(config).eval()


def median_ms(*variants: Callable[[], object], wait: Callable[[], None]) -> list[float]:
    times: list[list[float]] = [[] for _ in variants]
    for _ in range(1 + ROUNDS):
        for variant, samples in zip(variants, times, strict=True):
            start = time.perf_counter()
            variant()
            wait()
            samples.append((time.perf_counter() - start) * 1e3)
    return [statistics.median(samples[1:]) for samples in times]


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def compare(device: str, detach: bool) -> bool:
    model = guard_cost.llama()[0].to(device)
    devices = [device, device]
    if device == "cpu":
        rival, target, wait = "deepcopy twice", DEEPCOPY_TARGET, torch.cpu.synchronize
    else:
        rival, target, wait = "upstream", UPSTREAM_TARGET, torch.cuda.synchronize

    def run_rival() -> object:
        if device == "cpu":
            return [copy.deepcopy(model) for _ in devices]
        return torch.nn.parallel.replicate(model, devices, detach)

    theirs, ours = median_ms(
        run_rival, lambda: guardkit.replicate(model, devices, detach), wait=wait
    )
    print(
        f"{device:<7}detach={detach!s:<6}{rival:<15}{theirs:6.1f} ms   guardkit {ours:5.2f} ms"
        f"{theirs / ours:7.1f}x   target {target}x   {verdict(theirs / ours >= target)}"
    )
    return theirs / ours >= target


def growth() -> bool:
    models = map(llama, LAYERS)
    variants = [lambda model=model: guardkit.replicate(model, ["cpu", "cpu"]) for model in models]
    times = median_ms(*variants, wait=torch.cpu.synchronize)
    for layers, ms in zip(LAYERS, times, strict=True):
        print(f"{layers:>4} layers{ms:8.2f} ms{ms / layers * 1e3:7.1f} us a layer")
    ratio = times[-1] / LAYERS[-1] / (times[0] / LAYERS[0])
    print(
        f"a layer of {LAYERS[-1]} costs {ratio:.2f}x one of {LAYERS[0]}   "
        f"target linear (at most {GROWTH_LIMIT}x)   {verdict(ratio <= GROWTH_LIMIT)}"
    )
    return ratio <= GROWTH_LIMIT


def main() -> int:
    torch.set_num_threads(1)
    gpu = torch.cuda.get_device_name(0) if torch.cuda.is_available() else None
    print(f"CPython {platform.python_version()}, PyTorch {torch.__version__}, {gpu or 'no GPU'}")
    devices = ("cpu", "cuda:0") if gpu else ("cpu",)
    met = [compare(device, detach) for device in devices for detach in (False, True)]
    if not gpu:
        print(f"cuda:0 not run   target {UPSTREAM_TARGET}x upstream")
    met.append(growth())
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
