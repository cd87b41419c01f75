import contextlib
import gc
import io
import logging
import subprocess
import sys
import types
import weakref

import pytest
import torch

import guardkit
import models
from harness import Backend, cache_entries, run_python

X = torch.ones(3)


def scaler(backend="eager", **options):
    """A compiled function with a cache of its own, and the settings that it reads."""
    settings = types.SimpleNamespace(name="a")

    def scale(x):
        return x * len(settings.name)

    function = types.FunctionType(scale.__code__.replace(), globals(), closure=scale.__closure__)
    return torch.compile(function, backend=backend, **options), settings


def test_enabling_affects_later_compilations_only(totals):
    before, _ = scaler()
    before(X)
    guardkit.enable()
    guardkit.enable()
    during, _ = scaler()
    during(X)
    guardkit.disable()
    guardkit.disable()
    after, _ = scaler()
    for function in (before, after, after):
        function(X)
    assert (totals["entries"], totals["witness_hits"] + totals["plan_runs"]) == (1, 0)
    during(X)
    assert totals["plan_runs"] == 1


def test_stats_count_checks_and_survive_a_reset(totals):
    guardkit.enable()
    function, settings = scaler()
    for _ in range(10):
        function(X)
    assert (totals["witness_hits"], totals["plan_runs"], totals["misses"]) == (8, 1, 0)
    settings.name = "bb"
    assert function(X)[0] == 2
    guardkit.disable()
    torch._dynamo.reset()
    assert (totals["entries"], totals["plan_runs"], totals["misses"]) == (2, 2, 1)


def test_a_change_of_ambient_state_is_a_miss(totals):
    guardkit.enable()
    function, _ = scaler()
    function(X)
    with torch.no_grad():
        function(X)
    assert (totals["entries"], totals["misses"]) == (2, 1)


def make_dynamo_miss(function):
    (entry,) = (
        e for e in cache_entries(function.__wrapped__) if hasattr(e.guard_manager, "checker")
    )
    entry.guard_manager.root.add_lambda_guard(lambda _: False, ["planted()"], None)


def test_a_disagreement_reaches_the_caller(verified):
    function, _ = scaler()
    function(X)
    make_dynamo_miss(function)
    with pytest.raises(guardkit.DisagreementError, match="planted"):
        function(X)
    assert scaler()[0](X)[0] == 1


def test_a_disagreement_is_raised_although_another_entry_matches(totals):
    backend, refusals = Backend(), [True]
    function, _ = scaler(backend)
    function(X)
    (stock,) = cache_entries(function.__wrapped__)
    stock.guard_manager.root.add_lambda_guard(lambda _: not refusals, ["refused()"], None)
    guardkit.enable(verify=True)
    function(X)
    refusals.clear()
    make_dynamo_miss(function)
    with pytest.raises(guardkit.DisagreementError):
        function(X)
    assert backend.graphs == 2


@pytest.mark.parametrize("stance", ["default", "eager_on_recompile"])
def test_a_disagreement_is_raised_where_nothing_is_compiled(verified, stance):
    with torch._dynamo.config.patch(recompile_limit=1):
        function, settings = scaler()
        function(X)
        settings.name = "bb"
        function(X)
        settings.name = "a"
        make_dynamo_miss(function)
        with torch.compiler.set_stance(stance), pytest.raises(guardkit.DisagreementError):
            function(X)


def test_a_disagreement_between_evaluators_names_the_guard(totals):
    guardkit.enable()

    class Flickering:
        def __init__(self):
            self.reads = None

        def __getattr__(self, name):
            if name != "scale":
                raise AttributeError(name)
            return "a" if self.reads is None else next(self.reads)

    trace = guardkit._guards.Trace()
    box = Flickering()
    source = trace.source(
        trace.source(None, "constant", (box,), "box"), "attribute", ("scale",), "{}.scale"
    )
    trace.guard([source], "equals", ("a", None), None)
    box.reads = iter("aab")
    with pytest.raises(guardkit.DisagreementError, match=r"equals of box\.scale"):
        trace.finish(False, True)({})


def test_entries_keep_their_mode(totals):
    guardkit.enable()
    function, _ = scaler()
    function(X)
    guardkit.enable(verify=True)
    make_dynamo_miss(function)
    assert function(X)[0] == 1
    assert totals["entries"] == 1


@contextlib.contextmanager
def logged(**artifacts):
    stream = io.StringIO()
    handler = logging.StreamHandler(stream)
    torch._logging.set_logs(**artifacts)
    logging.getLogger("torch._dynamo").addHandler(handler)
    try:
        yield stream
    finally:
        logging.getLogger("torch._dynamo").removeHandler(handler)
        torch._logging.set_logs()


def test_logs_show_the_tree_and_the_reason(enabled):
    with logged(guards=True, recompiles=True) as log:
        function, settings = scaler()
        function(X)
        settings.name = "bb"
        function(X)
    assert "TENSOR_MATCH" in log.getvalue()
    assert "0/0: settings.name == 'a'" in log.getvalue()
    assert "TENSOR_MATCH" in str(cache_entries(function.__wrapped__)[0].guard_manager)


def test_error_on_recompile_gives_the_reason(enabled):
    function, settings = scaler()
    function(X)
    settings.name = "bb"
    with (
        torch._dynamo.config.patch(error_on_recompile=True),
        pytest.raises(torch._dynamo.exc.RecompileError, match=r"settings\.name == 'a'"),
    ):
        function(X)


def test_a_guard_filter_drops_what_it_says(enabled):
    def keep_all_but_settings(guards):
        return ["settings" not in guard.name for guard in guards]

    function, settings = scaler(Backend(), options={"guard_filter_fn": keep_all_but_settings})
    function(X)
    settings.name = "bb"
    assert function(X)[0] == 1
    assert function(X.double())[0] == 2


def test_stances(enabled):
    function, settings = scaler()
    function(X)
    settings.name = "bb"
    with torch.compiler.set_stance("fail_on_recompile"), pytest.raises(RuntimeError, match="name"):
        function(X)
    for stance in ("eager_on_recompile", "force_eager"):
        with torch.compiler.set_stance(stance):
            assert function(X)[0] == 2
    assert enabled["entries"] == 1


def test_skipping_guards_still_tells_entries_apart(enabled):
    function, settings = scaler()
    for settings.name in ("a", "bb", "ccc"):
        function(X)
    with torch.compiler.set_stance(skip_guard_eval_unsafe=True):
        for settings.name in ("bb", "a", "ccc", "a"):
            assert function(X)[0] == len(settings.name)


def freed_at_once(enabled):
    """Whether the parts of a model go as soon as it is deleted."""
    torch._dynamo.reset()
    guardkit.enable() if enabled else guardkit.disable()
    function = torch.compile(lambda model, x: model(x), backend="eager")
    function(models.mlp(), torch.ones(8))
    gc.collect()
    model = models.mlp()
    for _ in range(10):
        function(model, torch.ones(8))
    parts = [weakref.ref(model[0]), weakref.ref(model[0].weight)]
    del model
    return [part() is None for part in parts]


def test_a_deleted_model_is_freed_at_once(totals):
    assert freed_at_once(True) == freed_at_once(False) == [True, True]


def test_the_model_that_was_traced_is_freed(enabled):
    model = models.mlp()
    compiled = torch.compile(model, backend="eager")
    for _ in range(10):
        compiled(torch.ones(8))
    weight = weakref.ref(model[0].weight)
    del model, compiled
    gc.collect()
    assert weight() is None


def test_a_further_entry_shares_what_it_has_in_common_with_the_first(totals):
    model = torch.nn.Sequential(*(torch.nn.Linear(2, 2) for _ in range(16)))
    compiled = torch.compile(lambda x: model(x), backend="eager", dynamic=False)
    guardkit.enable()
    sizes = []
    for batches in ((), (2,), (2, 3)):
        for batch in batches * 4:
            compiled(torch.ones(batch, 2))
        gc.collect()
        sizes.append(guardkit._guards.allocated_bytes())
    assert sizes[2] - sizes[1] < 0.65 * (sizes[1] - sizes[0])

    model[7].weight.requires_grad = False
    with torch._dynamo.config.patch(error_on_recompile=True):
        for batch in (2, 3):
            with pytest.raises(torch._dynamo.exc.RecompileError):
                compiled(torch.ones(batch, 2))


def test_a_further_entry_registers_the_very_guards_of_the_first(totals, monkeypatch):
    model = torch.nn.Sequential(*(torch.nn.Linear(2, 2) for _ in range(4)))
    compiled = torch.compile(lambda x: model(x), backend="eager", dynamic=False)
    guardkit.enable()
    first, second = set(), set()
    for batch, addresses in ((2, first), (3, second)):
        monkeypatch.setattr("guardkit._dynamo_reports.notes.guard_added", addresses.add)
        compiled(torch.ones(batch, 2))
    assert len(first & second) > len(second) / 2


def test_memory_stays_flat_over_compilations_and_resets(totals):
    guardkit.enable()
    settings = types.SimpleNamespace(names=[f"name{i}" for i in range(8)])

    def one_round():
        function = torch.compile(lambda x: x * len("".join(settings.names)), backend="eager")
        for _ in range(4):
            function(X)
        torch._dynamo.reset()

    def held():
        gc.collect()
        return guardkit._guards.allocated_bytes(), sum(
            "guardkit" in repr(type(each)) for each in gc.get_objects()
        )

    for _ in range(3):
        one_round()
    readings = [held()]
    for _ in range(8):
        for _ in range(25):
            one_round()
        readings.append(held())
    # A table of interned items may double once, whenever addresses happen to collide in it.
    assert len(set(readings)) <= 2
    assert readings[-1][1] == readings[0][1]
    assert totals["entries"] == 203


def test_an_entry_that_outlives_the_modules_of_guardkit_ends_quietly(tmp_path):
    """At exit, Python empties the modules that are still alive, the latest imports first."""
    (tmp_path / "early.py").write_text("def add(x):\n    return x + 1\n")
    done = run_python(
        """
        import sys, types, early, torch, guardkit
        guardkit.enable()
        early.code = early.add.__code__.replace()
        compiled = torch.compile(types.FunctionType(early.code, vars(early)), backend="eager")
        for _ in range(4):
            compiled(torch.ones(2))
        del compiled
        assert guardkit.stats()["entries"] == 1
        sys.survivors = list(sys.modules.values())
        """,
        cwd=tmp_path,
    )
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("sabotage", "cause"),
    [
        ("torch.__version__ = '2.3.0'", "older than 2.11"),
        ("sysconfig.get_config_vars()['Py_GIL_DISABLED'] = 1", "free-threaded"),
        ("torch.Tensor.storage_offset = lambda self: 99", "misread"),
        (
            "m=torch._dynamo.guards.CheckFunctionManager; "
            "m.__init__=lambda *a, f=m.__init__, **k: f(*a, **k)",
            "does not take output_graph",
        ),
    ],
)
def test_what_cannot_be_served_gets_one_warning(sabotage, cause):
    done = run_python(f"""
        import sysconfig, warnings, torch, torch._dynamo, guardkit
        warnings.simplefilter("always", RuntimeWarning)
        {sabotage}
        guardkit.enable()
        guardkit.enable(verify=True)
        sysconfig.get_config_vars()["Py_GIL_DISABLED"] = 0  # Or older Dynamo refuses too.
        assert torch.compile(lambda x: x + 1, backend="eager")(torch.ones(1)) == 2
        assert guardkit.stats()["entries"] == 0
    """)
    assert done.stderr.count("guardkit leaves all guards to Dynamo") == 1
    assert cause in done.stderr


def test_a_new_argument_of_a_hooked_method_is_passed_on():
    run_python("""
        import gc, torch, guardkit
        from torch._dynamo.guards import CheckFunctionManager
        names, seen = {"id_ref", "invalidate", "compile_check_fn"}, set()

        def replace(wrap):
            for name in names:
                setattr(CheckFunctionManager, name, wrap(getattr(CheckFunctionManager, name), name))

        replace(lambda method, _: lambda *a, novel, **k: seen.add(novel) or method(*a, **k))
        guardkit.enable(strict=True)
        replace(lambda method, name: lambda *a, **k: method(*a, novel=name, **k))
        function = torch.compile(lambda x, kind: x + kind.step, backend="eager")
        for step in (1, 2):
            assert function(torch.zeros(1), type("Kind", (), {"step": step})) == step
            gc.collect()
        assert (seen, guardkit.stats()["entries"]) == (names, 2), seen
    """)


def test_the_self_test_ignores_the_modes_of_the_caller():
    run_python("""
        import warnings, torch, guardkit
        warnings.simplefilter("error", RuntimeWarning)
        torch.set_default_dtype(torch.bfloat16)
        with torch.inference_mode(), torch.device("meta"):
            guardkit.enable()
        torch.compile(lambda x: x + 1, backend="eager")(torch.ones(1))
        assert guardkit.stats()["entries"] == 1
    """)


def test_only_an_explicit_call_ends_the_strict_mode_that_run_began(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys\n"
        "from guardkit import disable, enable, stats\n"
        "for call in sys.argv[1:]: eval(call); print(int(stats()['features']['strict']), end='')"
    )
    calls = ["enable()", "enable(verify=True)", "enable(strict=False)", "enable()"]
    calls += ["enable(strict=True)", "enable()", "disable()", "enable()"]
    command = [sys.executable, "-m", "guardkit", "run", "--strict", script, *calls]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.stdout, "Warning" in done.stderr) == ("11001100", False), done.stderr
