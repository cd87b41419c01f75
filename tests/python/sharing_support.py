"""What the tests of guardkit.multiprocessing have in common."""

import contextlib
import functools
import os
import resource

import torch

import guardkit.multiprocessing as mp

# A forked child hangs in its first parallel operation if its parent has used OpenMP's threads.
torch.set_num_threads(1)

FORK = mp.get_context("fork")
PATIENCE = 120
NOBODY = 65534
MIB = 1 << 20


@contextlib.contextmanager
def running(target, *args, context=FORK, exitcode=0):
    """Run a process beside the body, and require that it ends as expected."""
    process = context.Process(target=target, args=args)
    process.start()
    try:
        yield process
        process.join(PATIENCE)
        assert process.exitcode == exitcode
    finally:
        process.kill()
        process.join()


def run(target, *args, **options):
    with running(target, *args, **options):
        pass


def isolated(test):
    """Run a test that changes limits or settings in a process of its own."""

    @functools.wraps(test)
    def in_child(**arguments):
        run(functools.partial(test, **arguments))

    return in_child


def receive(connection):
    assert connection.poll(PATIENCE)
    return connection.recv()


def check_there(obj, check):
    """Run check(obj) in a process that was forked before the object was sent."""
    here, there = mp.Pipe()
    with running(lambda: check(receive(there))):
        here.send(obj)


def limit_descriptors(count):
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (count, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    )


def drop_privileges():
    """Root is exempt from some limits and from file modes."""
    if os.getuid() == 0:
        os.setuid(NOBODY)


def segments():
    """The bytes of memory in each of guardkit's memfds that this process has open."""
    found = {}
    for entry in os.scandir("/proc/self/fd"):
        with contextlib.suppress(FileNotFoundError):
            if "memfd:guardkit" in os.readlink(entry.path):
                status = os.stat(entry.path)
                found[status.st_ino] = status.st_blocks * 512
    return found
