"""What a hit of guardkit.jit costs, beside what front-ends use today.

Each pair is timed in turns, and the median of the rounds' ratios is given. A dispatcher's cost is
that of a call less that of calling its target. Triton needs no GPU here; `make bench` installs it.
"""

import functools
import itertools
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from guardkit import jit

ROUNDS = 101
Calls = Sequence[tuple[Any, ...]]


def nanoseconds(function: Callable[..., Any], calls: Calls) -> float:
    start = time.perf_counter_ns()
    for args in calls:
        function(*args)
    return (time.perf_counter_ns() - start) / len(calls)


def compare(
    title: str, ours: Callable[[], float], theirs: Callable[[], float], whose: str, most: float
) -> None:
    pairs = [(ours(), theirs()) for _ in range(ROUNDS)]
    own, other = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(a / b for a, b in pairs)
    print(
        f"{title}: {own:.0f} ns, {whose} {other:.0f} ns, {ratio:.2f}x (target: at most {most:.2f}x)"
    )


def beyond_target(dispatcher: Any, target: Any, make_calls: Callable[[], Calls]) -> float:
    return nanoseconds(dispatcher, make_calls()) - nanoseconds(target, make_calls())


def three_scalars() -> None:
    def target(a: int, b: float, c: str) -> None:
        pass

    def build(trace: jit.Trace, a: int, b: float, c: str) -> Any:
        for name in "abc":
            trace.arg(name).constant()
        return target

    def same() -> Calls:
        return [(1024, 0.5, "relu")] * 2000

    def fresh() -> Calls:
        return [(int("1024"), float("0.5"), "relu") for _ in range(2000)]

    for title, calls in (("the same objects", same), ("new objects", fresh)):
        dispatcher, cached = jit.Dispatcher(build), functools.lru_cache(target)
        compare(
            f"three scalars, {title}",
            functools.partial(beyond_target, dispatcher, target, calls),
            lambda cached=cached, calls=calls: nanoseconds(cached, calls()),
            "lru_cache",
            2,
        )


def kernel(a, b, c, d, e, n0, n1, n2, n3, n4, n5, n6, n7, n8, n9, n10, n11, n12, n13):
    pass


def specialize_as_triton(trace: jit.Trace, *args: Any) -> Any:
    """On all that Triton's key holds, and on the tensors' classes, devices and layouts too."""
    for name, value in zip(kernel.__code__.co_varnames, args, strict=True):
        source = trace.arg(name)
        if isinstance(value, torch.Tensor):
            source.array(align=16)
        elif source.type() is int and not trace.guard(source == 1):
            trace.guard(source % 16 == 0)
            trace.guard((source >= -(2**31)) & (source < 2**31))
    return kernel


def kernel_launch() -> None:
    folder = f"build/triton-{sys.implementation.cache_tag}"
    sys.path.append(str(Path(__file__).parent.parent / folder))
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.compiler import make_backend
    from triton.runtime.jit import compute_cache_key, create_function_from_signature

    jitted, keys = triton.jit(kernel), {}
    backend = make_backend(GPUTarget("cuda", 90, 32))
    binder = create_function_from_signature(jitted.signature, jitted.params, backend)

    def tritons(calls: Calls) -> float:
        start = time.perf_counter_ns()
        for args in calls:
            _, specialization, options = binder(*args)
            compute_cache_key(keys, specialization, options)
        return (time.perf_counter_ns() - start) / len(calls)

    def make_calls(steps: Any) -> Calls:
        """Sizes and strides as a matrix product has them. Each step keeps their specialization."""
        numbers = (512, 1024, 768, 1, 1024, 1, 768, 1, 512, 1000, 37, 4096, 64, 3)
        return [
            (*(torch.empty(8, 16) for _ in range(5)), *(n if n == 1 else n + step for n in numbers))
            for step in itertools.islice(steps, 100)
        ]

    for title, steps in (("equal", itertools.repeat(0)), ("changing", itertools.count(0, 16))):
        dispatcher = jit.Dispatcher(specialize_as_triton, wraps=kernel)
        calls = functools.partial(make_calls, steps)
        compare(
            f"5 fresh tensors and 14 {title} integers",
            functools.partial(beyond_target, dispatcher, kernel, calls),
            lambda calls=calls: tritons(calls()),
            "Triton's binder and key",
            1 / 4,
        )
        assert dispatcher.entries == 1


def snapshot() -> None:
    import guard_cost

    model, _ = guard_cost.llama()
    tensors = [*model.parameters(), *model.buffers()]
    addresses = [tensor.data_ptr() for tensor in tensors]
    start = time.perf_counter()
    taken = jit.Snapshot(model)
    seconds = time.perf_counter() - start

    def by_hand() -> bool:
        return [tensor.data_ptr() for tensor in tensors] == addresses

    compare(
        f"a snapshot of llama, taken in {seconds:.2f} s",
        lambda: nanoseconds(taken.holds, [()] * 100),
        lambda: nanoseconds(by_hand, [()] * 100),
        f"a list of {len(tensors)} data_ptr()s",
        1 / 3,
    )
    assert taken.holds() and by_hand()


if __name__ == "__main__":
    for benchmark in (three_scalars, snapshot, kernel_launch):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            benchmark()
