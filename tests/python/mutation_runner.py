"""Runs the scenarios of mutations.py, compiled and uncompiled, and compares what they give."""

import argparse
import json
import sys

import torch
import torch._dynamo

from mutations import SCENARIOS, WARM_CALLS, cleanup, hold

CHECKED_CALLS = 3


def _outcome(fn, args):
    """The result of a call, or the type of the exception it raised."""
    try:
        return fn(*args)
    except Exception as error:
        return type(error)


def _same(a, b):
    if not (isinstance(a, torch.Tensor) and isinstance(b, torch.Tensor)):
        return a is b
    if (a.shape, a.dtype, a.requires_grad) != (b.shape, b.dtype, b.requires_grad):
        return False
    return bool(((a == b) | (a.isnan() & b.isnan())).all())


def changes_result(name: str) -> bool:
    """Whether the mutation changes what the uncompiled function gives."""
    with cleanup:
        fn, args_factory, mutate = SCENARIOS[name]()
        before = _outcome(fn, args_factory())
        mutate()
        return not _same(before, _outcome(fn, args_factory()))


def run(name: str) -> dict:
    """Compile a scenario, warm it up, mutate, and compare with eager.

    ``compiles`` counts the graphs given to the backend: 1 means that the first
    graph was never replaced. ``correct`` says whether every call after the
    mutation gave the eager result, or raised the same type of exception.
    ``error`` is present only if having been compiled made the mutation fail.
    """
    compiles = 0

    def backend(graph, example_inputs):
        nonlocal compiles
        compiles += 1
        return graph.forward

    torch._dynamo.reset()
    with cleanup:
        # As with the built-in backends; otherwise swap_tensors refuses to work.
        hold(torch._dynamo.config.patch(invalidate_compile_context_weakrefs=True))
        fn, args_factory, mutate = SCENARIOS[name]()
        compiled = torch.compile(fn, backend=backend)
        for _ in range(WARM_CALLS):
            compiled(*args_factory())
        try:
            mutate()
        except RuntimeError as error:
            return {"compiles": compiles, "correct": False, "error": str(error)}
        results = [_outcome(compiled, args_factory()) for _ in range(CHECKED_CALLS)]
        expected = _outcome(fn, args_factory())
        correct = all(_same(result, expected) for result in results)
    return {"compiles": compiles, "correct": correct}


def main():
    parser = argparse.ArgumentParser(description="Run scenarios and print JSON.")
    parser.add_argument("names", nargs="*", help="scenarios to run (default: all)")
    parser.add_argument(
        "--config",
        type=json.loads,
        default={},
        help="settings of torch._dynamo.config, as a JSON object",
    )
    options = parser.parse_args()
    with torch._dynamo.config.patch(options.config):
        results = {name: run(name) for name in options.names or SCENARIOS}
    json.dump(results, sys.stdout, indent=1)
    sys.stdout.write("\n")


if __name__ == "__main__":
    main()
