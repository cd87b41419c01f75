"""What has been compiled in this process, and why. All of it is bounded.

A front-end wraps each compilation in a `Compiling`, and gives `add_miss` each miss that leads to
none. It holds no lock of its own meanwhile, since the user's callbacks are called from there.
"""

import collections
import dataclasses
import itertools
import json
import os
import pickle
import sys
import threading
import time
import weakref
import zlib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

from guardkit._reports import files, listeners
from guardkit._reports.findings import harmless
from guardkit.reports import (
    CauseCost,
    Compilation,
    Frame,
    FunctionSummary,
    GraphBreak,
    Guard,
    Miss,
    Run,
    Summary,
)

_MOST_MISSES = 100
_MOST_COMPILATIONS = 500
_MOST_FUNCTIONS = 4096
_MOST_CAUSES = 64  # Of one function. The cheapest is forgotten.
_MOST_REMEDIES = 3  # Of one cause.
_EXPLAINED_FALLBACKS = 10  # Of one function. After these, only the 16th, the 32nd and so on.


class Place(NamedTuple):
    """Which function it is, as the members of FunctionSummary with these names say."""

    function: str
    file: str
    line: int
    name: str = ""
    definition: Frame | None = None
    graph_break: GraphBreak | None = None


_LONG_AGO = Place("Functions that were compiled long ago", "", 0)
_COUNTS = (
    *("entries", "hits", "misses", "seconds"),
    *("recompiles", "eager_fallbacks", "earlier_entries", "forgotten", "direct_calls"),
)


def place_of(each: Miss | FunctionSummary) -> Place:
    return Place(*(getattr(each, member) for member in Place._fields))


class Way(NamedTuple):
    """Whether calls go direct, as one entry of torch.compile's last saw it."""

    time: int
    """Of those of one function, the greatest is the latest."""
    calls: int
    """The entry's that went direct."""
    is_direct: bool
    reason: str | None = None
    remedy: str | None = None


def _latest(ways: Iterable[Way | None]) -> Way | None:
    return max(filter(None, ways), key=lambda way: way.time, default=None)


class _HasHits(Protocol):
    @property
    def hits(self) -> int: ...


@dataclasses.dataclass
class Account:
    """The totals of one function."""

    entries: int = 0
    hits: int = 0  # Of the entries that are gone.
    misses: int = 0
    seconds: float = 0.0
    recompiles: int = 0
    eager_fallbacks: int = 0
    earlier_entries: int = 0
    forgotten: int = 0
    direct_calls: int = 0  # Of the entries that are gone.
    way: Way | None = None  # Likewise.
    limit: str | None = None
    caller: Frame | None = None
    causes: dict[str, CauseCost] = dataclasses.field(default_factory=dict)
    left_to_dynamo: set[str] = dataclasses.field(default_factory=set)
    meters: weakref.WeakSet["Meter"] = dataclasses.field(default_factory=weakref.WeakSet)

    def _add_costs(self, costs: Iterable[CauseCost]) -> None:
        causes = dict(self.causes)
        for new in costs:
            old = causes.get(new.cause.topic, CauseCost(new.cause, 0, 0.0))
            remedies = tuple(dict.fromkeys(old.remedies + new.remedies))[-_MOST_REMEDIES:]
            totals = old.misses + new.misses, old.seconds + new.seconds
            causes[new.cause.topic] = CauseCost(new.cause, *totals, remedies)
        ranked = sorted(causes.items(), key=lambda pair: -pair[1].seconds)
        self.causes = dict(ranked[:_MOST_CAUSES])

    def charge(self, miss: Miss) -> None:
        self.misses += 1
        self.recompiles += miss.outcome == "recompiled"
        self.eager_fallbacks += miss.outcome == "eager"
        self.caller = miss.caller or self.caller
        if causes := {cause.topic: cause for cause in reversed(miss.causes)}:
            share = miss.seconds / len(causes)
            self._add_costs(
                CauseCost(cause, 1, share, (cause.remedy,) if cause.remedy else ())
                for cause in reversed(causes.values())
            )

    def absorb(self, other: FunctionSummary) -> None:
        for count in _COUNTS:
            setattr(self, count, getattr(self, count) + getattr(other, count))
        self.limit, self.caller = other.limit or self.limit, other.caller or self.caller
        self.left_to_dynamo.update(other.left_to_dynamo)
        self._add_costs(other.causes)
        if other.direct is not None and (not self.way or self.way.is_direct):
            self.way = Way(0, 0, other.direct, other.direct_reason, other.direct_remedy)

    def live_hits(self) -> int:
        return sum(meter.checker.hits for meter in self.meters)

    def live_ways(self) -> list[Way]:
        return [meter.way() for meter in self.meters if meter.way]

    def summarize(self, place: Place) -> FunctionSummary:
        counts, ways = {count: getattr(self, count) for count in _COUNTS}, self.live_ways()
        counts["hits"] += self.live_hits()
        counts["direct_calls"] += sum(each.calls for each in ways)
        way = _latest(ways) or self.way
        return FunctionSummary(
            **place._asdict(),
            **counts,
            causes=tuple(self.causes.values()),
            limit=self.limit,
            left_to_dynamo=tuple(sorted(self.left_to_dynamo)),
            caller=self.caller,
            direct=way.is_direct if way else None,
            direct_reason=way.reason if way else None,
            direct_remedy=way.remedy if way else None,
        )


class Meter:
    """Counts an entry's hits toward its function. The entry owns it, so it prolongs no life.

    `list_guards` gives the entry's guards as JSON. It is slow, and called only for a file.
    """

    def __init__(
        self,
        checker: _HasHits,
        place: Place,
        list_guards: Callable[[], str],
        way: Callable[[], Way] | None = None,
    ) -> None:
        self.checker, self.list_guards, self.way = checker, list_guards, way
        with lock:
            self._account = account_of(place)
            self._account.meters.add(self)

    def __del__(self, _is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if _is_finalizing():  # No report follows, and modules may have lost their globals.
            return
        self._account.hits += self.checker.hits
        if self.way:
            way = self.way()
            self._account.direct_calls += way.calls
            self._account.way = _latest([way, self._account.way])


def _pack(value: object) -> bytes:
    return zlib.compress(pickle.dumps(value), 1)


def _unpack(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))


def _listing(meter: Meter | None) -> bytes | None:
    with harmless:
        return _pack(meter.list_guards()) if meter else None
    return None


# A Compilation without its guards, the entry's meter, and those guards if they have been listed.
# They are packed, because a large model's are many small objects, and its layers are alike.
_Kept = tuple[bytes, weakref.ref[Meter] | None, bytes | None]


class Compiling:
    """One compilation, which a report shows as unfinished until `finish` is called."""

    def __init__(
        self, place: Place, compile_id: str, caller: Frame | None, miss: Miss | None = None
    ) -> None:
        self._place, self._began, self._number = place, time.monotonic(), next(_numbers)
        times = self._began - _began, 0.0
        self._record = Compilation(
            *place[:3], compile_id, *times, "unfinished", miss, (), place.name, caller
        )
        packed = _pack((place, self._record))
        with lock:
            account_of(place).caller = caller
            _compilations[self._number] = packed, None, None
            if len(_compilations) > _MOST_COMPILATIONS:
                oldest, _ = _unpack(_compilations.pop(next(iter(_compilations)))[0])
                (_accounts.get(oldest) or account_of(_LONG_AGO)).forgotten += 1
        _changed()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def finish(self, outcome: str, miss: Miss | None, meter: Meter | None) -> None:
        """`outcome` is a Compilation's. `meter` is the new entry's, if guardkit checks that."""
        record = dataclasses.replace(self._record, seconds=self.seconds, outcome=outcome, miss=miss)
        listing = _listing(meter) if lists_guards_at_once else None
        kept = _pack((self._place, record)), weakref.ref(meter) if meter else None, listing
        with lock:
            if self._number in _compilations:
                _compilations[self._number] = kept
            account = account_of(self._place)
            account.entries += outcome == "compiled"
            account.seconds += record.seconds
        if miss:
            _count(miss)
        else:
            _changed()


def _compilation(number: int, kept: _Kept) -> Compilation:
    packed, meter, listing = kept
    if meter and not listing and (listing := _listing(meter())):
        with lock:
            if number in _compilations:
                _compilations[number] = packed, meter, listing
    record: Compilation = _unpack(packed)[1]
    if listing is None:
        return dataclasses.replace(record, guards_lost=meter is not None)
    guards = tuple(files.convert(Guard, each) for each in json.loads(_unpack(listing)))
    return dataclasses.replace(record, guards=guards)


lock = threading.RLock()
os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)

outcomes: collections.Counter[str] = collections.Counter()  # Of every miss.
on_change: list[Callable[[bool], None]] = []  # Each is told whether more than a count has changed.
lists_guards_at_once = False  # So that a file has those of the entries that are dropped, too.

_began = time.monotonic()
_accounts: dict[Place, Account] = {}
_numbers = itertools.count()
_compilations: dict[int, _Kept] = {}
_recent: collections.deque[Miss] = collections.deque(maxlen=_MOST_MISSES)
_uncompiled: collections.deque[Miss] = collections.deque(maxlen=_MOST_MISSES)


def account_of(place: Place) -> Account:
    """The caller holds `lock`. The function that was compiled longest ago makes room."""
    account = _accounts[place] = _accounts.pop(place) if place in _accounts else Account()
    if len(_accounts) > _MOST_FUNCTIONS:
        rest = _accounts.pop(_LONG_AGO, None) or Account()
        while len(_accounts) >= _MOST_FUNCTIONS:
            oldest = next(iter(_accounts))
            rest.absorb(_accounts.pop(oldest).summarize(oldest))
        _accounts[_LONG_AGO] = rest
    return account


def _changed(is_news: bool = True) -> None:
    for callback in on_change:
        with harmless:
            callback(is_news)


def _count(miss: Miss) -> None:
    with lock:
        outcomes[miss.outcome] += 1
        account_of(place_of(miss)).charge(miss)
        if miss.causes:
            _recent.append(miss)
    _changed(bool(miss.causes))
    listeners.announce(miss)


def add_miss(miss: Miss) -> None:
    """One that led to no compilation. One without causes is counted and announced, and not kept."""
    if miss.causes:
        with lock:
            _uncompiled.append(miss)
    _count(miss)


def count_fallback(place: Place) -> None:
    """One that is not to be explained, and that nobody listens for, needs no Miss."""
    with lock:
        outcomes["eager"] += 1
        account = account_of(place)
        account.misses += 1
        account.eager_fallbacks += 1
    _changed(is_news=False)


def wants_causes(place: Place) -> bool:
    """For the next call that falls back to eager. Explaining each would slow a server down."""
    with lock:
        number = account_of(place).eager_fallbacks + 1
    return number <= _EXPLAINED_FALLBACKS or number.bit_count() == 1 or listeners.want_causes()


def start_afresh() -> None:
    """Forget the past, in a forked child whose parent reports that. Its entries count on."""
    with lock:
        for account in _accounts.values():
            calls = sum(way.calls for way in account.live_ways())
            fresh = Account(hits=-account.live_hits(), direct_calls=-calls, meters=account.meters)
            vars(account).update(vars(fresh))
        _compilations.clear()
        _recent.clear()
        _uncompiled.clear()


def misses() -> list[Miss]:
    """The last 100 calls that no entry served, and that were explained, oldest first."""
    with lock:
        return list(_recent)


def _ranked(accounts: dict[Place, Account]) -> tuple[FunctionSummary, ...]:
    functions = [account.summarize(place) for place, account in list(accounts.items())]
    functions.sort(key=lambda each: (-sum(cost.seconds for cost in each.causes), -each.seconds))
    return tuple(each for each in functions if any(getattr(each, count) for count in _COUNTS))


def summary() -> Summary:
    """Entries, hits, misses and their causes, for each function that this process compiled."""
    with lock:
        return Summary(_ranked(_accounts))


def merge(processes: list[tuple[FunctionSummary, ...]]) -> Summary:
    accounts: dict[Place, Account] = collections.defaultdict(Account)
    for functions in processes:
        for function in functions:
            accounts[place_of(function)].absorb(function)
    return Summary(_ranked(accounts), len(processes))


def run(command: Iterable[str], rank: int | None) -> Run:
    with lock:
        functions, kept, uncompiled = _ranked(_accounts), dict(_compilations), tuple(_uncompiled)
    compilations = tuple(itertools.starmap(_compilation, kept.items()))
    return Run(tuple(command), rank, functions, compilations, uncompiled)
