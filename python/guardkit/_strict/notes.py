"""What the tracing of one frame relied on, whether or not Dynamo guards it."""

import types
from dataclasses import dataclass, field
from typing import Any

from torch._guards import Source

from guardkit._reports.findings import Stack


@dataclass
class Notes:
    """Objects are keyed by their ids, because hashing them could run the user's code."""

    # For each source that was read, whether the tracer then knew its value by its identity.
    reads: dict[Source, bool] = field(default_factory=dict)
    written: set[Source] = field(default_factory=set)
    whole_dicts: set[Source] = field(default_factory=set)  # Those of which all keys were read.
    unpacked_sets: set[Source] = field(default_factory=set)
    inlined: dict[int, types.FunctionType] = field(default_factory=dict)
    # The class, the name, and whether super() looked for it, which goes past the first match.
    class_lookups: dict[tuple[int, str, bool], tuple[type, Stack]] = field(default_factory=dict)
    instance_lookups: dict[tuple[Source, str], Stack] = field(default_factory=dict)
    # A key that is no constant is ANY_KEY.
    absent_keys: dict[tuple[Source, object], Stack] = field(default_factory=dict)
    # The namespace and the name of each global that Dynamo takes to stay as it is, or absent.
    globals: dict[tuple[int, str], tuple[dict[str, Any], Stack]] = field(default_factory=dict)
    environment: dict[str | bytes, Stack] = field(default_factory=dict)
    imports: dict[str, Stack] = field(default_factory=dict)
    subclass_tests: dict[tuple[int, int], tuple[type, type, Stack]] = field(default_factory=dict)
    instance_tests: dict[tuple[Source, int], tuple[type, Stack]] = field(default_factory=dict)
    identity_tests: dict[tuple[Source, Source], Stack] = field(default_factory=dict)
    # Those of them that are between values, such as tuples, and were answered in Dynamo's place.
    value_identities: set[tuple[Source, Source]] = field(default_factory=set)


ANY_KEY = object()
