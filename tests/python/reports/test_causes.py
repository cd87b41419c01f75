"""A report speaks of the user's code, in the user's terms."""

import functools
import json
import threading

import pytest
import torch
from torch import nn

import guardkit
from report_support import compiled, heard

pytestmark = pytest.mark.usefixtures("reported")

X = torch.ones(2)


def only_miss(function, *calls, **options):
    run = compiled(function, **options)
    with heard() as misses:
        for arguments in calls:
            run(*arguments)
    [miss] = misses
    return miss


def passing_on(function):
    @functools.wraps(function)
    def wrapper(self, *args, **kwargs):
        return function(self, *args, **kwargs)

    return wrapper


class Encoder(nn.Module):
    @passing_on
    def forward(self, input_ids, mask):
        return input_ids * mask


class Decoder(nn.Module):
    @passing_on
    def forward(self, input_ids, mask):
        return input_ids + mask


def test_decorated_models_have_their_own_names_rows_and_arguments(tmp_path):
    with heard() as misses:
        for model in (Encoder(), Decoder()):
            for size in (2, 3):
                compiled(model, dynamic=False)(torch.ones(size), mask=torch.ones(size))
    assert [miss.name for miss in misses] == ["Encoder.forward", "Decoder.forward"]
    assert {"Encoder.forward", "Decoder.forward"} <= {f.name for f in guardkit.summary().functions}
    miss = misses[0]
    assert miss.definition.line == Encoder.forward.__wrapped__.__code__.co_firstlineno
    assert (miss.caller.file, miss.caller.text[:15]) == (__file__, "compiled(model,")
    assert [cause.name for cause in miss.causes] == ["input_ids", "mask"]
    assert "kwargs[" not in str(miss).replace("**kwargs", "")
    # The names by which stored reports are compared stay.
    assert miss.function == "passing_on.<locals>.wrapper"
    assert [cause.source for cause in miss.causes] == ["args[0]", "kwargs['mask']"]


def test_a_module_that_is_compiled_in_place_has_its_name():
    layer = nn.Sequential(nn.Linear(2, 2))
    with heard() as misses, torch._dynamo.config.patch(wrap_top_frame=True):
        layer.compile(backend="eager")
        layer(X)
        layer(torch.ones(3, 2))
    assert [(miss.name, miss.causes[0].name) for miss in misses] == [
        ("Sequential.forward", "input")
    ]


def test_a_closure_that_only_calls_a_function_keeps_its_name():
    def helper(x):
        return x + 1

    def step(*args):
        return helper(args[0])

    assert only_miss(step, [X], [X.double()]).name.endswith("step")


def test_eval_is_one_cause_and_library_frames_are_folded():
    layer = nn.TransformerEncoderLayer(4, 2, 4)
    run = compiled(lambda x: layer(x))
    run(torch.ones(2, 4))
    layer.eval()
    run(torch.ones(2, 4))
    [cause] = guardkit.misses()[-1].causes
    assert "eval()" in cause.name
    assert "layer.self_attn.training" in cause.parts
    layer.double()
    run(torch.ones(2, 4).double())
    miss = guardkit.misses()[-1]
    assert len(miss.causes) > 8
    assert len(str(miss).splitlines()) <= 20
    assert "site-packages" not in str(miss)
    assert "site-packages" in miss.causes[-1].stack[-1].file


def test_many_different_causes_are_cut_and_counted():
    keys = [chr(ord("a") + at) for at in range(26)]
    tables = ({key: key + end for key in keys} for end in "12")
    miss = only_miss(lambda x, t: x * len("".join(t.values())), *([X, each] for each in tables))
    assert (len(miss.causes), len(str(miss).splitlines())) == (26, 20)
    assert "(10 more, in Miss.causes" in str(miss)


@pytest.mark.parametrize("vary", [torch.ones, int], ids=["size", "number"])
def test_what_has_become_dynamic_is_not_blamed(vary):
    run = compiled(lambda x, n, a, b: x.sum() * n * len(a + b))
    run(X, vary(2), "a", "a")
    run(X, vary(3), "b", "b")
    run(X, vary(4), "a", "a")
    miss = guardkit.misses()[-1]
    assert (miss.nearest, {cause.source for cause in miss.causes}) == ("0/1", {"a", "b"})


def test_a_resumed_function_gives_the_break():
    def branchy(x, tag):
        if x.sum() > 0:
            return x * len(tag)

    run = compiled(branchy)
    with heard() as misses:
        run(X, "a")
        run(X, "b")
    miss = misses[-1]
    assert miss.name.endswith("branchy")
    assert miss.graph_break.frame.text == "if x.sum() > 0:"
    assert miss.caller.text == 'run(X, "b")'
    assert f"graph break at {miss.graph_break.frame.place}: Data-dependent branching" in str(miss)


def test_a_thread_that_waited_for_another_is_told_so():
    waiter = threading.current_thread()

    # The second thread's callback is held up until the first has made its entry.
    run, y = compiled(lambda x: x + 1), X.double()
    run(X)
    first = threading.Thread(target=run, args=[y])
    check = torch._dynamo.trace_rules.check

    def check_late(*args, **keywords):
        if threading.current_thread() is waiter and first.ident is None:
            first.start()
            first.join()
        return check(*args, **keywords)

    with pytest.MonkeyPatch.context() as patch, heard() as misses:
        patch.setattr(torch._dynamo.trace_rules, "check", check_late)
        run(y)
    assert "another thread was still compiling" in str(misses[-1].causes[0])


def test_the_backend_or_option_that_differs_is_named():
    def root(x):
        return x.sqrt()

    with heard() as misses:
        for options in ({}, {"dynamic": True}, {"dynamic": True, "backend": "aot_eager"}):
            compiled(root, **options)(X)
    assert [str(miss.causes[0]) for miss in misses] == [
        "torch.compile (options): expected dynamic=None, got dynamic=True",
        "torch.compile (backend): expected backend='eager', got backend='aot_eager'",
    ]


def test_a_setting_reads_as_it_is_set_and_is_stored_as_before(monkeypatch, tmp_path):
    run = compiled(lambda x: x + 1)
    run(X)
    name = "allow_fp16_reduced_precision_reduction"
    monkeypatch.setattr(torch.backends.cuda.matmul, name, False)
    run(X)
    [cause] = guardkit.misses()[-1].causes
    assert str(cause) == f"torch.backends.cuda.matmul.{name}: expected True, got False"
    guardkit.save_report(tmp_path / "out.json")
    guards = json.loads((tmp_path / "out.json").read_text())["compilations"][-1]["guards"]
    assert {each["source"]: each["expected"] for each in guards}["allow_fp16_reduce"] == "1"


class Scaled(torch.Tensor):
    @staticmethod
    def __new__(cls, inner, step):
        return torch.Tensor._make_wrapper_subclass(cls, inner.shape, dtype=inner.dtype)

    def __init__(self, inner, step):
        self.inner, self.step = inner, step

    def __repr__(self):
        return "Scaled"

    def __tensor_flatten__(self):
        return ["inner"], {"step": self.step}

    @staticmethod
    def __tensor_unflatten__(parts, facts, size, stride):
        return Scaled(parts["inner"], facts["step"])

    @classmethod
    def __torch_dispatch__(cls, op, kinds, args=(), kwargs=None):
        return Scaled(op(args[0].inner, *args[1:], **(kwargs or {})), args[0].step)


def made_in_inference_mode():
    with torch.inference_mode():
        return torch.ones(2)


COMPLEX = torch.ones(2, dtype=torch.complex64)


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        (COMPLEX, COMPLEX.conj(), "x (is_conj()): expected False, got True"),
        (X, made_in_inference_mode(), "got one made under inference_mode"),
        (X, X.to_sparse(), "x (layout): expected torch.strided, got torch.sparse_coo"),
        (Scaled(X, 0.375), Scaled(X, 0.625), "expected {'step': 0.375}, got {'step': 0.625}"),
    ],
    ids=["conjugate", "inference", "sparse", "subclass"],
)
def test_a_tensor_of_another_kind_is_described(old, new, text):
    assert text in str(only_miss(lambda x: x * 2, [old], [new]).causes[0])


def test_a_builtin_method_has_its_name():
    guardkit.enable(strict=True)
    miss = only_miss(lambda x, f: f(x), [X, torch.Tensor.sin], [X, torch.Tensor.cos])
    assert "method TensorBase.sin, got method TensorBase.cos" in str(miss)


def test_what_both_dynamo_and_strict_mode_guard_is_one_cause():
    class Shift:
        def __call__(self, x):
            return x + 3

        def other(self, x):
            return x

    guardkit.enable(strict=True)
    shift = Shift()
    run = compiled(lambda x: shift.other(x) + shift(x))
    run(X)
    Shift.__call__.__code__ = (lambda self, x: x * 50).__code__
    run(X)
    topics = [cause.topic for cause in guardkit.misses()[-1].causes]
    assert len(topics) == len(set(topics))


def test_stock_is_not_said_to_miss_a_change_to_an_input_of_the_graph():
    class Base:
        heat = 2.0

    class Knobs(Base):
        pass

    def result_after_shadowing():
        torch._dynamo.reset()
        run = compiled(lambda x: x / Knobs.heat)
        for Base.heat in (2.0, 4.0):  # After this, some versions make the number an input.
            run(X)
        Knobs.heat = 16.0
        result = run(X)[0]
        del Knobs.heat
        return result

    guardkit.enable(strict=True)
    assert result_after_shadowing() == 1 / 16
    guardkit.disable()
    if result_after_shadowing() != 1 / 16:
        pytest.skip("this PyTorch makes inherited class data a constant, and does miss it")
    assert "would have missed" not in str(guardkit.misses()[-1])
