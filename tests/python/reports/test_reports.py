"""What guardkit.misses() and guardkit.summary() say."""

import gc
import runpy
import weakref

import pytest
import torch
from torch import nn

import guardkit
from guardkit._dynamo import tree
from guardkit._dynamo_reports import notes
from guardkit.reports import Frame
from mutations import collect_classes
from report_support import compiled

pytestmark = pytest.mark.usefixtures("reported")


def miss_between(function, first, second, **options):
    """The one miss that comes of calling `function` with each list of arguments."""
    before = guardkit.misses()
    run = compiled(function, **options)
    run(*first)
    assert guardkit.misses() == before
    run(*second)
    assert guardkit.misses()[-1] not in before
    return guardkit.misses()[-1]


def summary_of(function):
    [found] = [
        each for each in guardkit.summary().functions if each.function == function.__qualname__
    ]
    return found


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = 1.0

    def forward(self, x):
        return x * self.scale


class Model(nn.Module):
    def __init__(self, count):
        super().__init__()
        self.layers = nn.ModuleList(Layer() for _ in range(count))

    def forward(self, x):
        for layer in self.layers:
            x = layer(x)
        return x


def test_one_report_gives_every_cause_and_the_diff():
    model = Model(32)
    run = compiled(model, dynamic=False)
    run(torch.ones(4, 2))
    for layer in model.layers:
        layer.scale = 2.0
    with torch.no_grad():
        run(torch.ones(5, 2, dtype=torch.float64))
    miss = guardkit.misses()[-1]
    assert (miss.function, miss.compile_id, miss.nearest) == ("Model.forward", "0/1", "0/0")
    assert [str(cause) for cause in miss.causes] == [
        "x (dtype): expected torch.float32, got torch.float64",
        "x (shape): expected [4, 2], got [5, 2]",
        "grad mode: expected enabled, got disabled",
        "self.layers[*].scale: expected 1.0, got 2.0 [32 times]",
    ]
    assert "torch._dynamo.maybe_mark_dynamic(x, 0)" in miss.causes[1].remedy
    assert "make it a tensor" in miss.causes[3].remedy
    assert [frame.text for frame in miss.causes[3].stack] == [
        "x = layer(x)",
        "return x * self.scale",
    ]
    assert miss.causes[3].stack[-1].file == __file__
    assert [(each.pattern, each.count) for each in miss.changes] == [
        ("grad mode", 1),
        ("self.layers[*].scale", 32),
        ("x", 1),
    ]
    assert "0 added, 0 dropped, 34 changed" in str(miss)
    assert "  4. self.layers[0].scale: expected 1.0, got 2.0 [32 times" in str(miss)


def test_the_nearest_entry_is_explained_whatever_was_used_last():
    run = compiled(lambda x, a, b, c: x * len(a + b + c))
    for words in ("aaa", "bbb", "ccc", "aaa", "bbz"):
        run(torch.ones(1), *words)
    miss = guardkit.misses()[-1]
    assert (miss.nearest, miss.entries) == ("0/1", 3)
    assert [str(cause) for cause in miss.causes] == ["c: expected 'b', got 'z'"]


def test_of_entries_with_as_many_causes_the_one_that_hides_least_is_nearest():
    run = compiled(lambda x, words: x * len(words[0] + words[1]))
    for words in (["a", "b"], ("a", "b"), ["a", "z"]):
        run(torch.ones(1), words)
    miss = guardkit.misses()[-1]
    assert [str(cause) for cause in miss.causes] == ["words[1]: expected 'b', got 'z'"]


def test_a_shape_guard_has_the_line_that_branched(tmp_path):
    file = tmp_path / "my model.py"
    file.write_text("def f(x):\n y = x + 1\n if y.shape[0] > 4:  # long\n  return y\n return x")
    function = runpy.run_path(str(file), run_name=__name__)["f"]
    [cause] = miss_between(function, [torch.ones(8)], [torch.ones(3)], dynamic=True).causes
    assert cause.stack[-1] == Frame(str(file), 3, "f", "if y.shape[0] > 4:  # long")


def test_inference_mode_is_named_once_for_all_tensors():
    model = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
    run = compiled(lambda x: model(x))
    with torch.no_grad():
        run(torch.ones(2))
    with torch.inference_mode():
        run(torch.ones(2))
    assert [str(cause) for cause in guardkit.misses()[-1].causes] == [
        "inference mode: expected disabled, got enabled"
    ]


def test_strides_are_named_where_the_shape_fits():
    [cause] = miss_between(torch.sin, [torch.ones(2, 3)], [torch.ones(3, 2).t()]).causes
    assert (cause.aspect, cause.expected, cause.actual) == ("strides", "[3, 1]", "[1, 2]")


@pytest.mark.parametrize(
    ("other", "aspects"),
    [(torch.ones(4, 5).t(), ["shape", "strides"]), (torch.ones(3, 5), ["shape"])],
)
def test_another_memory_layout_is_named_beside_the_shape(other, aspects):
    causes = miss_between(torch.sin, [torch.ones(3, 4)], [other]).causes
    assert [cause.aspect for cause in causes] == aspects


def test_long_values_that_begin_alike_are_a_change():
    texts = ([torch.ones(1), "a" * 200 + end] for end in "bc")
    [change] = miss_between(lambda x, text: x * len(text), *texts).changes
    assert change.source == "text"
    assert change.before != change.after


def make_settings():
    class Settings:
        k = 2

    return Settings()


def make_function():
    scope = {}
    exec("def double(x): return x * 2", scope)
    return scope["double"]


@pytest.mark.parametrize("is_kept", [True, False])
@pytest.mark.parametrize(
    ("function", "make", "name"),
    [
        (lambda x, s: x * s.k, make_settings, "class make_settings.<locals>.Settings"),
        (lambda x, f: f(x), make_function, "function double"),
    ],
)
def test_a_redefinition_is_named_with_its_remedy(function, make, name, is_kept):
    run, first = compiled(function), make()
    run(torch.ones(1), first)
    if not is_kept:
        del first
        gc.collect()
    run(torch.ones(1), make())
    [cause] = guardkit.misses()[-1].causes
    assert name in cause.actual
    assert "is redefined on every call" in cause.remedy
    assert cause.stack


def test_an_invalidated_entry_has_its_diff_and_keeps_nothing_alive():
    run, settings = compiled(lambda x, s, name: x * s.k * len(name)), make_settings()
    run(torch.ones(1), settings, "a")
    reference = weakref.ref(type(settings))
    del settings
    collect_classes()
    assert reference() is None
    run(torch.ones(1), make_settings(), "b")
    miss = guardkit.misses()[-1]
    assert [cause.aspect for cause in miss.causes] == ["invalidated"]
    assert [(each.source, each.before, each.after) for each in miss.changes] == [
        ("name", "'a'", "'b'")
    ]


def test_every_global_setting_that_changed_is_named():
    def function(x):
        return x + 1

    compiled(function)(x := torch.ones(1))
    hooks = [torch.fx.symbolic_trace(lambda t: t + 0) for _ in range(2)]
    with torch.autograd.graph.saved_tensors_hooks(*hooks), torch.device("meta"), torch.no_grad():
        compiled(function)(x)
    text = str(guardkit.misses()[-1])
    for cause in ("grad mode: ", "default device meta", "top_saved_tensors_hooks"):
        assert cause in text.partition("Guards after")[0]
    assert "ambient" not in text


def test_a_guard_that_only_dynamo_can_check_is_given_in_its_words():
    def function(x, items):
        return x * next(items)

    [cause] = miss_between(
        function, [torch.ones(1), iter((1, 2))], [torch.ones(1), iter((1,))]
    ).causes
    assert (cause.source, cause.aspect) == ("items", "condition")
    assert "tuple_iterator_len(items) == 2" in cause.expected


def test_another_backend_is_a_cause():
    def function(x):
        return x + 1

    for backend in ("eager", lambda graph, _: graph.forward):
        torch.compile(function, backend=backend)(torch.ones(1))
    [cause] = guardkit.misses()[-1].causes
    assert cause.aspect == "backend"


def test_an_entry_that_dynamo_checks_has_its_first_failure(monkeypatch):
    def refuse(_):
        raise tree.UntranslatableError("a test said so")

    def function(x, k):
        return x * len(k)

    monkeypatch.setattr(tree.Tree, "audit", refuse)
    [cause] = miss_between(function, [torch.ones(1), "a"], [torch.ones(1), "b"]).causes
    assert cause.actual == "the first to fail is k == 'a'"
    assert "Left to Dynamo: a test said so" in str(summary_of(function))


def test_a_strict_guard_says_that_stock_lacks_it():
    with notes.strict():
        miss = miss_between(lambda x, k: x * len(k), [torch.ones(1), "a"], [torch.ones(1), "b"])
    assert "stock Dynamo would have missed" in miss.causes[0].note


def test_no_object_is_kept_alive():
    model, x = Model(2), torch.ones(3)
    miss_between(lambda m, x: m(x), [Model(1), torch.ones(2)], [model, x])
    references = [weakref.ref(model), weakref.ref(x)]
    del model, x
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_a_hostile_or_huge_value_does_no_harm():
    class Hostile:
        def __init__(self):
            self.text, self.me = "\x1b[2J" * 10_000, self

        def __repr__(self):
            raise SystemExit

    miss = miss_between(
        lambda x, k: x * (k is None), [torch.ones(1), None], [torch.ones(1), Hostile()]
    )
    assert "Hostile(text='\\x1b[2J" in miss.causes[0].actual
    assert "\x1b" not in str(miss)
    assert len(miss.causes[0].actual) < 300


@pytest.mark.parametrize(
    "key",
    [20240131235959, 140038403178064, "20240131235959", "0xdeadbeef", "___k", "L['k']", "it's"],
)
def test_a_key_is_given_as_it_is(key):
    first, second = ([torch.ones(1), {key: text}] for text in "ab")
    [cause] = miss_between(lambda x, table: x * len(table[key]), first, second).causes
    assert cause.source == f"table[{key!r}]"


def test_a_module_of_pytorch_has_the_names_of_its_own_forward():
    layer = nn.Bilinear(2, 2, 2)
    run = compiled(layer, dynamic=False)
    run(torch.ones(3, 2), input2=torch.ones(3, 2))
    layer.bias.requires_grad_(False)
    run(torch.ones(4, 2), input2=torch.ones(4, 2))
    miss = guardkit.misses()[-1]
    assert {each.source for each in miss.causes} == {"input1", "input2", "self.bias"}
    assert {each.source for each in miss.changes} == {"input1", "input2", "self.bias"}
    assert "mark_dynamic(input1, 0)" in str(miss)


def test_a_variable_of_a_closure_has_its_name():
    def scaling(settings):
        inner = lambda x: x * len(settings["name"])
        return lambda module, args, output: inner(output)

    layer, settings = Layer(), {"name": "a"}
    for each in ({"name": ""}, settings):
        layer.register_forward_hook(scaling(each))
    run = compiled(lambda x: layer(x))
    run(torch.ones(1))
    settings["name"] = "b"
    run(torch.ones(1))
    [cause] = guardkit.misses()[-1].causes
    path = ".<closure>.inner.<closure>.settings['name']"
    assert cause.source == f"list(layer._forward_hooks.values())[1]{path}"


def test_the_list_is_bounded_and_a_refused_recompile_is_in_it():
    run = compiled(lambda x, k: x * len(k))
    run(torch.ones(1), "")
    with torch._dynamo.config.patch(error_on_recompile=True):
        for index in range(110):
            with pytest.raises(torch._dynamo.exc.RecompileError):
                run(torch.ones(1), str(index))
    assert [miss.causes[0].actual for miss in guardkit.misses()] == [
        f"'{index}'" for index in range(10, 110)
    ]


def test_the_summary_counts_ranks_and_survives_a_reset():
    def step(x, name, rare):
        return x * len(name + rare)

    run = compiled(step)
    with torch._dynamo.config.patch(recompile_limit=3):
        for name, rare in ("aa", "aa", "aa", "ba", "ba", "cb", "db"):
            run(torch.ones(1), name, rare)
    live = summary_of(step)
    torch._dynamo.reset()
    assert summary_of(step) == live
    assert (live.entries, live.hits, live.misses, live.limit) == (3, 3, 3, "recompile_limit")
    assert [(cost.cause.source, cost.misses) for cost in live.causes] == [("name", 3), ("rare", 1)]
    recompiles = sum(miss.seconds for miss in guardkit.misses()[-3:])
    assert sum(cost.seconds for cost in live.causes) == pytest.approx(recompiles)
    assert "3 entries, 3 hits, 3 misses" in str(guardkit.summary())
    assert "It reached recompile_limit" in str(guardkit.misses()[-1])


def test_a_value_that_is_passed_on_to_star_arguments_has_their_name():
    class Spread(nn.Module):
        def forward(self, first, *rest, scale, **options):
            return first + rest[0] * len(scale + options["unit"])

    wrapper = torch._dynamo.external_utils.wrap_inline(Spread())
    run = compiled(wrapper, dynamic=False)
    run(torch.ones(1), torch.ones(1), scale="a", unit="a")
    run(torch.ones(1), torch.ones(2), scale="b", unit="b")
    sources = {cause.source for cause in guardkit.misses()[-1].causes}
    assert sources == {"rest[0]", "scale", "options['unit']"}


@pytest.mark.filterwarnings("ignore:Dynamo does not know how to trace")
def test_an_entry_may_be_invalidated_while_a_compiled_function_runs():
    run, held = compiled(lambda x, s: x * s.k), [make_settings()]
    run(torch.ones(1), held[0])

    def free(x):
        held.clear()
        gc.collect()
        return x + 1

    compiled(free)(torch.ones(1))
    run(torch.ones(1), make_settings())
    assert guardkit.misses()[-1].changes == ()
    assert not [each for each in guardkit.summary().functions if "_reports/" in each.file]
