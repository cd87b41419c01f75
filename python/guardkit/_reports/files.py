"""Reports as JSON, which docs/report-format.md describes."""

import dataclasses
import functools
import json
import types
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from guardkit.reports import Run

FORMAT = "guardkit-report"
VERSION = 1

_T = TypeVar("_T")


class ReportError(Exception):
    """A file cannot be read as a report. The message names it, and says why."""


@functools.cache
def _reader(kind: Any, name: str) -> Callable[[Any], Any]:
    """A function from JSON to `kind`, which raises ValueError where the field `name` is unfit."""
    inner = typing.get_args(kind)
    if isinstance(kind, types.UnionType):
        present = _reader(inner[0], name)
        return lambda value: None if value is None else present(value)

    def checked(value: Any, *accepted: type) -> Any:
        if type(value) not in accepted:
            raise ValueError(f'"{name}" is missing or of the wrong type')
        return value

    if inner:
        item = _reader(inner[0], name)
        return lambda value: tuple(map(item, checked(value, list)))
    if not isinstance(kind, type) or not dataclasses.is_dataclass(kind):
        return lambda value: kind(checked(value, kind, int if kind is float else kind))
    fields: Any = dataclasses.fields(kind)
    members = [(field.name, _reader(field.type, field.name), field.default) for field in fields]
    return lambda value: kind(
        *(
            read(value.get(key))
            if key in checked(value, dict) or default is dataclasses.MISSING
            else default
            for key, read, default in members
        )
    )


def convert(kind: type[_T], value: object) -> _T:
    """Parsed JSON as one of the classes of guardkit.reports. Unknown members are ignored."""
    result: _T = _reader(typing.cast(Any, kind), kind.__name__)(value)
    return result


def to_json(run: Run) -> str:
    return json.dumps({"format": FORMAT, "version": VERSION, **vars(run)}, default=vars) + "\n"


def _number(text: str) -> float:
    """JSON has one sort of number, and some tools write 1 as 1.0."""
    return int(number) if (number := float(text)).is_integer() else number


def _parse(data: bytes) -> Any:
    try:
        return json.loads(data, parse_float=_number)
    except json.JSONDecodeError as error:
        rest = error.doc[error.pos :].strip()
        ends_early = error.msg.startswith("Unterminated") or not set(rest) & set(",]}\n")
        if ends_early and error.msg != "Extra data" and error.doc.lstrip()[:1] in "{":
            raise ValueError("it is cut short") from None
        raise ValueError(f"it is not a guardkit report, nor JSON: {error}") from None
    except (UnicodeError, RecursionError) as error:
        raise ValueError(f"it is not a guardkit report, nor JSON: {error}") from None


def read(path: Path) -> Run:
    try:
        data = _parse(path.read_bytes())
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise ValueError("it is not a guardkit report")
        version = _reader(int, "version")(data.get("version"))
        if version != VERSION:
            age = "newer than" if version > VERSION else "unknown to"
            raise ValueError(f"its format version {version} is {age} this guardkit")
        return convert(Run, data)
    except OSError as error:
        raise ReportError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, OverflowError) as error:
        raise ReportError(f"cannot read {path}: {error}") from None
