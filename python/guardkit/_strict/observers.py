"""Rows of the table of hooks that observe Dynamo's tracer.

An observer is called with the notes of the trace, and then with the arguments of what it observes.
It realizes no lazy variable that Dynamo would not.
"""

import contextlib
import dis
import inspect
import typing
from collections.abc import Iterator
from typing import Any

from torch._dynamo.exc import TorchDynamoException
from torch._dynamo.symbolic_convert import InstructionTranslatorBase
from torch._guards import TracingContext

from guardkit import _hooks
from guardkit._hooks import Function, Hook
from guardkit._reports.findings import Stack
from guardkit._strict.notes import current_notes


def user_stack() -> Stack:
    return TracingContext.extract_stack()


def class_of(variable: Any) -> type | None:
    with contextlib.suppress(NotImplementedError):
        return typing.cast(type, variable.python_type())
    return None


def _translators(cls: type) -> Iterator[Any]:
    yield cls
    for subclass in cls.__subclasses__():
        yield from _translators(subclass)


def _positional(method: Function) -> Function:
    """A function that gives a call's arguments, with the first three even if they are named."""
    leading = list(inspect.signature(method).parameters)[:3]
    return lambda args, named: (*args, *(named[n] for n in leading[len(args) :] if n in named))


class Observers:
    """Makes the rows of one feature, whose observers are called only while it is in force."""

    def __init__(self, feature: str) -> None:
        self._feature = feature

    def tell(self, observer: Function, *args: Any) -> Any:
        """An observer's own error costs guards, and so becomes a warning when those are built."""
        if not _hooks.is_on(self._feature) or not (notes := current_notes()):
            return None
        try:
            return observer(notes, *args)
        except TorchDynamoException:  # A graph break or a restart, which is the tracer's to handle.
            raise
        except Exception as error:
            notes.note_failure(self._feature.rpartition(".")[2], error)
            return None

    def before(self, owner: Any, name: Any, signature: str, observer: Function) -> Hook:
        """An observer that returns anything but None answers in the method's place."""

        def wrap(method: Function) -> Function:
            positional = _positional(method)

            def wrapper(*args: Any, **named: Any) -> Any:
                if _hooks.is_on(self._feature):
                    answer = self.tell(observer, *positional(args, named))
                    if answer is not None:
                        return answer
                return method(*args, **named)

            return wrapper

        return Hook(owner, name, signature, wrap)

    def after(self, owner: Any, name: Any, signature: str, observer: Function) -> Hook:
        """The observer gets the method's result before its arguments."""

        def wrap(method: Function) -> Function:
            positional = _positional(method)

            def wrapper(*args: Any, **named: Any) -> Any:
                result = method(*args, **named)
                if _hooks.is_on(self._feature):
                    self.tell(observer, result, *positional(args, named))
                return result

            return wrapper

        return Hook(owner, name, signature, wrap)

    def around(self, owner: Any, name: Any, signature: str, observer: Function) -> Hook:
        """The observer runs first, and may return another for when the method returns or raises."""

        def wrap(method: Function) -> Function:
            positional = _positional(method)

            def wrapper(*args: Any, **named: Any) -> Any:
                is_on = _hooks.is_on(self._feature)
                later = self.tell(observer, *positional(args, named)) if is_on else None
                try:
                    return method(*args, **named)
                finally:
                    if later:
                        self.tell(later)

            return wrapper

        return Hook(owner, name, signature, wrap)


def at_opcode(name: str, make_row: Function, observer: Function) -> Iterator[Hook]:
    """A row in the table of each class of translator. `make_row` is a method of Observers."""
    for translator in _translators(InstructionTranslatorBase):
        row = make_row(translator.dispatch_table, dis.opmap[name], "self _", observer)
        label = f"{translator.__name__}.dispatch_table"
        yield Hook(row.owner, row.name, row.signature, row.wrap, label)
