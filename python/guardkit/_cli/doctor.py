"""Show the versions, the self-tests and the tiers in use, and what a small model gains."""

import argparse
import importlib.metadata
import platform
import warnings

import guardkit


class _UnhealthyError(Exception):
    pass


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 0 if every tier that this Python can have works, else 1."


def _show(label: str, text: str) -> None:
    print(f"  {label:<16}{text}", flush=True)


def _versions() -> None:
    print("Versions")
    installed = importlib.metadata.distributions(name="guardkit")
    _show("guardkit", next((each.version for each in installed), "not installed"))
    _show("from", guardkit.__path__[0])
    _show(platform.python_implementation(), platform.python_version())
    _show("system", f"{platform.system()} {platform.machine()}")
    import torch

    _show("PyTorch", torch.__version__)


def _examine() -> None:
    _versions()
    from guardkit._cli import trial
    from guardkit._torch import selftest

    print("Self-tests")
    results = selftest.results()
    for name, failure in (results.plan | results.witness).items():
        _show(name, "FAILED" if failure else "ok")

    print("Tiers")
    _show("plan", "off" if results.plan_obstacle else "on")
    off = "off" if results.witness or results.plan_obstacle else "off: it needs CPython 3.12"
    _show("witness", "on" if results.can_witness else off)
    if results.plan_obstacle:
        raise _UnhealthyError(results.plan_obstacle)

    print(f"Guards in one call of a model with {trial.BLOCKS} blocks", flush=True)
    with warnings.catch_warnings(action="ignore"):
        outcome = trial.run()
    stats = guardkit.stats()
    _show("stock", f"{outcome.stock_us:.1f} us")
    _show("guardkit", f"{outcome.guardkit_us:.1f} us")
    _show("gain", f"{outcome.stock_us / outcome.guardkit_us:.1f}x")
    _show("a change", "caught" if outcome.caught_change else "MISSED")
    for reason in stats["left_to_dynamo"]:
        raise _UnhealthyError(f"the model was left to Dynamo: {reason}")
    if not stats["entries"]:
        raise _UnhealthyError("guardkit did not take over the model's guards")
    if not outcome.caught_change:
        raise _UnhealthyError("a change to the model went unnoticed")
    if results.witness_obstacle:
        raise _UnhealthyError(results.witness_obstacle)
    if results.can_witness and not stats["witness_hits"]:
        raise _UnhealthyError("no witness held for the model")


def execute(_: argparse.Namespace) -> int:
    try:
        _examine()
    except Exception as error:
        kind = "" if isinstance(error, _UnhealthyError) else f"{type(error).__name__}: "
        print(f"Not in order: {kind}{error}")
        return 1
    print("All is in order.")
    return 0
