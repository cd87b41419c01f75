"""What the tests of reports have in common."""

import contextlib
import os
import subprocess
import sys

import torch

import guardkit


def compiled(function, **options):
    return torch.compile(function, **{"backend": "eager", **options})


@contextlib.contextmanager
def heard():
    """The list of the misses inside the block."""
    misses = []
    with guardkit.on_miss(misses.append):
        yield misses


def misses_of(program, *args):
    torch._dynamo.reset()
    with heard() as misses:
        program(*args)
    return misses


def remedies(misses):
    return {cause.remedy for miss in misses for cause in miss.causes if cause.remedy}


def environment(**variables):
    path = os.pathsep.join(map(os.path.abspath, filter(None, sys.path)))
    return {**os.environ, "PYTHONPATH": path, "OMP_NUM_THREADS": "1", **variables}


def python(folder, *arguments, **variables):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=environment(**variables),
        capture_output=True,
        text=True,
        timeout=300,
    )


def command(folder, *arguments, **variables):
    return python(folder, "-m", "guardkit", *arguments, **variables)
