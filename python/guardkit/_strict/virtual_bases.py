"""isinstance() and issubclass() where a metaclass or `__class__` decides, and not the bases.

Only the user's own hook can answer such a test, so the guard asks it as the traced code did.
"""

import abc
import weakref
from collections.abc import Callable
from typing import Any

from torch._guards import Source

from guardkit._dynamo.leaves import Native
from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Hook
from guardkit._reports.findings import Stack
from guardkit._strict import class_tests, static
from guardkit._strict.additions import Additions
from guardkit._strict.notes import Notes
from guardkit._strict.observers import Observers, user_stack


def _is_custom(base: type, method: str) -> bool:
    """PyTorch's own metaclasses go by what the guards on a tensor already cover."""
    decider = static.find(type(base), method)
    is_known = decider is vars(type)[method] or decider is vars(abc.ABCMeta)[method]
    return not is_known and static.package_name(type(base)) != "torch"


def _may_claim_a_class(cls: type) -> bool:
    return static.find(cls, "__class__") is not vars(object)["__class__"]


def _on_test(notes: Notes, cls: type, base: type, instance: Source | None) -> None:
    if instance and (_is_custom(base, "__instancecheck__") or _may_claim_a_class(cls)):
        notes.instance_tests.setdefault((instance, id(base)), (base, user_stack()))
    elif (id(cls), id(base)) not in notes.subclass_tests:
        notes.subclass_tests[id(cls), id(base)] = cls, base, user_stack()


def hooks() -> list[Hook]:
    return [class_tests.hook(Observers("strict.virtual_bases"), _on_test)]


def _answers_alike(cls: type, base: type, answer: bool) -> Callable[[object], bool]:
    references = weakref.ref(cls), weakref.ref(base)

    def ask(_: object) -> bool:
        cls, base = (reference() for reference in references)
        return cls is None or base is None or issubclass(cls, base) == answer

    return ask


def _stays_unregistered(cls: type, base: type) -> Native:
    """An abstract class keeps its answers until some class is registered, anywhere."""
    last_passed, ask = [abc.get_cache_token()], _answers_alike(cls, base, False)

    def ask_and_remember(value: object) -> bool:
        token = abc.get_cache_token()
        if passes := ask(value):
            last_passed[0] = token
        return passes

    return Native("unregistered", ask_and_remember, (last_passed, ask_and_remember))


def _add_subclass_test(additions: Additions, cls: type, base: type, stack: Stack) -> None:
    is_custom = _is_custom(base, "__subclasscheck__")
    if not is_custom and not static.is_a(base, abc.ABCMeta):
        return
    try:
        answer = issubclass(cls, base)
    except TypeError:  # A protocol with data members can only be asked about instances.
        return
    if is_custom or not answer:  # An abstract class never takes back a yes.
        ask = _answers_alike(cls, base, answer) if is_custom else _stays_unregistered(cls, base)
        name = f"issubclass({static.qualified_name(cls)}, {static.qualified_name(base)})"
        additions.constant(ask, name).blaming(stack).require(ask, f"is {answer}")


def _add_instance_test(additions: Additions, source: Source, base: type, stack: Stack) -> None:
    if read := additions.read(source):
        reference: Any = weakref.ref(base)
        answer = isinstance(read.value, base)
        claim = f"is {'an' if answer else 'no'} instance of {static.qualified_name(base)}"
        place = additions.place(read).blaming(stack)
        place.require(lambda value: isinstance(value, reference()) == answer, claim)


def add(additions: Additions) -> None:
    notes, for_each = additions.notes, additions.for_each
    for_each(notes.subclass_tests.values(), lambda test: _add_subclass_test(additions, *test))
    for_each(notes.instance_tests.items(), lambda e: _add_instance_test(additions, e[0][0], *e[1]))


def self_test() -> None:
    marker, box = abc.ABCMeta("Marker", (), {}), type("Box", (), {})()
    expect_followed(lambda x: x + isinstance(box, marker), lambda: marker.register(type(box)))
