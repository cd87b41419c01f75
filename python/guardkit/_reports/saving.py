"""Writes the report of this process to a file."""

import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from guardkit._reports import files, journal, page
from guardkit.reports import Run

FORMS: dict[str, Callable[[Run], str]] = {"json": files.to_json, "html": page.render}


def rank() -> int | None:
    """In one of the several processes of a distributed job."""
    number, size = os.environ.get("RANK", ""), os.environ.get("WORLD_SIZE", "")
    return int(number) if number.isdecimal() and size.isdecimal() else None


def is_stream(path: Path) -> bool:
    """Whether it must not be replaced: a pipe, a device, or an open file such as /dev/stdout."""
    is_descriptor = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return is_descriptor or (path.exists() and not path.is_file())


def write(path: Path, text: str) -> None:
    """A regular file is replaced at one stroke, so that a reader never sees a part of it."""
    if is_stream(path):
        with path.open("a", encoding="utf-8", errors="backslashreplace") as stream:
            stream.write(text)
        return
    path = path.resolve()
    temporary = path.with_name(f".guardkit.{threading.get_native_id()}.tmp")
    try:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace")
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def save_report(path: str | os.PathLike[str]) -> None:
    """Write what has been compiled so far, and why: as a page to .html, and as JSON to .json."""
    path = Path(path)
    form = {".html": "html", ".htm": "html", ".json": "json"}.get(path.suffix.lower())
    if not form:
        raise ValueError(f"cannot tell what to write to {path}: its suffix must be .html or .json")
    write(path, FORMS[form](journal.run(sys.argv, rank())))
