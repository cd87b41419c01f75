"""Guard cost under torch.compile: stock Dynamo's divided by guardkit's, beside the targets.

A row "strict" divides the cost of strict mode by that of the default mode in the row above, or on
CPython 3.11 by stock's.
Each figure is the median of several runs of guard_cost.py, each in a process of its own.

    bench_guards.py                  # every workload
    bench_guards.py llama --runs 1
"""

import argparse
import json
import platform
import statistics
import subprocess
import sys
from pathlib import Path

import torch

import guard_cost
import plot

ENGINES = ("stock", "stock-tuned", "guardkit")

# The least ratios, warm and cold. None asks for no more than stock's cost plus the noise.
TARGETS = {
    "llama": (15, 15),
    "bert": (15, 15),
    "resnet": (15, 15),
    "decode": (12, 8),
    "static-decode": (12, 8),
    "layer": (8, 4),
    "bert-dynamic": (12, 12),
    "bert-entries": (25, 12),
    "mlp": (2, 1.2),
    "add": (0.9, None),
    "adamw": (3, 3),
    "training": (15, 15),
    "drift": (1, 1),
    "churn": (1, 1),
    **dict.fromkeys(("gpt2", "gemma", "t5", "vit"), (15, 15)),
}
OPTIONS = {
    "static-decode": ["static_decode"],
    "bert-dynamic": ["bert", "--dynamic"],
    "bert-entries": ["bert", "--entries", "6"],
}
# The most that strict mode may cost, as a multiple of the default mode.
STRICT_TARGETS = {"llama": 1.5, "bert": 1.5, "resnet": 1.5, "static-decode": 1.5}
# CPython 3.11 has no dict watchers, so a witness has more to compare. Only llama has targets of its
# own there, and strict mode has to be faster than stock.
IS_WITHOUT_WATCHERS = sys.version_info < (3, 12)
if IS_WITHOUT_WATCHERS:
    TARGETS["llama"] = (10, 6)
ROW = "{:<14}{:<7}{:>10}{:>13}{:>10}{:>8}{:>8}{:>9}{:>14}  {}"


def run_once(workload: str) -> dict:
    arguments = [*OPTIONS.get(workload, [workload]), "--engines", *ENGINES]
    arguments += ["guardkit-strict"] * (workload in STRICT_TARGETS)
    command = [sys.executable, guard_cost.__file__, *arguments]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return json.loads(output.splitlines()[-1])


def row(workload: str, caches: str, target: float | None, runs: list[dict]) -> str:
    costs = [run[caches]["guard_us"] for run in runs]
    calls = [run[caches]["call_us"] for run in runs]
    noise = statistics.median(abs(call["none"] - call["control"]) for call in calls)
    ratio = statistics.median(cost["stock"] / cost["guardkit"] for cost in costs)
    if target is None:
        met = statistics.median(cost["guardkit"] - cost["stock"] for cost in costs) <= noise
    else:
        met = ratio >= target
    return ROW.format(
        workload,
        caches,
        *(f"{statistics.median(cost[engine] for cost in costs):.1f}" for engine in ENGINES),
        f"{statistics.median(run['limit'][caches] for run in runs):.1f}",
        f"{noise:.1f}",
        f"{ratio:.2f}x",
        "within noise" if target is None else f"{target}x",
        "met" if met else "MISSED",
    )


def strict_row(workload: str, caches: str, runs: list[dict]) -> str:
    costs = [run[caches]["guard_us"] for run in runs]
    cost = statistics.median(cost["guardkit-strict"] for cost in costs)
    base, target = ("stock", 1) if IS_WITHOUT_WATCHERS else ("guardkit", STRICT_TARGETS[workload])
    ratio = statistics.median(cost["guardkit-strict"] / cost[base] for cost in costs)
    figures = ("", "", f"{cost:.1f}", "", "", f"{ratio:.2f}x", f"at most {target}x")
    return ROW.format("  strict", caches, *figures, "met" if ratio <= target else "MISSED")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workloads", nargs="*", help=f"any of: {', '.join(TARGETS)}")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--plot", type=Path, help="an SVG file to draw the warm costs in")
    options = parser.parse_args()
    if unknown := sorted(set(options.workloads) - set(TARGETS)):
        parser.error(f"unknown workloads: {', '.join(unknown)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")

    print(f"CPython {platform.python_version()}, PyTorch {torch.__version__}")
    print(f"Microseconds of guards in a call, the median of {options.runs} run(s)")
    print(
        ROW.format("workload", "caches", *ENGINES, "limit", "noise", "ratio", "target", "").rstrip()
    )
    results = {}
    for workload in options.workloads or TARGETS:
        runs = results[workload] = [run_once(workload) for _ in range(options.runs)]
        for caches, target in zip(("warm", "cold"), TARGETS[workload], strict=True):
            print(row(workload, caches, target, runs), flush=True)
            if workload in STRICT_TARGETS:
                print(strict_row(workload, caches, runs), flush=True)
    if options.plot:
        options.plot.write_text(plot.warm_costs(results, ENGINES))


if __name__ == "__main__":
    main()
