"""What a witness may skip, and the changes that it must notice although nothing reports them."""

import collections
import contextlib
import gc
import sys
import types
import weakref

import pytest
import torch

from harness import Totals
from opinions import Opinions, child, leaf, local, tensor_leaf


def attribute_equals(name, expected):
    return Opinions(
        lambda root: leaf(child(local(root, "it"), "getattr", name), "equals_match", expected)
    )


@contextlib.contextmanager
def python_calls():
    """The names of the Python functions that are called inside."""
    names = []
    sys.setprofile(lambda frame, event, _: event == "call" and names.append(frame.f_code.co_name))
    try:
        yield names
    finally:
        sys.setprofile(None)


def calls_of_a_warm_check(opinions, it):
    """The verdicts of all evaluators come first. Then the witness is left to itself."""
    opinions.warm(it=it).forget(verified=False)
    for _ in range(3):
        assert opinions.checker({"it": it})
    totals = Totals()
    with python_calls() as names:
        assert opinions.checker({"it": it})
    opinions.forget()
    opinions.warm(it=it)
    return [name for name in names if name not in ("__exit__", "python_calls")], totals[
        "witness_hits"
    ]


def test_the_getattribute_of_a_config_is_skipped():
    import transformers  # It takes seconds, which the other tests here can do without.

    config = transformers.GPT2Config(n_embd=12)
    opinions = attribute_equals("hidden_size", 12)
    assert "__getattribute__" in vars(transformers.PretrainedConfig)
    assert calls_of_a_warm_check(opinions, config)[0] == []
    config.attribute_map = {"hidden_size": "n_head", "n_head": "n_layer"}
    config.n_layer = config.__dict__["n_head"] = 5
    assert not opinions(it=config)


def test_the_getattr_of_a_module_is_skipped():
    layer = torch.nn.Linear(2, 3)

    def build(root):
        tensor_leaf(child(local(root, "it"), "getattr", "weight"), layer.weight)
        leaf(root.get_child_managers()[0], "no_hasattr", "gain")

    opinions = Opinions(build)
    assert calls_of_a_warm_check(opinions, layer)[0] == []
    layer.register_buffer("gain", torch.ones(1))
    assert not opinions(it=layer)
    del layer.gain
    opinions.warm(it=layer)
    layer.weight = torch.nn.Parameter(torch.ones(1))
    assert not opinions(it=layer)


READS = []
SETTINGS = types.SimpleNamespace(value=1)


def _writes_an_attribute(self):
    self.was_read = True
    return 1


def _extends_a_list(self):
    values = self.values
    values += []
    return 1


def _loops_for_long(self):
    count = 0
    while count < 100_000:
        count += 1
    return 1


def _goes_through_many_items_often(self):
    for _ in (many := self.values * 1000):
        for _ in many:
            break
    return 1


def _rebinds_under_a_generator(self):
    value = 0
    values = (value for _ in self.values)
    value = 1
    return sum(values)


def _catches(self):
    try:
        return self.missing
    except AttributeError:
        return 1


@pytest.mark.parametrize(
    "getter",
    [
        lambda self: READS.append(1) or 1,
        lambda self: next(iter(self.values)),
        lambda self: self.tensor.item(),
        lambda self: int(torch.is_grad_enabled()),
        lambda self: self.reference().value,
        _writes_an_attribute,
        _extends_a_list,
        _loops_for_long,
        _goes_through_many_items_often,
        _rebinds_under_a_generator,
        _catches,
    ],
)
def test_code_that_is_not_known_to_be_pure_runs_on_every_check(getter):
    it = type("Box", (), {"value": property(getter)})()
    it.values, it.tensor = [1], torch.ones((), dtype=torch.int64)
    it.reference = weakref.ref(kept := type("Kept", (), {"value": 1}))
    assert getter.__name__ in calls_of_a_warm_check(attribute_equals("value", 1), it)[0]
    del kept


def test_a_pure_property_is_skipped_until_what_it_read_changes(monkeypatch):
    it = type("Box", (), {"value": property(lambda self: self.own or SETTINGS.value)})()
    it.own = None
    opinions = attribute_equals("value", 1)
    assert calls_of_a_warm_check(opinions, it)[0] == []
    monkeypatch.setattr(SETTINGS, "value", 2)
    assert not opinions(it=it)


def _counts_in_a_loop(self):
    count = 0
    for part, weight in self.weighted:
        if part.is_on:
            count += weight
    return count


def _compares_with_a_local(self):
    wanted = self.wanted
    return sum(part.is_on == wanted for part in self.parts)


@pytest.mark.parametrize(
    ("getter", "expected"),
    [
        (lambda self: [getattr(part, "is_on", None) for part in self.parts], [True, True]),
        (lambda self: all(part.is_on for part in self.parts), True),
        (lambda self: any(not part.is_on for part in self.parts), False),
        (lambda self: tuple(part.is_on for part in self.parts), (True, True)),
        (lambda self: ["on"] * len([part for part in self.parts if part.is_on]), ["on", "on"]),
        (lambda self: (self.parts[0].is_on + self.parts[-1].is_on) * 6 // 4, 3),
        (_counts_in_a_loop, 5),
        (_compares_with_a_local, 2),
    ],
)
@pytest.mark.parametrize("change", ["attribute", "class", "item"])
def test_a_pure_loop_is_skipped_until_what_it_read_changes(getter, expected, change):
    part_class = type("Part", (), {"is_on": True})
    it = type("Box", (), {"value": property(getter), "wanted": True})()
    it.parts = [part_class(), part_class()]
    it.weighted = [(it.parts[0], 2), [it.parts[1], 3]]
    opinions = attribute_equals("value", expected)
    assert calls_of_a_warm_check(opinions, it)[0] == []
    if change == "attribute":
        it.parts[1].is_on = False
    elif change == "class":
        part_class.is_on = False
    else:
        it.parts[1] = it.weighted[1][0] = types.SimpleNamespace(is_on=False)
    assert not opinions(it=it)


def test_frozen_sets_and_named_tuples_are_followed_until_they_are_replaced():
    pair = collections.namedtuple("Pair", "kind kinds")
    it = type("Box", (), {"value": property(lambda self: self.pair.kind in self.pair.kinds)})()
    it.pair = pair("a", frozenset({"a", int, 2}))
    opinions = attribute_equals("value", True)
    assert calls_of_a_warm_check(opinions, it)[0] == []
    it.pair = pair("a", frozenset({"b", int, 2}))
    assert not opinions(it=it)


def test_what_a_generator_would_assign_after_its_last_step_stays_unassigned():
    def getter(self):
        any(part or (found := self.unreached) for part in self.parts)
        try:
            return found
        except NameError:
            return self.fallback

    it = type("Box", (), {"value": property(getter), "parts": (1, 0)})()
    it.unreached = it.fallback = 1
    opinions = attribute_equals("value", 1).warm(it=it)
    it.fallback = 2
    assert not opinions(it=it)


def test_a_loop_over_thousands_of_items_is_skipped():
    getter = lambda self: all(part.value for part in self.parts)
    it = type("Box", (), {"value": property(getter), "parts": [SETTINGS] * 4096})()
    assert calls_of_a_warm_check(attribute_equals("value", True), it)[0] == []


def test_a_replaced_builtin_is_given_a_real_generator():
    names = {}
    exec("getter = lambda self: all(part for part in self.parts)", names)
    it = type("Box", (), {"value": property(names["getter"]), "parts": (1,)})()
    opinions = attribute_equals("value", True).warm(it=it)
    names["all"] = lambda parts: isinstance(parts, types.GeneratorType)
    opinions.warm(it=it)
    names["all"] = lambda parts: not isinstance(parts, types.GeneratorType)
    assert not opinions(it=it)


def test_the_items_of_a_list_that_is_made_afresh_are_compared_within_one_list():
    it = type("Box", (), {"pair": property(lambda _: [object()] * 2)})()

    def build(root):
        pair = child(local(root, "it"), "getattr", "pair")
        items = [child(pair, "list_getitem", index) for index in range(2)]
        torch._dynamo.guards.install_object_aliasing_guard(*items, ["same"], None)

    opinions = Opinions(build).warm(it=it)
    type(it).pair = property(lambda _: [object(), object()])
    assert not opinions(it=it)


def test_a_value_whose_key_is_a_tensor_is_followed():
    key = torch.ones(1)
    it = {key: 1}

    def build(root):
        leaf(child(local(root, "it", ordered=it), "get_value", 0), "equals_match", 1)

    opinions = Opinions(build).warm(it=it)
    it[key] = 2
    assert not opinions(it=it)


def test_an_attribute_that_only_other_instances_had_is_noticed_as_a_new_key():
    box = type("Box", (), {})
    other, it = box(), box()
    other.extra = 1

    def build(root):
        leaf(child(local(root, "it"), "get_generic_dict"), "dict_length_check", 0)

    opinions = Opinions(build).warm(it=it)
    it.extra = 1
    assert not opinions(it=it)


def test_a_class_that_has_run_out_of_version_tags_is_still_followed():
    box = type("Box", (), {"value": 1})
    opinions, it = attribute_equals("value", 1), box()
    for count in range(1100):
        box.counter = count
        assert it.counter == count
    opinions.warm(it=it)
    box.value = 2
    assert not opinions(it=it)


def test_a_class_that_is_inherited_from_by_a_custom_mro_alone_is_followed():
    grafted = type("Grafted", (), {"value": 1})

    class Grafting(type):
        def mro(cls):
            return [cls, grafted, object]

    class Box(metaclass=Grafting):
        @property
        def inherited(self):
            return super().value

    opinions, it = attribute_equals("inherited", 1), Box()
    opinions.warm(it=it)
    grafted.value = 2
    assert not opinions(it=it)


@pytest.mark.parametrize("ordered", [False, True])
def test_a_key_whose_class_comes_to_equal_a_name_is_noticed(ordered):
    key_class = type("Key", (), {"__hash__": lambda _: hash("name")})
    it = {key_class(): 1}

    def build(root):
        if ordered:
            leaf(child(local(root, "it", ordered=it), "get_value", 0), "equals_match", 1)
        else:
            leaf(local(root, "it"), "dict_contains", False, "name")

    opinions = Opinions(build).warm(it=it)
    key_class.__eq__ = lambda *_: True
    if ordered:
        it["name"] = 2
    assert not opinions(it=it)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are evaluated at once")
def test_what_lazy_annotations_change_is_noticed():
    it = types.SimpleNamespace(value=1, function=lambda: None)

    def build(root):
        leaf(child(box := local(root, "it"), "getattr", "value"), "equals_match", 1)
        child(child(box, "getattr", "function"), "getattr", "__annotations__")

    opinions = Opinions(build)
    opinions.forget(verified=False)
    opinions.warm(it=it)
    it.function.__annotate__ = lambda _: setattr(it, "value", 2) or {}
    assert not opinions.checker({"it": it})


def test_a_witness_keeps_nothing_alive():
    def make():
        owner = type("Owner", (), {"value": property(lambda self: self.part.method)})()
        owner.part = type("Part", (), {"method": lambda _: tensor})()
        tensor = torch.ones(2)
        return owner, tensor

    def build(root):
        method = child(local(root, "it"), "getattr", "value")
        tensor_leaf(child(method, "call_function_no_args"), torch.ones(2))

    opinions, (it, tensor) = Opinions(build), make()
    assert calls_of_a_warm_check(opinions, it)[0] == []
    assert not weakref.getweakrefs(tensor)
    parts = [it, it.part, type(it), type(it.part).method, tensor]
    references = [weakref.ref(part) for part in parts]
    del it, tensor, parts
    gc.collect()
    assert [reference() for reference in references] == [None] * 5
