"""Paddle's tensors between processes. `make test-paddle` installs Paddle and runs these."""

import numpy as np
import pytest

import guardkit.multiprocessing as mp
from sharing_support import check_there

paddle = pytest.importorskip("paddle")


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int64", "bool", "complex64"])
def test_a_tensor_keeps_its_dtype_shape_and_values(dtype):
    sent = paddle.arange(6).reshape([2, 3]).astype(dtype)

    def check(got):
        assert got.dtype == sent.dtype and got.stop_gradient
        np.testing.assert_array_equal(got.numpy(), sent.numpy())

    check_there(sent, check)


def test_views_and_later_sends_share_one_memory():
    base = paddle.zeros([3, 4])
    row = base[1]

    def check(got):
        got[1].fill_(5)
        assert got[0].sum() == 20

    check_there((base, row), check)
    assert base.sum() == 20 and row.sum() == 20
    address = base.data_ptr()
    check_there(row, lambda got: got.fill_(1))
    check_there(base.T, lambda got: np.testing.assert_array_equal(got.numpy(), base.numpy().T))
    assert base.data_ptr() == address and base.sum() == 4


def test_a_parameter_keeps_its_class_and_a_copy_of_its_attributes():
    sent = paddle.nn.Linear(2, 2).weight
    sent.optimize_attr = {"learning_rate": 0.5}

    def check(got):
        assert type(got) is type(sent) and got.name == sent.name and not got.stop_gradient
        assert got.optimize_attr == {"learning_rate": 0.5}
        with paddle.no_grad():
            got.fill_(3)

    check_there(sent, check)
    assert sent.sum() == 12


@pytest.mark.parametrize("width", [2, 0])
def test_levels_of_detail_survive_even_with_no_elements(width):
    sent = paddle.base.core.DenseTensor()
    sent.set(np.ones([5, width], "int32"), paddle.CPUPlace())
    sent.set_lod([[0, 1, 2], [0, 2, 5]])

    def check(got):
        assert type(got) is type(sent) and got.lod() == [[0, 1, 2], [0, 2, 5]]
        assert got.shape() == [5, width] and got._dtype() == sent._dtype()
        assert width == 0 or np.array(got).sum() == 10

    check_there(sent, check)
    assert sent.lod() == [[0, 1, 2], [0, 2, 5]]


def test_an_uninitialised_tensor_arrives_empty():
    def check(got):
        assert got.size == 0

    check_there(paddle.base.core.eager.Tensor(), check)


def test_a_non_leaf_is_refused():
    here, _there = mp.Pipe()
    with pytest.raises(RuntimeError, match="detach"):
        here.send(paddle.to_tensor([1.0], stop_gradient=False) * 2)
