"""Turns guardkit on and off for torch.compile, and counts what it did."""

import dataclasses
import os
import threading
import warnings
from typing import TypedDict

from guardkit import _features, _guards, _hooks
from guardkit._reports import journal


class Stats(TypedDict):
    """Totals for the process. A check is one entry tried for one call."""

    entries: int
    """Compiled entries whose guards guardkit took over."""
    witness_hits: int
    """Checks in which any witness held."""
    plan_runs: int
    """Checks in which no witness held, or one had broken, so that the plan decided."""
    misses: int
    """Checks in which a guard did not hold. One call can fail several, and still be served."""
    direct_calls: int
    """Calls of compiled functions that went direct. The code after a graph break is no new call."""
    recompiles: int
    """Calls that no entry served, for which the function was compiled again."""
    eager_fallbacks: int
    """Calls that no entry served, and that ran uncompiled."""
    left_to_dynamo: dict[str, int]
    """For each reason, the entries whose guards Dynamo still checks itself."""
    features: dict[str, bool]
    """Whether each feature is in force, whole, for the entries that are compiled from now on."""


@dataclasses.dataclass
class _State:
    is_chosen: bool = False  # Whether enable() or disable() has been called.
    is_strict: bool = False  # As last asked for.
    keeps_strict: bool = False  # Whether a bare enable() leaves that as it is.
    warned: set[str] = dataclasses.field(default_factory=set)


_state = _State()

# A fork waits for it, so that no child has half of a feature.
_lock = threading.RLock()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


def enable(
    *, verify: bool = False, strict: bool | None = None, direct: bool = True, required: bool = False
) -> None:
    """Check the guards of every entry that torch.compile makes from now on.

    With `verify`, each check also runs guardkit's slower evaluators and Dynamo's own guards, and
    the compiled function raises DisagreementError if they differ.

    With `strict`, entries also get the guards that Dynamo leaves out, such as those on module hooks
    and on methods, so that a change to these causes a recompilation and not a stale result. None
    means False, but in a program that `python -m guardkit run --strict` started it changes nothing.

    With `direct`, a call whose guards hold skips PyTorch's wrappers, and goes straight to the
    generated code, wherever that is known to change nothing. summary() tells where it is not.

    Where a feature cannot work with this PyTorch or Python, this warns once, and the others carry
    on. With `required` it raises RuntimeError instead, and what was in force stays so.
    """
    _state.is_chosen = True
    with _lock:
        if strict is None:
            strict = _state.keeps_strict and _state.is_strict
        working, losses = _features.install({"verify": verify, "strict": strict, "direct": direct})
        if losses and required:
            raise RuntimeError(f"guardkit {'; and it '.join(losses)}")
        _hooks.in_force, _state.is_strict = working, strict
        if "reports" in working:
            _features.call("_dynamo_reports.compiles:catch_up")
        news = [loss for loss in losses if loss not in _state.warned]
        _state.warned.update(news)
    if news:
        warnings.warn(f"guardkit {'; and it '.join(news)}", RuntimeWarning, stacklevel=2)


def disable() -> None:
    """Leave the entries that are compiled from now on to Dynamo. Earlier ones stay as they are."""
    _state.is_chosen, _state.is_strict = True, False
    _hooks.in_force = frozenset()


def follow_compilations() -> str | None:
    """For no_recompiles(), which needs no enable(). Returns why that is impossible, if it is."""
    with _lock:
        failure = _features.install_alone("reports")
        return failure or _features.call("_dynamo_reports.compiles:catch_up")


def launch(strict: bool) -> None:
    """Call before a program that `python -m guardkit run` starts."""
    _state.is_strict = _state.keeps_strict = strict


def enable_unless_chosen() -> None:
    """Call when that program has imported PyTorch. What it has asked for by itself stands."""
    if not _state.is_chosen:
        enable()


def stats() -> Stats:
    """Totals for the process, which survive disable() and torch._dynamo.reset()."""
    totals = Stats(
        entries=0,
        witness_hits=0,
        plan_runs=0,
        misses=0,
        direct_calls=0,
        recompiles=journal.outcomes["recompiled"],
        eager_fallbacks=journal.outcomes["eager"],
        left_to_dynamo={},
        features=_features.overview(),
    )
    if "checking" in _hooks.table:
        from guardkit._dynamo import seam
        from guardkit._torch import selftest

        counts = map(int.__sub__, _guards.totals(), selftest.results().totals)
        totals["witness_hits"], totals["plan_runs"], totals["misses"] = counts
        totals["direct_calls"] = _guards.direct_calls()
        totals["entries"] = seam.state.entries
        totals["left_to_dynamo"] = dict(seam.state.left_to_dynamo)
    return totals
