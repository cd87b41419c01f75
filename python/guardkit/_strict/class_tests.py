"""Observes isinstance() and issubclass() in traced code. Two families need that."""

import types
import typing
from collections.abc import Callable, Iterator
from typing import Any

from torch._dynamo import variables
from torch._guards import Source

from guardkit._hooks import Hook
from guardkit._strict.notes import Notes
from guardkit._strict.observers import Observers, class_of
from guardkit._strict.static import is_a


def _classes_in(classinfo: Any) -> Iterator[type]:
    if is_a(classinfo, type):
        yield classinfo
    elif is_a(classinfo, tuple):
        for each in tuple.__iter__(classinfo):
            yield from _classes_in(each)
    elif (origin := typing.get_origin(classinfo)) is not None:
        is_union = origin is typing.Union or origin is types.UnionType
        yield from _classes_in(typing.get_args(classinfo) if is_union else origin)


def hook(observe: Observers, on_test: Callable[[Notes, type, type, Source | None], None]) -> Hook:
    """`on_test(notes, cls, base, instance)` gets the source of isinstance()'s object, if any."""

    def after_builtin(
        notes: Notes, _result: Any, builtin: Any, tx: Any, args: Any, *_: Any
    ) -> None:
        if len(args) != 2 or (builtin.fn is not isinstance and builtin.fn is not issubclass):
            return
        subject, classinfo = args
        cls: Any
        if builtin.fn is isinstance:
            cls, instance = class_of(subject), subject.source
        else:
            cls = subject.as_python_constant() if subject.is_python_constant() else None
            instance = None
        if is_a(cls, type) and classinfo.is_python_constant():
            for base in _classes_in(classinfo.as_python_constant()):
                on_test(notes, cls, base, instance)

    return observe.after(variables.BuiltinVariable, "call_function", "self _ _", after_builtin)
