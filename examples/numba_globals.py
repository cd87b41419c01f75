"""Numba keeps a global's first value, and guardkit.numba follows it. See docs/numba.md."""

import numba

import guardkit.numba

GRAVITY = 9.81


def speed(seconds):
    return GRAVITY * seconds


plain, guarded = numba.njit(speed), guardkit.numba.njit(speed)
print(plain(2.0), guarded(2.0))
GRAVITY = 1.62
print(plain(2.0), guarded(2.0))
print(guardkit.misses()[-1])
