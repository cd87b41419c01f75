"""Module hooks. Dynamo guards those that it found, but not the tables that it found empty.

Their order is guarded like that of any ordered dict.
"""

import re

import torch

from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Hook
from guardkit._strict.additions import Additions, Read
from guardkit._strict.static import is_a

_TABLE = re.compile(r"\._(global_)?(for|back)ward_(pre_)?hooks(_with_kwargs|_always_called)?$")
_LENGTH_GUARDS = {"SEQUENCE_LENGTH", "DICT_KEYS_MATCH"}


def hooks() -> list[Hook]:
    return [Hook(torch.nn.Module, "_call_impl", "self")]  # The tracer reads the tables in this.


def add(additions: Additions) -> None:
    def add_read(read: Read) -> None:
        is_table = is_a(read.value, dict) and _TABLE.search(read.name)
        if is_table and _LENGTH_GUARDS.isdisjoint(read.guards):
            additions.place(read).require_same_length()

    additions.for_each(additions.reads, add_read)


def self_test() -> None:
    layer = torch.nn.ReLU()
    expect_followed(lambda x: layer(x), lambda: layer.register_forward_hook(lambda *a: a[2] + 1))
