"""Why a function was compiled again. These objects hold text and numbers, and none of the user's.

`function`, `source` and `pattern` are the compiler's names, by which stored reports are compared.
`name` is the user's name for the same thing. It is empty in reports that were stored without it.
"""

import dataclasses
import html
from typing import Any

from guardkit._reports.paths import is_library, shorten
from guardkit._reports.terminal import counted, printable

_MOST_CAUSES_SHOWN = 12


def _preformatted(text: str) -> str:
    return f'<pre style="white-space:pre-wrap;text-align:left">{html.escape(text)}</pre>'


@dataclasses.dataclass(frozen=True)
class Frame:
    """A place in the user's program, with the text of its line if that could be read."""

    file: str
    line: int
    function: str
    text: str = ""

    @property
    def place(self) -> str:
        return f"{shorten(self.file)}:{self.line}"

    def brief(self) -> str:
        return f"{self.place}: {self.text}" if self.text else f"{self.place} in {self.function}"


@dataclasses.dataclass(frozen=True)
class GraphBreak:
    """Where torch.compile ended a graph, so that the rest of the function is compiled apart."""

    frame: Frame
    reason: str

    def __str__(self) -> str:
        return f"Resumes after a graph break at {self.frame.place}: {self.reason}"


@dataclasses.dataclass(frozen=True)
class Cause:
    """A guard that failed, or `count` of them whose sources differ only in their numbers."""

    source: str
    """As the user would write it. Of several, the first."""
    aspect: str | None
    """Which part of the source, such as "dtype"."""
    expected: str | None
    """None where `actual` is a statement, as for an entry that was invalidated."""
    actual: str | None
    count: int
    pattern: str
    """The source, with a star for each number that varies."""
    values_vary: bool
    remedy: str | None
    note: str | None
    stack: tuple[Frame, ...]
    """Where the guard was made, outermost first."""
    name: str = ""
    """The user's name for `pattern`."""
    parts: tuple[str, ...] = ()
    """The patterns that make one cause, as the flags that `model.eval()` sets do."""

    @property
    def topic(self) -> str:
        name = self.name or self.pattern
        return f"{name} ({self.aspect})" if self.aspect else name

    @property
    def frame(self) -> Frame | None:
        """The innermost frame in the user's own code, or else the innermost of all."""
        own = [frame for frame in self.stack if not is_library(frame.file)]
        return next(reversed(own or self.stack), None)

    def __str__(self) -> str:
        values = f"expected {self.expected}, got " if self.expected is not None else ""
        times = f" [{self.count} times]" if self.count > 1 else ""
        return f"{self.topic}: {values}{self.actual}{times}"


@dataclasses.dataclass(frozen=True)
class Change:
    """A guard that the recompile added (no `before`), dropped (no `after`) or changed."""

    source: str
    aspect: str | None
    before: str | None
    after: str | None
    count: int
    pattern: str
    name: str = ""

    @property
    def sign(self) -> str:
        return "+" if self.before is None else "-" if self.after is None else "~"

    def __str__(self) -> str:
        aspect = f" ({self.aspect})" if self.aspect else ""
        values = " -> ".join(side for side in (self.before, self.after) if side is not None)
        times = f" [{self.count} times]" if self.count > 1 else ""
        return f"{self.sign} {self.name or self.pattern}{aspect}: {values}{times}"


@dataclasses.dataclass(frozen=True)
class Miss:
    """A call that no entry served. Its str() is a short report, and its members have the rest."""

    function: str
    file: str
    line: int
    compile_id: str | None
    nearest: str | None
    """The compile id of the entry that came closest to matching."""
    entries: int
    causes: tuple[Cause, ...]
    """Empty for a call that was only counted, as one of many that ran eagerly."""
    changes: tuple[Change, ...] | None
    """None if there were not two sets of guards to compare."""
    seconds: float
    """What the recompile took."""
    text: str = dataclasses.field(repr=False)
    name: str = ""
    definition: Frame | None = None
    """Where the function of that name begins."""
    caller: Frame | None = None
    """The line of the user's program that made the call."""
    graph_break: GraphBreak | None = None
    outcome: str = "recompiled"
    """One of "recompiled", "eager" (it ran uncompiled) and "refused" (it raised)."""
    reason: str | None = None
    """Why it was not recompiled."""

    def __str__(self) -> str:
        return self.text

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(self.text)

    def _repr_html_(self) -> str:
        return _preformatted(self.text)


@dataclasses.dataclass(frozen=True)
class CauseCost:
    """The recompiles in which one cause had a part. Each is shared equally among its causes."""

    cause: Cause
    """Its latest occurrence."""
    misses: int
    seconds: float
    remedies: tuple[str, ...] = ()
    """Those of its latest occurrences, which may differ."""


@dataclasses.dataclass(frozen=True)
class FunctionSummary:
    function: str
    file: str
    line: int
    entries: int
    hits: int
    """Of the entries that guardkit checks."""
    misses: int
    seconds: float
    """Spent compiling it."""
    causes: tuple[CauseCost, ...]
    """The dearest first."""
    limit: str | None
    """The setting of torch._dynamo.config whose limit it reached."""
    left_to_dynamo: tuple[str, ...]
    """The reasons for which Dynamo checks some of its entries."""
    name: str = ""
    definition: Frame | None = None
    caller: Frame | None = None
    """The line of the user's program that made the latest call that missed or compiled."""
    graph_break: GraphBreak | None = None
    recompiles: int = 0
    eager_fallbacks: int = 0
    """Misses that ran uncompiled. Those that are neither these nor recompiles were refused."""
    earlier_entries: int = 0
    """Of `entries`, those that were compiled before guardkit was enabled."""
    forgotten: int = 0
    """Its compilations of which only the counts are kept."""
    direct_calls: int = 0
    """Of `hits`, those that went direct."""
    direct: bool | None = None
    """Whether its latest call did. None unless guardkit checks its entries for torch.compile."""
    direct_reason: str | None = None
    """Why not; or if it did, what of PyTorch's it still ran."""
    direct_remedy: str | None = None

    @property
    def title(self) -> str:
        place = (self.definition or Frame(self.file, self.line, "")).place
        # A function that has a graph break can have a row for its decorator, and one of its own.
        is_decorated = self.definition and self.definition.file != self.file
        decorator = " with its decorator" if is_decorated else ""
        return f"{self.name or self.function}{decorator} ({place})" if self.file else self.function

    @property
    def warnings(self) -> list[str]:
        found = [f"It reached {self.limit}, and is compiled no more."] if self.limit else []
        if self.eager_fallbacks:
            found.append(f"{counted(self.eager_fallbacks, 'call')} fell back to eager.")
        if refused := self.misses - self.recompiles - self.eager_fallbacks if self.name else 0:
            found.append(f"{counted(refused, 'call')} raised instead of being served.")
        if self.earlier_entries:
            found.append(
                f"{counted(self.earlier_entries, 'entry', 'entries')} compiled before enable():"
                " their hits, and the misses that led to them, are not counted."
            )
        return found + [f"Left to Dynamo: {reason}" for reason in self.left_to_dynamo]

    def directness(self) -> list[str]:
        if self.direct is None:
            is_dynamos = self.left_to_dynamo or self.earlier_entries
            return ["Calls do not go direct: Dynamo checks its guards."] if is_dynamos else []
        if self.direct:
            line = f"Calls go direct{f', but {self.direct_reason}' if self.direct_reason else ''}."
        else:
            line = f"Calls do not go direct: {self.direct_reason}."
        return [f"{line} What would help: {self.direct_remedy}." if self.direct_remedy else line]

    def details(self) -> list[str]:
        lines = [f"Called from {self.caller.brief()}"] if self.caller and self.misses else []
        lines += [str(self.graph_break)] if self.graph_break else []
        for cost in self.causes[:_MOST_CAUSES_SHOWN]:
            cause, indent = cost.cause, " " * 11
            lines.append(
                f"{cost.seconds:7.2f} s  {cause} ({counted(cost.misses, 'miss', 'misses')})"
            )
            lines += [indent + cause.frame.brief()] if cause.frame else []
            lines += [f"{indent}Note: {cause.note}"] if cause.note else []
            lines += [f"{indent}Remedy: {remedy}" for remedy in cost.remedies]
        if (more := len(self.causes) - _MOST_CAUSES_SHOWN) > 0:
            lines.append(f"({counted(more, 'cheaper cause')} not shown)")
        return [printable(line) for line in lines + self.directness() + self.warnings]

    def __str__(self) -> str:
        head = (
            f"{self.title}: {counted(self.entries, 'entry', 'entries')},"
            f" {counted(self.hits, 'hit')}, {counted(self.misses, 'miss', 'misses')},"
            f" {self.seconds:.2f} s compiling"
        )
        return "\n  ".join([printable(head), *self.details()])


@dataclasses.dataclass(frozen=True, repr=False)
class Summary:
    """Every function that was compiled, with those whose recompiles cost the most first."""

    functions: tuple[FunctionSummary, ...]
    processes: int = 1

    @property
    def totals(self) -> str:
        def total(member: str) -> Any:
            return sum(getattr(each, member) for each in self.functions)

        misses = counted(total("misses"), "miss", "misses")
        if eager := total("eager_fallbacks"):
            misses += f" ({counted(eager, 'eager fallback')})"
        text = f"guardkit: {counted(len(self.functions), 'function')}, {misses}"
        text += f", {total('seconds'):.2f} s compiling"
        if self.processes > 1:
            text += f", in {self.processes} processes"
        if earlier := total("earlier_entries"):
            text += f"; {counted(earlier, 'entry', 'entries')} compiled before enable()"
        if forgotten := total("forgotten"):
            text += f"; only counts are kept of the oldest {counted(forgotten, 'compilation')}"
        return text

    def __repr__(self) -> str:
        return "\n".join([self.totals, *map(str, self.functions)])

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><td style="text-align:left"><b>{html.escape(printable(each.title))}</b>'
            + _preformatted("\n".join(each.details()))
            + f"</td><td>{each.entries}</td><td>{each.hits}</td><td>{each.misses}</td>"
            f"<td>{each.seconds:.2f} s</td></tr>"
            for each in self.functions
        )
        titles = ("Function", "Entries", "Hits", "Misses", "Compiling")
        head = "".join(f"<th>{title}</th>" for title in titles)
        return f"<p>{self.totals}</p><table><tr>{head}</tr>{rows}</table>"


@dataclasses.dataclass(frozen=True)
class Guard:
    source: str
    aspect: str | None
    expected: str | None
    frame: Frame | None
    """The innermost frame that made it."""
    name: str = ""
    """The user's name for `source`, if that is another."""

    def __str__(self) -> str:
        return f"{self.source}{f' ({self.aspect})' if self.aspect else ''}: {self.expected}"


@dataclasses.dataclass(frozen=True)
class Compilation:
    function: str
    file: str
    line: int
    compile_id: str
    start: float
    """In seconds since the run began."""
    seconds: float
    outcome: str
    """One of "compiled", "skipped", "limit reached", "failed" and "unfinished"."""
    miss: Miss | None
    guards: tuple[Guard, ...]
    name: str = ""
    caller: Frame | None = None
    guards_lost: bool = False
    """Its entry was dropped before the guards were listed."""


@dataclasses.dataclass(frozen=True)
class Run:
    """What `save_report` and `python -m guardkit run` write."""

    command: tuple[str, ...]
    rank: int | None
    functions: tuple[FunctionSummary, ...]
    compilations: tuple[Compilation, ...]
    """The latest. Each function says how many of its own are forgotten."""
    uncompiled: tuple[Miss, ...] = ()
    """The latest misses that led to no compilation."""
