"""Strict mode: the guards that Dynamo leaves out.

They come in families. Each is the feature "strict.NAME", and the module NAME here, which has:

- `hooks()`, its rows of the table of hooks. Most observe the tracer, and note what it relies on;
- `add(additions)`, which adds its guards to the tree that Dynamo has built. guardkit then copies
  them like any other;
- `self_test()`.

This module is the feature "strict", which they all need. Outside strict mode no hook does anything.
"""

import importlib
from typing import Any

import torch
from torch._dynamo.guards import CheckFunctionManager
from torch._dynamo.symbolic_convert import InliningInstructionTranslator
from torch._dynamo.variables import UserFunctionVariable
from torch._dynamo.variables.builder import VariableBuilder
from torch._dynamo.variables.functions import LocalGeneratorFunctionVariable

from guardkit import _hooks
from guardkit._cpython import expect
from guardkit._dynamo.selftest import Compiled
from guardkit._dynamo_reports import notes as report_notes
from guardkit._hooks import Function, Hook
from guardkit._strict.additions import Additions
from guardkit._strict.notes import Notes, Seen, take_notes
from guardkit._strict.observers import Observers


def _after_read(notes: Notes, _variable: Any, builder: Any, value: object) -> None:
    notes.reads[builder.source] = Seen(value, value in builder.tx.output.side_effects)


def _on_inlining(notes: Notes, tx: Any, parent: Any, code: Any, names: Any, *rest: Any) -> None:
    for each in rest:
        callee: Any = each.vt if isinstance(each, LocalGeneratorFunctionVariable) else each
        if isinstance(callee, UserFunctionVariable):
            function: Any = callee.fn
            notes.inlined[id(function)] = function


def _add_families(additions: Additions) -> None:
    for feature in list(_hooks.table):
        whole, _, family = feature.partition(".")
        if whole == "strict" and family and _hooks.is_on(feature):
            additions.add_family(family, importlib.import_module(f"{__name__}.{family}").add)
    additions.warn_of_failures()


def _adding_guards(finish: Function) -> Function:
    def wrapper(self: Any, builder: Any, guards: list[Any], *args: Any, **keywords: Any) -> None:
        notes = take_notes(self.output_graph)
        if _hooks.is_on("strict") and guards:  # A filter may have asked for no guards at all.
            with report_notes.strict():
                _add_families(Additions(builder, self.output_graph, guards, notes))
        finish(self, builder, guards, *args, **keywords)

    return wrapper


def hooks() -> list[Hook]:
    observe = Observers("strict")
    return [
        Hook(CheckFunctionManager, "compile_check_fn", "self builder _", _adding_guards),
        observe.after(VariableBuilder, "__call__", "self value", _after_read),
        observe.before(InliningInstructionTranslator, "__init__", "self parent code", _on_inlining),
    ]


def self_test() -> None:
    compiled = Compiled(lambda x: x + 1)
    compiled(torch.ones(1))
    expect(hasattr(compiled.guards(), "held_by_strict_mode"), "strict mode did not see the guards")
