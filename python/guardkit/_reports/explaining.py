"""Makes a Miss of what the library found."""

import dataclasses
import itertools
import json
import linecache
import sys
import types
from collections.abc import Callable, Iterable

from guardkit._reports import files, paths, text
from guardkit._reports.journal import Place
from guardkit.reports import Cause, Change, Frame, Miss


def frame_at(file: str, line: int, function: str) -> Frame:
    return Frame(file, line, function, linecache.getline(file, line).strip())


def _package(frame: types.FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def callers() -> list[types.FrameType]:
    """Innermost first, and without guardkit's: a frame that held itself would outlive the call."""
    frames, frame = [], sys._getframe().f_back
    while frame:
        frames += [frame] if _package(frame) != "guardkit" else []
        frame = frame.f_back
    return frames


def calling_line(frames: Iterable[types.FrameType] | None = None) -> Frame | None:
    """The innermost frame of the user's own. A program that is installed has its innermost."""
    others = (frame for frame in frames or callers() if _package(frame) != "torch")
    if not (innermost := next(others, None)):
        return None
    candidates = itertools.chain([innermost], others)
    own = (frame for frame in candidates if not paths.is_library(frame.f_code.co_filename))
    frame = next(own, innermost)
    return frame_at(frame.f_code.co_filename, frame.f_lineno or 0, frame.f_code.co_name)


def statement(subject: str, actual: str) -> Cause:
    """A cause that is no guard's."""
    return Cause(subject, None, None, actual, 1, subject, False, None, None, (), subject)


def make_miss(
    place: Place,
    report: str | None,
    caller: Frame | None,
    *,
    outcome: str = "recompiled",
    reason: str | None = None,
    seconds: float = 0.0,
    entries: int | None = None,
    edit: Callable[[Miss], Miss] = lambda miss: miss,
) -> Miss:
    """`report` is the library's JSON, or None for a call that is only counted.

    `edit` lets the front-end put the result in its own terms, before the text is written.
    """
    found = json.loads(report) if report else {}
    changes = found.get("changes")
    miss = Miss(
        **place._asdict(),
        compile_id=found.get("compile_id"),
        nearest=found.get("nearest"),
        entries=found.get("entries", 0) if entries is None else entries,
        causes=tuple(files.convert(Cause, each) for each in found.get("causes", ())),
        changes=None if changes is None else tuple(files.convert(Change, c) for c in changes),
        seconds=seconds,
        text="",
        caller=caller,
        outcome=outcome,
        reason=reason,
    )
    miss = edit(miss)
    return dataclasses.replace(miss, text=text.describe(miss))
