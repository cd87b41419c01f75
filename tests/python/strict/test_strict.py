"""Strict mode gives the eager result where stock runs a stale graph, and recompiles no more."""

import collections
import gc
import json
import os
import subprocess
import sys
import types
import weakref
from pathlib import Path

import pytest
import strict_cases
import strict_class_cases  # noqa: F401 (It adds to the scenarios, as does the next.)
import strict_identity_cases  # noqa: F401
import torch
from torch import nn

import guardkit
import models
import mutation_runner
import mutations
from harness import Backend, assert_went_direct, cache_entries, in_both_modes
from mutations import Scale, add_one_hook, nested, vec

# Strict mode warns of any guard that it could not add.
pytestmark = pytest.mark.filterwarnings("error:guardkit")

(STALE_ON_STOCK,) = json.loads(
    (Path(__file__).parents[1] / "stale_on_stock.json").read_text()
).values()
BENIGN = mutations.BENIGN | strict_cases.BENIGN
CASES = {name: mutations.SCENARIOS[name] for name in (*STALE_ON_STOCK, *sorted(mutations.BENIGN))}
CASES |= strict_cases.SCENARIOS
UNTRACEABLE_BEFORE_2_14 = {
    "function_with_same_code_and_other_globals": "a function whose globals are not its module's",
    "attribute_of_tensor_appears": "a tensor's AttributeError",
    "property_comes_to_take_an_assignment": "a property's setter",
    "metaclass_property_comes_to_hide_an_attribute": "a metaclass's property over a class's data",
    "objects_join_under_eq_method": "object.__eq__",
    "compared_objects_are_replaced_by_others": "== between bare objects",
    "nans_join_under_in_list": "a NaN in a container",
    "nans_join_under_equal_lists": "a NaN in a container",
    "nans_join_under_size_of_set": "a NaN in a container",
    "tuple_becomes_the_default": "which object a literal default is",
}


@pytest.fixture
def strict(verified):
    guardkit.enable(strict=True, verify=True)
    return verified


@pytest.mark.parametrize(("name", "verify"), in_both_modes(CASES, every=12))
def test_gives_the_eager_result(name, verify, totals, monkeypatch):
    if name in UNTRACEABLE_BEFORE_2_14 and torch.__version__ < "2.14":
        pytest.skip(f"this PyTorch cannot trace {UNTRACEABLE_BEFORE_2_14[name]}")
    if name == "function_whose_dict_is_written_joins_another" and torch.__version__ < "2.16":
        pytest.skip("this PyTorch cannot trace a write to a function's dict")
    if name == "instance_claims_another_class" and torch.__version__ >= "2.16":
        pytest.skip("a new trace of this PyTorch's is wrong too")
    monkeypatch.setitem(sys.modules, "scope", types.ModuleType("scope"))  # PyTorch 2.11 imports it.
    monkeypatch.setitem(mutations.SCENARIOS, name, CASES[name])
    assert name in BENIGN or mutation_runner.changes_result(name)
    guardkit.enable(strict=True, verify=verify)
    result = mutation_runner.run(name)
    if not verify and name not in strict_cases.SCENARIOS:
        assert_went_direct(totals["direct_calls"])
    assert result["correct"]
    assert name not in BENIGN or result["compiles"] == 1
    assert totals.left_to_dynamo == {}


def _double_gradient(module, *gradients):
    return tuple(each * 2 for each in gradients[0])


@pytest.mark.parametrize(
    "register",
    [
        lambda leaf: leaf.register_full_backward_hook(_double_gradient),
        lambda leaf: leaf.register_full_backward_pre_hook(_double_gradient),
        lambda leaf: nn.modules.module.register_module_full_backward_hook(_double_gradient),
        lambda leaf: nn.modules.module.register_module_full_backward_pre_hook(_double_gradient),
    ],
    ids=["hook", "pre-hook", "global hook", "global pre-hook"],
)
def test_a_backward_hook_that_is_added_later_runs(register, strict, monkeypatch):
    monkeypatch.setattr(nn.modules.module, "_global_is_full_backward_hook", None)
    leaf, x = Scale(3), vec().requires_grad_()
    compiled = torch.compile(lambda x: leaf(x).sum(), backend="eager")
    for _ in range(5):
        assert torch.autograd.grad(compiled(x), x)[0].tolist() == [3] * 4
    with register(leaf):
        assert torch.autograd.grad(compiled(x), x)[0].tolist() == [6] * 4


def test_a_patched_tensor_method_is_noticed(strict, monkeypatch):
    monkeypatch.setattr(torch.Tensor, "boost", lambda self: self * 2, raising=False)
    compiled = torch.compile(lambda x: x.boost() + 1, backend="aot_eager")
    assert compiled(vec()).equal(vec() * 2 + 1)
    monkeypatch.setattr(torch.Tensor, "boost", lambda self: self * 3)
    assert compiled(vec()).equal(vec() * 3 + 1)


def _generate(backend):
    model = models.llama(1)
    model.forward = torch.compile(model.forward, backend=backend)
    options = {"max_new_tokens": 6, "min_new_tokens": 6, "do_sample": False, "pad_token_id": 0}
    return [model.generate(models.tokens(), **options) for _ in range(2)]


def _train(backend):
    model = models.bert(1).train()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.5)
    compiled, step = (torch.compile(each, backend=backend) for each in (model, optimizer.step))
    for batch in (2, 2, 3, 4):
        compiled(models.tokens(batch)).pooler_output.square().mean().backward()
        step()
        optimizer.zero_grad()
    return model.state_dict()


def _classify(backend):
    model = models.resnet()
    compiled, x = torch.compile(model, backend=backend), torch.randn(2, 3, 16, 16)
    return [compiled.train(is_training)(x).pooler_output for is_training in (False, True) * 3]


def _compile_each_layer(backend):
    model = models.llama(4)
    for layer in model.model.layers:
        layer.compile(backend=backend)
    return [model(models.tokens(), use_cache=False).logits for _ in range(4)]


@pytest.mark.parametrize("program", [_generate, _train, _classify, _compile_each_layer])
def test_real_models_compile_as_many_graphs_as_under_stock(program, like_stock):
    assert like_stock(program, strict=True)["witness_hits"] > 0


def test_the_added_guards_run_no_python_once_they_are_witnessed(totals):
    guardkit.enable(strict=True)
    model, table = models.llama(1), collections.OrderedDict(a=1, b=2)
    for _ in range(2):
        model.lm_head.register_forward_hook(add_one_hook)

    def run(ids):
        scale = sum(table.values()) * int(os.getenv(strict_cases.FLAG, "2"))
        return model(ids, use_cache=False).logits * scale

    compiled, ids, called = torch.compile(run, backend="eager"), models.tokens(), []
    for _ in range(20):
        compiled(ids)
    (entry,) = cache_entries(run)
    sys.setprofile(lambda frame, event, _: event == "call" and called.append(frame.f_code))
    try:
        passes = entry.guard_manager.checker({"ids": ids, "model": model, "table": table})
    finally:
        sys.setprofile(None)
    assert passes
    assert [code for code in called if "guardkit" in Path(code.co_filename).parts[-3:]] == []


def _notices_a_hook(compiled, leaf):
    before = compiled(vec())
    with leaf.register_forward_hook(add_one_hook):
        return not compiled(vec()).equal(before)


def test_entries_keep_the_mode_that_they_were_compiled_in(totals):
    settings, leaf = torch._dynamo.config.get_config_copy(), Scale()
    functions = [lambda x: leaf(x), lambda x: leaf(x), lambda x: leaf(x), lambda x: leaf(x)]
    strict = lambda: guardkit.enable(strict=True)
    compiled = [torch.compile(function, backend="eager") for function in functions]
    for switch, each in zip(
        (strict, guardkit.enable, strict, guardkit.disable), compiled, strict=True
    ):
        switch()
        each(vec())
    assert torch._dynamo.config.get_config_copy() == settings
    assert [_notices_a_hook(each, leaf) for each in compiled] == [True, False, True, False]


@pytest.mark.parametrize(
    "keep",
    [lambda guard: False, lambda guard: "_hooks" not in guard.name],
    ids=["none", "not hooks"],
)
def test_what_a_filter_drops_stays_unguarded(keep, strict):
    leaf, options = Scale(), {"guard_filter_fn": lambda guards: [keep(g) for g in guards]}
    assert not _notices_a_hook(
        torch.compile(nested(leaf), backend=Backend(), options=options), leaf
    )


def test_dynamo_logs_which_objects_became_one(strict):
    compiled = torch.compile(lambda x, a, b: x * (a is b), backend="eager")
    compiled(vec(), object(), object())
    with (
        torch._dynamo.config.patch(error_on_recompile=True),
        pytest.raises(torch._dynamo.exc.RecompileError, match=r"a is not b.*strict mode"),
    ):
        compiled(vec(), *[object()] * 2)


def test_a_deleted_model_is_freed(strict):
    model, compiled = models.mlp(), torch.compile(lambda model, x: model(x), backend="eager")
    for _ in range(2):
        model[0].register_forward_hook(add_one_hook)
    for _ in range(10):
        compiled(model, torch.ones(8))
    references = [weakref.ref(each) for each in (model, model[0].weight)]
    del model
    gc.collect()
    assert [reference() for reference in references] == [None, None]


MISSED = "stock Dynamo would have missed the change"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("forward_hook_added", "inner._forward_hooks (length): expected 0, got 1"),
        (
            "ordered_dict_move_to_end",
            "table (order): expected that at compile time, got ['b', 'a']",
        ),
        ("objects_become_aliased", "expected an object of its own, got the same object as"),
        ("abstract_base_class_registered", "issubclass(Box, Marker): expected False, got True"),
        ("imported_module_replaced", "sys.modules['plug_in_a'] (identity): expected module"),
        ("equal_tuples_become_one", "b (aliasing): expected an object of its own, got the same"),
        ("slot_is_filled_before_getattr", "has no k of its own"),
        ("truth_operator_added", "(operators): expected no new ones, got __len__"),
        ("variable_unset_under_getenv", "FLAG'] (key): expected present, got absent"),
        pytest.param(
            "method_replaced",
            "type(box).apply (invalidated)",
            marks=pytest.mark.skipif(
                torch.__version__.startswith("2.16"), reason="stock guards it"
            ),
        ),
    ],
)
def test_a_report_says_what_stock_would_have_missed(name, cause, strict, monkeypatch):
    monkeypatch.setitem(mutations.SCENARIOS, name, CASES[name])
    mutation_runner.run(name)
    miss = guardkit.misses()[-1]
    (only,) = miss.causes
    assert cause in str(only)
    assert MISSED in only.note
    assert MISSED in str(miss)


def test_a_report_does_not_say_so_where_stock_misses_too(strict):
    leaf = Scale()
    compiled = torch.compile(nested(leaf), backend="eager")
    compiled(vec())
    leaf.register_forward_hook(add_one_hook)
    compiled(vec().double())
    miss = guardkit.misses()[-1]
    assert {cause.note for cause in miss.causes} == {None, "only strict mode guards this"}


def test_the_command_line_turns_it_on(tmp_path):
    (tmp_path / "late_hook.py").write_text(
        "import torch\n"
        "layer = torch.nn.ReLU()\n"
        "compiled = torch.compile(lambda x: layer(x), backend='eager')\n"
        "compiled(torch.ones(1))\n"
        "layer.register_forward_hook(lambda module, args, output: output + 1)\n"
        "print(compiled(torch.ones(1)).item())\n"
    )
    command = [sys.executable, "-m", "guardkit", "run", "--strict", tmp_path / "late_hook.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    assert done.stdout == "2.0\n"
    assert "layer._forward_hooks" in done.stderr
    assert MISSED in done.stderr
