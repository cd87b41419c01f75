"""Copies of tensors: their memory, dtypes and layouts."""

import copy

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from guardkit import replicate
from replication_support import (
    TWICE,
    holding,
    needs_gpu,
)

pytestmark = pytest.mark.usefixtures("seeded")


def test_the_first_replica_aliases_and_the_others_own(devices):
    network = holding(small=nn.Parameter(torch.ones(3)), large=torch.ones(3 << 20)).to(devices[0])
    first, *others = replicate(network, devices)
    for name in ("small", "large"):
        assert getattr(first, name).data_ptr() == getattr(network, name).data_ptr()
        assert len({getattr(each, name).data_ptr() for each in (network, *others)}) == 3
        getattr(network, name).data.zero_()
        assert not getattr(first, name).any()
        assert all(getattr(each, name).all() for each in others)


@pytest.mark.parametrize(
    "devices",
    [("cpu", "cpu:0"), pytest.param(("cpu", "cuda:0"), marks=needs_gpu)],
    indirect=True,
)
def test_small_tensors_cross_together_but_keep_their_own_storage(devices):
    network = holding(a=torch.ones(3), b=torch.ones(5, dtype=torch.int64))
    replica = replicate(network, devices)[1]
    assert replica.b.data_ptr() - replica.a.data_ptr() == 256
    assert [each.untyped_storage().nbytes() for each in replica.buffers()] == [12, 40]


def test_tensors_beyond_one_bucket_arrive_whole(devices):
    network = holding(**{f"t{i}": torch.randn(1 << 20) for i in range(5)}).to(devices[0])
    for replica in replicate(network, devices):
        assert_close(replica.state_dict(), network.state_dict(), check_device=False, rtol=0, atol=0)


def test_batch_norm_updates_only_its_own_buffers(devices):
    network = nn.Sequential(nn.BatchNorm1d(3), nn.BatchNorm1d(3)).to(devices[0])
    reference, x = copy.deepcopy(network), torch.randn(8, 3)
    first, second, third = replicate(network, devices)
    second(x.to(devices[1])).sum().backward()
    reference(x.to(devices[0]))
    assert_close(second.state_dict(), reference.state_dict(), check_device=False)
    assert network[0].num_batches_tracked == 0
    first(x.to(devices[0]))
    assert_close(network.state_dict(), reference.state_dict())
    assert third[0].num_batches_tracked == 0


def test_a_buffer_on_the_first_device_can_grow():
    replica = replicate(holding(a=torch.ones(2), b=torch.ones(2)), TWICE)[1]
    replica.a.resize_(1000).zero_()
    assert replica.b.tolist() == [1, 1]


def test_complex_and_mixed_dtypes(devices):
    dtypes = (torch.complex64, torch.half, torch.complex128, torch.bfloat16, torch.double)
    network = nn.ParameterList(torch.randn(3, dtype=each, device=devices[0]) for each in dtypes)
    for i, dtype in enumerate((torch.bool, torch.int8, torch.uint16, torch.float8_e4m3fn)):
        network.register_buffer(f"b{i}", torch.tensor([1, 0, 1]).to(dtype).to(devices[0]))
    for replica in replicate(network, devices):
        for name, tensor in replica.state_dict().items():
            original = network.state_dict()[name]
            assert (tensor.dtype, tensor.tolist()) == (original.dtype, original.tolist())
        sum((each * each.conj()).real.sum() for each in replica).backward()
    for parameter in network:
        assert_close(parameter.grad, 6 * parameter.detach())


LAYOUTS = {
    "transposed": lambda t: t.view(4, 6).t(),
    "strided": lambda t: t.view(4, 6)[1:, 1::2],
    "expanded": lambda t: t[2:5].expand(4, 3),
    "channels last": lambda t: t.view(1, 2, 3, 4).contiguous(memory_format=torch.channels_last),
    "large strided": lambda t: t.repeat(1 << 17)[1::2],
    "scalar": lambda t: t[5],
    "empty": lambda t: t[:0].view(0, 3),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_sizes_and_strides_are_kept(devices, layout):
    weight = nn.Parameter(LAYOUTS[layout](torch.arange(24.0, device=devices[0])))
    network = holding(before=nn.Parameter(torch.ones(1, device=devices[0])), weight=weight)
    for replica in replicate(network, devices):
        assert_close(replica.weight, weight, check_device=False, check_stride=True)
        replica.weight.sum().backward()
    assert_close(weight.grad, torch.full_like(weight, 3))


class Tagged(torch.Tensor):
    pass


@pytest.mark.parametrize(
    "tensor",
    [
        torch.eye(3).to_sparse(),
        torch.tensor([1 + 2j]).conj(),
        torch.tensor([1 + 2j]).conj().imag,
        torch.tensor([1 + 2j, 3 + 4j]).conj().imag,
        torch.ones(2).as_subclass(Tagged),
    ],
    ids=["sparse", "conjugate", "negative", "negative with gaps", "subclass"],
)
def test_tensors_that_are_more_than_their_bytes(devices, tensor):
    for replica in replicate(holding(value=tensor.to(devices[0])), devices):
        assert type(replica.value) is type(tensor)
        assert_close(replica.value, tensor, check_device=False)
