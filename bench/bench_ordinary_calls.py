"""What direct calls cost the calls that do not go direct, in instructions.

A difference of a per cent is below the noise of a clock, and stock's side needs a process that has
never imported guardkit. So each setting has a process of its own, whose calls are single-stepped.
"""

import contextlib
import ctypes
import gc
import json
import os
import signal
import subprocess
import sys
import warnings

import torch

PTRACE_TRACEME, PTRACE_SINGLESTEP = 0, 9
ADDED_CALLS = 2

# Each is a setting, the one that it is compared with, the most that it may add, and the workloads.
COMPARISONS = (
    ("compiled by stock", "never imported", 0.02, ("function", "module")),
    ("direct=True", "direct=False", 0.05, ("module with a hook", "under a stance")),
)


def instructions(step, calls):
    """Those of a forked child that makes the calls and exits."""
    ptrace = ctypes.CDLL(None).ptrace
    if (child := os.fork()) == 0:
        step(), step()
        if ptrace(PTRACE_TRACEME, 0, None, None) == 0:
            signal.raise_signal(signal.SIGSTOP)
        for _ in range(calls):
            step()
        os._exit(0)
    count = 0
    while os.WIFSTOPPED(os.waitpid(child, 0)[1]):
        ptrace(PTRACE_SINGLESTEP, child, None, None)
        count += 1
    if not count:
        raise SystemExit("this system does not let a process trace its child")
    return count


class Add(torch.nn.Module):
    def forward(self, x, y):
        return x + y


def add(x, y):
    return x + y


def instructions_a_call(workload):
    x, y = torch.ones(4), torch.ones(4)
    target = Add() if workload.startswith("module") else add
    if workload == "module with a hook":
        target.register_forward_hook(lambda *_: None)
    torch._dynamo.reset()
    compiled = torch.compile(target, backend="aot_eager")
    compiled(x, y)
    with contextlib.ExitStack() as stack:
        if workload == "under a stance":
            stack.enter_context(torch.compiler.set_stance("eager_on_recompile"))
        for _ in range(1000):
            compiled(x, y)
        few, more = (instructions(lambda: compiled(x, y), calls) for calls in (0, ADDED_CALLS))
    return (more - few) / ADDED_CALLS


def measure(setting, *workloads):
    torch.set_num_threads(1)
    gc.disable()
    warnings.simplefilter("ignore", DeprecationWarning)  # Of a fork beside idle threads.
    if setting != "never imported":
        import guardkit

        guardkit.enable(direct=setting != "direct=False")
        if setting == "compiled by stock":
            guardkit.disable()
    print(json.dumps([instructions_a_call(workload) for workload in workloads]))


def in_own_process(*arguments):
    # OpenMP forgets set_num_threads() in a forked child, whose calls would then fail a guard.
    variables = {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, __file__, *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | variables, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def main():
    for setting, base, most, workloads in COMPARISONS:
        counts = (in_own_process(each, *workloads) for each in (setting, base))
        for workload, ours, theirs in zip(workloads, *counts, strict=True):
            added = ours / theirs - 1
            print(
                f"{workload}, {setting}: {ours:.0f} instructions; {base}: {theirs:.0f}; "
                f"{added:+.1%} (target: {most:.0%}) {'met' if added <= most else 'MISSED'}"
            )


if __name__ == "__main__":
    measure(*sys.argv[1:]) if sys.argv[1:] else main()
