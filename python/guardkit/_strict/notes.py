"""What the tracing of one frame relied on, whether or not Dynamo guards it."""

import types
import weakref
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from torch._guards import Source, TracingContext

from guardkit._reports.findings import Stack
from guardkit._reports.spelling import class_name, spell


class Seen(NamedTuple):
    """What the tracer found at a source."""

    value: Any
    is_tracked: bool  # Whether it would know the object again under another source.


class Input(NamedTuple):
    """A tensor from outside the frame."""

    tensor: Any
    fake_storage: Any  # A StorageWeakRef of the fake tensor that stands for it.
    is_symbolic: bool


@dataclass
class Notes:
    """Objects are keyed by their ids, because hashing them could run the user's code."""

    reads: dict[Source, Seen] = field(default_factory=dict)
    inlined: dict[int, types.FunctionType] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # The first error of each family.

    # lookups
    instance_lookups: dict[tuple[Source, str], Stack] = field(default_factory=dict)
    absent_keys: dict[tuple[Source, object], tuple[object, Stack]] = field(default_factory=dict)
    # The namespace and the name of each global that Dynamo takes to stay as it is, or absent.
    globals: dict[tuple[int, str], tuple[dict[str, Any], Stack]] = field(default_factory=dict)
    environment: dict[str | bytes, Stack] = field(default_factory=dict)

    # imports
    imports: dict[str, Stack] = field(default_factory=dict)

    # classes. A key has the class, the name, and whether super() looked past the first match.
    class_lookups: dict[tuple[int, str, bool], tuple[type, Stack]] = field(default_factory=dict)
    tested_classes: dict[int, tuple[type, Stack]] = field(default_factory=dict)
    listed_classes: dict[int, tuple[type, Stack]] = field(default_factory=dict)  # By dir().

    # class_data
    class_sources: dict[int, Source | None] = field(default_factory=dict)

    # virtual_bases
    subclass_tests: dict[tuple[int, int], tuple[type, type, Stack]] = field(default_factory=dict)
    instance_tests: dict[tuple[Source, int], tuple[type, Stack]] = field(default_factory=dict)

    # order
    whole_dicts: set[Source] = field(default_factory=set)  # Those of which all keys were read.
    unpacked_sets: set[Source] = field(default_factory=set)

    # aliasing
    written: set[Source] = field(default_factory=set)

    # identity
    identity_tests: dict[tuple[Source, Source], Stack] = field(default_factory=dict)
    # Those of them that are between values, such as tuples, and were answered in Dynamo's place.
    value_identities: set[tuple[Source, Source]] = field(default_factory=set)
    literals: dict[int, tuple[Any, object]] = field(default_factory=dict)  # Each variable's own.
    literal_tests: dict[tuple[Source, int], tuple[object, Stack]] = field(default_factory=dict)
    compared: dict[Source, Stack] = field(default_factory=dict)  # By ==, by `in` or as a key.

    # overlap
    inputs: dict[Source, Input] = field(default_factory=dict)
    written_storages: dict[Any, Stack] = field(default_factory=dict)  # Fake ones.

    def note_failure(self, family: str, error: Exception) -> None:
        """The error may be the user's, so it is spelled without its __repr__."""
        details = ", ".join(map(spell, vars(BaseException)["args"].__get__(error)))
        self.failures.setdefault(family, f"{class_name(type(error))}({details})")


# By the set of Dynamo's guards that they go with. A restarted trace has a new one.
_notes: weakref.WeakKeyDictionary[object, Notes] = weakref.WeakKeyDictionary()


def current_notes() -> Notes | None:
    if not (context := TracingContext.try_get()):
        return None
    guards = context.guards_context.dynamo_guards
    return _notes.get(guards) or _notes.setdefault(guards, Notes())


def take_notes(output_graph: Any) -> Notes:
    """Guards that are loaded from a file were not traced, and have none."""
    return _notes.pop(output_graph.guards, None) or Notes()
