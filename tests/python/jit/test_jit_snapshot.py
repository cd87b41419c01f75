"""jit.Snapshot notices what makes a captured graph stale, and nothing else."""

import argparse
import collections
import copy
import functools
import gc
import types
import weakref

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing._internal.two_tensor import TwoTensor

from guardkit import jit
from jit_support import WARM_CALLS, tier  # noqa: F401


class Cache:
    def __init__(self):
        self.keys, self.length = [torch.zeros(2)], 0
        self.itself = self


class Slotted:
    __slots__ = ("scale", "shift")


class Table(dict):
    def __eq__(self, other):
        return True


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(4, 4) for _ in range(2))
        self.head = nn.Linear(4, 4, bias=False)
        self.head.weight = self.layers[0].weight
        self.register_buffer("mask", torch.ones(4))
        self.table, self.offsets = torch.zeros(2, 2), np.zeros(2)
        self.eps, self.names, self.act = 1e-5, {"a"}, torch.relu
        self.where, self.kind = torch.device("cpu"), torch.float32
        self.options = types.SimpleNamespace(window=[1, 2])
        self.cache, self.slotted, self.queue = Cache(), Slotted(), collections.deque([1])
        self.slotted.scale = torch.ones(1)
        self.args, self.counts = argparse.Namespace(depth=1), collections.Counter(a=1)
        self.settings, self.extras = Table(a=1), collections.UserDict(a=1)
        self.add = functools.partial(torch.add, other=torch.ones(1))
        self.pair = TwoTensor(torch.zeros(1), torch.zeros(1))

    def forward(self, x):
        return self.head(self.layers[1](self.layers[0](x))) * self.mask


def warm(model, **options):
    snapshot = jit.Snapshot(model, **options)
    assert all(snapshot.holds() for _ in range(WARM_CALLS))
    snapshot.check()
    return snapshot


def hook(*_):
    pass


CHANGES = [
    ("m.layers[1] = nn.Linear(4, 4)", "layers.1"),
    ("m.layers.append(nn.ReLU())", "layers.2"),
    ("del m.head", "head"),
    ("m.head.__class__ = type('Other', (nn.Linear,), {})", "head"),
    ("m.head.weight = nn.Parameter(m.head.weight.detach())", "head.weight"),
    ("m.head.bias = nn.Parameter(torch.zeros(4))", "head.bias"),
    ("m.layers[1].bias.data = torch.zeros(4)", "layers.1.bias"),
    ("m.layers[1].half()", "layers.1.weight"),
    ("m.layers[1].to('meta')", "layers.1.weight"),
    ("m.layers[1].weight.data = m.layers[1].weight.data.t()", "layers.1.weight"),
    ("torch.utils.swap_tensors(m.mask, torch.ones(4))", "mask"),
    ("m.load_state_dict(Model().state_dict(), assign=True)", "mask"),
    ("m.mask = m.mask.clone()", "mask"),
    ("m.mask.resize_(2)", "mask"),
    ("m.mask.share_memory_()", "mask"),
    ("m.register_buffer('extra', torch.ones(1))", "extra"),
    ("m.table = torch.zeros(2, 2)", "table"),
    ("m.table.set_(m.table.untyped_storage(), 0, (2, 2), (0, 1))", "table"),
    ("m.offsets = np.zeros(2)", "offsets"),
    ("m.layers[1].eval()", "layers.1.training"),
    ("m.eps = 1e-6", "eps"),
    ("del m.eps", "eps"),
    ("m.names.add('b')", "names"),
    ("m.act = torch.tanh", "act"),
    ("m.where = torch.device('meta')", "where"),
    ("m.kind = torch.half", "kind"),
    ("m.options.window[1] = 3", "options.window.1"),
    ("m.cache.keys[0] = torch.zeros(2)", "cache.keys.0"),
    ("m.cache.length += 1", "cache.length"),
    ("m.slotted.scale = torch.ones(1)", "slotted.scale"),
    ("m.slotted.shift = 1", "slotted"),
    ("m.args.depth = 2", "args.depth"),
    ("m.counts['a'] += 1", "counts.a"),
    ("m.settings['a'] = 2", "settings.a"),
    ("m.settings.b = 2", "settings.b"),
    ("m.extras['a'] = 2", "extras.data.a"),
    ("m.add.keywords['other'].resize_(64)", "add.keywords.other"),
    ("m.queue[0] = 2", "queue.0"),
    ("m.pair.b = torch.zeros(1)", "pair.b"),
    ("m.head.forward = hook", "head.forward"),
    ("m.head.register_forward_hook(hook)", "head._forward_hooks"),
    ("m.register_forward_pre_hook(hook)", "_forward_pre_hooks"),
    ("m.head.register_full_backward_hook(hook)", "head._backward_hooks"),
]


@pytest.mark.parametrize(("change", "name"), CHANGES)
def test_a_change_is_noticed_and_named(change, name):
    model = Model()
    snapshot = warm(model)
    exec(change, globals(), {"m": model})
    assert not snapshot.holds()
    with pytest.raises(jit.StaleError) as caught:
        snapshot.check()
    assert name in [cause.source for cause in caught.value.report.causes], caught.value


def test_a_global_hook_is_noticed_until_it_is_removed():
    snapshot = warm(model := Model())
    with nn.modules.module.register_module_forward_hook(hook):
        assert not snapshot.holds()
    assert snapshot.holds() and model


def test_new_values_in_place_pass():
    model = Model()
    snapshot = warm(model)
    model.load_state_dict(Model().state_dict())
    model(torch.ones(4)).sum().backward()
    torch.optim.SGD(model.parameters(), 0.1).step()
    model.table += 1
    model.eps = float("1e-5")
    model.eval().train().to("cpu").float()
    copy.deepcopy(model)
    gc.collect()
    snapshot.check()


def test_a_tensor_that_takes_the_place_of_a_freed_one_is_noticed():
    for _ in range(5):
        model = nn.Module()
        model.table = torch.zeros(4)
        snapshot = warm(model)
        model.table = None
        model.table = torch.zeros(4)
        with pytest.raises(jit.StaleError, match="table"):
            snapshot.check()


def test_ignored_names_may_change_come_and_go():
    model = Model()
    snapshot = warm(model, ignore=["cache", "layers.*.bias", "*step*", "head._forward_hooks"])
    model.cache.length, model.layers[0].bias = 1, None
    model.head.register_forward_hook(hook)
    for model.head.step in range(WARM_CALLS):
        snapshot.check()
    del model.cache, model.head.step
    snapshot.check()
    model.layers[0].other = 1
    with pytest.raises(jit.StaleError) as caught:
        snapshot.check()
    assert [cause.source for cause in caught.value.report.causes] == ["layers.0.other"]

    snapshot = warm(model, ignore="eps")
    model.eps = 0
    assert snapshot.holds()


def test_it_keeps_no_part_of_the_model_alive():
    model = Model()
    model.cache.itself = None
    snapshot = warm(model)
    parts = [*model.modules(), *model.parameters(), model.mask, model.table, model.offsets]
    parts += [model.cache, model.slotted.scale, model.pair, model.table.untyped_storage()]
    references = list(map(weakref.ref, parts))
    gc.disable()
    try:
        del model, parts
        assert [each() for each in references if each() is not None] == []
    finally:
        gc.enable()
    with pytest.raises(jit.StaleError, match="was freed"):
        snapshot.check()


def test_bad_arguments():
    with pytest.raises(TypeError, match=r"of a module or of an object of yours, not \[1\]"):
        jit.Snapshot([1])
    with pytest.raises(TypeError, match="a pattern to ignore is a str, not 1"):
        jit.Snapshot(Model(), ignore=[1])


def test_a_llama_is_stale_only_when_it_has_changed():
    from transformers import LlamaConfig, LlamaForCausalLM

    sizes = {"hidden_size": 8, "intermediate_size": 8, "vocab_size": 8, "num_attention_heads": 2}
    model = LlamaForCausalLM(LlamaConfig(num_hidden_layers=3, **sizes)).eval()
    snapshot = warm(model)
    model(torch.zeros(1, 3, dtype=torch.long))
    snapshot.check()
    model.config.use_cache = False
    model.model.layers.half()
    with pytest.raises(jit.StaleError) as caught:
        snapshot.check()
    counts = {cause.pattern: cause.count for cause in caught.value.report.causes}
    assert counts["model.layers.*.mlp.up_proj.weight"] == 3
    assert any(pattern.endswith("config.use_cache") for pattern in counts)
