"""The channels and processes of guardkit.multiprocessing, under each start method."""

import contextlib
import gc
import multiprocessing
import os
import queue
import signal

import pytest
import torch
from torch.utils.data import DataLoader, TensorDataset

import guardkit.multiprocessing as mp
from sharing_support import FORK, PATIENCE, isolated, receive, run, running


def serve(state, pipe, inbox, simple, joinable):
    assert mp.get_sharing_strategy() == torch.multiprocessing.get_sharing_strategy()
    assert mp.get_sharing_strategy() == "file_system"
    for tensor in (
        *state,
        receive(pipe),
        inbox.get(timeout=PATIENCE),
        simple.get(),
        joinable.get(),
    ):
        tensor.add_(1)
    joinable.task_done()
    inbox.put(torch.arange(3))


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
@isolated
def test_arguments_and_every_channel_share_memory(method):
    context = mp.get_context(method)
    here, there = context.Pipe()
    channels = context.Queue(), context.SimpleQueue(), context.JoinableQueue()
    state = [torch.zeros(2) for _ in range(300)]
    here.send(state)
    assert receive(there)[0].data_ptr() == state[0].data_ptr()
    mp.set_sharing_strategy("file_system")
    sent = [torch.zeros(2) for _ in range(4)]
    with running(serve, state, there, *channels, context=context):
        here.send(sent[0])
        for channel, tensor in zip(channels, sent[1:], strict=True):
            channel.put(tensor)
    channels[2].join()
    assert torch.stack(state + sent).eq(1).all()
    assert channels[0].get(timeout=PATIENCE).tolist() == [0, 1, 2]


def double(tensor):
    return tensor.mul_(2) + 1


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_shares_tasks_and_results(method):
    tensors = [torch.full((2,), i) for i in range(50)]
    with mp.get_context(method).Pool(1) as pool:
        results = pool.map_async(double, tensors).get(PATIENCE)
        with pytest.raises(RuntimeError, match="detach"):
            pool.apply(double, (torch.ones(1, requires_grad=True) * 2,))
    assert [int(t[0]) for t in tensors] == list(range(0, 100, 2))
    assert [int(t[0]) for t in results] == list(range(1, 100, 2))


def train(index, model, steps):
    inputs = torch.randn(16, 2, generator=torch.Generator().manual_seed(index))
    for _ in range(steps):
        (model(inputs) - inputs.sum(1, keepdim=True)).square().mean().backward()
        for parameter in model.parameters():
            parameter.data.sub_(parameter.grad, alpha=0.05)
            parameter.grad = None


def train_together(method):
    model = torch.nn.Linear(2, 1)
    if method == "fork":
        model.share_memory()
    mp.spawn(train, (model, 200), nprocs=2, start_method=method)
    torch.testing.assert_close(model.weight.detach(), torch.ones(1, 2), atol=0.01, rtol=0)


def test_hogwild_trains_the_parents_model_under_spawn():
    train_together("spawn")


def test_hogwild_trains_the_parents_model_under_fork():
    # The parent must be fresh. Once a CUDA build has entered a fake mode, autograd runs threads for
    # fake GPUs, which do not survive a fork, with torch.multiprocessing either.
    run(train_together, "fork", context=mp.get_context("spawn"))


def test_spawn_reports_a_childs_exception():
    with pytest.raises(mp.ProcessRaisedException, match="ZeroDivisionError"):
        mp.spawn(lambda index: 1 / index, start_method="fork")


@pytest.mark.parametrize("persistent", [False, True])
def test_a_data_loader_gives_the_same_batches_as_with_no_workers(persistent):
    dataset = TensorDataset(
        torch.randn(50, 3), torch.randn(50, 9999), torch.arange(50), torch.ones(50, 0)
    )
    loader = DataLoader(
        dataset, 8, num_workers=2, multiprocessing_context=FORK, persistent_workers=persistent
    )
    for _ in range(2):
        torch.testing.assert_close(list(loader), list(DataLoader(dataset, 8)))


def pad_into_new_shared(batch):
    out = batch[0].new(batch[0]._typed_storage()._new_shared(batch[0].numel()))
    was_zero = not out.any()
    return out.fill_(7), was_zero


@pytest.mark.parametrize("size", [8, 30_000])
def test_new_shared_memory_in_a_worker_is_zeroed(size):
    samples = torch.ones(1).expand(150, size)
    loader = DataLoader(
        samples, num_workers=1, collate_fn=pad_into_new_shared, multiprocessing_context=FORK
    )
    assert all(was_zero for _, was_zero in loader)


def capacity(library, duplex, make):
    """How many messages a Pipe takes before its sender would have to wait."""
    _reader, writer = library.Pipe(duplex)
    os.set_blocking(writer.fileno(), False)
    count = 0
    with contextlib.suppress(OSError):
        while True:
            item = make(count)
            writer.send_bytes(item) if isinstance(item, bytes) else writer.send(item)
            count += 1
    return count


SHAPES_OF_TRAFFIC = {
    "empty": lambda i: b"",
    "integers": lambda i: i,
    "180 bytes": lambda i: bytes(180),
    "4090 bytes": lambda i: bytes(4090),
    "tensors": lambda i: torch.ones(1),
    "tensors between integers": lambda i: torch.ones(1) if i % 2 else i,
    "integers, then tensors": lambda i: torch.ones(1) if i > 500 else i,
}


@pytest.mark.parametrize("duplex", [False, True])
@isolated
def test_a_pipe_holds_as_much_as_pytorchs(duplex):
    for name, make in SHAPES_OF_TRAFFIC.items():
        stock = capacity(torch.multiprocessing, duplex, make)
        assert capacity(mp, duplex, make) >= stock > 0, name


def put_numbers(channel, count):
    for i in range(count):
        channel.put(i) if hasattr(channel, "put") else channel.send(i)


@pytest.mark.parametrize("kind", ["Queue", "JoinableQueue", "SimpleQueue"])
def test_a_child_can_exit_before_its_results_are_read(kind):
    channel = getattr(FORK, kind)()
    run(put_numbers, channel, 3500)
    assert [channel.get() for _ in range(3500)] == list(range(3500)) and channel.empty()


def test_a_connection_that_was_sent_holds_as_much():
    reader, writer = mp.Pipe(duplex=False)
    carrier = FORK.SimpleQueue()
    carrier.put(writer)
    run(lambda: put_numbers(carrier.get(), 3500))
    assert [reader.recv() for _ in range(3500)] == list(range(3500))


@pytest.mark.parametrize("size", [1, 100_000])
@isolated
def test_a_closed_queue_keeps_no_descriptor(size):
    gc.collect()
    before = len(os.listdir("/proc/self/fd"))
    channel, simple = FORK.Queue(), FORK.SimpleQueue()
    channel.put(bytes(size))
    channel.get()
    channel.close()
    channel.join_thread()
    simple.close()
    assert len(os.listdir("/proc/self/fd")) == before


def test_the_module_has_pytorchs_names():
    from guardkit.multiprocessing.reductions import StorageWeakRef, reduce_storage

    assert StorageWeakRef is torch.multiprocessing.reductions.StorageWeakRef
    assert all(hasattr(mp, name) for name in vars(torch.multiprocessing) if name[0] != "_")
    here, _there = mp.Pipe()
    here.send(tensor := torch.ones(2))
    address = tensor.data_ptr()
    rebuild, arguments = reduce_storage(tensor.untyped_storage())
    assert rebuild(*arguments).data_ptr() == tensor.data_ptr() == address


def test_a_queue_keeps_order_limits_and_timeouts():
    channel = FORK.Queue(1000)
    with pytest.raises(queue.Empty):
        channel.get(timeout=0.01)
    for i in range(1000):
        channel.put((torch.tensor(i), b"x" * (100_000 if i % 100 == 7 else 1)))
    with pytest.raises(queue.Full):
        channel.put_nowait(None)
    assert [int(channel.get(timeout=PATIENCE)[0]) for _ in range(1000)] == list(range(1000))
    assert channel.empty() and channel.qsize() == 0


@pytest.mark.parametrize("segment_count", [0, 17])
def test_messages_with_and_without_tensors_wait_in_one_channel(segment_count):
    here, there = mp.Pipe()
    apart = [torch.ones(1).share_memory_() for _ in range(segment_count)]
    sent = [1, 2, [torch.arange(3), *apart], 3, torch.ones(0), torch.arange(2), None]
    for each in sent:
        here.send(each)
    torch.testing.assert_close([receive(there) for _ in sent], sent)


def test_a_connection_behaves_like_the_standard_one():
    reader, writer = mp.Pipe(duplex=False)
    with pytest.raises(OSError, match="read-only"):
        reader.send(1)
    carrier = FORK.SimpleQueue()
    with running(lambda: carrier.get().send_bytes(b"hello", 1)):
        carrier.put(writer)
        assert multiprocessing.connection.wait([reader], PATIENCE) == [reader]
    buffer = bytearray(9)
    assert reader.recv_bytes_into(buffer) == 4 and buffer.startswith(b"ello")
    writer.close()
    with pytest.raises(EOFError):
        reader.recv()
    reader, writer = mp.Pipe()
    reader.close()
    with pytest.raises(BrokenPipeError):
        writer.send(torch.ones(1))


@isolated
def test_a_signal_interrupts_a_wait():
    here, _there = mp.Pipe()
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for wait in (here.recv, lambda: here.send(bytes(10**7))):
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            wait()


@isolated
def test_the_default_context_follows_the_start_method():
    mp.set_start_method("fork", force=True)
    assert mp.get_context() is FORK and all(hasattr(mp, name) for name in multiprocessing.__all__)
    channel = mp.Queue()
    run(lambda: channel.put(torch.tensor(os.getppid())), context=mp)
    assert channel.get(timeout=PATIENCE) == os.getpid()
