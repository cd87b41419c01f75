"""numba.njit, but recompiled when something that Numba froze has changed. See docs/numba.md.

_frozen.py finds and guards what a function and its callees read from outside. _versions.py gives
Numba copies of them that read those very values, so compiled code is never of two moments.
"""

from guardkit.numba._function import Function, njit

__all__ = ["Function", "njit"]
