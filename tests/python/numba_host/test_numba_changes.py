"""Whatever Numba freezes, a change of it gives the new result."""

import builtins
import gc
import weakref

import numba
import numpy as np
import pytest

import guardkit
from guardkit.numba import _function
from numba_support import compiled_by, loader, warm  # noqa: F401

# A program that defines f(x), a change, and the result of f(1) before and after it.
CHANGES = {
    "global": ("G = 1\n@njit\ndef f(x): return x + G", "G = 2", 2, 3),
    "int to float": ("G = 1\n@njit\ndef f(x): return x + G", "G = 1.0", 2, 2.0),
    "int to bool": ("G = 1\n@njit\ndef f(x): return G", "G = True", 1, True),
    "zeros": ("G = 0.0\n@njit\ndef f(x): return G", "G = -0.0", 0.0, -0.0),
    "NaN": ("G = math.nan\n@njit\ndef f(x): return G", "G = 1j", float("nan"), 1j),
    "NumPy zeros": ("G = np.float32(0)\n@njit\ndef f(x): return G", "G = -G", 0.0, -0.0),
    "NumPy class": ("G = np.int8(-1)\n@njit\ndef f(x): return G", "G = np.uint8(255)", -1, 255),
    "unit of time": (
        "G = np.timedelta64(1, 'D')\n@njit\ndef f(x): return G",
        "G = np.timedelta64(24, 'h')",
        np.timedelta64(1, "D"),
        np.timedelta64(24, "h"),
    ),
    "record in place": (
        "A = np.zeros(1, [('a', 'i8')]); G = A[0]\n@njit\ndef f(x): return G.a",
        "A['a'] = 4",
        0,
        4,
    ),
    "tuple": ("G = (1, (2, 3))\n@njit\ndef f(x): return G[1][x]", "G = (1, (3, 2))", 3, 2),
    "namedtuple's class": (
        "G = collections.namedtuple('P', 'a b')(1, 2)\n@njit\ndef f(x): return G.a",
        "G = collections.namedtuple('P', 'b a')(1, 2)",
        1,
        2,
    ),
    "enum": (
        "E = enum.Enum('E', {'A': 1})\n@njit\ndef f(x): return E.A.value",
        "E = enum.Enum('E', {'A': 5})",
        1,
        5,
    ),
    "pruned branch": ("G = None\n@njit\ndef f(x): return 0 if G is None else G", "G = 4", 0, 4),
    "dtype": ("T = np.int8\n@njit\ndef f(x): return T(x + 255)", "T = np.int16", 0, 256),
    "library function": (
        "g = math.floor\n@njit\ndef f(x): return g(x / 2)",
        "g = math.ceil",
        0,
        1,
    ),
    "shadowed builtin": ("@njit\ndef f(x): return max(x, 5)", "max = min", 5, 1),
    "unshadowed builtin": ("max = min\n@njit\ndef f(x): return max(x, 5)", "del max", 1, 5),
    "nested function": (
        "G = 1\n@njit\ndef f(x):\n def g(y): return (lambda: y + G)()\n return g(x)",
        "G = 2",
        2,
        3,
    ),
    "comprehension": ("G = 1\n@njit\ndef f(x): return [G for _ in range(x)][0]", "G = 2", 1, 2),
    "cell": (
        "def make(c):\n @njit\n def f(x): return (lambda: c)()\n return f\nf = make(1)",
        "f.py_func.__closure__[0].cell_contents = 2",
        1,
        2,
    ),
    "default": ("@njit\ndef f(x, y=1): return y", "f.py_func.__defaults__ = (2,)", 1, 2),
    "code": ("@njit\ndef f(x): return 1", "f.py_func.__code__ = (lambda y: 2).__code__", 1, 2),
    "deep attribute": ("@njit\ndef f(x): return m.inner.inner.A", "m.inner.inner.A = 9", 3, 9),
    "rebound module": ("@njit\ndef f(x): return m.inner.A", "m.inner = m", 2, 1),
    "module in a variable": (
        "@njit\ndef f(x):\n n = m\n k = n.inner\n return k.A",
        "m.inner.A = 9",
        2,
        9,
    ),
    "module in a tuple": (
        "G = (m,)\ndef g(): pass\n@extending.overload(g)\ndef _():\n a = G[0].A\n"
        " return lambda: a\n@njit\ndef f(x): return g()",
        "m.A = 9",
        1,
        9,
    ),
    "module passed on": (
        "@numba.njit\ndef g(n): return n.A\n@njit\ndef f(x): return g(m)",
        "m.A = 9",
        1,
        9,
    ),
    "module's __getattr__": (
        "B = 1\nm.__getattr__ = lambda name: B if name == 'B' else getattr(0, name)\n"
        "@njit\ndef f(x): return m.B",
        "B = 2",
        1,
        2,
    ),
    "array": ("G = np.arange(3)\n@njit\ndef f(x): return G[x]", "G = G + 1", 1, 2),
    "array's shape": (
        "G = np.arange(6).reshape(2, 3).copy()\n@njit\ndef f(x): return G[x, 0]",
        "G.resize(3, 2)",
        3,
        2,
    ),
    "array in a tuple": (
        "G = (np.arange(3),)\n@njit\ndef f(x): return G[0][x]",
        "G = (-G[0],)",
        1,
        -1,
    ),
    "strided array": (
        "G = np.arange(6)[::2]\n@njit\ndef f(x): return G[x]",
        "G = G.base[::3]",
        2,
        3,
    ),
    "literal_unroll": (
        "from numba import literal_unroll\nG = (1, 2.0)\n@njit\ndef f(x):\n s = 0.0\n"
        " for v in literal_unroll(G): s += v\n return s",
        "G = (1, 2.0, 3)",
        3.0,
        6.0,
    ),
    "recursion": ("G = 1\n@njit\ndef f(x): return G if x == 0 else 2 * f(x - 1)", "G = 2", 2, 4),
    "mutual recursion": (
        "G = 1\n@numba.njit\ndef g(x):\n if x < 0: return 0\n return f(x - 1) + G\n"
        "@njit\ndef f(x):\n if x == 0: return 0\n return g(x)",
        "G = 2",
        1,
        2,
    ),
    "rebound callee": (
        "g = numba.njit(lambda x: 1)\n@njit\ndef f(x): return g(x)",
        "g = njit(lambda x: 2)",
        1,
        2,
    ),
    "callee's code": (
        "g = numba.njit(lambda x: 1)\n@njit\ndef f(x): return g(x)",
        "g.py_func.__code__ = (lambda x: 2).__code__",
        1,
        2,
    ),
    "callee in a module": (
        "G = 1\nm.inner.g = numba.njit(lambda x: G)\n@njit\ndef f(x): return m.inner.g(x)",
        "G = 2",
        1,
        2,
    ),
    "callee as a default": (
        "G = 1\n@njit\ndef f(x, g=numba.njit(lambda: G)): return g()",
        "G = 2",
        1,
        2,
    ),
    "callees as arguments": (
        "G = 1\ng, h = numba.njit(lambda: G), njit(lambda: G)\n"
        "@njit\ndef call(a, b): return a() + 10 * b()\ndef f(x): return call(g, h)",
        "G = 2",
        11,
        22,
    ),
    "inferred return type": (
        "G = 1\n@numba.njit('(i8,)')\ndef g(x): return G\n@njit\ndef f(x): return g(x)",
        "G = 2.5",
        1,
        2.5,
    ),
    "declared return type": (
        "G = 1\n@numba.njit('i8(i8)')\ndef g(x): return G\n@njit\ndef f(x): return g(x)",
        "G = 2.5",
        1,
        2,
    ),
    "overload": (
        "G = 1\ndef g(x): raise NotImplementedError\n"
        "@extending.overload(g)\ndef _(x): return lambda x: x + G\n@njit\ndef f(x): return g(x)",
        "G = 2",
        2,
        3,
    ),
    "overload's choice": (
        "G = 1\ndef g(x): pass\ndef one(x): return m.A\ndef two(x): return 2\n"
        "@extending.overload(g)\ndef _(x): return one if G else two\n@njit\ndef f(x): return g(x)",
        "m.A = 7",
        1,
        7,
    ),
    "stencil": (
        "G = 1\n@numba.stencil\ndef g(a): return a[0] + G\n@njit\ndef f(x): return g(A)[0]\n"
        "A = np.ones(3)",
        "G = 2",
        2.0,
        3.0,
    ),
    "objmode": (
        "G = 1\ndef make(seen):\n @njit\n def f(x):\n  with numba.objmode(y='i8'):\n"
        "   seen[0] = G\n   y = int(B[0])\n  return y\n return f\nB = np.zeros(1)\nf = make(B)",
        "G = 2",
        1,
        2,
    ),
}
for decorator in (
    "njit",
    "njit(inline='always')",
    "numba.njit",
    "numba.njit(inline='always')",
    "extending.register_jitable",
    "numba.vectorize",
    "numba.vectorize(['i8(i8)'])",
    "numba.cfunc('i8(i8)')",
):
    CHANGES[f"callee of a callee: {decorator}"] = (
        f"G = 1\n@{decorator}\ndef h(x): return x + G\n@numba.njit\ndef g(x): return h(x)\n"
        "@njit\ndef f(x): return g(x)",
        "G = 2",
        2,
        3,
    )


@pytest.fixture
def modules(load):
    return load("A = 1", inner=load("A = 2", inner=load("A = 3")))


@pytest.mark.parametrize("case", CHANGES)
def test_a_change_gives_the_new_result(case, load, modules):
    text, change, before, after = CHANGES[case]
    program = load(text, m=modules)
    assert repr(warm(program.f, 1)) == repr(before)
    assert compiled_by(lambda: program.f(1)) == []
    exec(change, vars(program))
    assert repr(warm(program.f, 1)) == repr(after)


def test_what_it_did_not_read_compiles_nothing(load, modules):
    program = load(
        """
        G, T, S, N, OTHER = 1000.5, (1, "a"), np.float32(2), math.nan, 0
        @numba.njit
        def unused(x): return x + OTHER
        @njit
        def f(x):
            OTHER = x.real
            return G + T[0] + S + m.inner.A + OTHER + (N == N)
        """,
        m=modules,
    )
    assert warm(program.f, 1) == 1006.5
    change = """if True:
        OTHER = m.A = m.real = m.inner.B = x = unused = 5
        G, T, S, N = float("1000.5"), tuple([1, "a"]), np.float32(2), float("nan")
    """
    exec(change, vars(program))
    with guardkit.no_recompiles():
        assert compiled_by(lambda: program.f(1)) == []


def test_only_what_depends_on_the_change_is_compiled(load):
    program = load("""
        A = B = 1
        @numba.njit
        def a(): return A
        @njit
        def b(): return B
        @njit
        def f(): return a() + b()
        @njit
        def g(): return a() - b()
    """)
    assert compiled_by(program.f) == ["a", "b", "f"]
    assert compiled_by(program.g) == ["g"]
    assert compiled_by(program.b) == []
    program.A = 2
    assert compiled_by(program.f) == ["a", "f"]
    with guardkit.no_recompiles():
        for program.A in (1, 2, 1):
            assert warm(program.f) == program.A + 1


def test_a_plain_callee_that_is_stale_already_is_left_so(load):
    program = load("G = 1\ng = numba.njit(lambda: G)\nf = njit(lambda: g())")
    assert program.g() == 1
    program.G = 2
    assert (program.f(), program.g()) == (2, 1)


def test_a_new_signature_sees_the_values_of_its_version(load):
    program = load("G = 1\nf = njit(lambda x: x + G)")
    program.f(1)
    program.G = 2
    assert program.f(0.5) == 2.5
    program.G = 1
    assert (program.f(0.5), program.f(1)) == (1.5, 2)


def test_a_failure_ends_when_its_cause_does(load, modules, monkeypatch):
    program = load("f = njit(lambda x: late + m.B)", m=modules)
    for repair in ("late = []", "late = 1", "m.B = 2"):
        with pytest.raises((numba.TypingError, AttributeError)):
            program.f(x=1)
        exec(repair, vars(program))
    assert program.f(x=1) == 3
    del program.late
    with pytest.raises(numba.TypingError, match="name 'late' is not defined"):
        program.f(1)
    for value in (5, 6):
        monkeypatch.setattr(builtins, "late", value, raising=False)
        assert warm(program.f, 1) == value + 2


def test_the_contents_of_an_array_are_not_guarded(load):
    program = load("G = np.zeros(2)\nf = njit(lambda: G[0])")
    assert program.f() == 0
    program.G[0] = 1
    assert program.f() == 0
    program.f.recompile()
    assert program.f() == 1


def test_arrays_that_were_replaced_are_freed(load):
    program = load("G = np.zeros(2)\nf = njit(lambda: G[0])")
    for size in (200_000, 2):
        old = weakref.ref(program.G)
        program.f()
        program.G = np.full(size, float(size))
        assert program.f() == size
        gc.collect()
        gc.collect()  # Numba lets go of the code when its dispatcher has been collected.
        assert old() is None


def test_an_array_outlives_the_views_that_were_returned(load):
    program = load("G = np.ones(200_000)\nf = njit(lambda: G[1:])")
    view, old = program.f(), weakref.ref(program.G)
    program.G = np.zeros(200_000)
    assert program.f()[0] == 0
    gc.collect()
    gc.collect()
    assert old() is not None
    assert view[0] == 1


def test_a_module_with_a_standard_name_is_the_users(load):
    wave = load("G = 1\n@extending.register_jitable\ndef g(): return G", "wave")
    program = load("f = njit(lambda: wave.g())", wave=wave)
    for wave.G in (1, 2):
        assert program.f() == wave.G


def test_there_is_no_limit_to_the_changes(load, monkeypatch):
    monkeypatch.setattr(_function, "MOST_VERSIONS", 2)
    program = load("f = njit(lambda: G)")
    for program.G in range(10):
        assert program.f() == program.G
        assert program.f.entries <= 2


def test_the_report_names_the_change_and_the_line(load, modules):
    helpers = load("@numba.njit\ndef g(x):\n    return x * m.inner.A", m=modules)
    program = load("@njit\ndef f(x):\n    return helpers.g(x)", helpers=helpers)
    program.f(1)
    modules.inner.A = 5
    assert program.f(1) == 5
    miss = guardkit.misses()[-1]
    assert miss.function == "f"
    [cause] = miss.causes
    assert (cause.source, cause.expected, cause.actual) == ("m.inner.A", "2", "5")
    assert [(each.file, each.line) for each in cause.stack] == [
        (program.__file__, 6),
        (helpers.__file__, 6),
    ]
    assert "return x * m.inner.A" in str(miss)
