"""Module hooks. Dynamo guards those that it found, but not the tables that it found empty.

Their order is guarded like that of any ordered dict.
"""

import re

from guardkit._strict.additions import Additions

_TABLE = re.compile(r"\._(global_)?(for|back)ward_(pre_)?hooks(_with_kwargs|_always_called)?$")
_LENGTH_GUARDS = {"SEQUENCE_LENGTH", "DICT_KEYS_MATCH"}


def close(additions: Additions) -> None:
    for read in additions.reads:
        is_table = isinstance(read.value, dict) and _TABLE.search(read.name)
        if is_table and _LENGTH_GUARDS.isdisjoint(read.guards):
            additions.place(read).require_same_length()
