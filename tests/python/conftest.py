import pytest
import torch

import guardkit
from harness import Totals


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
