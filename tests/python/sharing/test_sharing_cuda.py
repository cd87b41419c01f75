"""CUDA tensors and events between processes. These tests skip without a GPU."""

import os

import pytest
import torch

import guardkit.multiprocessing as mp
from sharing_support import receive, running

pytestmark = pytest.mark.skipif(not torch.cuda.device_count(), reason="needs a GPU")

BUSY_CYCLES = 200_000_000


def serve(pipe):
    while (job := receive(pipe)) is not None:
        pipe.send(job[0](*job[1:]))
        del job


@pytest.fixture(scope="module")
def call():
    """Call a function in a process that names the GPU in another way."""
    here, there = mp.Pipe()

    def call(*job):
        here.send(job)
        return receive(here)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_VISIBLE_DEVICES", f"GPU-{torch.cuda.get_device_properties(0).uuid}")
        with running(serve, there, context=mp.get_context("spawn")):
            patch.undo()
            there.close()
            yield call
            here.send(None)


def add_one(base, view):
    view.add_(1)
    torch.cuda.synchronize()
    return base.untyped_storage() is view.untyped_storage(), base.tolist()


def test_views_share_memory(call):
    tensor = torch.zeros(4, device="cuda")
    assert call(add_one, tensor, tensor[2:]) == (True, [0, 0, 1, 1])
    assert tensor.tolist() == [0, 0, 1, 1]


def describe(*tensors):
    return [(type(t), t.device, t.shape, t.requires_grad, t.to_dense().tolist()) for t in tensors]


def test_parameters_and_empty_and_sparse_tensors(call):
    eye = torch.eye(2, device="cuda")
    sent = (
        torch.nn.Parameter(eye),
        torch.ones(0, 3, device="cuda"),
        eye.to_sparse(),
        (eye * 1j).conj(),
    )
    assert call(describe, *sent) == describe(*sent)


def total(tensor):
    return tensor.sum().item()


def test_the_receiver_waits_for_the_senders_stream(call):
    tensor = torch.zeros(4, device="cuda").fill_(0)
    assert call(total, tensor) == 0
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(BUSY_CYCLES)
        tensor.fill_(1)
        assert call(total, tensor) == 4


def total_after(event, tensor):
    event.synchronize()
    return total(tensor)


def test_an_event_orders_work(call):
    tensor = torch.zeros(4, device="cuda")
    event = torch.cuda.Event(interprocess=True)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(BUSY_CYCLES)
        tensor.fill_(2)
        event.record()
    assert call(total_after, event, tensor) == 8


KEPT = []


def keep(tensor):
    KEPT.append(tensor)


def total_of_kept():
    return total(KEPT.pop())


def test_the_sender_keeps_memory_only_while_a_receiver_does(call):
    call(os.getpid)
    mp.trim()
    before = torch.cuda.memory_allocated()
    call(keep, torch.ones(1024, device="cuda"))
    mp.trim()
    torch.zeros(1024, device="cuda")
    assert torch.cuda.memory_allocated() > before and call(total_of_kept) == 1024
    mp.trim()
    assert torch.cuda.memory_allocated() == before


def forward(tensor):
    with pytest.raises(RuntimeError, match="clone"):
        mp.Pipe()[0].send(tensor)
    return True


def test_received_and_bare_storage_is_refused(call):
    tensor = torch.ones(1, device="cuda")
    assert call(forward, tensor)
    with pytest.raises(RuntimeError, match="send the tensor"):
        call(len, tensor.untyped_storage())


def test_a_process_can_receive_its_own_tensor():
    here, there = mp.Pipe()
    tensor = torch.ones(1, device="cuda")
    here.send(tensor)
    assert there.recv().untyped_storage() is tensor.untyped_storage()


def receive_blind(pipe):
    with pytest.raises(RuntimeError, match="CUDA"):
        receive(pipe)


def test_a_receiver_that_cannot_see_the_gpu_says_so(monkeypatch):
    here, there = mp.Pipe()
    here.send(torch.ones(1, device="cuda"))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with running(receive_blind, there, context=mp.get_context("spawn")):
        pass
