"""The overhead of a whole call of torch.compile: stock's divided by guardkit's, beside the targets.

Each figure is the median of several runs of call_cost.py, each in a process of its own.

    bench_calls.py                   # every workload
    bench_calls.py llama --runs 1
"""

import argparse
import json
import platform
import statistics
import subprocess
import sys
from collections.abc import Iterator

import torch

import call_cost

ENGINES = ("stock", "unguarded", "guardkit")

# The least gains, warm and cold.
TARGETS = {
    "add": (6, 4),
    "rmsnorm": (6, 4),
    "rmsnorm-dynamic": (6, 4),
    "rmsnorm-entries": (12, 6),
    "mlp": (6, 4),
    "layers": (8, 5),
    "llama": (25, 12),
    "decode": (25, 12),
    "graph-break": (2.5, 2),
    "rmsnorm-grad": (1.6, 1.4),
    "llama-grad": (2.2, 2),
}
WITH_STRICT = ("rmsnorm", "layers", "llama", "decode")
MOST_STRICT = 1.5  # As a multiple of the default mode.
ROW = "{:<17}{:<7}{:>9}{:>11}{:>10}{:>8}{:>8}  {}"


def run_once(workload: str) -> dict:
    engines = [*ENGINES, *["guardkit-strict"] * (workload in WITH_STRICT)]
    command = [sys.executable, call_cost.__file__, workload, "--engines", *engines]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return json.loads(output.splitlines()[-1])


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def ratio(costs: list[dict], above: str, below: str) -> float:
    return statistics.median(cost[above] / cost[below] for cost in costs)


def bounded(what: str, figure: float, most: float) -> str:
    return f"  {what}: {figure:.2f}x (at most {most}x) {verdict(figure <= most)}"


def rows(workload: str, runs: list[dict]) -> Iterator[str]:
    for caches, target in zip(("warm", "cold"), TARGETS[workload], strict=True):
        costs = [run[caches]["overhead_us"] for run in runs]
        medians = [
            f"{statistics.median(cost[engine] for cost in costs):.1f}" if engine in costs[0] else ""
            for engine in ENGINES
        ]
        gain = ratio(costs, "stock", "guardkit")
        figures = (*medians, f"{gain:.1f}x", f"{target}x", verdict(gain >= target))
        yield ROW.format(workload, caches, *figures)
        if strict := [cost for cost in costs if "guardkit-strict" in cost]:
            figure = ratio(strict, "guardkit-strict", "guardkit")
            yield bounded("strict mode over the default", figure, MOST_STRICT)
        if caches == "warm" and "unguarded" in costs[0]:
            yield bounded("over stock without guards", ratio(costs, "guardkit", "unguarded"), 1)
    if workload == "rmsnorm":
        share = statistics.median(
            (warm["generated_us"] + warm["overhead_us"]["guardkit"]) / warm["eager_us"]
            for warm in (run["warm"] for run in runs)
        )
        yield bounded("the whole warm call over eager's", share, 0.5)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workloads", nargs="*", help=f"any of: {', '.join(TARGETS)}")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    if unknown := sorted(set(options.workloads) - set(TARGETS)):
        parser.error(f"unknown workloads: {', '.join(unknown)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")

    print(f"CPython {platform.python_version()}, PyTorch {torch.__version__}")
    print(f"Microseconds of a call beyond its generated code, the median of {options.runs} run(s)")
    print(ROW.format("workload", "caches", *ENGINES, "gain", "target", "").rstrip())
    for workload in options.workloads or TARGETS:
        runs = [run_once(workload) for _ in range(options.runs)]
        print("\n".join(rows(workload, runs)), flush=True)


if __name__ == "__main__":
    main()
