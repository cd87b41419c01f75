"""The channels and processes of guardkit.multiprocessing, under each start method."""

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
