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


def test_small_tensors_have_their_own_storage_and_can_grow(devices):
    network = holding(a=torch.ones(3), b=torch.ones(5, dtype=torch.int64)).to(devices[0])
    for replica in reversed(replicate(network, devices)):
        assert [each.untyped_storage().nbytes() for each in replica.buffers()] == [12, 40]
        replica.a.resize_(1000).zero_()
        assert replica.b.tolist() == [1] * 5
    assert network.a.shape == (1000,)


@pytest.mark.filterwarnings("ignore")
def test_quantization_aware_training(devices):
    from torch.ao import quantization

    network = nn.Sequential(nn.Conv2d(2, 3, 1), nn.ReLU(), nn.Conv2d(3, 2, 1))
    network.qconfig = quantization.get_default_qat_qconfig("fbgemm")
    network = quantization.prepare_qat(network).to(devices[0])
    reference, x = copy.deepcopy(network), torch.randn(2, 2, 4, 4)
    expected = reference(x.to(devices[0]))
    for replica, device in zip(replicate(network, devices), devices, strict=True):
        assert_close(replica(x.to(device)), expected, check_device=False)
    assert_close(network.state_dict(), reference.state_dict())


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


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
def test_mkldnn_tensors():
    network = holding(
        weight=nn.Parameter(torch.ones(2).to_mkldnn()), scale=torch.ones(2).to_mkldnn()
    )
    replicas = replicate(network, TWICE)
    sum(each.weight.to_dense().sum() for each in replicas).backward()
    replicas[1].scale.zero_()
    assert replicas[1].scale.is_mkldnn and network.scale.to_dense().tolist() == [1, 1]
    assert network.weight.grad.to_dense().tolist() == [2, 2]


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
