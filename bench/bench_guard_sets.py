"""Guard sets beside torch._guards, in one run: adding a guard, and a round of checkpoints.

bench_guard_sets.c gives guardkit's side, which includes creating each guard. PyTorch's guards are
created before its clock starts. Both have three frames of user stack.
"""

import argparse
import contextlib
import statistics
import subprocess
import time
import traceback
from pathlib import Path

from torch._dynamo.guards import GuardBuilder
from torch._dynamo.source import LocalSource
from torch._guards import Guard, GuardsContext, GuardsSet, TracingContext, tracing

PROGRAM = Path(__file__).parent.parent / "build/plain/bench/bench_guard_sets"
SIZE = 10_000
ADDED = 10
FRAMES = 3
BATCHES = 7


def make_guards(prefix: str, count: int) -> list[Guard]:
    return [LocalSource(f"{prefix}{i}").make_guard(GuardBuilder.ID_MATCH) for i in range(count)]


def time_adding(*, collect_debug_stack: bool) -> float:
    guards = make_guards("x", SIZE)
    guard_set = GuardsSet()
    start = time.perf_counter()
    for guard in guards:
        guard_set.add(guard, collect_debug_stack=collect_debug_stack)
    return (time.perf_counter() - start) * 1e6 / SIZE


def time_round(context: GuardsContext) -> float:
    guards = make_guards("y", ADDED)
    start = time.perf_counter()
    before = context.copy_graphstate()
    for guard in guards:
        context.dynamo_guards.add(guard)
    added = context.copy_graphstate().diff(before)
    context.restore_graphstate(before)
    elapsed = time.perf_counter() - start
    assert added is not None
    assert len(added) == ADDED
    return elapsed * 1e6


def report(label: str, theirs: list[float], ours: float, target: str) -> None:
    median = statistics.median(theirs)
    print(f"{label:<46}{median:>12.2f}{ours:>13.3f}{median / ours:>9.1f}x{target:>8}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM, help="the built C benchmark")
    program = parser.parse_args().program
    output = subprocess.run([program, "--plain"], check=True, stdout=subprocess.PIPE, text=True)
    adding, checkpointing = map(float, output.stdout.split())

    print(f"{'':<46}{'PyTorch (us)':>12}{'guardkit (us)':>14}{'ratio':>9}{'target':>8}")
    with tracing(TracingContext(None)), contextlib.ExitStack() as frames:
        for line in range(FRAMES):
            frame = traceback.FrameSummary("model.py", line + 1, "forward")
            frames.enter_context(TracingContext.current_frame(frame))
        times = [time_adding(collect_debug_stack=True) for _ in range(BATCHES)]
        report("Add a guard", times, adding, "10x")
        times = [time_adding(collect_debug_stack=False) for _ in range(BATCHES)]
        report("  with PyTorch's debug stack off", times, adding, "")
        context = GuardsContext()
        for guard in make_guards("x", SIZE):
            context.dynamo_guards.add(guard)
        times = [time_round(context) for _ in range(BATCHES)]
        report(f"Checkpoint, add {ADDED}, diff, restore at {SIZE:,}", times, checkpointing, "500x")


if __name__ == "__main__":
    main()
