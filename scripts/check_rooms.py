"""Fail on an #include that breaks the order of the rooms.

A private header belongs to the room that holds it, and a public one to the rooms that define its
functions. A public header without functions stands for the headers that it includes. Inner rooms
have an order too, and no two modules (a .c file with its header) of dispatch/ may need each other.
"""

import functools
import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PUBLIC = ROOT / "include"
SEARCHED = (PUBLIC, ROOT, ROOT / "python/native")

# A room may also use whatever the rooms that it names may use.
MAY_USE = {
    "base": [],
    "tensors": ["base"],
    "sharing": ["tensors"],
    "sources": ["base"],
    "guards": ["sources", "tensors"],
    "tracing": ["guards"],
    "dispatch": ["guards"],
    "reports": ["dispatch"],
}
# Each may use those before it. Files beside them may be used by all if they are headers, and may
# use all if not. The other folders of python/native are extension modules that stand alone.
INNER_ROOMS = {
    "dispatch": ["witness", "plan", "cache", "foreign"],
    "python/native": ["cpython", "purity", "arrays", "reports", "jit", "dynamo", "direct"],
}
HOSTS = ["python", "examples"]
CONFINED_HEADERS = {"jansson.h": "reports", "Python.h": "python"}
# Without sharing/, the library needs only POSIX.
LINUX_HEADER = re.compile(r"(linux|asm|sys)/(?!(stat|types|time|mman|resource|wait)\.h)")

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)', re.MULTILINE)
DECLARATION = re.compile(r"^GK_API[^;]*?\b(gk_\w+)\(", re.MULTILINE)
DEFINITION = re.compile(r"^(?:\w[^;(){}\n]*?)?\b(gk_\w+)\([^;{]*\{", re.MULTILINE)


def usable_by(room: str) -> set[str]:
    return {room}.union(*map(usable_by, MAY_USE[room]))


def c_files(folder: str) -> list[Path]:
    return sorted((ROOT / folder).rglob("*.[ch]"))


def folder_of(file: Path) -> str:
    return file.relative_to(ROOT).parts[0]


@functools.cache
def defined_in(room: str) -> set[str]:
    return {name for file in c_files(room) for name in DEFINITION.findall(file.read_text())}


@functools.cache
def rooms_of(file: Path) -> set[str]:
    if not file.is_relative_to(PUBLIC):
        return {folder_of(file)}
    functions = DECLARATION.findall(file.read_text())
    return {room for room in MAY_USE if defined_in(room).intersection(functions)}


def includes(file: Path) -> Iterator[tuple[str, Path | None]]:
    """Each name that `file` includes, with the project's header of that name if there is one."""
    for name in INCLUDE.findall(file.read_text()):
        candidates = ((folder / name).resolve() for folder in (file.parent, *SEARCHED))
        found = (path for path in candidates if path.is_file() and path.is_relative_to(ROOT))
        yield name, next(found, None)


def is_within(header: Path, usable: set[str]) -> bool:
    if rooms := rooms_of(header):
        return bool(rooms & usable)
    return all(is_within(inner, usable) for _, inner in includes(header) if inner)


def may_include(file: Path, name: str, header: Path | None) -> bool:
    folder = folder_of(file)
    if header is None:
        if LINUX_HEADER.match(name):
            return folder == "sharing" or folder in HOSTS
        return CONFINED_HEADERS.get(name, folder) == folder
    if folder in HOSTS:
        return header.is_relative_to(PUBLIC) or folder_of(header) == folder
    if file.is_relative_to(PUBLIC) and not header.is_relative_to(PUBLIC):
        return False
    rooms = rooms_of(file)
    return not rooms or is_within(header, set().union(*map(usable_by, rooms)))


def inner_room(file: Path, outer: str) -> str | None:
    first, *rest = file.relative_to(ROOT / outer).parts
    return first if rest else None


def keeps_inner_order(file: Path, header: Path | None) -> bool:
    for outer, order in INNER_ROOMS.items():
        if header and file.is_relative_to(ROOT / outer) and header.is_relative_to(ROOT / outer):
            user, used = inner_room(file, outer), inner_room(header, outer)
            if used in (None, user):
                return True
            if user is None:
                return file.suffix == ".c" and used in order
            return user in order and used in order[: order.index(user)]
    return True


def find_cycle(folder: str) -> list[str]:
    modules: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()
    for file in c_files(folder):
        used = {header.with_suffix("") for _, header in includes(file) if header}
        modules.add(file.with_suffix(""), *used - {file.with_suffix("")})
    try:
        modules.prepare()
    except graphlib.CycleError as error:
        return [str(module.relative_to(ROOT)) for module in reversed(error.args[1])]
    return []


def main() -> None:
    faults = [
        f"{file.relative_to(ROOT)}: may not include {name}"
        for folder in ["include", *MAY_USE, *HOSTS]
        for file in c_files(folder)
        for name, header in includes(file)
        if not (may_include(file, name, header) and keeps_inner_order(file, header))
    ]
    if cycle := find_cycle("dispatch"):
        faults.append(" includes ".join(cycle))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
