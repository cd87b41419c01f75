"""What guardkit can do for torch.compile. A feature that fails takes only those that need it."""

import dataclasses
import pkgutil
from typing import Any

from guardkit import _hooks


@dataclasses.dataclass(frozen=True)
class Feature:
    """Functions are given as "module:name", so that even a failed import costs one feature."""

    name: str
    """One like "strict.floats" is a part of "strict", which stats() reports only if it is whole."""
    loss: str
    """Completes the warning "guardkit ..., because ..."."""
    self_test: str
    """Compiles something with the feature in force, and raises unless its effect shows. That takes
    seconds and leaves traces in Dynamo, so only `doctor` runs it."""
    hooks: str | None = None
    """Returns the feature's rows of the table of hooks."""
    prepare: str | None = None
    """Runs in enable(), before the hooks are installed. It raises unless the private facts that the
    feature relies on hold."""
    needs: tuple[str, ...] = ("checking",)
    option: str | None = None
    """The argument of enable() that asks for it, if it is not always wanted."""
    lacking: str | None = None
    """Returns the versions of CPython or PyTorch that the feature needs, if these are others. It is
    then left out without a warning."""

    @property
    def is_possible(self) -> bool:
        return not (self.lacking and call(self.lacking))


def _strict_family(name: str, subject: str) -> Feature:
    return Feature(
        f"strict.{name}",
        f"has no strict guards on {subject}",
        self_test=f"_strict.{name}:self_test",
        hooks=f"_strict.{name}:hooks",
        needs=("strict",),
        option="strict",
    )


# Each follows those that it needs.
FEATURES = (
    Feature(
        "checking",
        "leaves all guards to Dynamo",
        self_test="_dynamo.selftest:checking",
        hooks="_dynamo.seam:hooks",
        prepare="_torch.selftest:require_plan",
        needs=(),
    ),
    Feature(
        "witnesses",
        "checks without witnesses",
        self_test="_dynamo.selftest:witnesses",
        prepare="_torch.selftest:require_witnesses",
    ),
    Feature(
        "verify",
        "has no verify mode",
        self_test="_dynamo.selftest:verify_mode",
        hooks="_dynamo.verify:hooks",
        option="verify",
    ),
    Feature(
        "direct",
        "sends every call the ordinary way",
        self_test="_direct.selftest:direct_calls",
        hooks="_direct.feature:hooks",
        prepare="_direct.feature:start",
        option="direct",
        lacking="_direct.versions:lacking",
    ),
    Feature(
        "reports",
        "does not explain recompilations",
        self_test="_dynamo_reports.selftest:reports",
        hooks="_dynamo_reports.compiles:hooks",
    ),
    Feature(
        "strict",
        "has no strict mode for this PyTorch",
        self_test="_strict:self_test",
        hooks="_strict:hooks",
        option="strict",
    ),
    _strict_family("module_hooks", "module hooks"),
    _strict_family("lookups", "lookups that found nothing"),
    _strict_family("imports", "imports"),
    _strict_family("classes", "methods, operators and bases"),
    _strict_family("class_data", "data that comes from a class by an indirect way"),
    _strict_family("virtual_bases", "abstract classes and protocols"),
    _strict_family("functions", "functions"),
    _strict_family("order", "the order of dicts and sets"),
    _strict_family("floats", "exact values"),
    _strict_family("aliasing", "aliasing"),
    _strict_family("identity", "comparisons by identity"),
    _strict_family("overlap", "tensors that overlap"),
    _strict_family("tangents", "dual tensors"),
    _strict_family("regions", "layers that reuse a region"),
)

failures: dict[str, str] = {}
"""Why each feature that was tried could not be installed."""


def call(function: str) -> Any:
    return pkgutil.resolve_name(f"guardkit.{function}")()


def describe(error: Exception) -> str:
    """guardkit's own errors are sentences. Others, such as a KeyError, need their class."""
    is_own = type(error).__module__.startswith("guardkit.")
    return str(error) if is_own else f"of {type(error).__name__}: {error}"


def _install(feature: Feature) -> None:
    try:
        if feature.prepare:
            call(feature.prepare)
        _hooks.install(feature.name, call(feature.hooks) if feature.hooks else ())
    except Exception as error:
        failures[feature.name] = describe(error)


def install_alone(name: str) -> str | None:
    """Without those that it needs in enable(), and without putting it in force. Why it failed."""
    if name not in _hooks.table and name not in failures:
        _install(next(feature for feature in FEATURES if feature.name == name))
    return failures.get(name)


def install(options: dict[str, bool]) -> tuple[frozenset[str], list[str]]:
    """Try once each feature that enable()'s `options` ask for.

    Returns those that work, and a clause for each that fails in its own right.
    """
    working: set[str] = set()
    losses = []
    for feature in FEATURES:
        is_wanted = feature.option is None or options[feature.option]
        if not (is_wanted and working.issuperset(feature.needs) and feature.is_possible):
            continue
        if failure := install_alone(feature.name):
            losses.append(f"{feature.loss}, because {failure}")
        else:
            working.add(feature.name)
    return frozenset(working), losses


def overview() -> dict[str, bool]:
    """Whether each is in force with all its parts. Verify mode is a way to test, and not listed."""
    wholes: dict[str, bool] = {}
    for feature in FEATURES:
        whole = feature.name.partition(".")[0]
        wholes[whole] = wholes.get(whole, True) and _hooks.is_on(feature.name)
    del wholes["verify"]
    return wholes
