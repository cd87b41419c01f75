import collections
import contextlib
import gc
import random
import re
import threading
import weakref

import pytest
import torch
from torch._guards import TracingContext, tracing
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.testing._internal.two_tensor import TwoTensor
from torch.utils._python_dispatch import TorchDispatchMode

import guardkit

Pair = collections.namedtuple("Pair", "left right")
ORIGIN = re.compile(r"from ((?:active fake mode|fake tensor input|subclass input \d+) \d+)")


class Passthrough(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        return func(*args, **(kwargs or {}))


def fake(mode):
    return mode.from_tensor(torch.ones(2))


def outcome(detect, inputs):
    try:
        return detect(inputs)
    except AssertionError as error:
        origins = ORIGIN.findall(str(error))[:2]
        assert len(origins) == 2
        return origins


def test_finds_nothing_among_real_values():
    assert guardkit.detect_fake_mode() is None
    assert guardkit.detect_fake_mode([1, "a", {"x": torch.ones(1)}]) is None


def test_finds_the_mode_of_a_nested_or_wrapped_tensor():
    mode = FakeTensorMode()
    assert guardkit.detect_fake_mode({"a": [1, (fake(mode),)]}) is mode
    assert guardkit.detect_fake_mode(TwoTensor(fake(mode), fake(mode))) is mode


def test_a_mismatch_says_where_each_mode_was_found_and_made():
    def make_active():
        return FakeTensorMode()

    def make_other():
        return FakeTensorMode()

    inputs = [0, 1, fake(make_other())]
    with make_active(), Passthrough(), pytest.raises(AssertionError) as caught:
        guardkit.detect_fake_mode(inputs)
    # Versions of PyTorch differ in whether the other modes on the stack are counted.
    with make_active(), Passthrough(), pytest.raises(AssertionError) as upstream:
        torch._guards.detect_fake_mode(inputs)
    origin = re.search(r"active fake mode \d", str(upstream.value))[0]
    assert re.search(
        f"{origin} .* fake tensor input 2.*in make_active.*in make_other",
        str(caught.value),
        re.DOTALL,
    )
    assert guardkit.detect_fake_mode() is None


def test_the_tracing_contexts_mode_wins_without_a_look_at_the_inputs():
    mode = FakeTensorMode()
    endless = []
    endless.append(endless)
    with tracing(TracingContext(mode)), FakeTensorMode():
        assert guardkit.detect_fake_mode(endless) is mode


def test_another_threads_modes_are_not_seen():
    found = []
    thread = threading.Thread(target=lambda: found.append(guardkit.detect_fake_mode()))
    with tracing(TracingContext(FakeTensorMode())), FakeTensorMode():
        thread.start()
        thread.join()
    assert found == [None]


def test_a_mode_made_in_a_file_with_an_undecodable_name_is_found():
    mode = eval(compile("FakeTensorMode()", "caf\udce9.py", "eval"))
    assert guardkit.detect_fake_mode(fake(mode)) is mode


def test_keeps_no_mode_alive():
    mode = FakeTensorMode()
    reference = weakref.ref(mode)
    assert guardkit.detect_fake_mode(fake(mode)) is mode
    del mode
    gc.collect()
    assert reference() is None


def test_agrees_with_torch_inside_a_backend():
    found = []

    def backend(graph, inputs):
        found.append((guardkit.detect_fake_mode(inputs), torch._guards.detect_fake_mode(inputs)))
        return graph

    torch.compile(lambda x: x + 1, backend=backend)(torch.ones(2))
    [(ours, theirs)] = found
    assert isinstance(ours, FakeTensorMode)
    assert ours is theirs


def test_agrees_with_torch_on_random_inputs_and_surroundings():
    rng = random.Random(0)
    first, second = FakeTensorMode(), FakeTensorMode()
    a, b, real = fake(first), fake(second), torch.ones(2)
    leaves = [None, 3, "x", real, real, a, a, a, b, TwoTensor(real, real), TwoTensor(a, a)]
    leaves += [TwoTensor(a, b), TwoTensor(TwoTensor(a, a), TwoTensor(a, b))]

    def tree(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(leaves)
        items = [tree(depth - 1) for _ in range(rng.randrange(3))]
        return rng.choice([items, tuple(items), dict(enumerate(items)), Pair(items, 0)])

    kinds = set()
    for _ in range(500):
        inputs = tree(3)
        with contextlib.ExitStack() as stack:
            if rng.random() < 0.3:
                stack.enter_context(tracing(TracingContext(rng.choice([None, first, second]))))
            for _ in range(rng.randrange(3)):
                stack.enter_context(rng.choice([first, second, Passthrough(), Passthrough()]))
            expected = outcome(torch._guards.detect_fake_mode, inputs)
            assert outcome(guardkit.detect_fake_mode, inputs) == expected
        kinds.add(type(expected))
    assert kinds == {type(None), FakeTensorMode, list}
