"""What arrives in another process, and whether it is the same memory."""

import copy
import io
import warnings

import pytest
import torch

import guardkit.multiprocessing as mp
from sharing_support import FORK, check_there, isolated, receive, run, running

pytestmark = pytest.mark.filterwarnings("ignore:.*(prototype|beta|experimental|deprecated)")


def test_nested_containers_keep_ties_and_views():
    base = torch.arange(12.0)
    sent = {"tied": [base, (base,)], "view": base.view(3, 4).t()[1:], "other": {1: "text"}}

    def check(got):
        assert got["tied"][0] is got["tied"][1][0] and got["other"] == {1: "text"}
        assert got["view"].untyped_storage() is got["tied"][0].untyped_storage()
        assert (got["view"].stride(), got["view"].storage_offset()) == ((1, 4), 1)
        got["view"][0, 0] = -1

    check_there(sent, check)
    assert base[1] == -1 and base.is_shared()


def test_a_module_keeps_its_parameters_ties_and_state():
    model = torch.nn.Sequential(
        torch.nn.Linear(3, 3), torch.nn.Linear(3, 3), torch.nn.BatchNorm1d(3)
    )
    model[1].weight = model[0].weight
    model.steps = torch.nn.Parameter(torch.tensor([1]), requires_grad=False)
    model(torch.ones(2, 3)).sum().backward()
    model[0].bias.note = "stays behind"

    def check(got):
        module, state = got
        assert module[0].weight is module[1].weight and module[0].weight.requires_grad
        assert type(module.steps) is torch.nn.Parameter and not module.steps.requires_grad
        assert module[0].bias.grad is None and not hasattr(module[0].bias, "note")
        torch.testing.assert_close(state, model.state_dict())
        assert state["0.weight"].data_ptr() == module[1].weight.data_ptr()

    check_there((model, model.state_dict()), check)


def test_every_dtype_keeps_its_bytes():
    dtypes = {value for value in vars(torch).values() if isinstance(value, torch.dtype)}
    raw = torch.arange(32, dtype=torch.uint8) % 2
    sent = {dtype: raw.view(dtype) for dtype in dtypes if not str(dtype).startswith("torch.q")}

    def check(got):
        assert len(got) > 30
        for dtype, tensor in got.items():
            assert tensor.dtype == dtype and torch.equal(tensor.view(torch.uint8), raw)

    check_there(sent, check)


class Tagged(torch.Tensor):
    pass


def odd_tensors():
    numbers = torch.tensor([1 + 2j, 3 - 4j])
    return {
        "conjugate": numbers.conj(),
        "negated": numbers.conj().imag,
        "scalar": torch.tensor(3),
        "empty": torch.ones(2, 0, 3, dtype=torch.int16),
        "empty view": torch.ones(4)[4:],
        "expanded": torch.ones(1).expand(5, 5),
        "large": torch.arange(2.0**21),
        "leaf": torch.ones(2, requires_grad=True),
        "meta": torch.ones(2**40, device="meta")[5:9],
        "quantized": torch.quantize_per_tensor(torch.ones(3), 0.5, 1, torch.qint8),
        "subclass": torch.ones(2).as_subclass(Tagged),
    }


@pytest.mark.parametrize("strategy", sorted(mp.get_all_sharing_strategies()))
@isolated
def test_odd_tensors_arrive_as_they_were(strategy):
    mp.set_sharing_strategy(strategy)
    assert mp.get_sharing_strategy() == strategy

    def traits(t):
        return type(t), t.is_conj(), t.is_neg(), t.requires_grad, t.stride(), t.storage_offset()

    def check(got):
        for name, expected in odd_tensors().items():
            torch.testing.assert_close(got[name], expected)
            assert traits(got[name]) == traits(expected), name
            assert got[name].untyped_storage().nbytes() == expected.untyped_storage().nbytes()

    check_there(odd_tensors(), check)


def values_of(tensor):
    tensor = tensor.detach()
    return tensor._values() if tensor.layout is torch.sparse_coo else tensor.values()


ROWS = [torch.ones(2, 3), torch.ones(1, 3)]
COMPOSITES = {
    "coo": lambda: torch.eye(4).to_sparse(),
    "uncoalesced": lambda: torch.sparse_coo_tensor(
        [[0, 0]], [1.0, 2.0], (3,), check_invariants=True
    ),
    "csr": lambda: torch.eye(4).to_sparse_csr(),
    "csc": lambda: torch.eye(4).to_sparse_csc(),
    "bsr": lambda: torch.eye(4).to_sparse_bsr((2, 2)),
    "bsc": lambda: torch.eye(4).to_sparse_bsc((2, 2)),
    "nested": lambda: torch.nested.nested_tensor(ROWS),
    "jagged": lambda: torch.nested.nested_tensor(ROWS, layout=torch.jagged),
}


@pytest.mark.parametrize("name", COMPOSITES)
def test_sparse_and_nested_leaves_share_their_parts(name):
    sent = COMPOSITES[name]().requires_grad_()
    before = values_of(sent).clone()

    def check(got):
        assert got.layout == sent.layout and got.requires_grad and got.is_leaf
        if got.is_nested:
            assert [row.shape for row in got.detach().unbind()] == [row.shape for row in ROWS]
        else:
            assert torch.equal(got.detach().to_dense(), COMPOSITES[name]().to_dense())
            assert not got.is_sparse or got.is_coalesced() == (name == "coo")
        values_of(got).mul_(2)

    check_there(sent, check)
    assert torch.equal(values_of(sent), 2 * before)


def test_storages_keep_their_class_and_dtype():
    tensor = torch.arange(3.0)

    def check(got):
        untyped, typed, legacy = got
        assert isinstance(untyped, torch.UntypedStorage) and typed.untyped() is untyped
        assert typed.dtype == torch.float32 and isinstance(legacy, torch.IntStorage)
        typed[0] = 7

    check_there((tensor.untyped_storage(), tensor.storage(), torch.IntStorage(2)), check)
    assert tensor[0] == 7


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: torch.ones(1, requires_grad=True) * 2, "detach"),
        (lambda: torch.UntypedStorage(4, device="meta"), "send the tensor"),
        (lambda: torch.ones(2, 2).to_mkldnn(), "layout"),
    ],
)
def test_what_cannot_travel_is_refused_by_put(make, cause):
    queue = FORK.Queue(1)
    with pytest.raises(RuntimeError, match=cause):
        queue.put(make())
    queue.put_nowait("next")
    assert queue.get(timeout=5) == "next"


def test_hooks_are_dropped_with_a_warning_unless_exempt():
    here, there = mp.Pipe()
    tensor = torch.ones(1, requires_grad=True)
    tensor.register_hook(torch.utils.hooks.unserializable_hook(lambda grad: grad))
    with warnings.catch_warnings(action="error"):
        here.send(tensor)
    tensor.register_hook(lambda grad: grad)
    with pytest.warns(UserWarning, match="hook"):
        here.send(tensor)
    assert not there.recv()._backward_hooks


@pytest.mark.parametrize("prepare", [lambda t: t, torch.Tensor.share_memory_])
def test_a_round_trip_returns_the_same_storage(prepare):
    here, there = mp.Pipe()
    tensor = prepare(torch.ones(3))
    with running(lambda: there.send(receive(there)[1:])):
        here.send(tensor)
        assert receive(here).untyped_storage() is tensor.untyped_storage()


def test_a_shared_tensor_acts_like_any_other_but_cannot_grow():
    tensor = torch.arange(4.0)
    check_there(tensor, len)
    address = tensor.data_ptr()
    assert tensor.share_memory_().data_ptr() == address
    with pytest.raises(RuntimeError, match="not resizable"):
        tensor.view(4).resize_(100)
    file = io.BytesIO()
    torch.save(tensor, file)
    for duplicate in (copy.deepcopy(tensor), torch.load(io.BytesIO(file.getvalue()))):
        assert torch.equal(duplicate, tensor) and not duplicate.is_shared()
        check_there(duplicate, torch.Tensor.zero_)
        assert not duplicate.any() and tensor.any()


@pytest.mark.parametrize("strategy", sorted(torch.multiprocessing.get_all_sharing_strategies()))
@isolated
def test_memory_that_pytorch_shared_stays_where_it_is(strategy):
    torch.multiprocessing.set_sharing_strategy(strategy)
    tensor = torch.ones(3).share_memory_()
    address = tensor.data_ptr()
    check_there(tensor, torch.Tensor.zero_)
    assert tensor.data_ptr() == address and not tensor.any()


@pytest.mark.parametrize("shared", [False, True])
def test_a_tensor_over_a_file_keeps_its_link(shared, tmp_path, monkeypatch):
    (path := tmp_path / "a b").write_bytes(bytes(8))
    monkeypatch.chdir(tmp_path)
    tensor = torch.from_file(path.name, shared=shared, size=4, dtype=torch.uint8)
    monkeypatch.undo()
    check_there(tensor, lambda got: got[0].fill_(1))
    tensor[1] = 2
    assert tensor.tolist() == [1, 2, 0, 0]
    assert path.read_bytes() == bytes([1, 2] if shared else []).ljust(8, b"\0")


def test_a_tensor_over_a_file_that_was_replaced_is_refused(tmp_path):
    tensor = torch.from_file(str(path := tmp_path / "data"), shared=True, size=4)
    path.unlink()
    path.write_bytes(bytes(16))
    with pytest.raises(RuntimeError, match="file that is gone"):
        mp.Pipe()[0].send(tensor)


def test_pytorchs_channels_work_as_before_and_do_not_move_our_memory():
    ours, theirs = torch.ones(3), torch.ones(3)
    check_there(ours, len)
    address = ours.data_ptr()
    queue = torch.multiprocessing.get_context("fork").SimpleQueue()
    with running(lambda: [tensor.zero_() for tensor in queue.get()]):
        queue.put((ours, theirs))
    assert ours.data_ptr() == address and not ours.any() and not theirs.any()
    assert theirs.untyped_storage()._get_shared_fd() >= 0


def test_a_received_tensor_is_an_ordinary_input_to_torch_compile():
    here, there = mp.Pipe()
    run(lambda: there.send(torch.arange(4.0)))
    tensor = receive(here)
    compiled = torch.compile(lambda a, b: a + b, backend="eager", fullgraph=True)
    assert compiled(tensor[1:], tensor[:3]).tolist() == [1, 3, 5]


def test_an_unknown_strategy_is_refused():
    with pytest.raises(ValueError, match="file_descriptor"):
        mp.set_sharing_strategy("pigeon")
