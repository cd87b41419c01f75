"""A process that runs out of descriptors or memory loses no message, and no Pool waits for one."""

import contextlib
import errno
import os
import resource
import socket
from pathlib import Path

import pytest
import torch
from torch.utils.data import DataLoader, TensorDataset

import guardkit.multiprocessing as mp
from sharing_support import FORK, MIB, PATIENCE, isolated, limit_descriptors, receive, run, running


@contextlib.contextmanager
def free_descriptors(count):
    """Leaves the lowest ones free, so that their numbers do not show that they are the last."""
    taken = []
    with contextlib.suppress(OSError):
        while True:
            taken.append(os.open(os.devnull, os.O_RDONLY))
    for descriptor in taken[:count]:
        os.close(descriptor)
    try:
        yield
    finally:
        for descriptor in taken[count:]:
            os.close(descriptor)


def leave_address_space(spare):
    """Returns the limits that were in force."""
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + spare, limits[1]))
    return limits


def in_segments(count):
    return [torch.tensor(i).share_memory_() for i in range(count)]


def shrink_buffer(connection):
    """So that the descriptors of a large message cannot all be in the socket at once."""
    with socket.socket(fileno=os.dup(connection.fileno())) as end:
        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1)


@isolated
def test_a_sender_out_of_descriptors_gets_an_exception_and_can_go_on():
    limit_descriptors(256)
    queue = FORK.Queue()
    queue.put(torch.tensor(1))
    tensors = [torch.tensor(2), torch.full((2 * MIB,), 3)]
    with free_descriptors(0):
        for tensor in tensors:
            with pytest.raises(OSError) as raised:
                queue.put(tensor)
            assert raised.value.errno == errno.EMFILE
    for tensor in tensors:
        queue.put(tensor)
    assert [int(queue.get(timeout=PATIENCE).max()) for _ in range(3)] == [1, 2, 3]
    assert queue.empty()


@pytest.mark.parametrize("strategy", sorted(mp.get_all_sharing_strategies()))
@isolated
def test_a_receiver_out_of_descriptors_loses_no_message(strategy):
    mp.set_sharing_strategy(strategy)
    limit_descriptors(256)
    queue = FORK.Queue()
    run(queue.put, torch.tensor(1))
    with free_descriptors(0), pytest.raises(OSError, match="open files"):
        queue.get(timeout=PATIENCE)
    assert queue.get(timeout=PATIENCE) == 1


@isolated
def test_a_sender_out_of_memory_gets_an_exception_and_keeps_its_tensor():
    queue = FORK.Queue()
    tensor = torch.ones(16 * MIB)
    limits = leave_address_space(32 * MIB)
    with pytest.raises(MemoryError):
        queue.put(tensor)
    resource.setrlimit(resource.RLIMIT_AS, limits)
    queue.put(tensor)
    assert queue.get(timeout=PATIENCE).all() and queue.empty()


@isolated
def test_many_segments_arrive_while_one_batch_of_descriptors_fits():
    limit_descriptors(512)
    queue = FORK.SimpleQueue()
    run(lambda: queue.put(in_segments(100)))
    with free_descriptors(24):
        assert queue.get() == list(range(100))


@isolated
def test_a_message_stays_whole_when_descriptors_run_out_midway():
    limit_descriptors(512)
    queue, sources = FORK.SimpleQueue(), FORK.SimpleQueue()
    for i in range(40):
        run(sources.put, torch.tensor(i))  # Each from a pool of its own, which needs descriptors.
    run(lambda: [queue.put(each) for each in ([sources.get() for _ in range(40)], "next")])
    for count in (0, 20, 50, 70):
        with free_descriptors(count), pytest.raises(OSError, match="open files"):
            queue.get()
    run(lambda: sources.put(queue.get() == list(range(40))))  # Another reader can take it.
    assert sources.get() and queue.get() == "next"


@isolated
def test_more_descriptors_than_the_socket_holds_arrive():
    here, there = mp.Pipe()
    shrink_buffer(there)
    with running(lambda: there.send(in_segments(300))):
        assert receive(here) == list(range(300))


def in_large_segments():
    return [torch.full((MIB,), i, dtype=torch.uint8).share_memory_() for i in range(200)]


@isolated
def test_they_wait_for_a_receiver_that_has_no_room_to_map_them():
    queue = FORK.SimpleQueue()
    shrink_buffer(queue._writer)
    with running(lambda: (queue.put(in_large_segments()), queue.put("next"))):
        limits = leave_address_space(150 * MIB)
        for _ in range(2):
            with pytest.raises(MemoryError):
                queue.get()
        resource.setrlimit(resource.RLIMIT_AS, limits)
    assert queue._reader._unmapped and not queue.empty()
    assert [int(each[-1]) for each in queue.get()] == list(range(200))
    assert queue.get() == "next" and queue.empty()


@isolated
def test_a_job_fails_if_its_worker_has_no_room_to_map_them():
    with FORK.Pool(1, leave_address_space, (150 * MIB,)) as pool:
        shrink_buffer(pool._inqueue._writer)
        with pytest.raises(MemoryError):
            pool.apply_async(len, (in_large_segments(),)).get(PATIENCE)
        assert pool.apply_async(len, ("next",)).get(PATIENCE) == 4


@isolated
def test_they_arrive_too_where_there_is_no_descriptor_for_each():
    limit_descriptors(1024)
    with FORK.Pool(1) as pool:
        shrink_buffer(pool._outqueue._writer)
        with free_descriptors(40):
            assert pool.apply_async(in_segments, (300,)).get(PATIENCE) == list(range(300))


@pytest.mark.parametrize("limit", [64 * MIB, MIB, 100_000, 4096, 2000])
@isolated
def test_a_limit_on_file_size_stops_only_tensors_that_exceed_it(limit):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    reader, writer = mp.Pipe(duplex=False)
    kept = []
    for size in (8, min(limit, 4 * MIB), 1000) * 20:
        writer.send(torch.full((size,), len(kept), dtype=torch.uint8))
        kept.append(reader.recv())
    assert [int(each[-1]) for each in kept] == list(range(60))
    with pytest.raises(OSError, match="too large"):
        writer.send(torch.empty(limit + 1, dtype=torch.uint8))


@isolated
def test_many_workers_fit_in_little_address_space():
    leave_address_space(1024 * MIB)
    samples = TensorDataset(torch.ones(48, 20_000), torch.arange(48))
    loader = DataLoader(samples, 2, num_workers=6, multiprocessing_context=FORK)
    labels = [label for _ in range(2) for _, label in loader]
    assert torch.cat(labels).tolist() == 2 * list(range(48))


@isolated
def test_the_file_system_strategy_saves_a_plain_loader_too():
    mp.set_sharing_strategy("file_system")
    limit_descriptors(128)
    kept = list(DataLoader(torch.arange(300), num_workers=1, multiprocessing_context="fork"))
    assert torch.cat(kept).tolist() == list(range(300))
    mp.set_sharing_strategy("file_descriptor")
    assert torch.multiprocessing.get_sharing_strategy() == "file_descriptor"


class Unreadable:
    def __init__(self, _=None):
        pass

    def __reduce__(self):
        return int, ("no number",)


def test_a_pool_fails_a_job_whose_task_or_result_cannot_be_rebuilt():
    with FORK.Pool(1) as pool:
        for function, items in ((id, [Unreadable()]), (Unreadable, range(300))):
            with pytest.raises(ValueError, match="no number"):
                pool.map_async(function, items, chunksize=1).get(PATIENCE)
        assert pool.apply_async(abs, (-1,)).get(PATIENCE) == 1


@pytest.mark.parametrize("kind", ["Queue", "SimpleQueue"])
@isolated
def test_a_queue_costs_hardly_more_descriptors_than_pytorchs(kind):
    before = len(os.listdir("/proc/self/fd"))
    queues = [getattr(FORK, kind)() for _ in range(500)]
    assert len(os.listdir("/proc/self/fd")) <= before + 2 * len(queues) + 13


def fill(queues):
    for i in range(700):
        for number, queue in enumerate(queues):
            queue.put((number, i))


@pytest.mark.parametrize("method", ["fork", "forkserver"])
@isolated
def test_queues_that_share_an_overflow_keep_their_messages_apart(method):
    """A fork server passes at most 256 descriptors to a process."""
    context = mp.get_context(method)
    queues = [context.SimpleQueue() for _ in range(110)]
    with running(fill_the_last, queues, context=context):
        own = [context.SimpleQueue() for _ in range(3)]
        fill(own)
    for group in (queues[-3:], own):
        for number, queue in enumerate(group):
            assert [queue.get() for _ in range(700)] == [(number, i) for i in range(700)]


def fill_the_last(queues):
    fill([FORK.SimpleQueue()])  # Must not take the lane that its parent gives out next.
    fill(queues[-3:])
