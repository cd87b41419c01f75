"""The order in which a container is iterated, where that is not the order that Dynamo guards."""

import collections
import gc
from collections import OrderedDict
from typing import Any

from torch._dynamo import symbolic_convert, variables
from torch._dynamo.source import DictGetItemSource

from guardkit._dynamo import versions
from guardkit._dynamo.leaves import Native
from guardkit._dynamo.selftest import expect_followed
from guardkit._hooks import Hook
from guardkit._strict import values
from guardkit._strict.additions import VALUE_GUARDS, Additions, Read
from guardkit._strict.notes import Notes
from guardkit._strict.observers import Observers
from guardkit._strict.static import is_a

_SET = versions.set_variable()
_ORDERED_METHODS = {"keys", "values", "items", "popitem", "__iter__", "__reversed__"}


def _on_all_keys(notes: Notes, table: Any, *_: Any) -> None:
    if table.source:
        notes.whole_dicts.add(table.source)


def _on_iteration(notes: Notes, table: Any, *_: Any) -> None:
    """A copy of a dict has the order of the original, which its values name as their source."""
    if is_a(table.items, dict):
        sources = (value.source for value in table.items.values())
        origins = collections.Counter(
            source.base for source in sources if isinstance(source, DictGetItemSource)
        )
        ordered = symbolic_convert.InstructionTranslator.current_tx().output.guard_on_key_order
        ordered.update(
            origin for origin, count in origins.items() if count > 1 and origin in notes.whole_dicts
        )


def _on_dict_method(notes: Notes, table: Any, tx: Any, name: str, *_: Any) -> None:
    if name in _ORDERED_METHODS:
        _on_iteration(notes, table)


def _on_set_unpacking(notes: Notes, members: Any, *_: Any) -> None:
    if members.source:
        notes.unpacked_sets.add(members.source)


def _after_list_method(
    notes: Notes, _result: Any, sequence: Any, tx: Any, name: str, args: Any = (), *_: Any
) -> None:
    """extend(), which is also behind a star, takes the items of a set or a dict unobserved."""
    for other in args if name == "extend" else ():
        if isinstance(other, _SET):
            _on_set_unpacking(notes, other)
        elif isinstance(other, variables.ConstDictVariable):
            other.install_dict_keys_match_guard()
            _on_iteration(notes, other)


def hooks() -> list[Hook]:
    observe, table = Observers("strict.order"), variables.ConstDictVariable
    return [
        observe.before(table, "install_dict_keys_match_guard", "self", _on_all_keys),
        observe.before(table, "call_method", "self _ _", _on_dict_method),
        *(
            observe.before(table, n, "self", _on_iteration)
            for n in sorted(versions.dict_iterators())
        ),
        observe.after(variables.ListVariable, "call_method", "self _ _ _", _after_list_method),
        observe.before(_SET, "unpack_var_sequence", "self", _on_set_unpacking),
    ]


def _ordered_keys(table: Any) -> list[Any]:
    """Iterating would hash each key, which may run the user's code."""
    if all(map(values.is_plain, dict.keys(table))):
        return list(OrderedDict.keys(table))
    # The collector is shown the keys in order, and then each key and value of the underlying dict.
    count = dict.__len__(table)
    return gc.get_referents(table)[-3 * count : -2 * count]


def _positions(table: Any) -> tuple[int, ...] | None:
    """Where each key, in its real order, is in the underlying dict. Dynamo guards the latter."""
    if not is_a(table, OrderedDict):
        return None
    position = {id(key): index for index, key in enumerate(dict.keys(table))}
    return tuple(position[id(key)] for key in _ordered_keys(table))


def _keeps_order(table: object) -> Native:
    expected = _positions(table)

    def ask(value: object) -> bool:
        return _positions(value) == expected

    return Native("ordered", ask, (expected, ask))


def _is_constant_set(read: Read) -> bool:
    """Dynamo loads the members of any other set by their positions, and so guards its order."""
    if type(read.value) is not set and type(read.value) is not frozenset:
        return False
    is_compared = not VALUE_GUARDS.isdisjoint(read.guards)
    return is_compared or all(map(variables.ConstantVariable.is_literal, read.value))


def add(additions: Additions) -> None:
    def add_read(read: Read) -> None:
        is_unpacked = read.source in additions.notes.unpacked_sets
        if not is_unpacked and not additions.builder.requires_key_order_guarding(read.source):
            return
        if is_a(read.value, OrderedDict) and dict.__len__(read.value) > 1:
            additions.place(read).require(_keeps_order(read.value), "has the same order")
        elif _is_constant_set(read) and read.value:
            values.require_exact(additions.place(read))

    additions.for_each(additions.reads, add_read)


def self_test() -> None:
    table = OrderedDict(a=2, b=3)
    expect_followed(lambda x: x * next(iter(table.values())), lambda: table.move_to_end("a"))
