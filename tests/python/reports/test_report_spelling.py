"""How reports spell values and the names of sources."""

import dataclasses
import logging

import pytest
import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode

from guardkit._dynamo_reports import names
from guardkit._reports import spelling


def test_an_operator_has_its_public_name():
    assert spelling.spell(torch.sin) == "function torch.sin"


@dataclasses.dataclass(slots=True)
class Point:
    x: int
    weights: object


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (10**5000, "<int of 16610 bits>"),
        (list(range(10**5)), "[0, 1, 2, 3, 4, 5, 6, 7, ... 99992 more]"),
        ({"b", "a"}, "{'a', 'b'}"),
        ((torch.bfloat16,), "(torch.bfloat16,)"),
        (torch.Size([2, 3]), "torch.Size((2, 3))"),
        (Point(1, [torch.ones(2)]), "Point(weights=[torch.Tensor([2], torch.float32)], x=1)"),
        (logging.getLogger, "function getLogger"),
        (nn.ReLU(), "<torch.nn.ReLU object>"),
        (object(), "<object object>"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_are_spelled_without_touching_tensors(value, text):
    class Untouchable(TorchDispatchMode):
        def __torch_dispatch__(self, *_):
            raise AssertionError

    with Untouchable():
        assert spelling.spell(value) == text


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("L['self'].__dict__['_modules']['layers']._modules['3'].scale", "self.layers[3].scale"),
        ("L['self']._modules['heads']._modules['a b']._buffers['m']", "self.heads['a b'].m"),
        ("object.__getattribute__(object.__getattribute__(L['a'], 'b'), 'c')[0]", "a.b.c[0]"),
        ("G['__import_torch_dot_nn'].Linear", "torch.nn.Linear"),
        ("G['__builtins_dict___12']['len']", "len"),
        ("___from_numpy(L['a']).size()[0]", "a.size()[0]"),
        ("L['URL']['key']", "URL['key']"),
        ("___check_obj_id(L['f'], 140038403178064)", "check_obj_id(f, <address>)"),
        (
            "___check_type_id(L['d'][10000000000000], 94038403178064)",
            "check_type_id(d[10000000000000], <address>)",
        ),
        ("hooks ids == (140038403178064, 94038403178064)", "hooks ids == (<address>, <address>)"),
        ("G['___unnamed_scope_140038403178064_c3']['k']", "unnamed_scope_<address>['k']"),
        ("G['__import_a_dot_b_140038403178064_c3'].k", "a.b.k"),
        ("__dtensor_spec_140038403178064", "__dtensor_spec_<address>"),
        ("L['k'] <= 140038403178064", "k <= 140038403178064"),
        ("G['run_20240131235959'].___x", "run_20240131235959.___x"),
    ],
)
def test_sources_are_named_as_the_user_would(source, name):
    assert names.for_user(source) == name
