"""Deaths, limits and long streams, with real processes."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from torch.utils.data import DataLoader, TensorDataset

import guardkit.multiprocessing as mp
from sharing_support import (
    FORK,
    MIB,
    NOBODY,
    PATIENCE,
    drop_privileges,
    isolated,
    limit_descriptors,
    receive,
    run,
    running,
    segments,
)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def memory_since(before):
    return sum(size for inode, size in segments().items() if inode not in before)


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize("count", [10, 2 * MIB])
def test_a_tensor_outlives_its_sender(killed, count):
    here, there = mp.Pipe()
    queue = FORK.Queue()

    def send():
        there.send(torch.arange(count))
        queue.put(torch.arange(count))
        if killed:
            die()

    run(send, exitcode=-signal.SIGKILL if killed else 0)
    assert torch.equal(receive(here), torch.arange(count))
    assert torch.equal(queue.get(timeout=PATIENCE), torch.arange(count))


@pytest.mark.parametrize(
    ("count", "prepare"), [(10_000, torch.clone), (1_000, torch.Tensor.share_memory_)]
)
@isolated
def test_many_tensors_stay_alive_with_256_descriptors(count, prepare):
    drop_privileges()
    limit_descriptors(256)
    here, there = mp.Pipe()

    def send():
        for i in range(count):
            there.send(prepare(torch.full((4,), i)))

    with running(send):
        kept = [receive(here) for _ in range(count)]
    assert torch.equal(torch.stack(kept)[:, 3], torch.arange(count))


@isolated
def test_a_queues_backlog_needs_few_descriptors():
    drop_privileges()
    limit_descriptors(256)
    queue = FORK.Queue()
    for i in range(5000):
        queue.put(torch.tensor(i))
    assert [int(queue.get(timeout=PATIENCE)) for _ in range(5000)] == list(range(5000))


@isolated
def test_full_channels_do_not_starve_another():
    drop_privileges()
    limit_descriptors(256)
    queues = [FORK.SimpleQueue() for _ in range(3)]
    for queue in queues:
        for i in range(150):
            queue.put(torch.tensor(i))
    assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] == 256
    for queue in reversed(queues):
        assert [int(queue.get()) for _ in range(150)] == list(range(150))


@isolated
def test_10000_batches_stay_alive_with_256_descriptors():
    limit_descriptors(256)
    kept = list(DataLoader(torch.arange(20_000), 2, num_workers=2, multiprocessing_context=FORK))
    large = torch.ones(1).expand(400, 20_000)
    kept_large = list(DataLoader(large, num_workers=2, multiprocessing_context=FORK))
    assert len(kept_large) == 400 and all(batch.all() for batch in kept_large)
    assert len(kept) == 10_000 and torch.equal(torch.cat(kept), torch.arange(20_000))


@pytest.mark.parametrize(("count", "elements"), [(10_000, 1024), (2_000, 65536)])
@isolated
def test_a_long_stream_returns_its_memory_though_one_in_a_thousand_is_kept(count, elements):
    here, there = mp.Pipe()
    before = segments()

    def send():
        for i in range(count):
            there.send(torch.full((elements,), float(i)))
            if i % 10 == 9:
                receive(there)

    kept = []
    with running(send):
        for i in range(count):
            tensor = receive(here)
            assert tensor[-1] == i
            if i % 1000 == 0:
                kept.append(tensor)
            if i % 10 == 9:
                assert i % 100 != 99 or memory_since(before) < 8 * MIB
                here.send(None)
    assert len(segments().keys() - before.keys()) == 1
    assert [int(tensor[0]) for tensor in kept] == list(range(0, count, 1000))


@pytest.mark.parametrize("take", [list, lambda loader: [next(iter(loader))]], ids=["all", "first"])
@isolated
def test_kept_labels_retain_only_their_own_pages(take):
    before = segments()
    samples = TensorDataset(torch.ones(48, 3000), torch.arange(48))
    loader = DataLoader(samples, 2, num_workers=2, multiprocessing_context=FORK)
    labels = [take(loader)[0][1] for _ in range(6)]
    # The last loader's unread batches went after its workers, so no sweep has seen that yet.
    unread = 0 if take is list else 4 * 7
    assert memory_since(before) <= (len(labels) + unread) * resource.getpagesize()


@isolated
def test_nothing_is_left_after_the_sender_is_killed():
    here, there = mp.Pipe()
    before = segments()

    def send():
        held = [torch.ones(size) for size in (1, MIB // 2, 4 * MIB)]
        there.send(held)
        die()

    with running(send, exitcode=-signal.SIGKILL) as sender:
        tensors = receive(here)
    assert memory_since(before) > 18 * MIB
    del tensors
    assert memory_since(before) <= resource.getpagesize()
    mp.trim()
    assert not segments().keys() - before.keys()
    assert not list(Path("/dev/shm").glob(f"guardkit_{sender.pid}_*"))


@isolated
def test_a_stream_takes_back_what_killed_receivers_and_unread_messages_held():
    before = segments()
    for i in range(12):
        here, there = mp.Pipe()
        with running(
            lambda end, read: (receive(end) if read else end.poll(None), die()),
            there,
            i % 2,
            exitcode=-signal.SIGKILL,
        ):
            here.send([torch.ones(MIB // 4) for _ in range(10)])
        here.close()
        there.close()
        assert memory_since(before) <= 32 * MIB
    mp.trim()
    assert memory_since(before) == 0


def test_a_message_whose_sender_died_midway_is_an_error():
    here, there = mp.Pipe()
    with running(there.send, bytes(10 * MIB), exitcode=-signal.SIGKILL) as sender:
        there.close()
        assert here.poll(PATIENCE)
        sender.kill()
    with pytest.raises(OSError, match="cut short"):
        here.recv()


@pytest.mark.skipif(os.getuid() != 0, reason="only root can start another user's process")
@isolated
def test_another_user_cannot_open_a_segment():
    here, _there = mp.Pipe()
    here.send(pooled := torch.ones(1))
    mp.set_sharing_strategy("file_system")
    here.send(named := torch.ones(1))
    paths = list(Path("/dev/shm").glob(f"guardkit_{os.getpid()}_*"))
    paths += [
        p
        for p in Path(f"/proc/{os.getpid()}/fd").iterdir()
        if p.exists() and "memfd:guardkit" in os.readlink(p)
    ]
    assert len(paths) >= 2 and pooled.is_shared() and named.is_shared()

    def intrude():
        os.setuid(NOBODY)
        for path in paths:
            with pytest.raises(PermissionError):
                path.open("rb")

    run(intrude)


ABANDON_NAMES = """
import os, pathlib, torch, guardkit.multiprocessing as mp
mp.set_sharing_strategy("file_system")
here, there = mp.Pipe()
here.send(held := torch.ones(1))
folder = pathlib.Path("/dev/shm")
(segment,) = folder.glob(f"guardkit_{os.getpid()}_*")
print(*(e.path for e in os.scandir(folder) if e.inode() == segment.stat().st_ino), flush=True)
os.kill(os.getpid(), 9)
"""


def test_the_manager_removes_the_names_that_a_killed_process_left():
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", ABANDON_NAMES]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        paths = process.stdout.readline().split()
    assert len(paths) == 2, "the segment's name and the unread message's link"
    deadline = time.monotonic() + PATIENCE
    while any(map(os.path.exists, paths)):
        assert time.monotonic() < deadline
        time.sleep(0.1)
