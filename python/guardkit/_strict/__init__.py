"""Strict mode: the guards that Dynamo leaves out.

While Dynamo traces, `tracer` notes what it relies on. When it has built its own guards, each of
`_HOLES` adds those for one kind of hole to the same tree, from which guardkit copies them like any
other. No setting of Dynamo's is changed, and outside strict mode the hooks do nothing.
"""

import functools
import warnings
from typing import Any

import torch
from torch._dynamo.guards import CheckFunctionManager

from guardkit import _hooks
from guardkit._dynamo.selftest import expect_followed
from guardkit._dynamo_reports import notes as report_notes
from guardkit._strict import (
    aliasing,
    classes,
    floats,
    functions,
    hooks,
    lookups,
    order,
    tracer,
    virtual_bases,
)
from guardkit._strict.additions import Additions

_HOLES = (hooks, lookups, classes, virtual_bases, functions, order, floats, aliasing)


def _close_holes(additions: Additions) -> None:
    for hole in _HOLES:
        try:
            hole.close(additions)
        except Exception as error:
            kind = hole.__name__.rpartition(".")[2].replace("_", " ")
            message = (
                f"guardkit's strict mode could not add all its guards on {kind} "
                f"for {additions.builder.f_code.co_name}: {error!r}"
            )
            warnings.warn(message, RuntimeWarning, stacklevel=1)


def self_test() -> None:
    layer = torch.nn.ReLU()
    expect_followed(lambda x: layer(x), lambda: layer.register_forward_hook(lambda *a: a[2] + 1))


def install() -> None:
    """Raises AttributeError where this PyTorch lacks something that is to be observed."""
    is_on = functools.partial(_hooks.is_on, "strict")
    finish = CheckFunctionManager.compile_check_fn

    @functools.wraps(finish)
    def add_and_finish(self: Any, builder: Any, guards: list[Any], *a: Any, **k: Any) -> None:
        notes = tracer.take_notes(self.output_graph)
        if is_on() and guards:  # A filter may have asked for no guards at all.
            with report_notes.strict():
                _close_holes(Additions(builder, self.output_graph, guards, notes))
        finish(self, builder, guards, *a, **k)

    aliasing.explain_duplicates()
    tracer.install(is_on)
    CheckFunctionManager.compile_check_fn = add_and_finish  # type: ignore[method-assign,assignment]
