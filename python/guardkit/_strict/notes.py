"""What the tracing of one frame relied on, whether or not Dynamo guards it."""

import dataclasses
import types
from typing import Any

from torch._guards import Source

from guardkit._dynamo.tree import Stack


def _table() -> Any:
    return dataclasses.field(default_factory=dict)


@dataclasses.dataclass
class Notes:
    """Objects are keyed by their ids, because hashing them could run the user's code."""

    # For each source that was read, whether the tracer then knew its value by its identity.
    reads: dict[Source, bool] = _table()
    written: set[Source] = dataclasses.field(default_factory=set)
    inlined: dict[int, types.FunctionType] = _table()
    # The class, the name, and whether super() looked for it, which goes past the first match.
    class_lookups: dict[tuple[int, str, bool], tuple[type, Stack]] = _table()
    instance_lookups: dict[tuple[Source, str], Stack] = _table()
    # A key that is no constant is ANY_KEY.
    absent_keys: dict[tuple[Source, object], Stack] = _table()
    # The namespace and the name of each global that Dynamo takes to stay as it is, or absent.
    globals: dict[tuple[int, str], tuple[dict[str, Any], Stack]] = _table()
    environment: dict[str | bytes, Stack] = _table()
    subclass_tests: dict[tuple[int, int], tuple[type, type, Stack]] = _table()
    instance_tests: dict[tuple[Source, int], tuple[type, Stack]] = _table()
    identity_tests: dict[tuple[Source, Source], Stack] = _table()


ANY_KEY = object()
