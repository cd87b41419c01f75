"""guardkit.replicate on real networks. Each test that takes `devices` also runs on a GPU."""

import copy
import functools
import gc
import os
import subprocess
import sys
import weakref

import pytest
import torch
import transformers
from torch import nn
from torch._dynamo.testing import CompileCounterWithBackend
from torch.nn.utils import parametrizations
from torch.testing import assert_close

import guardkit
from guardkit import replicate

HAS_SCRIPT = hasattr(torch.jit, "script")
needs_script = pytest.mark.skipif(not HAS_SCRIPT, reason="this PyTorch has no TorchScript")
pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.*deprecated")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
TWICE = ["cpu", "cpu"]


@pytest.fixture(
    params=[
        pytest.param(("cpu", "cpu", "cpu"), id="cpu"),
        pytest.param(("cuda:0", "cuda:0", "cuda:0"), id="cuda", marks=needs_gpu),
        pytest.param(("cpu", "cuda:0", "cpu"), id="cpu-to-cuda", marks=needs_gpu),
        pytest.param(("cuda:0", "cpu", "cuda:0"), id="cuda-to-cpu", marks=needs_gpu),
    ]
)
def devices(request):
    return request.param


@pytest.fixture(autouse=True)
def fresh_state():
    torch.manual_seed(0)
    torch._dynamo.reset()


def llama():
    config = transformers.LlamaConfig(
        vocab_size=32,
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        tie_word_embeddings=True,
        use_cache=False,
    )
    return transformers.LlamaForCausalLM(config).double()


def mlp():
    return nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 2))


def holding(**tensors):
    module = nn.Module()
    for name, tensor in tensors.items():
        register = module.register_parameter if type(tensor) is nn.Parameter else None
        (register or module.register_buffer)(name, tensor)
    return module


def assert_stands_in(network, devices, make_input, run=lambda module, x: module(x)):
    """Each replica runs on its own tensors, and together they act as the original."""
    network.to(devices[0]).zero_grad()
    batches = [make_input() for _ in devices]
    expected = [run(network, batch.to(devices[0])) for batch in batches]
    sum(each.square().sum() for each in expected).backward()
    gradients = [parameter.grad for parameter in network.parameters()]
    network.zero_grad()

    replicas = replicate(network, devices)
    outputs = [run(r, x.to(d)) for r, x, d in zip(replicas, batches, devices, strict=True)]
    # Parts of a float64 transformer run in float32, which a CPU and a GPU round differently.
    close = {"check_device": False, "rtol": 1e-4, "atol": 1e-4} if len(set(devices)) > 1 else {}
    assert_close(outputs, expected, **close)
    sum(each.square().sum().cpu() for each in outputs).backward()
    assert_close([parameter.grad for parameter in network.parameters()], gradients, **close)

    last, x = replicas[-1], batches[0].to(devices[-1])
    assert type(last) is type(network)
    assert list(last.state_dict()) == list(network.state_dict())
    with torch.no_grad():
        for parameter in last.parameters():
            parameter.add_(torch.rand_like(parameter))
        assert not torch.allclose(run(last, x), expected[0])
        assert_close(run(network, x), expected[0])
    return replicas


def floats(*sizes):
    return lambda: torch.randn(*sizes, dtype=torch.float64)


# Whole networks


def test_a_transformer_keeps_its_outputs_gradients_ties_and_names(devices):
    model = llama()
    replicas = assert_stands_in(
        model, devices, lambda: torch.randint(0, 32, (2, 5)), lambda m, x: m(x).logits
    )
    for replica, device in zip(replicas, devices, strict=True):
        assert replica.lm_head.weight is replica.model.embed_tokens.weight
        assert replica.lm_head.weight.device == torch.device(device)
        assert list(dict(replica.named_parameters())) == list(dict(model.named_parameters()))
        assert list(dict(replica.named_buffers())) == list(dict(model.named_buffers()))
        assert list(dict(replica.named_modules())) == list(dict(model.named_modules()))
        assert replica.config is model.config


def test_the_first_replica_aliases_and_the_others_own(devices):
    network = holding(small=nn.Parameter(torch.ones(3)), large=torch.ones(3 << 20)).to(devices[0])
    first, *others = replicate(network, devices)
    for name in ("small", "large"):
        assert getattr(first, name).data_ptr() == getattr(network, name).data_ptr()
        assert len({getattr(each, name).data_ptr() for each in (network, *others)}) == 3
        getattr(network, name).data.zero_()
        assert not getattr(first, name).any()
        assert all(getattr(each, name).all() for each in others)


@needs_gpu
def test_small_tensors_cross_together_but_keep_their_own_storage():
    network = holding(a=torch.ones(3), b=torch.ones(5, dtype=torch.int64))
    replica = replicate(network, ["cpu", "cuda"])[1]
    assert replica.b.data_ptr() - replica.a.data_ptr() == 256
    assert [each.untyped_storage().nbytes() for each in replica.buffers()] == [12, 40]


def test_tensors_beyond_one_bucket_arrive_whole(devices):
    network = holding(**{f"t{i}": torch.randn(1 << 20) for i in range(5)}).to(devices[0])
    for replica in replicate(network, devices):
        assert_close(replica.state_dict(), network.state_dict(), check_device=False, rtol=0, atol=0)


def test_the_original_is_unchanged():
    model = llama()
    tables = ("_modules", "_parameters", "_buffers")

    def identities():
        states = [table for m in model.modules() for table in (vars(m), *map(vars(m).get, tables))]
        return [[(key, id(value)) for key, value in state.items()] for state in states]

    before, keys = identities(), list(model.state_dict())
    replica = replicate(model, TWICE)[1]
    replica.register_buffer("extra", torch.ones(1))
    replica.model.rotary_emb.register_buffer("inv_freq", torch.ones(1), persistent=True)
    replica.lm_head.weight = None
    replica.model.layers.append(nn.Identity())
    replica.eval()
    assert identities() == before
    assert list(model.state_dict()) == keys
    assert all(each.is_leaf and each.grad is None for each in model.parameters())


def test_other_attributes_and_hooks_are_shared():
    network, seen = nn.Linear(2, 2), []
    network.notes, network.activation = [], functools.partial(torch.softmax, dim=0)
    network.register_forward_hook(lambda module, *_: seen.append(module))
    replica = replicate(network, TWICE)[1]
    replica(torch.ones(2))
    assert seen == [replica] and replica._forward_hooks is network._forward_hooks
    assert replica.notes is network.notes and replica.activation is network.activation
    assert replica._is_replica and not hasattr(network, "_is_replica")


@pytest.mark.parametrize("register", ["register_forward_hook", "register_forward_pre_hook"])
def test_a_first_hook_stays_with_the_module_that_was_given_it(register):
    network, seen = nn.Linear(2, 2), []
    modules = [network, *replicate(network, TWICE)]
    for module in modules:
        getattr(module, register)(lambda called, *_: seen.append(called))
    for module in modules:
        module(torch.ones(2))
    assert seen == modules


def test_a_transformer_and_its_replicas_give_the_same_hidden_states():
    model, tokens = llama(), torch.arange(5)[None]
    modules = [*replicate(model, TWICE), model]
    states = [each(tokens, output_hidden_states=True).hidden_states for each in modules]
    states.append(replicate(model, TWICE)[1](tokens, output_hidden_states=True).hidden_states)
    assert len(states[0]) == model.config.num_hidden_layers + 1
    assert_close(states, [states[0]] * 4)


def test_null_slots_stay_null():
    network = nn.Linear(2, 2, bias=False)
    network.register_buffer("mask", None)
    network.add_module("child", None)
    replica = replicate(network, TWICE)[1]
    assert list(replica._parameters) == ["weight", "bias"] and replica.bias is None
    assert replica._buffers == {"mask": None} and replica._modules == {"child": None}
    assert list(dict(replica.named_parameters())) == ["weight"]


def test_shared_modules_cycles_and_ties_stay_and_views_do_not():
    base = torch.arange(4.0)
    network = holding(weight=nn.Parameter(torch.ones(2)), left=base[:3], right=base[1:])
    network.register_buffer("same", network.weight)
    network.a = network.b = nn.Module()
    network.a.parent = network
    for replica in replicate(network, TWICE):
        assert replica.a is replica.b is not network.a
        assert replica.a.parent is replica
        assert replica.same is replica.weight
    replica.left.zero_()
    assert replica.right.tolist() == [1, 2, 3]


def test_a_reordered_table_keeps_its_order():
    network = mlp()
    del network[1]  # Leaves an OrderedDict.
    network._modules.move_to_end("0")
    assert list(replicate(network, TWICE)[1]._modules) == ["1", "0"]


def test_a_replica_of_a_replica_owns_its_weights_and_reaches_the_original():
    network = nn.Linear(2, 1, bias=False)
    middle = replicate(network, TWICE)[1]
    alias, last = replicate(middle, TWICE)
    assert alias.weight.data_ptr() == middle.weight.data_ptr() != last.weight.data_ptr()
    (alias(torch.ones(2)) + 2 * last(torch.ones(2))).backward()
    assert network.weight.grad.tolist() == [[3, 3]]


def test_a_chain_of_2000_modules():
    root = deepest = nn.Module()
    for _ in range(1999):
        deepest.next = nn.Module()
        deepest = deepest.next
    deepest.weight = nn.Parameter(torch.ones(1))
    replica = replicate(root, TWICE)[1]
    for _ in range(1999):
        replica = replica.next
    assert replica.weight.data_ptr() != deepest.weight.data_ptr()
    (3 * replica.weight).backward()
    assert deepest.weight.grad == 3


# Gradients


def test_frozen_and_unused_parameters_get_no_gradient():
    network = mlp()
    network[0].bias.requires_grad_(False)
    for replica in replicate(network, TWICE):
        assert not replica[0].bias.requires_grad and not replica[0].weight.is_leaf
        replica[0](torch.ones(4)).sum().backward()
    assert [each.grad is None for each in network.parameters()] == [False, True, True, True]
    assert_close(network[0].weight.grad, torch.full((4, 4), 2.0))


def test_a_buffer_that_requires_a_gradient_is_linked(devices):
    scale = torch.ones(2, device=devices[0], requires_grad=True)
    network = holding(count=torch.ones(2, device=devices[0]), scale=scale)
    for replica in replicate(network, devices):
        assert list(replica._buffers) == ["count", "scale"] and not replica.count.requires_grad
        replica.scale.sum().backward()
    assert scale.grad.tolist() == [3, 3]


def test_detach_leaves_no_link(devices):
    network = nn.Linear(2, 2).to(devices[0])
    network.register_buffer("scale", torch.ones(2, device=devices[0], requires_grad=True))
    replicas = replicate(network, devices, detach=True)
    assert replicas[0].weight.data_ptr() == network.weight.data_ptr()
    for replica in replicas:
        assert not any(each.requires_grad for each in (*replica.parameters(), replica.scale))
        replica.weight.requires_grad_().sum().backward()
    assert network.weight.grad is None


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_without_autograd_the_outputs_are_the_same(mode):
    network, x = mlp(), torch.ones(4)
    with mode():
        for replica in replicate(network, TWICE):
            assert_close(replica(x), network(x))
            assert not replica[0].weight.requires_grad


def test_second_derivatives_and_sparse_gradients_pass():
    network = holding(x=nn.Parameter(torch.tensor(2.0)))
    cubes = sum(replica.x**3 for replica in replicate(network, TWICE))
    (slope,) = torch.autograd.grad(cubes, network.x, create_graph=True)
    assert (slope, torch.autograd.grad(slope, network.x)[0]) == (24, 24)

    table = nn.Embedding(3, 1, sparse=True)
    sum(r(torch.tensor(i)) for i, r in enumerate(replicate(table, TWICE))).backward()
    assert table.weight.grad.is_sparse and table.weight.grad.to_dense().tolist() == [[1], [1], [0]]
    first, second = replicate(table, TWICE)
    (mixed,) = torch.autograd.grad(first(torch.tensor(0)) + second.weight.sum(), table.weight)
    assert mixed.tolist() == [[2], [1], [1]]


def test_a_step_between_forward_and_backward_is_noticed():
    network = nn.Linear(2, 2)
    output = replicate(network, TWICE)[0](torch.ones(2, requires_grad=True)).sum()
    with torch.no_grad():
        network.weight.add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        output.backward()


# Tensors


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
        torch.ones(2).as_subclass(Tagged),
    ],
    ids=["sparse", "conjugate", "negative", "subclass"],
)
def test_tensors_that_are_more_than_their_bytes(devices, tensor):
    for replica in replicate(holding(value=tensor.to(devices[0])), devices):
        assert type(replica.value) is type(tensor)
        assert_close(replica.value, tensor, check_device=False)


# Modules that hold more than their tables


def first_output(module, x):
    return module(x)[0]


@pytest.mark.filterwarnings("error:RNN module weights")
def test_an_lstm_runs_on_its_own_flat_weights(devices):
    lstm = nn.LSTM(3, 4, num_layers=2, bidirectional=True).double()
    replicas = assert_stands_in(lstm, devices, floats(5, 2, 3), first_output)
    assert replicas[0].weight_ih_l0.data_ptr() == lstm.weight_ih_l0.data_ptr()
    for module in (lstm, *replicas):
        assert list(map(id, module._flat_weights)) == list(map(id, module.parameters()))


def test_parametrizations(devices):
    network = mlp().double()
    parametrizations.weight_norm(network[0])
    parametrizations.orthogonal(network[2], orthogonal_map="cayley")
    assert_stands_in(network, devices, floats(3, 4))


def test_a_parametrized_recurrent_layer():
    gru = parametrizations.weight_norm(nn.GRU(3, 4).double(), "weight_hh_l0")
    assert_stands_in(gru, TWICE, floats(5, 2, 3), first_output)


def old_style_script():
    class OldStyleScript(torch.jit.ScriptModule):
        def __init__(self):
            super().__init__()
            self.inner = mlp().double()

        @torch.jit.script_method
        def forward(self, x):
            return self.inner(x)

    return OldStyleScript()


def reloaded(module, folder):
    torch.jit.save(torch.jit.script(module), folder / "module.pt")
    return torch.jit.load(folder / "module.pt")


@pytest.mark.parametrize(
    "compile_child",
    [
        lambda child, _: torch.jit.script(child),
        lambda child, _: torch.jit.trace(child, floats(3, 4)()),
        lambda *_: old_style_script(),
        reloaded,
    ],
    ids=["scripted", "traced", "subclass", "loaded"],
)
@needs_script
def test_a_script_child(devices, compile_child, tmp_path):
    child = compile_child(mlp().double(), tmp_path)
    network = nn.Sequential(nn.Linear(4, 4).double(), child)
    replica = assert_stands_in(network, devices, floats(3, 4))[1]
    assert type(replica[1]) is type(child) and replica[1]._is_replica
    assert_stands_in(child, devices, floats(3, 4))


@needs_script
def test_a_scripted_lstm():
    class Recurrent(nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm = nn.LSTM(3, 4)

        def forward(self, x):
            return self.lstm(x)[0]

    assert_stands_in(torch.jit.script(Recurrent().double()), TWICE, floats(5, 2, 3))


def test_a_graph_module_leaves_the_graph_to_the_original():
    traced = torch.fx.symbolic_trace(mlp().double())
    assert_stands_in(traced, TWICE, floats(3, 4))
    assert traced.graph.owning_module is traced


def test_slots_and_a_class_of_its_own_mind():
    class Custom(nn.Linear):
        __slots__ = ("scale", "unset")

        def _replicate_for_data_parallel(self):
            replica = super()._replicate_for_data_parallel()
            replica.calls = []
            return replica

    network = Custom(2, 2)
    network.scale, network.calls = 3, [1]
    replica = replicate(network, TWICE)[1]
    assert (replica.scale, replica.calls, hasattr(replica, "unset")) == (3, [], False)
    assert list(dict(replica.named_parameters())) == ["weight", "bias"]


def decorated(function):
    @functools.wraps(function)
    def wrapper(x):
        return function(x)

    return wrapper


STORED = {
    "own method": lambda net: net.forward,
    "method of a child": lambda net: net[0].forward,
    "partial of a method": lambda net: functools.partial(net.forward),
    "partial of a module": lambda net: functools.partial(type(net).forward, net),
    "closure": lambda net: lambda x: net(x),
    "default": lambda net: lambda x, a=net[0], *, b=net[2]: b(a(x)),
    "decorated": lambda net: decorated(net.forward),
    "compiled": lambda net: torch.compile(net.forward, backend="eager"),
}


@pytest.mark.parametrize("kind", STORED)
def test_a_stored_callable_is_bound_to_the_replica(kind):
    network = mlp().double()
    network.run = STORED[kind](network)
    assert_stands_in(network, TWICE, floats(3, 4), lambda module, x: module.run(x))


def test_a_method_of_something_else_stays_as_it_is():
    network = mlp()
    network.teach = nn.Linear(2, 2).forward
    assert replicate(network, TWICE)[1].teach is network.teach


# Compilation


@pytest.fixture(params=["stock", "guardkit"])
def engine(request):
    entries = guardkit.stats()["entries"]
    if request.param == "guardkit":
        guardkit.enable(verify=True)
    yield
    guardkit.disable()
    assert (guardkit.stats()["entries"] > entries) == (request.param == "guardkit")


def call(module, x):
    return module(x)


@pytest.mark.parametrize("detach", [False, True])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_replicas_on_one_device_share_a_compiled_entry(engine, device, detach):
    model, ids = llama().to(device), torch.randint(0, 32, (2, 5), device=device)
    backend = CompileCounterWithBackend("eager")
    compiled = torch.compile(call, backend=backend, fullgraph=True)
    for _ in range(2):
        for replica in replicate(model, [device] * 3, detach):
            replica.lm_head.weight.data.mul_(1.5)
            assert_close(compiled(replica, ids).logits, replica(ids).logits)
    assert backend.frame_count == 1


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_one_entry_serves_replicas_that_change_their_buffers(engine, order):
    network = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3))
    network[0].weight = nn.Parameter(torch.randn(3, 6)[:, ::2])
    reference, x = copy.deepcopy(network), torch.randn(4, 3)
    reference(x)
    backend = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(call, backend=backend, fullgraph=True)
    replicas = replicate(network, ["cpu"] * 3)
    for position in order:
        compiled(replicas[position], x).sum().backward()
        assert_close(replicas[position].state_dict(), reference.state_dict())
    assert backend.frame_count == 1


@pytest.mark.parametrize("in_place", [False, True], ids=["torch.compile", "Module.compile"])
def test_a_compiled_network_stays_compiled(engine, in_place):
    class Network(nn.Linear):
        def forward(self, x):
            return super().forward(x).tanh()

    network, backend = Network(4, 2).double(), CompileCounterWithBackend("eager")
    if in_place:
        network.compile(backend=backend)
    else:
        network = torch.compile(network, backend=backend)
    for replica in replicate(network, TWICE):
        replica(floats(3, 4)())
    assert backend.frame_count == 1
    assert_stands_in(network, TWICE, floats(3, 4))


# Lifetime


@pytest.mark.parametrize("detach", [False, True])
def test_dropped_replicas_are_freed_without_the_collector(devices, detach):
    scripted = torch.jit.script(mlp()) if HAS_SCRIPT else mlp()
    network = nn.ModuleList([llama(), nn.LSTM(2, 2), scripted, torch.compile(mlp())])
    network.append(parametrizations.weight_norm(nn.Linear(2, 2))).to(devices[0])
    gc.collect()
    gc.disable()
    try:
        allocated = torch.cuda.memory_allocated()
        replicas = replicate(network, devices, detach)
        parts = [part for each in replicas for part in (*each.modules(), *each.parameters())]
        parts += [each.untyped_storage() for each in replicas[1].parameters()]
        references = list(map(weakref.ref, parts))
        del replicas, parts
        assert [each() for each in references if each() is not None] == []
        assert torch.cuda.memory_allocated() == allocated
    finally:
        gc.enable()


def test_no_reference_to_the_original_is_left():
    network = mlp()
    network.run = network.forward
    watched = [*network.modules(), *network.parameters()]
    before = list(map(sys.getrefcount, watched))
    replicate(network, TWICE)
    with pytest.raises(RuntimeError):
        replicate(network, ["cpu", "nowhere"])
    gc.collect()
    assert list(map(sys.getrefcount, watched)) == before


# Devices and errors


def test_no_devices_give_no_replicas():
    assert replicate(nn.Linear(2, 2, device="meta"), []) == []


def test_a_network_without_tensors():
    (replica,) = replicate(nn.ReLU(), iter([torch.device("cpu")]))
    assert replica(torch.tensor(-1)) == 0


@pytest.mark.parametrize("device", ["gpu", "cuda:99", "cuda:x", 99, -2, torch.device("meta")])
def test_an_unknown_device_is_named(device):
    with pytest.raises(RuntimeError, match=f"device '(cuda:)?{device}'"):
        replicate(mlp(), ["cpu", device])


def test_a_tensor_that_is_elsewhere_is_named():
    network = nn.ModuleDict({"head": mlp()})
    network.head[2].to("meta")
    with pytest.raises(RuntimeError, match=r"parameter 'head\.2\.weight': it is on meta"):
        replicate(network, TWICE)


def test_a_lazy_module_must_have_run():
    network = nn.Sequential(nn.LazyLinear(2)).double()
    with pytest.raises(RuntimeError, match=r"parameter '0\.weight': it is not initialized"):
        replicate(network, TWICE)
    network(floats(3)())
    assert_stands_in(network, TWICE, floats(3))


@needs_script
def test_a_plain_module_inside_a_script_module_is_named_first(monkeypatch):
    network = nn.ModuleDict({"scripted": torch.jit.script(nn.Sequential(mlp()))})
    getattr(network.scripted, "0")._modules._python_modules["plain"] = nn.ReLU()
    for devices in ([], ["nowhere"]):
        with pytest.raises(RuntimeError, match=r"module 'scripted\.0\.plain': a plain module"):
            replicate(network, devices)
    monkeypatch.setattr(torch.jit._state._enabled, "enabled", False)
    assert replicate(network, []) == []


def test_with_the_jit_off_a_script_module_may_hold_anything():
    program = """
import guardkit, torch
outer = torch.jit.ScriptModule()
outer.plain = torch.nn.Linear(2, 2)
print(len(list(guardkit.replicate(outer, ["cpu", "cpu"])[1].parameters())))
"""
    home = os.path.dirname(guardkit.__path__[0])
    environment = {**os.environ, "PYTORCH_JIT": "0", "PYTHONPATH": home}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"2\n"


def test_a_broken_module_is_named():
    network = mlp()
    network._modules["1"] = nn.Tanh.__new__(nn.Tanh)
    with pytest.raises(RuntimeError, match=r"module '1': Module.__init__\(\) has not been called"):
        replicate(network, TWICE)
    network._modules["1"] = torch.tanh
    with pytest.raises(RuntimeError, match=r"module '1': .* is not a torch\.nn\.Module"):
        replicate(network, TWICE)


def test_a_module_may_refuse_but_not_hand_over_itself():
    class Refusing(nn.Module):
        def _replicate_for_data_parallel(self):
            raise NotImplementedError("not this one")

    class Selfish(nn.Module):
        def _replicate_for_data_parallel(self):
            return self

    with pytest.raises(NotImplementedError, match="not this one"):
        replicate(nn.Sequential(Refusing()), TWICE)
    with pytest.raises(RuntimeError, match=r"the root module: .* did not return a new module"):
        replicate(Selfish(), TWICE)


@pytest.mark.parametrize(
    ("network", "given", "message"),
    [(len, TWICE, "must be a torch"), (nn.ReLU(), "cpu", "sequence"), (nn.ReLU(), [0.5], "0.5")],
)
def test_arguments_of_the_wrong_type(network, given, message):
    with pytest.raises(TypeError, match=message):
        replicate(network, given)


@needs_gpu
def test_every_way_to_name_a_gpu():
    names = [0, "cuda", "cuda:0", torch.device("cuda"), torch.device("cuda", 0), None]
    replicas = replicate(nn.Linear(2, 2).cuda(), names)
    assert [each.weight.device for each in replicas] == [torch.device("cuda", 0)] * len(names)
    with pytest.raises(RuntimeError, match="'weight': it is on cpu, not on the first device, cuda"):
        replicate(nn.Linear(2, 2), [0, 0])


@needs_gpu
def test_parallel_apply():
    model = llama().cuda()
    batches = [torch.randint(0, 32, (2, 5), device="cuda") for _ in range(3)]
    sum(model(batch).logits.square().sum() for batch in batches).backward()
    expected = [parameter.grad for parameter in model.parameters()]
    model.zero_grad()
    outputs = nn.parallel.parallel_apply(replicate(model, [0, 0, 0]), batches)
    sum(each.logits.square().sum() for each in outputs).backward()
    assert_close([parameter.grad for parameter in model.parameters()], expected)
