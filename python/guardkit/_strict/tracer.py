"""Observes Dynamo's tracer.

An observer leaves the graph alone, and realizes no lazy variable that Dynamo would not.
"""

import collections
import contextlib
import enum
import importlib.util
import operator
import os
import sys
import types
import typing
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch._dynamo import symbolic_convert, variables
from torch._dynamo.side_effects import SideEffects
from torch._dynamo.source import DictGetItemSource
from torch._dynamo.variables.builder import VariableBuilder
from torch._dynamo.variables.functions import LocalGeneratorFunctionVariable
from torch._guards import TracingContext

from guardkit._dynamo import versions
from guardkit._reports.findings import Stack
from guardkit._strict import retracing
from guardkit._strict.notes import ANY_KEY, Notes
from guardkit._strict.patches import Patches

# By the set of Dynamo's guards that they go with. A restarted trace has a new one.
_notes: weakref.WeakKeyDictionary[object, Notes] = weakref.WeakKeyDictionary()

_ENVIRONMENT_READ = type(os.environ).__getitem__.__code__
_SET = versions.set_variable()
_ORDERED_METHODS = {"keys", "values", "items", "popitem", "__iter__", "__reversed__"}


def take_notes(output_graph: Any) -> Notes:
    """Guards that are loaded from a file were not traced, and have none."""
    return _notes.pop(output_graph.guards, None) or Notes()


def _stack() -> Stack:
    return TracingContext.extract_stack()


def _class_of(variable: Any) -> type | None:
    with contextlib.suppress(NotImplementedError):
        return typing.cast(type, variable.python_type())
    return None


def _note_class_lookup(notes: Notes, cls: type | None, name: str, is_super: bool = False) -> None:
    if cls is not None and (id(cls), name, is_super) not in notes.class_lookups:
        notes.class_lookups[id(cls), name, is_super] = cls, _stack()


def _after_read(notes: Notes, builder: Any, value: object) -> None:
    notes.reads[builder.source] = value in builder.tx.output.side_effects


def _on_write(notes: Notes, effects: Any, variable: Any, *_: Any) -> None:
    if variable.source:
        notes.written.add(variable.source)


def _on_tensor_attribute(notes: Notes, tensor: Any, tx: Any, name: str, *_: Any) -> None:
    cls = _class_of(tensor)
    if hasattr(cls, name):
        _note_class_lookup(notes, cls, name)
    else:
        _on_attribute(notes, tensor, tx, name)


def _on_attribute(notes: Notes, owner: Any, tx: Any, name: str, *_: Any) -> None:
    if tx.output.side_effects.has_pending_mutation_of_attr(owner, name):
        return
    _note_class_lookup(notes, _class_of(owner), name)
    if isinstance(owner, variables.UserDefinedClassVariable):
        _note_class_lookup(notes, owner.value, name)
    elif owner.source and (owner.source, name) not in notes.instance_lookups:
        notes.instance_lookups[owner.source, name] = _stack()


def _on_assignment(notes: Notes, owner: Any, tx: Any, name: Any, *_: Any) -> None:
    """A descriptor in the class would take the value."""
    if name.is_python_constant():
        _note_class_lookup(notes, _class_of(owner), name.as_python_constant())


def _on_method(notes: Notes, owner: Any, tx: Any, name: str, *_: Any) -> None:
    if not name.startswith("__"):  # Operators arrive here too, and ignore the instance.
        _on_attribute(notes, owner, tx, name)


def _on_module_call(notes: Notes, module: Any, tx: Any, *_: Any) -> None:
    for name in ("_call_impl", "forward"):
        _on_attribute(notes, module, tx, name)


def _on_construction(notes: Notes, cls: Any, *_: Any) -> None:
    for name in ("__new__", "__init__"):
        _note_class_lookup(notes, cls.value, name)


def _on_super(notes: Notes, proxy: Any, tx: Any, name: str) -> None:
    is_class = isinstance(proxy.objvar, variables.UserDefinedClassVariable)
    _note_class_lookup(
        notes, proxy.objvar.value if is_class else _class_of(proxy.objvar), name, True
    )


def _is_stable_key(key: object) -> bool:
    if type(key) is tuple:
        return all(map(_is_stable_key, key))
    return key is None or isinstance(
        key, str | int | float | bytes | type | enum.Enum | torch.dtype
    )


def _after_key_lookup(notes: Notes, table: Any, key: Any) -> None:
    if table.source:
        constant = key.as_python_constant() if key.is_python_constant() else ANY_KEY
        entry = table.source, constant if _is_stable_key(constant) else ANY_KEY
        if entry not in notes.absent_keys:
            notes.absent_keys[entry] = _stack()


def _on_all_keys(notes: Notes, table: Any, *_: Any) -> None:
    if table.source:
        notes.whole_dicts.add(table.source)


def _on_iteration(notes: Notes, table: Any, *_: Any) -> None:
    """A copy has its order from the dicts that its values still name as their sources."""
    if issubclass(type(table.items), dict):
        sources = (value.source for value in table.items.values())
        origins = collections.Counter(
            source.base for source in sources if isinstance(source, DictGetItemSource)
        )
        ordered = symbolic_convert.InstructionTranslator.current_tx().output.guard_on_key_order
        ordered.update(
            origin for origin, count in origins.items() if count > 1 and origin in notes.whole_dicts
        )


def _on_dict_method(notes: Notes, table: Any, tx: Any, name: str, *_: Any) -> None:
    if name in _ORDERED_METHODS:
        _on_iteration(notes, table)


def _on_set_unpacking(notes: Notes, members: Any, *_: Any) -> None:
    if members.source:
        notes.unpacked_sets.add(members.source)


def _after_list_method(
    notes: Notes, sequence: Any, tx: Any, name: str, args: Any = (), *_: Any
) -> None:
    """extend(), which is also behind a star, takes the items of a set or a dict unobserved."""
    for other in args if name == "extend" else ():
        if isinstance(other, _SET):
            _on_set_unpacking(notes, other)
        elif isinstance(other, variables.ConstDictVariable):
            other.install_dict_keys_match_guard()
            _on_iteration(notes, other)


def _note_global(notes: Notes, namespace: dict[str, Any], name: str) -> None:
    if (id(namespace), name) not in notes.globals:
        notes.globals[id(namespace), name] = namespace, _stack()


def _on_global(notes: Notes, tx: Any, instruction: Any) -> None:
    name, package = instruction.argval, str(tx.f_globals.get("__name__")).partition(".")[0]
    if name not in tx.f_globals:
        _note_global(notes, tx.f_globals, name)
        if not callable(tx.f_builtins.get(name)):
            _note_global(notes, tx.f_builtins, name)
    elif package in sys.stdlib_module_names:
        _note_global(notes, tx.f_globals, name)


def _on_import(notes: Notes, tx: Any, instruction: Any) -> None:
    level, members = (each.as_python_constant() for each in tx.stack[-2:])
    with contextlib.suppress(ImportError):  # Dynamo goes on to meet it too.
        package = tx.calc_package() if level else None
        name = importlib.util.resolve_name("." * level + instruction.argval, package)
        for each in (name,) if members else (name, name.partition(".")[0]):
            notes.imports.setdefault(each, _stack())


def _on_inlining(notes: Notes, tx: Any, parent: Any, code: Any, names: Any, *rest: Any) -> None:
    for each in rest:
        callee: Any = each.vt if isinstance(each, LocalGeneratorFunctionVariable) else each
        if isinstance(callee, variables.UserFunctionVariable):
            function: Any = callee.fn
            notes.inlined[id(function)] = function
    if code is _ENVIRONMENT_READ and names["key"].is_python_constant():
        notes.environment.setdefault(names["key"].as_python_constant(), _stack())


def _classes_in(classinfo: object) -> Iterator[type]:
    origin = typing.get_origin(classinfo)
    if isinstance(classinfo, tuple) or origin in (typing.Union, types.UnionType):
        for each in classinfo if isinstance(classinfo, tuple) else typing.get_args(classinfo):
            yield from _classes_in(each)
    elif isinstance(cls := origin or classinfo, type):
        yield cls


def _decide_identity(notes: Notes, tx: Any, left: Any, right: Any) -> bool | None:
    """None leaves the answer to Dynamo."""
    if not left.source or not right.source:
        return None
    pair = retracing.guardable(left.source), retracing.guardable(right.source)
    notes.identity_tests.setdefault(pair, _stack())
    is_value = _class_of(left) is _class_of(right) and retracing.is_copied(_class_of(left))
    answer = retracing.are_identical(tx, *pair) if is_value else None
    if answer is not None:
        notes.value_identities.add(pair)
    return answer


def _instead_of_is(notes: Notes, tx: Any, instruction: Any) -> bool | None:
    if (answer := _decide_identity(notes, tx, *tx.stack[-2:])) is not None:
        tx.stack[-2:] = [variables.ConstantVariable.create(answer != bool(instruction.argval))]
    return answer


def _instead_of_builtin(notes: Notes, builtin: Any, tx: Any, args: Any, *_: Any) -> Any:
    is_test = len(args) == 2 and builtin.fn in (operator.is_, operator.is_not)
    if not is_test or (answer := _decide_identity(notes, tx, *args)) is None:
        return None
    return variables.ConstantVariable.create(answer == (builtin.fn is operator.is_))


def _after_builtin(notes: Notes, builtin: Any, tx: Any, args: Any, *_: Any) -> None:
    if len(args) != 2 or builtin.fn not in (isinstance, issubclass):
        return
    subject, classinfo = args
    if builtin.fn is isinstance:
        cls = _class_of(subject)
    else:
        cls = subject.as_python_constant() if subject.is_python_constant() else None
    if isinstance(cls, type) and classinfo.is_python_constant():
        for base in _classes_in(classinfo.as_python_constant()):
            notes.subclass_tests.setdefault((id(cls), id(base)), (cls, base, _stack()))
            if builtin.fn is isinstance and subject.source:
                notes.instance_tests.setdefault((subject.source, id(base)), (base, _stack()))


def _tell(observer: Callable[..., Any], *args: Any) -> Any:
    if not (context := TracingContext.try_get()):
        return None
    guards = context.guards_context.dynamo_guards
    if guards not in _notes:
        _notes[guards] = Notes()
        versions.forget_operators()
    return observer(_notes[guards], *args)


def install(is_on: Callable[[], bool]) -> None:
    hooks = Patches(is_on, _tell)
    instance, cls = variables.UserDefinedObjectVariable, variables.UserDefinedClassVariable
    module, tensor = variables.UnspecializedNNModuleVariable, variables.TensorVariable
    get = versions.attribute_reader()
    for owner in (instance, cls, variables.PythonModuleVariable, variables.UserFunctionVariable):
        hooks.before(owner, get, _on_attribute)
        hooks.before(owner, "call_obj_hasattr", _on_attribute)
    for owner in (instance, cls):
        hooks.before(owner, "call_method", _on_method)
    for name in (get, "call_method"):
        hooks.before(tensor, name, _on_tensor_attribute)
    hooks.before(instance, versions.attribute_writer(), _on_assignment)
    hooks.before(module, "call_function", _on_module_call)
    hooks.before(cls, "call_function", _on_construction)
    hooks.before(variables.SuperVariable, "_resolved_getattr_and_source", _on_super)
    hooks.after(VariableBuilder, "__call__", _after_read)
    for name in ("mutation", "store_cell"):
        hooks.before(SideEffects, name, _on_write)
    hooks.before(symbolic_convert.InliningInstructionTranslator, "__init__", _on_inlining)
    hooks.before(variables.BuiltinVariable, "call_function", _instead_of_builtin)
    hooks.after(variables.BuiltinVariable, "call_function", _after_builtin)
    for name in ("__contains__", "maybe_getitem_const", "getitem_const_raise_exception_if_absent"):
        hooks.on_absent_key(variables.ConstDictVariable, name, _after_key_lookup)
    table = variables.ConstDictVariable
    hooks.before(table, "install_dict_keys_match_guard", _on_all_keys)
    hooks.before(table, "call_method", _on_dict_method)
    for name in versions.dict_iterators():
        hooks.before(table, name, _on_iteration)
    hooks.after(variables.ListVariable, "call_method", _after_list_method)
    hooks.before(_SET, "unpack_var_sequence", _on_set_unpacking)
    translator = symbolic_convert.InstructionTranslatorBase
    hooks.before_opcode(translator, "LOAD_GLOBAL", _on_global)
    hooks.before_opcode(translator, "IMPORT_NAME", _on_import)
    hooks.before_opcode(translator, "IS_OP", _instead_of_is)
    hooks.before(translator, "import_source", retracing.source_of_module)
    hooks.before(symbolic_convert, "_import_module", retracing.replaced_module)
    retracing.keep_negative_zero_constant(is_on)
    hooks.apply()
