"""Each kind of remedy, followed, removes the recompilations that it is offered for."""

import re
import types

import pytest
import torch
from torch import nn

from report_support import compiled, misses_of, remedies

pytestmark = pytest.mark.usefixtures("reported")


def network():
    return nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.Dropout(0.1))


def dynamic_dimension(follow):
    run = compiled(network(), dynamic=False)
    for length in (3, 4, 5):
        x = torch.ones(2, length, 4)
        if follow:
            torch._dynamo.maybe_mark_dynamic(x, 1)
        run(x)


def tensor_in_a_batch(follow):
    model = network()
    run = compiled(lambda batch: model(batch.data["x"]))
    for length in (3, 4):
        batch = types.SimpleNamespace(data={"x": torch.ones(length, 4)})
        if follow:
            torch._dynamo.mark_dynamic(batch.data["x"], 0)
        run(batch)


def short_batch(follow):
    run = compiled(network())
    for batch in torch.utils.data.DataLoader(torch.ones(7, 4), 3, drop_last=follow):
        run(batch)


def short_batch_of_a_dynamic_entry(follow):
    run = compiled(network(), dynamic=True)
    for batch in torch.utils.data.DataLoader(torch.ones(7, 4), 3, drop_last=follow):
        run(batch)


def length_of_one(follow):
    run = compiled(network())
    for length in (2, 2 if follow else 1):
        run(torch.ones(3, length, 4))


def size_that_the_code_needs(follow):
    model = network()
    run = compiled(lambda x: sum(model(x[at]) for at in range(len(x))))
    for length in (3, 4):
        run(torch.ones(4 if follow else length, 4))


def tensor_made_inside(follow):
    model = network()
    make = torch.compiler.disable(lambda: torch.ones(sizes.pop(), 4))
    run, sizes = compiled(lambda x: model(make()) + x, dynamic=follow or None), [6, 5, 3]
    for _ in range(3):
        run(torch.ones(()))


def memory_layout(follow):
    run = compiled(network())
    for x in (torch.ones(3, 4), torch.ones(4, 3).t()):
        run(x.contiguous() if follow else x)


def view(follow):
    run = compiled(network(), dynamic=True)
    for rows in (5, 1):
        x = torch.ones(rows, 24)[0].view(6, 4)
        run(x.clone() if follow else x)


def equal_sizes(follow):
    model = network()
    run = compiled(lambda x, y: model(x).sum() + y.sum(), dynamic=True)
    with torch.fx.experimental._config.patch(use_duck_shape=not follow):
        for length in (3, 5):
            run(torch.ones(3, 4), torch.ones(length))


def parameter_shapes(follow):
    run = compiled(lambda layer, x: layer(x), dynamic=follow or None)
    settings = ("force_parameter_static_shapes", "force_nn_module_property_static_shapes")
    with torch._dynamo.config.patch(dict.fromkeys(settings, not follow)):
        for width in (5, 6, 7):
            run(nn.Linear(4, width), torch.ones(3, 4))


def schedule(follow):
    model = network()
    run = compiled(lambda x, step: model(x).sum() * min(step / 100, 1), dynamic=False)
    for step in range(3):
        run(torch.ones(3, 4), torch.tensor(step) if follow else step)


def attribute(follow):
    class Cooled(nn.Linear):
        def forward(self, x):
            return torch.softmax(super().forward(x) / self.temperature, -1)

    run = compiled(model := Cooled(4, 4))
    for temperature in (0.5, 0.7, 0.9):
        model.temperature = torch.tensor(temperature) if follow else temperature
        run(torch.ones(3, 4))


def learning_rate(follow):
    model = nn.Linear(4, 4, bias=False)
    model(torch.ones(4)).sum().backward()
    optimizer = torch.optim.SGD(model.parameters(), torch.tensor(0.1) if follow else 0.1)
    scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
    step = compiled(lambda: optimizer.step(), dynamic=False)
    for _ in range(2):
        step()
        scheduler.step()


def redefinition(follow):
    def define():
        class Layer(nn.Linear):
            pass

        return Layer

    run, once = compiled(lambda layer, x: layer(x)), define()
    for _ in range(2):
        run((once if follow else define())(4, 4), torch.ones(4))


def fresh_object(follow):
    run, once = compiled(lambda tools, x: tools.layer(x)), nn.Linear(4, 4)
    kept = [types.ModuleType("tools") for _ in range(2)]
    for tools in kept:
        tools.layer = once
        run(kept[0] if follow else tools, torch.ones(4))


def backend_object(follow):
    def make():
        return lambda graph, _: graph.forward

    model, once = network(), make()
    for _ in range(2):
        compiled(model, backend=once if follow else make())(torch.ones(4))


def options(follow):
    model = network()
    for dynamic in (False, not follow):
        compiled(model, dynamic=dynamic)(torch.ones(4))


@pytest.mark.parametrize(
    ("program", "remedy"),
    [
        (dynamic_dimension, "torch._dynamo.maybe_mark_dynamic(input, 1)"),
        (tensor_in_a_batch, "mark_dynamic(batch.data['x'], 0)"),
        (short_batch, "drop_last=True, or pad it to 3"),
        (short_batch_of_a_dynamic_entry, "drop_last=True"),
        (length_of_one, "pad dimension 1 of input to at least 2"),
        (size_that_the_code_needs, "pad x to one shape"),
        (tensor_made_inside, "give torch.compile dynamic=True"),
        (memory_layout, ".contiguous()"),
        (view, "input.clone()"),
        (equal_sizes, "use_duck_shape = False"),
        (parameter_shapes, "force_parameter_static_shapes = False"),
        (schedule, "make it a tensor"),
        (attribute, "make it a tensor"),
        (learning_rate, "lr=torch.tensor(...)"),
        (redefinition, "define it once"),
        (fresh_object, "keep one alive"),
        (backend_object, "make the backend once"),
        (options, "the same backend and options"),
    ],
)
def test_a_remedy_works(program, remedy):
    offered = remedies(misses_of(program, False))
    assert offered
    assert all(remedy in each for each in offered), offered
    assert misses_of(program, True) == []


def row_by_row(x):
    return torch.stack(x.unbind())


def row_by_row_after_a_break(x):
    y = x + 1
    torch._dynamo.graph_break()
    return torch.stack(x.unbind()) + y


@pytest.mark.parametrize(
    ("function", "dynamic"), [(row_by_row, False), (row_by_row_after_a_break, None)]
)
def test_the_mark_that_is_offered_is_not_refused(function, dynamic):
    def program(mark):
        run = compiled(function, dynamic=dynamic)
        for x in torch.ones(3), torch.ones(4):
            mark(x, 0)
            assert len(run(x)) == len(x)

    offered = misses_of(program, lambda *_: None)[0].causes[0].remedy
    assert "pad it" in offered
    misses_of(program, getattr(torch._dynamo, re.search(r"\w*mark_dynamic", offered)[0]))


TABLE = {1: torch.ones(2), 2: torch.zeros(2), 0.5: torch.ones(2), 0.25: torch.zeros(2)}
DROPOUT = nn.Dropout()


def as_a_key(x, k):
    return x * k + TABLE[k]


def as_an_option(x, k):
    DROPOUT.p = k
    return DROPOUT(x)


def as_a_condition(x, k):
    return x * k if k > 1 else -x


def as_a_size(x, k):
    rows = k + 1
    return x.repeat(rows * len(x))


def as_a_count(x, k):
    return torch.stack([x] * k)


def as_an_index(x, k):
    return x[k - 1]


@pytest.mark.parametrize(
    ("function", "numbers"),
    [
        *((each, (0.5, 0.25)) for each in (as_a_key, as_an_option)),
        *(
            (each, (1, 2))
            for each in (as_a_key, as_a_condition, as_a_size, as_a_count, as_an_index)
        ),
    ],
)
def test_no_tensor_is_suggested_where_only_a_number_will_do(function, numbers):
    def program():
        for number in numbers:
            compiled(function)(torch.ones(2), number)

    misses = misses_of(program)
    assert misses
    assert remedies(misses) == set()
