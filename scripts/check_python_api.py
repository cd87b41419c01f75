"""Fail if a public Python name, parameter or command-line flag of the last release has gone.

With --update, the importable guardkit becomes the baseline instead, which is a step of making a
release.
"""

import argparse
import contextlib
import importlib
import inspect
import json
import pkgutil
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import guardkit

BASELINE = Path(__file__).resolve().parent.parent / "tests/release/python-api.json"

# Each public name, as "module:path", with its signature. A default is spelled as `None`.
Api = dict[str, str | None]


def is_ours(thing: object) -> bool:
    return (getattr(thing, "__module__", None) or "").partition(".")[0] == "guardkit"


def public_modules() -> Iterator[ModuleType]:
    """The package, its modules without an underscore, and the modules that those export."""
    yield guardkit
    for child in pkgutil.iter_modules(guardkit.__path__, "guardkit."):
        if "._" not in child.name:
            yield (module := importlib.import_module(child.name))
            exported = (getattr(module, name) for name in public_names(module))
            yield from (m for m in exported if inspect.ismodule(m) and m.__package__ == child.name)


def public_names(module: ModuleType) -> list[str]:
    return getattr(module, "__all__", None) or [
        name
        for name, thing in vars(module).items()
        if not name.startswith("_") and getattr(thing, "__module__", None) == module.__name__
    ]


def signature_of(thing: Any) -> str | None:
    """None for what cannot be called, or has the parameters of another library."""
    if not callable(thing) or not is_ours(thing.__init__ if inspect.isclass(thing) else thing):
        return None
    bare = [
        each.replace(
            annotation=each.empty, default=each.empty if each.default is each.empty else None
        )
        for each in inspect.signature(thing).parameters.values()
    ]
    return str(inspect.Signature(bare))


def members_of(cls: type) -> Iterator[str]:
    """Its own attributes, methods, fields and keys, not those of another library's base."""
    for base in filter(is_ours, cls.__mro__):
        yield from (n for n in [*vars(base), *inspect.get_annotations(base)] if n[0] != "_")


def help_of(*command: str) -> str:
    return subprocess.check_output([sys.executable, "-m", "guardkit", *command, "-h"], text=True)


def flags() -> set[str]:
    commands = re.findall(r"\{(.*?)\}", help_of())[0].split(",")
    return {
        " ".join([*command, flag])
        for command in [[], *([each] for each in commands)]
        for flag in re.findall(r"(?:^  |, )(--?\w[\w-]*)", help_of(*command), re.MULTILINE)
    }


def describe() -> Api:
    api = {}
    for module in public_modules():
        for name in public_names(module):
            thing = getattr(module, name)
            api[path := f"{module.__name__}:{name}"] = signature_of(thing)
            for member in members_of(thing) if inspect.isclass(thing) else ():
                api[f"{path}.{member}"] = signature_of(getattr(thing, member, None))
    return dict(sorted(api.items()))


def lost_calls(released: str, now: inspect.Signature) -> Iterator[str]:
    """Why some call that suited the `released` signature would now fail, or mean something else."""
    before = inspect.signature(eval(f"lambda {released[1:-1]}: None")).parameters.values()
    current = list(now.parameters.values())
    kinds = {each.kind for each in current}
    for position, old in enumerate(before):
        new = now.parameters.get(old.name)
        if old.kind in (old.VAR_POSITIONAL, old.VAR_KEYWORD):
            if old.kind not in kinds:
                yield f"takes no {old} any more"
        elif new is None:
            yield f"has lost the parameter {old.name}"
        elif new.kind not in (old.kind, old.POSITIONAL_OR_KEYWORD):
            yield f"takes {old.name} only as {new.kind.description}"
        elif old.kind is not old.KEYWORD_ONLY and current.index(new) != position:
            yield f"has moved the parameter {old.name}"
    required = {old.name for old in before if old.default is old.empty}
    for new in current:
        is_variadic = new.kind in (new.VAR_POSITIONAL, new.VAR_KEYWORD)
        if new.default is new.empty and not is_variadic and new.name not in required:
            yield f"now requires {new.name}"


def faults_of(path: str, released: str | None) -> Iterator[str]:
    try:
        thing = pkgutil.resolve_name(path)
    except (ImportError, AttributeError):
        if not is_field(path):
            yield "is gone"
        return
    if released:
        yield from lost_calls(released, inspect.signature(thing))


def is_field(path: str) -> bool:
    """Whether it is a dataclass's field or a TypedDict's key, which the class itself lacks."""
    owner, _, name = path.rpartition(".")
    with contextlib.suppress(ImportError, AttributeError):
        return ":" in owner and name in members_of(pkgutil.resolve_name(owner))
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true")
    if parser.parse_args().update:
        released = {"names": describe(), "flags": sorted(flags())}
        BASELINE.write_text(json.dumps(released, indent=1) + "\n")
        return
    released = json.loads(BASELINE.read_text())
    faults = [
        f"{path} {fault}"
        for path, signature in released["names"].items()
        for fault in faults_of(path, signature)
    ]
    faults += [f"python -m guardkit {flag} is gone" for flag in {*released["flags"]} - flags()]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
