"""A miss in a few lines. What does not fit is left to its members, the JSON and the page."""

import collections
from collections.abc import Iterator

from guardkit._reports import paths
from guardkit._reports.terminal import counted, printable
from guardkit.reports import Cause, Change, Frame, Miss

_MOST_LINES = 20
_MOST_CHANGES = 4
_CROWD = 4  # So many causes with the same values share a line, where there is no room for each.


def _heading(miss: Miss) -> Iterator[str]:
    place = (miss.definition or Frame(miss.file, miss.line, "")).place
    line = f"{miss.name or miss.function} ({place}) missed"
    if miss.compile_id:
        line += f" (compile {miss.compile_id})"
    if miss.nearest:
        among = f", the nearest of {miss.entries}," if miss.entries > 1 else ""
        line += f": entry {miss.nearest}{among} failed for {counted(len(miss.causes), 'cause')}"
    yield line


def _circumstances(miss: Miss) -> Iterator[str]:
    if miss.caller:
        yield f"  Called from {miss.caller.brief()}"
    if miss.graph_break:
        yield f"  {miss.graph_break}"
    if miss.outcome != "recompiled":
        verb = "ran eagerly" if miss.outcome == "eager" else "was refused"
        yield f"  {miss.reason}: this call {verb}." if miss.reason else f"  This call {verb}."


def _statement(cause: Cause) -> str:
    if cause.count == 1 or cause.name not in ("", cause.pattern):
        return str(cause)
    first = f"{cause.source} ({cause.aspect})" if cause.aspect else cause.source
    values = f"expected {cause.expected}, got " if cause.expected is not None else ""
    various = ", with various values" if cause.values_vary else ""
    return f"{first}: {values}{cause.actual} [{cause.count} times{various}: {cause.pattern}]"


def _frames(cause: Cause, most: int) -> list[str]:
    """The user's innermost frames. Those of the libraries that they call fold into the last."""
    own = [at for at, frame in enumerate(cause.stack) if not paths.is_library(frame.file)]
    lines = [cause.stack[at].brief() for at in own[-most:]]
    if (inner := cause.stack[own[-1] + 1 if own else 0 :]) and (most > 1 or not own):
        folded = f"(through {counted(len(inner) - 1, 'library frame')}) " if len(inner) > 1 else ""
        lines.append(folded + inner[-1].brief())
    return [f"       {line}" for line in lines] if most else []


def _groups(causes: tuple[Cause, ...], folds: bool) -> list[list[Cause]]:
    alike = collections.defaultdict(list)
    for cause in causes:
        alike[cause.aspect, cause.expected, cause.actual].append(cause)
    groups = []
    for cause in causes:
        group = alike[cause.aspect, cause.expected, cause.actual]
        if not folds or len(group) < _CROWD:
            groups.append([cause])
        elif cause is group[0]:
            groups.append(group)
    return groups


def _causes(causes: tuple[Cause, ...], frames: int, folds: bool) -> list[list[str]]:
    """The lines of each. A note or a remedy is given once."""
    paragraphs, given = [], set()
    for number, (cause, *others) in enumerate(_groups(causes, folds), 1):
        more = f", and likewise {len(others)} more" if others else ""
        lines = [f"  {number}. {_statement(cause)}{more}", *_frames(cause, frames)]
        for title, remark in (("Note", cause.note), ("Remedy", cause.remedy)):
            if remark and (remark not in given or not folds):
                given.add(remark)
                lines.append(f"     {title}: {remark}")
        paragraphs.append(lines)
    return paragraphs


def _fitted(causes: tuple[Cause, ...], room: int) -> list[str]:
    """With as much detail as there is room for. Causes are cut only if they alone do not fit."""
    for frames, folds in ((2, False), (2, True), (1, True), (0, True)):
        paragraphs = _causes(causes, frames, folds)
        if sum(map(len, paragraphs)) <= room:
            return [line for lines in paragraphs for line in lines]
    kept: list[str] = []
    while len(kept) + len(paragraphs[0]) < room:
        kept += paragraphs.pop(0)
    return [*kept, f"  ({len(paragraphs)} more, in Miss.causes and on the page)"]


def _changes(changes: tuple[Change, ...], room: int) -> list[str]:
    counts: collections.Counter[str] = collections.Counter()
    for change in changes:
        counts[change.sign] += change.count
    head = f"{counts['+']} added, {counts['-']} dropped, {counts['~']} changed"
    # Those that changed say the most. A part of a long list would only mislead.
    shown = [change for change in changes if change.sign == "~" or len(changes) <= _MOST_CHANGES]
    lines = [f"    {change}" for change in shown] if len(shown) <= min(room, _MOST_CHANGES) else []
    return [f"  Guards after the recompile: {head}", *lines]


def describe(miss: Miss) -> str:
    lines, circumstances = list(_heading(miss)), list(_circumstances(miss))
    room = _MOST_LINES - len(lines) - len(circumstances) - (miss.changes is not None)
    causes = _fitted(miss.causes, room)
    lines += causes + circumstances
    if miss.changes is not None:
        lines += _changes(miss.changes, room - len(causes))
    return "\n".join(map(printable, lines))
