"""`run` in long jobs and with children, the variable GUARDKIT, and `diff` in trouble."""

import contextlib
import json
import os
import resource
import signal
import stat
import subprocess
import sys

import pytest

from guardkit._reports import files
from report_support import command, environment, python

# A front-end of the plainest kind, so that these processes need not import PyTorch.
MISS = """
from guardkit._reports import explaining, journal

def miss():
    place = journal.Place("caf\\xe9", "f.py", 1)
    found = explaining.make_miss(place, None, None, entries=1)
    journal.Compiling(place, "0/1", None).finish("compiled", found, None)
"""

FAMILY = """
import multiprocessing, subprocess, sys
import torch

run = torch.compile(lambda x, tag: x * len(tag), backend="eager")

def work(tags):
    for tag in tags:
        run(torch.ones(1), tag)

if __name__ == "__main__":
    work("ab")
    for method, tags in (("fork", "aacd"), ("spawn", "abc")):
        multiprocessing.get_context(method).Process(target=work, args=[tags]).start()
    subprocess.run([sys.executable, "-c", "pass"])
"""


def test_children_have_a_file_each_and_one_summary(tmp_path):
    (tmp_path / "family.py").write_text(FAMILY)
    done = command(tmp_path, "run", "--json", "out.json", "--max-recompiles=4", "family.py")
    assert done.returncode == 3, done.stderr
    assert done.stderr.count("guardkit: 1 function, 5 misses") == 1
    assert "in 3 processes" in done.stderr
    assert "7 entries, 2 hits" in done.stderr
    assert "5 recompiles, and --max-recompiles is 4" in done.stderr
    assert len(files.read(tmp_path / "out.json").compilations) == 2
    children = map(files.read, tmp_path.glob("out.pid*.json"))
    assert sorted(len(each.compilations) for each in children) == [2, 3]


@pytest.mark.parametrize(
    ("most", "ending", "status"), [(2, "", 0), (1, "", 3), (1, "exit(0)", 3), (1, "exit(7)", 7)]
)
def test_the_most_recompiles_decide_the_status(tmp_path, most, ending, status):
    late = "import atexit, threading; atexit.register(miss); threading.Timer(0.1, miss).start()"
    (tmp_path / "job.py").write_text(f"{MISS}\n{late}\n{ending}")
    assert command(tmp_path, "run", f"--max-recompiles={most}", "job.py").returncode == status


@contextlib.contextmanager
def serving(folder, before="", wait="signal.pause()"):
    source = f"import ctypes, signal\n{MISS}\n{before}\nmiss()\nprint(flush=True)\n{wait}"
    (folder / "server.py").write_text(source)
    arguments = [sys.executable, "-m", "guardkit", "run", "--json", "out.json", "server.py"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, cwd=folder, env=environment(), **pipes) as server:
        try:
            server.stdout.readline()
            yield server
        finally:
            server.kill()


def test_the_files_are_current_and_sigterm_still_ends_the_program(tmp_path):
    with serving(tmp_path, wait="while True: pass") as server:
        assert len(files.read(tmp_path / "out.json").compilations) == 1
        (tmp_path / "out.json").unlink()
        server.terminate()
        assert "1 function, 1 miss" in server.communicate(timeout=60)[1]
    assert server.returncode == -signal.SIGTERM
    assert len(files.read(tmp_path / "out.json").compilations) == 1


def test_sigterm_ends_a_program_that_hangs_in_c(tmp_path):
    lock = "libc.pthread_mutex_lock(mutex)"
    before = f"libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(64); {lock}"
    with serving(tmp_path, before, lock) as server:
        server.terminate()
        assert server.wait(60) == -signal.SIGTERM


def test_a_programs_own_handler_stays_in_force(tmp_path):
    before = "earlier = signal.signal(signal.SIGTERM, lambda *a: (earlier(*a), exit(5)))"
    with serving(tmp_path, before, "while True: pass") as server:
        server.terminate()
        assert server.wait(60) == 5


def test_a_pipe_is_written_once_and_not_replaced(tmp_path):
    (tmp_path / "job.py").write_text(f"{MISS}\nmiss(); miss()")
    done = command(tmp_path, "run", "--json", "/dev/stdout", "job.py")
    assert len(json.loads(done.stdout)["compilations"]) == 2
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        command(tmp_path, "run", "--json", "pipe", "job.py")
        assert len(json.load(pipe)["compilations"]) == 2
    assert stat.S_ISFIFO(os.stat(tmp_path / "pipe").st_mode)


@pytest.mark.parametrize(
    ("value", "is_imported", "warning"),
    [
        ("", False, ""),
        ("0", False, ""),
        ("1", True, ""),
        ("yes", True, "GUARDKIT='yes' is ignored"),
    ],
)
def test_the_variable_imports_no_more_than_it_must(tmp_path, value, is_imported, warning):
    source = "import sys; print('guardkit' in sys.modules, 'torch' in sys.modules)"
    done = python(tmp_path, "-c", source, GUARDKIT=value)
    assert done.stdout == f"{is_imported} False\n"
    assert warning in done.stderr if warning else not done.stderr


def test_the_variable_enables_a_program_that_never_imports_guardkit(tmp_path):
    source = "import sys, torch; print(sys.modules['guardkit'].stats()['features']['strict'])"
    assert python(tmp_path, "-c", source, GUARDKIT="strict").stdout == "True\n"


def test_diff_in_trouble_says_so_and_exits_with_2(tmp_path, subtests):
    for name, ending in (("a", ""), ("b", "miss()")):
        (tmp_path / "job.py").write_text(f"{MISS}\n{ending}")
        command(tmp_path, "run", "--json", f"{name}.json", "job.py")
    with (tmp_path / "huge.json").open("wb") as huge:
        huge.truncate(8 << 30)  # A hole, which takes no room.

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))

    with open("/dev/full", "w") as full:
        for complaint, other, options in (
            ("cannot show a name", "b", {"env": environment(PYTHONIOENCODING="ascii")}),
            ("No space left", "b", {"stdout": full}),
            ("not enough memory", "huge", {"preexec_fn": limit_memory}),
        ):
            with subtests.test(complaint):
                done = subprocess.run(
                    [sys.executable, "-m", "guardkit", "diff", "a.json", f"{other}.json"],
                    **{"cwd": tmp_path, "env": environment(), "stderr": subprocess.PIPE, **options},
                )
                [line] = done.stderr.decode().splitlines()
                assert (done.returncode, complaint in line) == (2, True)
