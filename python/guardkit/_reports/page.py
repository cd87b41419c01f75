"""A run as one page that needs no other file. All of the user's text goes through _escape()."""

import html
import importlib.resources
import json
import string

from guardkit._reports import paths
from guardkit._reports.terminal import counted, printable
from guardkit.reports import Cause, Compilation, Frame, FunctionSummary, Miss, Run, Summary


def _escape(value: object) -> str:
    return html.escape(printable(str(value)))


def _frame(frame: Frame, lead: str = "") -> str:
    sort = "library" if paths.is_library(frame.file) else "own"
    return (
        f'<div class="{sort}"><div class="place" title="{_escape(frame.file)}">'
        f"{_escape(f'{lead}{frame.place} in {frame.function}')}</div>"
        f"<pre>{_escape(frame.text)}</pre></div>"
    )


def _cause(cause: Cause, lead: str = "", remedies: tuple[str, ...] = ()) -> str:
    frames = "".join(map(_frame, cause.stack)) or "<p>No line of the program made this guard.</p>"
    parts = f"<pre>{'<br>'.join(map(_escape, cause.parts))}</pre>"
    remarks = "".join(
        f'<p class="remark"><b>{title}:</b> {_escape(text)}</p>'
        for title, text in [
            ("Note", cause.note),
            *(("Remedy", each) for each in remedies or [cause.remedy]),
        ]
        if text
    )
    return (
        f'<details class="cause"><summary>{lead}<code>{_escape(cause)}</code></summary>'
        f"<div>{frames}{parts}</div></details>{remarks}"
    )


def _circumstances(each: FunctionSummary | Miss) -> str:
    caller = _frame(each.caller, "Called from ") if each.caller else ""
    return caller + (f"<p>{_escape(each.graph_break)}</p>" if each.graph_break else "")


def _function(function: FunctionSummary) -> str:
    numbers = (function.entries, function.hits, function.misses, f"{function.seconds:.2f} s")
    details = [
        _cause(cost.cause, f'<span class="cost">{cost.seconds:.2f} s</span>', cost.remedies)
        for cost in function.causes
    ]
    details += [f'<p class="muted">{_escape(line)}</p>' for line in function.directness()]
    details += [f'<p class="warning">{_escape(warning)}</p>' for warning in function.warnings]
    return (
        f"<tr><td><b>{_escape(function.title)}</b>{_circumstances(function)}"
        + "".join(details)
        + "".join(f'</td><td class="number">{number}' for number in numbers)
        + "</td></tr>"
    )


def _miss(miss: Miss) -> str:
    body = _circumstances(miss)
    if miss.reason:
        body += f'<p class="warning">{_escape(miss.reason)}.</p>'
    if miss.nearest:
        body += f"<p>The nearest entry, {_escape(miss.nearest)}, failed for these causes:</p>"
    body += "".join(map(_cause, miss.causes))
    if miss.changes:
        changes = "\n".join(map(_escape, miss.changes))
        body += f"<p>Guards added, dropped and changed:</p><pre>{changes}</pre>"
    return body


def _compilation(compilation: Compilation, start: float, span: float) -> str:
    miss = compilation.miss
    sort = "first" if miss is None else "again" if compilation.outcome == "compiled" else "stopped"
    left, width = 100 * (compilation.start - start) / span, 100 * compilation.seconds / span
    guards = counted(len(compilation.guards), "guard")
    guards = "guards that are gone" if compilation.guards_lost else guards
    body = f"<p>{_escape(compilation.outcome).capitalize()}, with {guards}.</p>"
    if miss:
        body += _miss(miss)
    elif compilation.caller:
        body += _frame(compilation.caller, "Called from ")
    return (
        f'<details class="compilation"><summary><span class="name">{_escape(_entry(compilation))}'
        f'</span><span class="track"><span class="bar {sort}"'
        f' style="left:{left:.2f}%;width:{width:.2f}%">'
        f'</span></span><span class="number">{compilation.seconds:.2f} s</span></summary>'
        f"<div>{body}</div></details>"
    )


def _entry(compilation: Compilation) -> str:
    return printable(f"{compilation.compile_id} {compilation.name or compilation.function}")


def _uncompiled(misses: tuple[Miss, ...]) -> str:
    items = "\n".join(
        f"<details><summary>{_escape(f'{miss.name or miss.function}: {miss.outcome}')}</summary>"
        f"<div>{_miss(miss)}</div></details>"
        for miss in misses
    )
    return items and f"<h2>The latest misses that led to no compilation</h2>\n{items}"


def _guard_rows(run: Run) -> str:
    """JSON for a script element, in which only "<" could be taken for anything but text."""
    rows = [
        [
            _entry(compilation),
            guard.name or guard.source,
            f"{guard.aspect}: {guard.expected}" if guard.aspect else guard.expected,
            guard.frame.place if guard.frame else "",
        ]
        for compilation in run.compilations
        for guard in compilation.guards
    ]
    return json.dumps(rows, separators=(",", ":")).replace("<", "\\u003c")


def render(run: Run) -> str:
    template = importlib.resources.files(__package__).joinpath("page.html").read_text("utf-8")
    start = min((each.start for each in run.compilations), default=0)
    end = max((each.start + each.seconds for each in run.compilations), default=0)
    rank = "" if run.rank is None else f" (rank {run.rank})"
    return string.Template(template).substitute(
        title=_escape(" ".join(run.command) + rank),
        totals=_escape(Summary(run.functions).totals),
        functions="\n".join(map(_function, run.functions)),
        span=f"From {start:.1f} s to {end:.1f} s of the run",
        timeline="\n".join(
            _compilation(each, start, end - start or 1) for each in run.compilations
        ),
        uncompiled=_uncompiled(run.uncompiled),
        guards=_guard_rows(run),
    )
