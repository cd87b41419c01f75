"""Show the versions, the self-test of each feature, and what a small model gains."""

import argparse
import importlib.util
import platform
import warnings
from typing import Any

import guardkit
from guardkit import _cpython, _features, _hooks


class _UnhealthyError(Exception):
    pass


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 0 if every feature that this Python can have works, else 1."
    parser.add_argument("--hooks", action="store_true", help="list what is replaced in PyTorch")


def _show(label: str, text: str) -> None:
    print(f"  {label:<23} {text}", flush=True)


def _versions() -> None:
    print("Versions")
    _show("guardkit", guardkit.__version__)
    _show("from", guardkit.__path__[0])
    _show(platform.python_implementation(), platform.python_version())
    _show("system", f"{platform.system()} {platform.machine()}")
    if _has_torch():
        import torch

        _show("PyTorch", torch.__version__)
    else:
        _show("PyTorch", "not installed")


def _has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def _private_facts() -> list[str]:
    """Returns the causes of those that fail."""
    print("Private facts that guardkit relies on")
    if _has_torch():
        from guardkit._torch import selftest

        outcomes = selftest.results().plan | selftest.results().witness
    else:
        _cpython.require_supported()
        outcomes = _cpython.witness_outcomes()
    for name, failure in outcomes.items():
        _show(name, "FAILED" if failure else "ok")
    return list(filter(None, outcomes.values()))


def _self_test(feature: _features.Feature) -> str | None:
    """Why it fails, if it does."""
    options: dict[str, Any] = {feature.option: True} if feature.option else {}
    guardkit.enable(**options)
    if not _hooks.is_on(feature.name):
        absent = " and ".join(name for name in feature.needs if not _hooks.is_on(name))
        return _features.failures.get(feature.name, f"it needs {absent}")
    try:
        _features.call(feature.self_test)
    except Exception as error:
        return _features.describe(error)
    return None


def _self_tests() -> list[str]:
    """Returns the features that fail."""
    print("Features")
    failed = []
    for feature in _features.FEATURES:
        if feature.lacking and (versions := _features.call(feature.lacking)):
            _show(feature.name, f"off: it needs {versions}")
        elif failure := _self_test(feature):
            _show(feature.name, f"FAILED, because {failure}")
            failed.append(feature.name)
        else:
            _show(feature.name, "ok")
    return failed


def _list_hooks() -> None:
    print("Hooks")
    for feature, rows in _hooks.table.items():
        for row in rows:
            _show(feature, f"{row}{'' if row.wrap else ' (relied on)'}")


def _trial() -> None:
    from guardkit._cli import trial

    print(f"Guards in one call of a model with {trial.BLOCKS} blocks", flush=True)
    outcome = trial.run()
    _show("stock", f"{outcome.stock_us:.1f} us")
    _show("guardkit", f"{outcome.guardkit_us:.1f} us")
    _show("gain", f"{outcome.stock_us / outcome.guardkit_us:.1f}x")
    _show("a change", "caught" if outcome.caught_change else "MISSED")
    for reason in guardkit.stats()["left_to_dynamo"]:
        raise _UnhealthyError(f"the model was left to Dynamo: {reason}")
    if not outcome.caught_change:
        raise _UnhealthyError("a change to the model went unnoticed")


def execute(options: argparse.Namespace) -> int:
    try:
        _versions()
        failed = _private_facts()
        if _has_torch():
            with warnings.catch_warnings(action="ignore"):
                failed = _self_tests()  # A private fact that is false fails its feature.
                if options.hooks:
                    _list_hooks()
                if "checking" not in failed:
                    _trial()
        if failed:
            raise _UnhealthyError(", ".join(failed))
    except Exception as error:
        kind = "" if isinstance(error, _UnhealthyError) else f"{type(error).__name__}: "
        print(f"Not in order: {kind}{error}")
        return 1
    print("All is in order.")
    return 0
