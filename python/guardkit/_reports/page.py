"""A run as one page that needs no other file. All of the user's text goes through _escape()."""

import html
import importlib.resources
import json
import string

from guardkit._reports.terminal import counted, printable
from guardkit.reports import Cause, Change, Compilation, FunctionSummary, Run, Summary


def _escape(value: object) -> str:
    return html.escape(printable(str(value)))


def _cause(cause: Cause, lead: str = "") -> str:
    frames = "".join(
        f'<div class="place">{_escape(f"{frame.file}:{frame.line} in {frame.function}")}</div>'
        f"<pre>{_escape(frame.text)}</pre>"
        for frame in cause.stack
    )
    remarks = "".join(
        f"<p><b>{title}:</b> {_escape(text)}</p>"
        for title, text in (("Note", cause.note), ("Remedy", cause.remedy))
        if text
    )
    return (
        f'<details class="cause"><summary>{lead}<code>{_escape(cause)}</code></summary><div>'
        f"{frames or '<p>No line of the program made this guard.</p>'}{remarks}</div></details>"
    )


def _function(function: FunctionSummary) -> str:
    place = _escape(f"{function.file}:{function.line}")
    numbers = (function.entries, function.hits, function.misses, f"{function.seconds:.2f} s")
    details = [
        _cause(cost.cause, f'<span class="cost">{cost.seconds:.2f} s</span>')
        for cost in function.causes
    ]
    warnings = [f"It reached {function.limit}, and is compiled no more."] if function.limit else []
    warnings += [f"Left to Dynamo: {reason}" for reason in function.left_to_dynamo]
    details += [f'<p class="warning">{_escape(warning)}</p>' for warning in warnings]
    return (
        f'<tr><td><b>{_escape(function.function)}</b> <span class="place">{place}</span>'
        + "".join(details)
        + "".join(f'</td><td class="number">{number}' for number in numbers)
        + "</td></tr>"
    )


def _change(change: Change) -> str:
    sign = "+" if change.before is None else "-" if change.after is None else "~"
    aspect = f" ({change.aspect})" if change.aspect else ""
    values = " -> ".join(side for side in (change.before, change.after) if side is not None)
    times = f" [{change.count} times]" if change.count > 1 else ""
    return _escape(f"{sign} {change.pattern}{aspect}: {values}{times}")


def _compilation(compilation: Compilation, start: float, span: float) -> str:
    miss = compilation.miss
    sort = "first" if miss is None else "again" if compilation.outcome == "compiled" else "stopped"
    left, width = 100 * (compilation.start - start) / span, 100 * compilation.seconds / span
    body = f"<p>{_escape(compilation.outcome).capitalize()}, with"
    body += f" {counted(len(compilation.guards), 'guard')}.</p>"
    if miss:
        body += f"<p>The nearest entry, {_escape(miss.nearest)}, failed for these causes:</p>"
        body += "".join(map(_cause, miss.causes))
    if miss and miss.changes:
        changes = "\n".join(map(_change, miss.changes))
        body += f"<p>Guards added, dropped and changed:</p><pre>{changes}</pre>"
    return (
        f'<details class="compilation"><summary><span class="name">'
        f"{_escape(compilation.compile_id)} {_escape(compilation.function)}</span>"
        f'<span class="track"><span class="bar {sort}" style="left:{left:.2f}%;width:{width:.2f}%">'
        f'</span></span><span class="number">{compilation.seconds:.2f} s</span></summary>'
        f"<div>{body}</div></details>"
    )


def _guard_rows(run: Run) -> str:
    """JSON for a script element, in which only "<" could be taken for anything but text."""
    rows = [
        [
            f"{compilation.compile_id} {printable(compilation.function)}",
            guard.source,
            f"{guard.aspect}: {guard.expected}" if guard.aspect else guard.expected,
            f"{guard.frame.file}:{guard.frame.line}" if guard.frame else "",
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
        totals=_escape(str(Summary(run.functions)).partition("\n")[0]),
        functions="\n".join(map(_function, run.functions)),
        span=f"From {start:.1f} s to {end:.1f} s of the run",
        timeline="\n".join(
            _compilation(each, start, end - start or 1) for each in run.compilations
        ),
        guards=_guard_rows(run),
    )
