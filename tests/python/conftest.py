import functools

import pytest
import torch

import guardkit
from guardkit import _replication
from harness import Totals, assert_like_stock


@pytest.fixture
def totals():
    """What guardkit counts during a test, which starts with Dynamo reset and guardkit off."""
    torch.set_num_threads(1)
    torch._dynamo.reset()
    yield Totals()
    guardkit.disable()
    torch._dynamo.reset()


@pytest.fixture
def verified(totals):
    """Runs a test in verify mode, and fails it if any frame is left to Dynamo."""
    guardkit.enable(verify=True)
    yield totals
    assert totals.left_to_dynamo == {}
    assert totals["entries"] > 0


@pytest.fixture(params=[False, True], ids=["plain", "verified"])
def enabled(request, totals):
    """Runs a test with and without verify mode, which can hide a fault: it runs Dynamo's tree."""
    guardkit.enable(verify=request.param)
    yield totals
    assert totals.left_to_dynamo == {}
    assert totals["entries"] > 0


@pytest.fixture(
    params=[True, pytest.param(False, marks=pytest.mark.programs)], ids=["verified", "direct"]
)
def like_stock(request):
    """assert_like_stock() in verify mode, and for `make programs` also with direct calls."""
    return functools.partial(assert_like_stock, verify=request.param)


@pytest.fixture
def seeded():
    torch.manual_seed(0)


def _on_a_gpu(name, *devices):
    mark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
    return pytest.param(devices, id=name, marks=mark)


@pytest.fixture(
    params=[
        pytest.param(("cpu", "cpu", "cpu"), id="cpu"),
        pytest.param(("cpu", "cpu:0", "cpu:0"), id="cpu-in-buckets"),
        _on_a_gpu("cuda", "cuda:0", "cuda:0", "cuda:0"),
        _on_a_gpu("cpu-to-cuda", "cpu", "cuda:0", "cpu"),
        _on_a_gpu("cuda-to-cpu", "cuda:0", "cpu", "cuda:0"),
    ]
)
def devices(request, monkeypatch):
    """Where to replicate. PyTorch tells "cpu:0" from "cpu", so tensors cross to it as to a GPU."""
    if "cpu:0" not in request.param:
        return request.param
    real, names = _replication.broadcast, list(request.param)
    monkeypatch.setattr(_replication, "broadcast", lambda _, *plan: real(names, *plan))
    return ("cpu",) * len(names)
