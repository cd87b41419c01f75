"""Lookups that found nothing, and those whose guards Dynamo drops on purpose."""

import inspect
import os
import sys
import threading
import types
from typing import Any

import torch
from torch._C._dynamo import guards as native
from torch._dynamo.guards import GuardBuilder, GuardManagerType
from torch._dynamo.variables import ConstantVariable

from guardkit._dynamo import delegates
from guardkit._reports.findings import Stack
from guardkit._strict import floats
from guardkit._strict.additions import Additions, Place, Read
from guardkit._strict.notes import ANY_KEY

# The instance's real dict, whatever its class says __dict__ is.
_instance_dict = delegates.accessor(
    native.GuardManager.get_generic_dict_manager,
    {"source": "", "guard_manager_enum": GuardManagerType.GUARD_MANAGER},
)

_VARIABLES = vars(os.environ)["_data"]


def _keys(additions: Additions) -> None:
    for (source, key), stack in additions.notes.absent_keys.items():
        read = additions.read(source)
        if not read or not isinstance(read.value, dict) or "DICT_KEYS_MATCH" in read.guards:
            continue
        if read.value is _VARIABLES:
            continue
        if key is not ANY_KEY:
            if not dict.__contains__(read.value, key):  # Or else the traced code deleted it.
                additions.dict_place(read).blaming(stack).require_key(key, False)
        elif all(map(ConstantVariable.is_literal, dict.keys(read.value))):
            # Dynamo guards all the keys of a dict in which any is not a literal.
            guard = read.guards["DICT_KEYS_MATCH"] = source.make_guard(GuardBuilder.DICT_KEYS_MATCH)
            guard.user_stack = stack  # type: ignore[assignment]
            guard.create(additions.builder)


def _require_unset(additions: Additions, read: Read, name: str, stack: Stack) -> None:
    """For an attribute that has no place in a dict that a guard could watch."""

    def is_unset(value: object) -> bool:
        """Unlike hasattr(), this does not ask __getattr__."""
        try:
            type(value).__getattribute__(value, name)
        except AttributeError:
            return True
        return False

    if is_unset(read.value):
        place = additions.place(read).blaming(stack)
        if hasattr(type(read.value), "__getattr__"):
            place.require(is_unset, f"has no {name} of its own")
        else:
            place.require_no_attribute(name)


def _attributes(additions: Additions) -> None:
    """An instance's dict decides a lookup, unless its class has a data descriptor."""
    for (source, name), stack in additions.notes.instance_lookups.items():
        read = additions.read(source)
        if not read or issubclass(cls := type(read.value), type):
            continue
        inherited = next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)
        if inspect.isdatadescriptor(inherited):
            if type(inherited) is types.MemberDescriptorType:  # A slot.
                _require_unset(additions, read, name, stack)
        elif issubclass(cls, threading.local | torch.Tensor):
            _require_unset(additions, read, name, stack)
        elif cls.__dictoffset__:
            names = _instance_dict(read.value)
            place = additions.place(read).child("get_generic_dict_manager", "{}.__dict__", names)
            place.blaming(stack).require_key(name, name in names)
            if issubclass(cls, types.ModuleType) and name not in names:
                place.blaming(stack).require_key("__getattr__", "__getattr__" in names)


def _require_entry(table: Place, key: Any) -> None:
    table.require_key(key, key in table.value)
    if key not in table.value:
        return
    if ConstantVariable.is_literal(table.value[key]):
        floats.require_exact(table.item(key))
    else:
        table.item(key).require_same_object()


def _globals(additions: Additions) -> None:
    for (_, name), (namespace, stack) in additions.notes.globals.items():
        place = additions.constant(namespace, f"vars({namespace.get('__name__', '<globals>')})")
        _require_entry(place.blaming(stack), name)


def _environment(additions: Additions) -> None:
    for name, stack in additions.notes.environment.items():
        place = additions.constant(_VARIABLES, "os.environb")
        _require_entry(place.blaming(stack), os.fsencode(name))


def _imports(additions: Additions) -> None:
    for name, stack in additions.notes.imports.items():
        _require_entry(additions.constant(sys.modules, "sys.modules").blaming(stack), name)


def close(additions: Additions) -> None:
    for add in (_keys, _attributes, _globals, _environment, _imports):
        add(additions)
