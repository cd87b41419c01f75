"""A call of guardkit.numba.njit against one of numba.njit, with one scalar and 10 globals."""

import statistics
import timeit

import numba

import guardkit.numba

TARGET = 1.6
ROUNDS = 1001
CALLS = 500  # Few, so that most rounds are not interrupted.

A, B, C, D, E = 1, 2, 3, 4, 5
F, G, H, J, K = 0.5, 1.5, 2.5, 3.5, 4.5


def polynomial(x: float) -> float:
    return (((A * x + B) * x + C) * x + D) * x + E + F * G + H * J + K


def main() -> int:
    global K
    plain, guarded = numba.njit(polynomial), guardkit.numba.njit(polynomial)
    assert plain(2.0) == guarded(2.0) == polynomial(2.0)
    timers = [timeit.Timer("f(2.0)", "f = each", globals={"each": f}) for f in (plain, guarded)]
    rounds = [[timer.timeit(CALLS) / CALLS * 1e9 for timer in timers] for _ in range(ROUNDS)]
    K += 1
    assert guarded(2.0) == polynomial(2.0) != plain(2.0), "the globals must be guarded"

    for name, times in zip(
        ("numba.njit", "guardkit.numba.njit"), zip(*rounds, strict=True), strict=True
    ):
        print(f"{name:20} {statistics.median(times):6.1f} ns")
    ratio = statistics.median(ours / theirs for theirs, ours in rounds)
    print(f"{'ratio':20} {ratio:6.2f}    (target: at most {TARGET})")
    return int(ratio > TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
