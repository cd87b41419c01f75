"""guardkit.multiprocessing beside torch.multiprocessing's default strategy, under fork.

A round trip is: send, rebuild, read an element of each tensor, drop them, and reply with a number.
Making the tensors is not timed. The two sides take turns, and each figure is a median.
With --cuda, the same for tensors on a GPU, under spawn.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import torch.multiprocessing
from torch.utils.data import DataLoader, TensorDataset

import guardkit.multiprocessing

SIDES = (torch.multiprocessing, guardkit.multiprocessing)
TURNS = 5
MIB = 1 << 20


def answer(connection: Any) -> None:
    while (received := connection.recv()) is not None:
        tensors = received.values() if isinstance(received, dict) else [received]
        total = sum(tensor[0].item() for tensor in tensors)
        del received, tensors
        connection.send(total)


def round_trips(context: Any, make: Callable[[], Any], count: int) -> list[float]:
    here, there = context.Pipe()
    process = context.Process(target=answer, args=(there,))
    process.start()
    times = []
    for _ in range(count + 1):
        sent = make()
        start = time.perf_counter()
        here.send(sent)
        total = here.recv()
        times.append(time.perf_counter() - start)
        if total != (len(sent) if isinstance(sent, dict) else 1):
            raise AssertionError(f"the receiver read {total}")
    here.send(None)
    process.join()
    return times[1:]


def batch_times(context: Any, dataset: Any, batch_size: int) -> list[float]:
    """Seconds a batch, over an epoch, from the first batch's arrival on."""
    batches = iter(DataLoader(dataset, batch_size, num_workers=2, multiprocessing_context=context))
    next(batches)
    start = time.perf_counter()
    count = sum(1 for _ in zip(range(len(batches) - 1), batches, strict=False))
    return [(time.perf_counter() - start) / count]


def compare(
    name: str,
    target: float | None,
    measure: Callable[[Any], list[float]],
    method: str = "fork",
    turns: int = TURNS,
) -> bool:
    samples: list[list[float]] = [[], []]
    for _ in range(turns):
        for side, times in zip(SIDES, samples, strict=True):
            times += measure(side.get_context(method))
    stock, ours = map(statistics.median, samples)
    met = target is None or stock / ours >= target
    verdict = "" if target is None else f"{target:6g}x  {'met' if met else 'MISSED'}"
    print(
        f"{name:48}{stock * 1e6:12.0f}{ours * 1e6:12.0f}{stock / ours:8.1f}x{verdict}", flush=True
    )
    return met


def trips(make: Callable[[], Any], count: int) -> Callable[[Any], list[float]]:
    return lambda context: round_trips(context, make, count)


def trips_of_one(make: Callable[[], Any], count: int) -> Callable[[Any], list[float]]:
    def measure(context: Any) -> list[float]:
        tensor = make()
        return round_trips(context, lambda: tensor, count)

    return measure


def report_memcpy() -> None:
    source, touched = torch.ones(16 * MIB), torch.ones(16 * MIB)
    for name, copy in (("touched", lambda: touched.copy_(source)), ("fresh", source.clone)):
        times = []
        for _ in range(TURNS):
            start = time.perf_counter()
            copy()
            times.append(time.perf_counter() - start)
        print(f"{f'  memcpy of 64 MiB to {name} memory':60}{statistics.median(times) * 1e6:12.0f}")


def on_cpu() -> bool:
    def small() -> torch.Tensor:
        return torch.ones(1024)

    def moved() -> Any:
        tensor: Any = small()
        return tensor.share_memory_()

    def state() -> dict[str, torch.Tensor]:
        return {f"layers.{i}.weight": small() for i in range(300)}

    fields = TensorDataset(*(torch.ones(400, 256) for _ in range(8)))
    samples = TensorDataset(torch.ones(8 * 500, 256))
    met = [
        compare("Fresh 4 KiB tensor", 4, trips(small, 100)),
        compare("4 KiB tensor that was sent before", 4, trips_of_one(small, 100)),
        compare("4 KiB tensor after share_memory_()", 4, trips_of_one(moved, 100)),
        compare("State dict of 300 fresh 4 KiB tensors", 10, trips(state, 2)),
        compare("Fresh 64 MiB tensor", 1, trips(lambda: torch.ones(16 * MIB), 2)),
    ]
    report_memcpy()
    met += [
        compare(
            "DataLoader, a batch of 8 tensors of 1 KiB", 3, lambda c: batch_times(c, fields, 1)
        ),
        compare(
            "DataLoader, 8 samples of 1 KiB stacked into one",
            3,
            lambda c: batch_times(c, samples, 8),
        ),
    ]
    return all(met)


def on_gpu() -> bool:
    def small() -> torch.Tensor:
        return torch.ones(1024, device="cuda")

    def state() -> dict[str, torch.Tensor]:
        return {f"layers.{i}.weight": small() for i in range(300)}

    print(torch.cuda.get_device_name())
    compare("Fresh 4 KiB tensor", None, trips(small, 300), "spawn", 1)
    compare("State dict of 300 fresh 4 KiB tensors", None, trips(state, 10), "spawn", 1)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda", action="store_true")
    run = on_gpu if parser.parse_args().cuda else on_cpu
    torch.set_num_threads(1)
    print(f"{'Microseconds':48}{'PyTorch':>12}{'guardkit':>12}{'ratio':>9}{'target':>7}")
    return 0 if run() else 1


if __name__ == "__main__":
    sys.exit(main())
