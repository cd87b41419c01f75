"""Fail on an #include that breaks the order of the rooms.

A private header belongs to the room that holds it, and a public one to the rooms that define its
functions. A public header without functions stands for the headers that it includes.
"""

import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PUBLIC = ROOT / "include"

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
HOSTS = ["python", "examples"]
CONFINED_HEADERS = {"jansson.h": "reports", "Python.h": "python"}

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
        candidates = ((folder / name).resolve() for folder in (file.parent, PUBLIC, ROOT))
        found = (path for path in candidates if path.is_file() and path.is_relative_to(ROOT))
        yield name, next(found, None)


def is_within(header: Path, usable: set[str]) -> bool:
    if rooms := rooms_of(header):
        return bool(rooms & usable)
    return all(is_within(inner, usable) for _, inner in includes(header) if inner)


def may_include(file: Path, name: str, header: Path | None) -> bool:
    folder = folder_of(file)
    if header is None:
        return CONFINED_HEADERS.get(name, folder) == folder
    if folder in HOSTS:
        return header.is_relative_to(PUBLIC) or folder_of(header) == folder
    if file.is_relative_to(PUBLIC) and not header.is_relative_to(PUBLIC):
        return False
    rooms = rooms_of(file)
    return not rooms or is_within(header, set().union(*map(usable_by, rooms)))


def main() -> None:
    faults = [
        f"{file.relative_to(ROOT)}: may not include {name}"
        for folder in ["include", *MAY_USE, *HOSTS]
        for file in c_files(folder)
        for name, header in includes(file)
        if not may_include(file, name, header)
    ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
