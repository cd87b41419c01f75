"""Puts observers around the methods of Dynamo's tracer."""

import dis
import functools
import inspect
from collections.abc import Callable
from typing import Any

_Function = Callable[..., Any]


class Patches:
    """Gathers every replacement before making any, so that a missing method changes nothing.

    While `is_on()`, an observer is called by `tell(observer, *arguments_of_the_method)`. One that
    runs before the method, and returns anything but None, answers in its place.
    """

    def __init__(self, is_on: Callable[[], bool], tell: _Function) -> None:
        self._tell: _Function = lambda *args: tell(*args) if is_on() else None
        self._methods: dict[tuple[Any, str], _Function] = {}
        self._opcodes: list[tuple[list[_Function], int, _Function]] = []

    def _observed(self, method: _Function, observer: _Function, is_after: bool) -> _Function:
        # The names of the first three parameters, for callers that pass those by keyword.
        leading = list(inspect.signature(method).parameters)[:3]

        @functools.wraps(method)
        def wrapper(*args: Any, **keywords: Any) -> Any:
            named = [keywords[name] for name in leading[len(args) :] if name in keywords]
            if not is_after and (answer := self._tell(observer, *args, *named)) is not None:
                return answer
            result = method(*args, **keywords)
            if is_after:
                self._tell(observer, *args, *named)
            return result

        return wrapper

    def _method(self, owner: object, name: str) -> _Function:
        return self._methods.get((owner, name)) or getattr(owner, name)

    def before(self, owner: object, name: str, observer: _Function) -> None:
        self._methods[owner, name] = self._observed(self._method(owner, name), observer, False)

    def after(self, owner: object, name: str, observer: _Function) -> None:
        self._methods[owner, name] = self._observed(self._method(owner, name), observer, True)

    def on_absent_key(self, owner: type, name: str, observer: _Function) -> None:
        """The method takes the key last, and tells of its absence by False, None or raising."""
        method = self._method(owner, name)

        @functools.wraps(method)
        def wrapper(table: Any, *args: Any) -> Any:
            found = None
            try:
                found = method(table, *args)
            finally:
                if found is None or found is False:
                    self._tell(observer, table, args[-1])
            return found

        self._methods[owner, name] = wrapper

    def before_opcode(self, translator: Any, name: str, observer: _Function) -> None:
        table, opcode = translator.dispatch_table, dis.opmap[name]
        self._opcodes.append((table, opcode, self._observed(table[opcode], observer, False)))
        for subclass in translator.__subclasses__():
            self.before_opcode(subclass, name, observer)

    def apply(self) -> None:
        for (owner, name), wrapper in self._methods.items():
            setattr(owner, name, wrapper)
        for table, opcode, wrapper in self._opcodes:
            table[opcode] = wrapper
