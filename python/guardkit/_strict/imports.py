"""An `import` in traced code. Dynamo takes the first module that it meets under a name for good."""

import contextlib
import functools
import importlib.util
import inspect
import sys
import types
from typing import Any

import torch
from torch._dynamo import symbolic_convert
from torch._dynamo.source import GlobalSource
from torch._guards import Source

from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Hook
from guardkit._strict import values
from guardkit._strict.additions import Additions
from guardkit._strict.notes import Notes
from guardkit._strict.observers import Observers, at_opcode, user_stack
from guardkit._strict.static import is_a


@functools.cache
def _dynamos_importer() -> Any:
    """`_import_module` without its hook, but with its cache."""
    return inspect.unwrap(symbolic_convert._import_module, stop=lambda f: hasattr(f, "cache_info"))


def _on_import(notes: Notes, tx: Any, instruction: Any) -> None:
    level, members = (each.as_python_constant() for each in tx.stack[-2:])
    with contextlib.suppress(ImportError):  # Dynamo goes on to meet it too.
        package = tx.calc_package() if level else None
        name = importlib.util.resolve_name("." * level + instruction.argval, package)
        for each in (name,) if members else (name, name.partition(".")[0]):
            notes.imports.setdefault(each, user_stack())


def _replaced_module(_: Notes, name: str) -> Any:
    """What sys.modules has instead of the first module, unless that one's code is being traced."""
    module = sys.modules.get(name)
    if not is_a(module, types.ModuleType) or module is (first := _dynamos_importer()(name)):
        return None
    traced = symbolic_convert.InstructionTranslator.current_tx().output.current_tx
    return None if traced.f_globals is getattr(first, "__dict__", None) else module


def _source_of_module(notes: Notes, tx: Any, name: str, given: object = None) -> Source | None:
    """A global of its own for a replacement, since older entries still use that of the first."""
    module = _replaced_module(notes, name)
    if module is None or (given is not None and given is not module):
        return None
    alias = tx.output.install_global_by_id(f"__import_{name.replace('.', '_dot_')}", module)
    if tx.package is not None:
        tx.package.add_import_source(alias, name)
    tx.output.import_sources[alias] = name
    tx.output.update_co_names(alias)
    return GlobalSource(alias)


def hooks() -> list[Hook]:
    observe, translator = Observers("strict.imports"), symbolic_convert.InstructionTranslatorBase
    return [
        *at_opcode("IMPORT_NAME", observe.before, _on_import),
        observe.before(translator, "import_source", "self _", _source_of_module),
        observe.before(symbolic_convert, "_import_module", "_", _replaced_module),
    ]


def add(additions: Additions) -> None:
    def add_module(name: str) -> None:
        table = additions.constant(sys.modules, "sys.modules")
        values.require_entry(table.blaming(additions.notes.imports[name]), name)

    additions.for_each(additions.notes.imports, add_module)


def self_test() -> None:
    def plug_in(factor: int) -> None:
        module = sys.modules["guardkit_self_test"] = types.ModuleType("guardkit_self_test")
        vars(module)["factor"] = factor

    def scale(x: torch.Tensor) -> Any:
        import guardkit_self_test  # type: ignore[import-not-found]

        return x * guardkit_self_test.factor

    plug_in(2)
    try:
        expect_followed(scale, lambda: plug_in(3))
    finally:
        del sys.modules["guardkit_self_test"]
