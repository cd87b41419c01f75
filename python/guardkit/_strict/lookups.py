"""Lookups that found nothing, and those whose guards Dynamo drops on purpose."""

import enum
import functools
import os
import sys
import threading
import types
from typing import Any

import torch
from torch._C._dynamo import guards as native
from torch._dynamo import symbolic_convert, variables
from torch._dynamo.guards import GuardBuilder, GuardManagerType
from torch._guards import Source

from guardkit._dynamo import delegates
from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Function, Hook
from guardkit._reports.findings import Stack
from guardkit._strict import attributes, static, values
from guardkit._strict.additions import Additions, Read
from guardkit._strict.notes import Notes
from guardkit._strict.observers import Observers, at_opcode, user_stack
from guardkit._strict.static import is_a

# The instance's real dict, whatever its class says __dict__ is.
_instance_dict = delegates.accessor(
    native.GuardManager.get_generic_dict_manager,
    {"source": "", "guard_manager_enum": GuardManagerType.GUARD_MANAGER},
)

_VARIABLES = vars(os.environ)["_data"]
_ENVIRONMENT_READ = type(os.environ).__getitem__.__code__
_ANY_KEY = object()  # Stands for a key that no guard can hold.

_observe = Observers("strict.lookups")


def _on_attribute(notes: Notes, owner: Any, name: str, in_instance: bool) -> None:
    is_instance = in_instance and not isinstance(owner, variables.UserDefinedClassVariable)
    if is_instance and owner.source and (owner.source, name) not in notes.instance_lookups:
        notes.instance_lookups[owner.source, name] = user_stack()


def _identify_key(key: Any) -> object:
    """Something to hash in its place. _ANY_KEY if a guard that held it would keep it alive."""
    if type(key) is tuple:
        parts = tuple(map(_identify_key, key))
        return _ANY_KEY if _ANY_KEY in parts else parts
    if values.is_plain(key):
        return key
    if is_a(key, (type, enum.Enum, str, int, float, bytes)):
        return (
            (id, id(key))
            if static.is_importable(key if is_a(key, type) else type(key))
            else _ANY_KEY
        )
    return _ANY_KEY


def _on_absent_key(notes: Notes, table: Any, variable: Any) -> None:
    if table.source:
        key = variable.as_python_constant() if variable.is_python_constant() else _ANY_KEY
        identity = _identify_key(key)
        if (table.source, identity) not in notes.absent_keys:
            noted = _ANY_KEY if identity is _ANY_KEY else key
            notes.absent_keys[table.source, identity] = noted, user_stack()


def _noting_absent_keys(method: Function) -> Function:
    """The method takes the key last, and tells of its absence by False, None or raising."""

    def wrapper(table: Any, *args: Any) -> Any:
        found = None
        try:
            found = method(table, *args)
        finally:
            if found is None or found is False:
                _observe.tell(_on_absent_key, table, args[-1])
        return found

    return wrapper


def _note_global(notes: Notes, namespace: dict[str, Any], name: str) -> None:
    if (id(namespace), name) not in notes.globals:
        notes.globals[id(namespace), name] = namespace, user_stack()


def _on_global(notes: Notes, tx: Any, instruction: Any) -> None:
    name, module = instruction.argval, tx.f_globals.get("__name__")
    if name not in tx.f_globals:
        _note_global(notes, tx.f_globals, name)
        if not callable(tx.f_builtins.get(name)):
            _note_global(notes, tx.f_builtins, name)
    elif type(module) is str and module.partition(".")[0] in sys.stdlib_module_names:
        _note_global(notes, tx.f_globals, name)


def _on_inlining(notes: Notes, tx: Any, parent: Any, code: Any, names: Any, *_: Any) -> None:
    if code is _ENVIRONMENT_READ and names["key"].is_python_constant():
        notes.environment.setdefault(names["key"].as_python_constant(), user_stack())


def hooks() -> list[Hook]:
    searches = ("__contains__", "maybe_getitem_const", "getitem_const_raise_exception_if_absent")
    inliner = symbolic_convert.InliningInstructionTranslator
    return [
        *attributes.hooks(_observe, _on_attribute),
        *(Hook(variables.ConstDictVariable, n, "self _", _noting_absent_keys) for n in searches),
        *at_opcode("LOAD_GLOBAL", _observe.before, _on_global),
        _observe.before(inliner, "__init__", "self parent code", _on_inlining),
    ]


def _add_absent_key(additions: Additions, source: Source, key: object, stack: Stack) -> None:
    read = additions.read(source)
    if not read or not is_a(read.value, dict) or "DICT_KEYS_MATCH" in read.guards:
        return
    if read.value is _VARIABLES:
        return
    if key is not _ANY_KEY:
        if not dict.__contains__(read.value, key):  # Or else the traced code deleted it.
            additions.dict_place(read).blaming(stack).require_key(key, False)
    elif all(map(variables.ConstantVariable.is_literal, dict.keys(read.value))):
        # Dynamo guards all the keys of a dict in which any is not a literal.
        guard = read.guards["DICT_KEYS_MATCH"] = source.make_guard(GuardBuilder.DICT_KEYS_MATCH)
        guard.user_stack = stack  # type: ignore[assignment]
        guard.create(additions.builder)


def _require_unset(additions: Additions, read: Read, name: str, stack: Stack) -> None:
    """For an attribute that has no place in a dict that a guard could watch."""
    cls = type(read.value)
    get = (threading.local if issubclass(cls, threading.local) else object).__getattribute__

    def is_unset(value: Any) -> bool:
        """Unlike hasattr(), this asks neither __getattr__ nor the class's __getattribute__."""
        try:
            get(value, name)
        except AttributeError:
            return True
        return False

    if is_unset(read.value):
        place = additions.place(read).blaming(stack)
        is_native = type(static.find(cls, "__getattribute__")) is types.WrapperDescriptorType
        if static.has(cls, "__getattr__") or not is_native:
            place.require(is_unset, f"has no {name} of its own")
        else:
            place.require_no_attribute(name)


def _add_attribute(additions: Additions, source: Source, name: str, stack: Stack) -> None:
    """An instance's dict decides a lookup, unless its class has a data descriptor."""
    read = additions.read(source)
    if not read or issubclass(cls := type(read.value), type):
        return
    inherited = static.find(cls, name)
    if static.is_data_descriptor(inherited):
        if type(inherited) is types.MemberDescriptorType:  # A slot.
            _require_unset(additions, read, name, stack)
    elif issubclass(cls, threading.local | torch.Tensor):
        if inherited is static.MISSING:
            _require_unset(additions, read, name, stack)
    elif static.has_instance_dict(cls):
        names = _instance_dict(read.value)
        place = additions.place(read).child("get_generic_dict_manager", "{}.__dict__", names)
        is_present = functools.partial(dict.__contains__, names)
        place.blaming(stack).require_key(name, is_present(name))
        if issubclass(cls, types.ModuleType) and not is_present(name):
            place.blaming(stack).require_key("__getattr__", is_present("__getattr__"))


def _add_global(additions: Additions, name: str, namespace: dict[str, Any], stack: Stack) -> None:
    module = namespace.get("__name__")
    place = additions.constant(namespace, f"vars({module if type(module) is str else '<globals>'})")
    values.require_entry(place.blaming(stack), name)


def _add_variable(additions: Additions, name: str | bytes, stack: Stack) -> None:
    place = additions.constant(_VARIABLES, "os.environb")
    values.require_entry(place.blaming(stack), os.fsencode(name))


def add(additions: Additions) -> None:
    notes, for_each = additions.notes, additions.for_each
    for_each(notes.absent_keys.items(), lambda e: _add_absent_key(additions, e[0][0], *e[1]))
    for_each(notes.instance_lookups.items(), lambda e: _add_attribute(additions, *e[0], e[1]))
    for_each(notes.globals.items(), lambda e: _add_global(additions, e[0][1], *e[1]))
    for_each(notes.environment.items(), lambda e: _add_variable(additions, *e))


def self_test() -> None:
    table: dict[str, int] = {}

    def scale(x: torch.Tensor) -> torch.Tensor:
        try:
            return x * table["factor"]
        except KeyError:
            return x * 2

    expect_followed(scale, lambda: table.update(factor=3))
