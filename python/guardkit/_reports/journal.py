"""What has been compiled in this process, and why. All of it is bounded, but for a RunLog."""

import collections
import dataclasses
import threading
import weakref
from collections.abc import Callable

from guardkit._guards import Checker
from guardkit.reports import CauseCost, Compilation, FunctionSummary, Miss, Summary

_MOST_MISSES = 100
_MOST_FUNCTIONS = 4096
_MOST_CAUSES = 64  # Of one function. The cheapest is forgotten.

Place = tuple[str, str, int]  # A function's name, file and line.


@dataclasses.dataclass
class Account:
    """The totals of one function."""

    entries: int = 0
    misses: int = 0
    seconds: float = 0.0
    limit: str | None = None
    causes: dict[str, CauseCost] = dataclasses.field(default_factory=dict)
    left_to_dynamo: set[str] = dataclasses.field(default_factory=set)
    past_hits: int = 0
    meters: weakref.WeakSet["Meter"] = dataclasses.field(default_factory=weakref.WeakSet)

    def charge(self, miss: Miss) -> None:
        self.misses += 1
        causes = {cause.topic: cause for cause in reversed(miss.causes)}
        for topic, cause in reversed(causes.items()):
            old = self.causes.get(topic, CauseCost(cause, 0, 0.0))
            share = miss.seconds / len(causes)
            self.causes[topic] = CauseCost(cause, old.misses + 1, old.seconds + share)
        ranked = sorted(self.causes.items(), key=lambda pair: -pair[1].seconds)
        self.causes = dict(ranked[:_MOST_CAUSES])

    def summarize(self, place: Place) -> FunctionSummary:
        hits = self.past_hits + sum(meter.checker.hits for meter in self.meters)
        causes, left = tuple(self.causes.values()), tuple(sorted(self.left_to_dynamo))
        return FunctionSummary(
            *place, self.entries, hits, self.misses, self.seconds, causes, self.limit, left
        )


class Meter:
    """Counts an entry's hits toward its function. The entry owns it, so it prolongs no life."""

    def __init__(self, checker: Checker, account: Account) -> None:
        self.checker, self._account = checker, account
        account.meters.add(self)

    def __del__(self) -> None:
        self._account.past_hits += self.checker.hits


@dataclasses.dataclass
class RunLog:
    """Every compilation with its guards, for a run that is written to a file."""

    began: float
    on_change: Callable[[], None]
    compilations: list[Compilation] = dataclasses.field(default_factory=list)


lock = threading.RLock()
recent: collections.deque[Miss] = collections.deque(maxlen=_MOST_MISSES)
run_log: RunLog | None = None
_accounts: dict[Place, Account] = {}


def account_of(place: Place) -> Account:
    """The caller holds `lock`. The function that was compiled longest ago makes room."""
    account = _accounts[place] = _accounts.pop(place, Account())
    if len(_accounts) > _MOST_FUNCTIONS:
        del _accounts[next(iter(_accounts))]
    return account


def misses() -> list[Miss]:
    """The last 100 calls that no entry matched while guardkit was enabled, oldest first."""
    with lock:
        return list(recent)


def summary() -> Summary:
    """Entries, hits, misses and their causes, for each function that this process compiled."""
    with lock:
        functions = [account.summarize(place) for place, account in _accounts.items()]
    functions.sort(key=lambda each: (-sum(cost.seconds for cost in each.causes), -each.seconds))
    return Summary(tuple(functions))
