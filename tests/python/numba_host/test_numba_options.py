"""guardkit.numba.njit stands in for numba.njit."""

import concurrent.futures
import inspect
import pathlib
import pickle
import re
import runpy

import numba
import numpy as np
import pytest

import guardkit
from guardkit.numba import njit
from numba_support import compiled_by, loader, warm  # noqa: F401


@pytest.mark.parametrize(
    "option",
    [{"forceobj": True}, {"nopython": False}, {"_target": "cuda"}, {"paralel": True}],
    ids=str,
)
def test_an_option_is_refused_by_name(option):
    with pytest.raises(TypeError, match=next(iter(option))):
        njit(**option)


@pytest.mark.parametrize("given", [3, len, numba.njit(lambda: 0), njit(lambda: 0)])
def test_it_decorates_only_a_python_function(given):
    with pytest.raises(TypeError, match=r"decorates a function|jitted already"):
        njit(given)


def test_options_hold_in_each_version(load):
    program = load("""
        G = 1
        @njit(error_model="numpy", nogil=True, locals={"y": numba.int8}, fastmath={"arcp"})
        def f(x):
            y = G + 256
            return y / x, y
    """)
    assert program.f(0) == (np.inf, 1)
    program.G = -1
    assert program.f(0) == (-np.inf, -1)


def test_explicit_signatures(load):
    program = load("G = 1\n@njit(['i4(i4)', numba.f8(numba.f8)])\ndef f(x): return x + G")
    assert compiled_by(lambda: program.f(np.int8(1))) == []
    program.G = 2.5
    with pytest.raises(guardkit.RecompileError, match="G: expected 1"), guardkit.no_recompiles():
        program.f(1.0)
    assert (program.f(np.int32(1)), program.f(1.0)) == (3, 3.5)
    assert len(program.f.signatures) == 2
    with pytest.raises(TypeError, match="No matching definition"):
        program.f("text")
    with pytest.raises(numba.TypingError):
        load("@njit('i8(i8)')\ndef f(x): return 'text'")


def test_recursion_with_an_explicit_signature(load):
    program = load("G = 1\n@njit('i8(i8)')\ndef f(n): return G if n < 2 else n * f(n - 1)")
    with guardkit.no_recompiles():
        assert compiled_by(lambda: program.f(4)) == []
    program.G = 2
    assert warm(program.f, 4) == 48


def test_compile_and_disable_compile_outlast_a_change(load):
    program = load("G = 1\nf = njit(lambda x: x + G)")
    program.f.compile("i8(f8)")
    program.G = 2
    assert program.f(0.5) == 2
    program.f.disable_compile()
    program.G = 3
    assert program.f(0.5) == 3
    with pytest.raises(TypeError, match="No matching definition"):
        program.f(1j)


def test_parallel(load):
    program = load("""
        G = 1
        g = numba.njit(lambda i: i * G)
        @njit(parallel={"fusion": False})
        def f(n):
            total = 0
            for i in numba.prange(n):
                total += g(i) + G
            return total
    """)
    for program.G in (1, 2):
        assert program.f(100) == 5050 * program.G
        assert "do_scheduling" in program.f.inspect_llvm(program.f.signatures[0])


def test_plain_numba_calls_it(load):
    program = load("""
        G = 1
        f = njit(lambda x: x + G)
        caller = numba.njit(lambda x: f(x))
        apply = numba.njit(lambda g, x: g(x))
        first_class = numba.njit(numba.i8(numba.types.FunctionType(numba.i8(numba.i8))))(
            lambda g: g(1)
        )
    """)
    assert (program.caller(1), program.apply(program.f, 1), program.first_class(program.f)) == (
        (2,) * 3
    )
    program.G = 2
    assert (program.apply(program.f, 1), program.first_class(program.f)) == (3, 3)
    assert program.caller(1) == 2  # Nothing guards a plain function.


def test_it_looks_like_a_dispatcher(load):
    program = load('''
        @njit
        def f(x, y=2, *rest):
            """Adds."""
            return x + y + len(rest)
        class Holder:
            method = staticmethod(f)
    ''')
    f = program.f
    assert (f(1), f(y=3, x=1), f(1, 1, 0), program.Holder().method(1)) == (3, 4, 3, 3)
    assert (f.__name__, f.__doc__, str(inspect.signature(f))) == ("f", "Adds.", "(x, y=2, *rest)")
    assert numba.extending.is_jitted(f)
    assert f.py_func(1) == 3
    assert len(f.signatures) == len(f.overloads) == 3
    assert not hasattr(f, "nothing")
    with pytest.raises(TypeError, match="x"):
        f()


def test_it_can_be_pickled(load):
    program = load("G = 3\n@njit('i8(i8)')\ndef f(n): return G if n == 0 else f(n - 1)")
    assert pickle.loads(pickle.dumps(program.f))(2) == 3


def test_with_the_jit_disabled_it_is_the_function(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    function = lambda: 0
    assert njit(function) is function


def test_threads_that_miss_together_compile_once(load):
    program = load("G = 1\n@njit(nogil=True)\ndef f(x): return x + G")
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for program.G in (1, 2):
            results = []
            assert compiled_by(lambda: results.extend(pool.map(program.f, [1] * 8))) == ["f"]  # noqa: B023
            assert results == [1 + program.G] * 8


def test_the_guide_shows_the_example_and_its_output(capsys, monkeypatch):
    monkeypatch.chdir(pathlib.Path(__file__).parents[3])
    guide = pathlib.Path("docs/numba.md").read_text()
    code, output = re.findall(r"```\w+\n(?:# From .*?\n)?(.*?)```", guide, re.DOTALL)
    assert pathlib.Path("examples/numba_globals.py").read_text().endswith(code)
    runpy.run_path("examples/numba_globals.py")
    assert re.sub(r"\b\d+/(\d)", r"0/\1", capsys.readouterr().out) == output
