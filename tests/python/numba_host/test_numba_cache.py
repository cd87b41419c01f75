"""cache=True. A module that is loaded anew shares nothing with the last but the files."""

import json
import struct
import subprocess
import sys

import numba
import pytest

from guardkit.numba import _saved
from numba_support import PRELUDE, compiled_by, loader  # noqa: F401

MAIN = "@njit(cache=True)\ndef f(x): return other.g(x) + other.K + other.A[0]"
OTHER = "K, L, A = {K}, {L}, np.array([{A}])\n@numba.njit\ndef g(x): return x {op} L\nUNREAD = {U}"
AT_FIRST = {"K": 100, "L": 10, "A": 1000, "op": "+", "U": 0}


@pytest.fixture
def run(load):
    def run(main=MAIN, **changes):
        """The result, and whether it was compiled."""
        other = load(OTHER.format(**AT_FIRST | changes), "other")
        f, results = load(main, "main", other=other).f, []
        is_compiled = "f" in compiled_by(lambda: results.append(f(1)))
        return results[0], is_compiled

    return run


def saved_files(folder):
    return sorted(folder.glob("__pycache__/*.gkn"))


def test_saved_code_is_used_only_if_its_guards_hold(run):
    assert run() == (1111, True)
    assert run() == (1111, False)
    assert run(U=1) == (1111, False)
    assert run("\n\n" + MAIN) == (1111, False)
    assert run(K=200) == (1211, True)
    assert run(L=20) == (1121, True)
    assert run(A=2000) == (2111, True)
    assert run(op="-") == (1091, True)
    assert run(MAIN.replace("[0]", "[0] + 1")) == (1112, True)
    assert run(MAIN.replace("True", "True, locals={'x': numba.f8}")) == (1111, True)
    assert run() == (1111, False)
    assert run(K=200) == (1211, False)


def test_an_array_that_changes_in_place_does_not_spoil_what_is_saved(load):
    text = "A = np.array([{}])\ng = numba.njit(lambda: A[0])\nf = njit(cache=True)(lambda x: g())"
    program = load(text.format(1), "main")
    assert program.f.signatures == []
    program.A[0] = 2
    program.f(0)
    assert [load(text.format(each), "main").f(0) for each in (1, 2)] == [1, 2]


DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[:-1],
    "a flipped bit": lambda data: data[:-999] + bytes([data[-999] ^ 1]) + data[-998:],
    "newer": lambda data: data[:8] + struct.pack("<I", _saved.FORMAT + 1) + data[12:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_file_means_a_recompilation(run, tmp_path, damage):
    run()
    [path] = saved_files(tmp_path)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert run() == (1111, True)
    assert run() == (1111, False)


def test_the_guards_in_a_file_decide_and_not_its_name(run, tmp_path):
    run()
    [first] = saved_files(tmp_path)
    conditions = json.loads(first.read_bytes()[44:].partition(b"\n")[0])
    assert ["other.K", "0x64"] in conditions["functions"][-1]["guards"]
    run(K=200)
    [second] = set(saved_files(tmp_path)) - {first}
    second.write_bytes(first.read_bytes())
    assert run(K=200) == (1211, True)


def test_a_file_that_cannot_be_written_is_a_warning(run, tmp_path):
    run()
    [path] = saved_files(tmp_path)
    path.unlink()
    path.mkdir()
    with pytest.warns(numba.NumbaWarning, match="Cannot cache"):
        assert run() == (1111, True)
    assert list(path.parent.iterdir()) == [path]


def test_the_oldest_files_go(run, tmp_path, monkeypatch):
    monkeypatch.setattr(_saved, "MOST_FILES", 1)
    run()
    run(K=1)
    assert len(saved_files(tmp_path)) == 1


def test_what_cannot_be_compared_is_not_saved(load, tmp_path):
    program = load("BIG = np.ones(200_000)\nf = njit(cache=True)(lambda: BIG[0])")
    with pytest.warns(numba.NumbaWarning, match="could not compare BIG"):
        assert program.f() == 1
    assert saved_files(tmp_path) == []


PROGRAM = """
import sys, other
@njit(cache=True, parallel={parallel})
def inner(n):
    total = 0
    for i in numba.prange(n):
        total += other.K
    return total
@njit(cache=True)
def f(n): return inner(n)
@njit(cache=True)
def even(n):
    if n == 0: return other.K
    return odd(n - 1)
@njit(cache=True)
def odd(n):
    if n == 0: return 0
    return even(n - 1)
for other.K in map(int, sys.argv[2:]):
    print(f(2), len(f.stats.cache_hits), globals()[sys.argv[1]](4) + odd(3))
"""


@pytest.mark.parametrize("parallel", [False, pytest.param(True, marks=pytest.mark.programs)])
def test_versions_that_several_processes_saved_meet_in_one(tmp_path, parallel):
    (tmp_path / "other.py").write_text("")
    (tmp_path / "main.py").write_text(PRELUDE + PROGRAM.format(parallel=parallel))

    def run(*arguments):
        command = [sys.executable, "-W", "ignore", tmp_path / "main.py", *arguments]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout

    assert run("even", "1") == "2 0 2\n"
    assert run("even", "2") == "4 0 4\n"
    assert run("odd", "1", "2", "1") == "2 1 1\n4 1 2\n2 1 1\n"
