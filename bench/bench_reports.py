"""The share of a recompile of llama that goes to explaining its miss.

Each round changes the model, and times the call that recompiles it with the eager backend, which
is the quickest and so gives the largest share. Explaining is all that guardkit does for the report
within that call: the walk of every entry, the notes on the new guards, the diff, text and JSON.
"""

import contextlib
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import torch

import guard_cost
import guardkit
from guardkit._dynamo_reports import compiles, notes, variables

TARGET = 0.02
REPORTING = [
    (compiles._Compilation, "__init__"),
    (compiles._Compilation, "compiled"),
    (compiles._Compilation, "finish"),
    (variables, "note_cells"),
    (variables, "note_inputs"),
    *((notes, name) for name in ("guard_added", "leaf_added", "object_guarded")),
]


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0

    def timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*args: Any, **keywords: Any) -> Any:
            start = time.perf_counter()
            result = function(*args, **keywords)
            self.seconds += time.perf_counter() - start
            return result

        return wrapper


def main() -> None:
    torch.set_num_threads(1)
    guardkit.enable()
    model, make_args = guard_cost.llama()
    args = make_args(2)
    compiled = torch.compile(model, backend="eager", dynamic=False)
    compiled(*args)

    def change_one_value() -> None:
        model.model.layers[3].self_attn.scaling /= 2

    for title, change in (("one value", change_one_value), ("every parameter", model.double)):
        change()
        stopwatch = Stopwatch()
        with contextlib.ExitStack() as stack:
            for owner, name in REPORTING:
                stack.enter_context(
                    mock.patch.object(owner, name, stopwatch.timed(getattr(owner, name)))
                )
            start = time.perf_counter()
            compiled(*args)
            total = time.perf_counter() - start
        failed = sum(cause.count for cause in guardkit.misses()[-1].causes)
        print(
            f"llama, {title} changed ({failed} failed): {stopwatch.seconds * 1e3:.0f} ms"
            f" of {total:.1f} s, {stopwatch.seconds / total:.1%} (target: at most {TARGET:.0%})"
        )


if __name__ == "__main__":
    main()
