"""The order in which a container is iterated, where that is not the order that Dynamo guards."""

from collections import OrderedDict
from typing import Any

from guardkit._dynamo.leaves import Native
from guardkit._strict import floats
from guardkit._strict.additions import Additions


def _positions(table: Any) -> tuple[int, ...] | None:
    """Where each key, in its real order, is in the underlying dict. Dynamo guards the latter."""
    if not isinstance(table, OrderedDict):
        return None
    position = {id(key): index for index, key in enumerate(dict.keys(table))}
    return tuple(position[id(key)] for key in OrderedDict.keys(table))


def _keeps_order(table: object) -> Native:
    expected = _positions(table)

    def ask(value: object) -> bool:
        return _positions(value) == expected

    return Native("ordered", ask, (expected, ask))


def close(additions: Additions) -> None:
    for read in additions.reads:
        is_unpacked = read.source in additions.notes.unpacked_sets
        if not is_unpacked and not additions.builder.requires_key_order_guarding(read.source):
            continue
        value = read.value
        if issubclass(type(value), OrderedDict) and dict.__len__(value) > 1:
            additions.place(read).require(_keeps_order(value), "has the same order")
        elif type(value) in (set, frozenset) and value:
            floats.require_exact(additions.place(read))
