"""Guards on tensors, NumPy's arrays and DLPack."""

import gc
import random
import sys
import weakref

import numpy as np
import pytest
import torch
from torch.testing._internal.two_tensor import TwoTensor

import guardkit
from guardkit import jit
from jit_support import Probe, tier  # noqa: F401


class Exporter:
    """An array that offers DLPack alone."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class OldExporter(Exporter):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


def wrapped(array):
    tensor = torch.from_numpy(array)
    return TwoTensor(tensor, tensor)


def exported_tensor(array):
    return Exporter(torch.from_numpy(array))


WITH_MEMORY = [np.asarray, torch.from_numpy, Exporter, OldExporter, exported_tensor]
SORTS = [*WITH_MEMORY, wrapped]


def causes():
    return [(cause.source, cause.aspect) for cause in guardkit.misses()[-1].causes]


@pytest.mark.parametrize("sort", SORTS)
def test_each_part_of_the_layout_is_guarded(sort):
    for other, aspect in [
        (np.zeros((4, 4), "f8"), "dtype"),
        (np.zeros((4, 4), "i4"), "dtype"),
        (np.zeros((5, 4), "f4"), "shape"),
        (np.zeros((4, 4, 1), "f4"), "shape"),
        (np.zeros((4, 4), "f4").T, "strides"),
        (np.zeros((4, 8), "f4")[:, :4], "strides"),
    ]:
        probe = Probe(lambda trace, x: x.array())
        seen = probe(sort(np.zeros((4, 4), "f4")))
        assert (seen.shape, seen.device) == ((4, 4), "cpu") and seen.dtype.endswith("float32")
        assert not probe.misses(sort(np.ones((4, 4), "f4")))
        assert probe.misses(sort(other))
        assert causes()[0] == ("x", aspect)


def test_classes_devices_and_lazy_bits_are_told_apart():
    data = np.zeros((2, 2), "c8")
    tensor = torch.from_numpy(data)
    values = [sort(data) for sort in SORTS] + [data.view(np.recarray), data.astype(">c8")]
    values += [torch.nn.Parameter(tensor), tensor.to("meta"), tensor.conj(), tensor._neg_view()]
    values += [tensor.to_sparse()]
    del values[SORTS.index(exported_tensor)]
    probe = Probe(lambda trace, x: x.array())
    assert all(probe.misses(value) for value in values)
    assert not any(probe.misses(value) for value in values)
    with torch.inference_mode():
        assert not probe.misses(torch.zeros(2, 2, dtype=torch.complex64))
    with pytest.raises(jit.SourceError, match=r"x cannot be read as an array: \[1\] is no tensor"):
        probe([1])


@pytest.mark.parametrize("sort", SORTS)
def test_strides_follow_dynamic_sizes(sort):
    for first in (1, 3):
        probe = Probe(lambda trace, x: x.array(dynamic=[-2]))
        probe(sort(np.zeros((2, first, 4))))
        assert not any(probe.misses(sort(np.zeros((2, n, 4)))) for n in (0, 1, 2, 9))
        assert probe.misses(sort(np.zeros((3, first, 4))))
        assert probe.misses(sort(np.zeros((2, 9, 4))[:, :5]))
        assert not probe.misses(sort(np.zeros((2, 9, 4))[:, :6]))
        assert probe.misses(sort(np.zeros((2, 5, 4), order="F")))
        assert not probe.misses(sort(np.zeros((2, 7, 4), order="F")))


@pytest.mark.parametrize("sort", WITH_MEMORY)
def test_alignment_and_address(sort):
    memory = np.zeros(64, "f4")
    memory = memory[-memory.ctypes.data % 16 // 4 :]
    probe = Probe(lambda trace, x: x.array(align=16).aligned)
    assert [probe(sort(memory[at : at + 8])) for at in range(9)] == [n % 4 == 0 for n in range(9)]
    assert (probe.builds, causes()) == (2, [("x", "alignment")])

    probe = Probe(lambda trace, x: x.array(address=True).address)
    assert [probe(sort(memory[at:][:8])) - memory.ctypes.data for at in (0, 1, 0)] == [0, 4, 0]
    assert (probe.builds, causes()) == (2, [("x", "address")])


def test_a_tensors_offset_counts_toward_its_address():
    probe, memory = Probe(lambda trace, x: x.array(align=16)), torch.zeros(32, dtype=torch.half)
    assert [probe(memory[at : at + 8]).aligned for at in (0, 4, 8)] == [True, False, True]
    assert probe(memory[4:12]).address == memory[4:].data_ptr()


@pytest.mark.parametrize("sort", SORTS)
def test_sizes_are_sources(sort):
    probe = Probe(lambda trace, x: trace.guard(x.size(0) % 8 == 0))
    assert [n for n in range(1, 20) if probe(sort(np.zeros((n, 2))))] == [8, 16]
    assert probe.builds == 2
    probe = Probe(lambda trace, x: (x.size(-1).constant(), x.size(0).test(lambda n: n > 300)))
    shapes = [(400, 2), (500, 2), (3, 2), (3,)]
    results = [probe(sort(np.zeros(shape))) for shape in shapes]
    assert (results, probe.builds) == ([(2, True), (2, True), (2, False), (3, False)], 3)


def test_changes_in_place_break_witnesses():
    rng, tensor, holder = random.Random(0), torch.zeros(2, 6), {}

    def guard(trace, _):
        source = trace.root(holder, "holder").item("x")
        seen = source.array(dynamic=[0], align=8)
        return seen.dtype, seen.shape[1:], seen.aligned, trace.guard(source.size(0) > 2)

    changes = [
        lambda: tensor.resize_(rng.randrange(1, 5), rng.choice([3, 6])),
        lambda: tensor.t_(),
        lambda: tensor.set_(torch.zeros(40, dtype=tensor.dtype)[rng.randrange(3) :][:6].view(3, 2)),
        lambda: setattr(tensor, "data", tensor.to(rng.choice([torch.half, torch.float]))),
        lambda: torch.utils.swap_tensors(tensor, torch.zeros(4, 1, 1, 1, 1, 1, 2)[..., 0, :]),
    ]
    holder["x"], probe = tensor, Probe(guard)
    for _ in range(60):
        rng.choice(changes if tensor.dim() == 2 else changes[:1])()
        expected = str(tensor.dtype), tensor.shape[1:], tensor.data_ptr() % 8 == 0, len(tensor) > 2
        assert probe() == expected

    holder["x"] = array = np.zeros((4, 6), "f4")
    assert probe()[:2] == ("float32", (6,))
    array.resize((2, 12), refcheck=False)
    assert probe() == ("float32", (12,), True, False)


@pytest.mark.parametrize("sort", SORTS)
def test_no_array_is_kept(sort):
    probe = Probe(lambda trace, x: (x.array(address=True), x.size(0).constant()))
    memory = np.zeros(4)
    reference = weakref.ref(memory)
    probe(sort(memory))
    del memory
    gc.collect()
    assert reference() is None


def test_read_only_memory_has_a_versioned_export_which_is_given_back():
    memory = np.zeros(4)
    memory.flags.writeable = False
    probe, exporter = Probe(lambda trace, x: x.array().shape), Exporter(memory)
    before = sys.getrefcount(memory)
    assert probe(exporter) == (4,)
    assert sys.getrefcount(memory) == before


def test_guards_see_a_subclass_as_build_does():
    class Doubled(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            return args[0].rank if function == torch.Tensor.ndim.__get__ else NotImplemented

    probe = Probe(lambda trace, x: (x.attr("ndim").constant(), x.test(lambda t: t.ndim > 5)))
    Probe(lambda trace, x: x.array())(torch.zeros(1))  # Binds PyTorch.
    tensor = torch.zeros(1).as_subclass(Doubled)
    for tensor.rank in (1, 7):
        assert probe(tensor) == (tensor.rank, tensor.rank > 5)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"align": 12}, ValueError, "a power of two, not 12"),
        ({"align": -1}, ValueError, "a power of two"),
        ({"dynamic": [1]}, jit.SourceError, "x has no dimension 1"),
        ({"dynamic": ["0"]}, TypeError, "integer"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        Probe(lambda trace, x: x.array(**options))(np.zeros(1))
