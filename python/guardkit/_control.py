"""Turns guardkit on and off for torch.compile, and counts what it did."""

import sys
import warnings
from typing import TypedDict

from guardkit import _guards


class Stats(TypedDict):
    """Totals for the process. A check is one entry tried for one call."""

    entries: int
    """Compiled entries whose guards guardkit took over."""
    witness_hits: int
    """Checks in which any witness held."""
    plan_runs: int
    """Checks in which no witness held, or one had broken, so that the plan decided."""
    misses: int
    """Checks in which a guard did not hold."""
    left_to_dynamo: dict[str, int]
    """For each reason, the entries whose guards Dynamo still checks itself."""


_warned: set[str] = set()


def _warn_once(message: str) -> None:
    if message not in _warned:
        _warned.add(message)
        warnings.warn(message, RuntimeWarning, stacklevel=3)


def enable(*, verify: bool = False, strict: bool = False) -> None:
    """Check the guards of every entry that torch.compile makes from now on.

    With `verify`, each check also runs the plan, the reference evaluator and Dynamo's own tree,
    and the compiled function raises DisagreementError if they differ.

    With `strict`, entries also get the guards that Dynamo leaves out, such as those on module hooks
    and on methods, so that a change to these causes a recompilation and not a stale result.

    Where guardkit cannot serve this PyTorch or Python, it warns once, and Dynamo carries on.
    """
    try:
        from guardkit._torch import selftest

        results = selftest.results()
        if results.plan_obstacle:
            raise selftest.SelfTestError(results.plan_obstacle)
        from guardkit._dynamo import seam
        from guardkit._dynamo_reports import compiles

        seam.install()
        compiles.install()
    except Exception as error:
        _warn_once(f"guardkit leaves all guards to Dynamo, because {error}")
        return
    if results.witness_obstacle:
        _warn_once(f"guardkit checks without witnesses, because {results.witness_obstacle}")
    if strict:
        try:
            from guardkit import _strict

            _strict.install(seam.is_strict)
        except (AttributeError, ImportError) as error:
            _warn_once(f"guardkit has no strict mode for this PyTorch, because {error}")
            strict = False
    seam.state.mode = seam.Mode(witnessed=results.can_witness, verified=verify, strict=strict)


def disable() -> None:
    """Leave the entries that are compiled from now on to Dynamo. Earlier ones stay as they are."""
    if seam := sys.modules.get("guardkit._dynamo.seam"):
        seam.state.mode = None


def stats() -> Stats:
    """Totals for the process, which survive disable() and torch._dynamo.reset()."""
    seam = sys.modules.get("guardkit._dynamo.seam")
    if seam is None:
        return Stats(entries=0, witness_hits=0, plan_runs=0, misses=0, left_to_dynamo={})
    from guardkit._torch import selftest

    hits, runs, misses = map(int.__sub__, _guards.totals(), selftest.results().totals)
    return Stats(
        entries=seam.state.entries,
        witness_hits=hits,
        plan_runs=runs,
        misses=misses,
        left_to_dynamo=dict(seam.state.left_to_dynamo),
    )
