"""isinstance() and issubclass() where a metaclass decides, and not the bases."""

import abc
import weakref
from collections.abc import Callable
from typing import Any

from guardkit._dynamo.leaves import Native
from guardkit._strict.additions import Additions


def _decider(base: type, method: str) -> Any:
    return getattr(type(base), method)


def _is_custom(base: type, method: str) -> bool:
    """PyTorch's own metaclasses go by what the guards on a tensor already cover."""
    decider = _decider(base, method)
    is_known = decider in (getattr(type, method), getattr(abc.ABCMeta, method))
    return not is_known and not type(base).__module__.startswith("torch")


def _answers_alike(cls: type, base: type) -> Callable[[object], bool]:
    answer, references = issubclass(cls, base), (weakref.ref(cls), weakref.ref(base))

    def ask(_: object) -> bool:
        cls, base = (reference() for reference in references)
        return cls is None or base is None or issubclass(cls, base) == answer

    return ask


def _stays_unregistered(cls: type, base: type) -> Native:
    """An abstract class keeps its answers until some class is registered, anywhere."""
    last_passed, ask = [abc.get_cache_token()], _answers_alike(cls, base)

    def ask_and_remember(value: object) -> bool:
        token = abc.get_cache_token()
        if passes := ask(value):
            last_passed[0] = token
        return passes

    return Native("unregistered", ask_and_remember, (last_passed, ask_and_remember))


def _is_instance(base: type, answer: bool) -> Callable[[object], bool]:
    reference: Any = weakref.ref(base)
    return lambda value: isinstance(value, reference()) == answer


def close(additions: Additions) -> None:
    for cls, base, stack in additions.notes.subclass_tests.values():
        ask: Callable[[object], bool]
        try:
            answer = issubclass(cls, base)
        except TypeError:  # A protocol with data members can only be asked about instances.
            continue
        if _is_custom(base, "__subclasscheck__"):
            ask = _answers_alike(cls, base)
        elif isinstance(base, abc.ABCMeta) and not answer:  # It never takes back a yes.
            ask = _stays_unregistered(cls, base)
        else:
            continue
        name = f"issubclass({cls.__qualname__}, {base.__qualname__})"
        additions.constant(ask, name).blaming(stack).require(ask, f"is {answer}")
    for (source, _), (base, stack) in additions.notes.instance_tests.items():
        if _is_custom(base, "__instancecheck__") and (read := additions.read(source)):
            answer = isinstance(read.value, base)
            claim = f"is {'an' if answer else 'no'} instance of {base.__qualname__}"
            additions.place(read).blaming(stack).require(_is_instance(base, answer), claim)
