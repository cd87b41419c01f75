"""How a dispatcher is called: binding, limits and errors."""

import copy
import functools
import gc
import inspect
import pickle
import random
import subprocess
import sys

import pytest

from guardkit import jit
from jit_support import Probe, Thing, echo, giving, tier  # noqa: F401


def random_function(rng):
    """It returns its locals."""
    positional = [f"p{i}" for i in range(rng.randrange(4))]
    optional = rng.randrange(len(positional) + 1)
    parts = ["trace"] + [
        f"{name}='{name}'" if at >= optional else name for at, name in enumerate(positional)
    ]
    if rng.random() < 0.5:
        parts.insert(rng.randrange(1, len(parts) + 1), "/")
    named = [rng.choice([f"k{i}", f"k{i}='k{i}'"]) for i in range(rng.randrange(3))]
    parts += ["*rest"] if rng.random() < 0.4 else ["*"] * bool(named)
    parts += named + ["**extra"] * (rng.random() < 0.4)
    scope = {}
    exec(f"def function({', '.join(parts)}): return finish(locals())", scope)
    return scope["function"], scope


@pytest.mark.parametrize("indirectly", [False, True])
def test_arguments_bind_as_python_binds_them(indirectly):
    rng = random.Random(indirectly)
    outcomes = set()

    def finish(bound):
        trace = bound.pop("trace")
        if trace is not None:
            bound = {name: trace.arg(name).constant() for name in bound}
        return lambda *args, **keywords: (bound, args, keywords)

    for _ in range(60):
        function, scope = random_function(rng)
        scope["finish"] = finish
        dispatcher = jit.Dispatcher(functools.partial(function) if indirectly else function, 64)
        for _ in range(20):
            args = tuple(rng.randrange(2) for _ in range(rng.randrange(5)))
            names = rng.sample(["trace", "p0", "p1", "p2", "k0", "k1", "z"], rng.randrange(3))
            keywords = {"".join(list(name)): rng.randrange(2) for name in names}  # Not interned.
            try:
                expected = function(None, *args, **keywords)(*args, **keywords)
            except TypeError:
                outcomes.add("refused")
                with pytest.raises(TypeError):
                    dispatcher(*args, **keywords)
            else:
                outcomes.add("bound")
                assert [dispatcher(*args, **keywords) for _ in range(2)] == [expected] * 2
    assert outcomes == {"refused", "bound"}


def test_one_entry_serves_every_way_to_pass_a_value_and_follows_the_defaults():
    builds = []

    def build(trace, a, b=2, *, c=3):
        builds.append([trace.arg(name).constant() for name in "abc"])
        return echo

    dispatcher = jit.Dispatcher(build)
    assert dispatcher(1) == ((1,), {})
    assert dispatcher(1, 2, c=3) == ((1, 2), {"c": 3})
    assert dispatcher(b=2, a=1) == ((), {"b": 2, "a": 1})
    build.__defaults__ = (4,)
    dispatcher(1)
    build.__kwdefaults__["c"] = 5
    dispatcher(1)
    assert builds == [[1, 2, 3], [1, 4, 3], [1, 4, 5]]
    with pytest.raises(TypeError, match=r"build\(\): missing a required argument: 'a'"):
        dispatcher()


def test_more_parameters_than_fit_on_the_stack():
    scope = {}
    names = ", ".join(f"p{i}=0" for i in range(200))
    body = "value = trace.arg('p199').constant(); return lambda **_: value"
    exec(f"def build(trace, {names}): {body}", scope)
    dispatcher = jit.Dispatcher(scope["build"])
    assert [dispatcher(), dispatcher(p199=1), dispatcher()] == [0, 1, 0]


def test_replacing_the_code_of_build_drops_the_entries():
    def build(trace, a, b):
        return giving(trace.arg("b").constant())

    def reloaded(trace, b):
        return giving(-trace.arg("b").constant())

    dispatcher = jit.Dispatcher(build)
    assert dispatcher(1, 2) == 2
    build.__code__ = reloaded.__code__
    assert (dispatcher(2), dispatcher.entries) == (-2, 1)


def test_build_may_be_any_callable():
    class Compiler:
        def __call__(self, trace, n=1):
            return giving(trace.arg("n").constant())

    @functools.wraps(Compiler().__call__)
    def decorated(*args, **keywords):
        return Compiler()(*args, **keywords)

    for build in (Compiler(), Compiler().__call__, decorated):
        dispatcher = jit.Dispatcher(build)
        assert [dispatcher(), dispatcher(2), dispatcher(n=1), dispatcher.entries] == [1, 2, 1, 2]
    with pytest.raises(TypeError, match="the trace as its first argument"):
        jit.Dispatcher(lambda: None)


def test_wraps_gives_the_parameters_and_the_name():
    def area(width, height=2):
        """Of a rectangle."""

    def build(trace, *args, **keywords):
        return giving(trace.arg("height").constant())

    dispatcher = jit.Dispatcher(build, wraps=area)
    assert [dispatcher(1), dispatcher(1, 3), dispatcher(5, height=2)] == [2, 3, 2]
    assert (dispatcher.entries, dispatcher.__name__, dispatcher.__doc__) == (
        2,
        "area",
        area.__doc__,
    )
    assert inspect.signature(dispatcher) == inspect.signature(area)


def test_as_a_method():
    class Layer:
        def __init__(self, scale):
            self.scale = scale

        @jit.Dispatcher
        def forward(trace, self, x):
            scale = trace.arg("self").attr("scale").constant()
            return lambda self, x: scale * x

    two, three = Layer(2), Layer(3)
    assert [two.forward(5), three.forward(x=5), Layer.forward(Layer(2), 1)] == [10, 15, 2]
    assert Layer.forward.entries == 2


@jit.Dispatcher
def named(trace):
    return echo


def test_it_is_pickled_by_name_and_not_copied():
    assert pickle.loads(pickle.dumps(named)) is copy.deepcopy([named])[0] is named


def test_recursion_in_the_target_and_in_build():
    @jit.Dispatcher
    def factorial(trace, n):
        if trace.guard(trace.arg("n") == 0):
            return lambda n: 1
        return lambda n: n * factorial(n - 1)

    @functools.partial(jit.Dispatcher, limit=32)
    def fibonacci(trace, n):
        n = trace.arg("n").constant()
        value = n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
        return lambda n: value

    @jit.Dispatcher
    def endless(trace):
        return endless

    assert (factorial(10), factorial.entries) == (3628800, 2)
    assert (fibonacci(20), fibonacci.entries) == (6765, 21)
    with pytest.raises(RecursionError):
        endless()


def test_a_hit_runs_no_python_but_the_target():
    settings = {"gain": 2.0, "mode": "fast"}

    @jit.Dispatcher
    def kernel(trace, config, shape, n=8):
        trace.arg("config").attr("scale").constant()
        trace.arg("shape").constant()
        trace.arg("shape").length()
        trace.arg("config").identity()
        trace.root(settings, "settings").item("gain").constant()
        trace.guard((trace.arg("n") % 8 == 0) & (trace.arg("n") < 2**63))
        trace.guard(trace.root(settings, "settings").item("mode") == "fast")
        return echo

    config, called = Thing(scale=3), []
    kernel(config, (1, "a", b"b", [None]))
    gc.disable()
    sys.setprofile(lambda frame, event, _: event == "call" and called.append(frame.f_code))
    try:
        for _ in range(10):
            kernel(config, shape=(1, "a", b"b", [None]))
    finally:
        sys.setprofile(None)
        gc.enable()
    assert called == [echo.__code__] * 10


def test_an_error_in_build_reaches_the_caller_and_adds_no_entry():
    @functools.partial(jit.Dispatcher, limit=1)
    def inverse(trace, n):
        return giving(1 / trace.arg("n").constant())

    for _ in range(40):
        with pytest.raises(ZeroDivisionError):
            inverse(0)
    assert (inverse.entries, inverse(2), inverse.entries) == (0, 0.5, 1)
    with pytest.raises(TypeError, match="build must return a callable, and returned None"):
        jit.Dispatcher(lambda trace: None)()


def test_past_the_limit():
    probe = Probe(lambda trace, x: x.constant(), limit=2)
    assert [probe(1), probe(2)] == [1, 2]
    with pytest.raises(jit.LimitError, match="expected 2, got 3") as caught:
        probe(3)
    assert [cause.source for cause in caught.value.report.causes] == ["x"]
    assert pickle.loads(pickle.dumps(caught.value)).report == caught.value.report
    assert (probe(1), probe.builds) == (1, 2)
    probe.dispatcher.clear()
    assert (probe(3), probe.dispatcher.entries) == (3, 1)

    probe = Probe(lambda trace, x: x.constant(), limit=1, fallback=echo)
    assert [probe(1), probe(2), probe.dispatcher(x=3)] == [1, ((2,), {}), ((), {"x": 3})]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"limit": 0}, ValueError),
        ({"limit": 4097}, ValueError),
        ({"limit": 1.5}, TypeError),
        ({"fallback": 3}, TypeError),
        ({"wraps": 3}, TypeError),
    ],
)
def test_bad_options(options, error):
    with pytest.raises(error):
        jit.Dispatcher(echo, **options)


def test_a_trace_ends_with_its_build():
    trace, source, checkpoint = Probe(lambda trace, x: (trace, x, trace.checkpoint()))([1])
    uses = [
        *(source.constant, source.identity, source.type, source.length, source.array),
        *(trace.checkpoint, trace.frame("f", 1, "f").__enter__),
        lambda: source.attr("a"),
        lambda: source.item(0),
        lambda: source.size(0),
        lambda: source.test(bool),
        lambda: source.has_attr("a"),
        lambda: source.contains(1),
        lambda: trace.arg("x"),
        lambda: trace.root({}, "r"),
        lambda: trace.guard(source > 1),
        lambda: trace.diff(checkpoint),
        lambda: trace.restore(checkpoint),
    ]
    for use in uses:
        with pytest.raises(RuntimeError, match="this trace has ended"):
            use()
    with pytest.raises(RuntimeError, match="x is a source of another trace"):
        Probe(lambda trace, x: trace.guard(x == source))(1)
    with pytest.raises(ValueError, match="of another trace"):
        Probe(lambda trace, x: trace.restore(checkpoint))(1)


def test_its_signature_is_that_of_build_after_the_trace():
    dispatcher = jit.Dispatcher(lambda trace, a, /, b=1, *rest, c=2: echo)
    assert str(inspect.signature(dispatcher)) == "(a, /, b=1, *rest, c=2)"


def test_ctrl_c_in_a_guard_is_not_lost():
    errors = []

    def interrupted(_):
        if errors:
            raise errors.pop()

    probe = Probe(lambda trace, x: x.test(interrupted))
    probe()
    errors.append(KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        probe()


def test_it_needs_no_torch_or_numpy_and_works_at_exit():
    program = """if True:
        import sys
        import guardkit
        from guardkit import jit

        settings = {"gain": 1}

        @jit.Dispatcher
        def gain(trace):
            return lambda seen=trace.root(settings, "settings").item("gain").constant(): seen

        class Last:
            def __del__(self, gain=gain, settings=settings, write=sys.stdout.write):
                for settings["gain"] in (1, 3):
                    write(str(gain()))

        for settings["gain"] in (1, 2, 2, 2, 2, 2):
            gain()
        last = Last()
        assert "expected 1, got 2" in str(guardkit.misses()[0]), guardkit.summary()
        assert not {"torch", "numpy"} & set(sys.modules)
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "13", "")
