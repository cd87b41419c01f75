"""Why torch.compile recompiled. These objects hold text and numbers, and none of the user's."""

import dataclasses

from guardkit._reports.terminal import counted, printable


@dataclasses.dataclass(frozen=True)
class Frame:
    """A place in the user's program, with the text of its line if that could be read."""

    file: str
    line: int
    function: str
    text: str = ""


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

    @property
    def topic(self) -> str:
        return f"{self.pattern} ({self.aspect})" if self.aspect else self.pattern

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


@dataclasses.dataclass(frozen=True)
class Miss:
    """A call that no entry matched. Its str() is the whole report."""

    function: str
    file: str
    line: int
    compile_id: str | None
    nearest: str | None
    """The compile id of the entry that came closest to matching."""
    entries: int
    causes: tuple[Cause, ...]
    changes: tuple[Change, ...] | None
    """None if there were not two sets of guards to compare."""
    seconds: float
    """What the recompile took."""
    text: str = dataclasses.field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclasses.dataclass(frozen=True)
class CauseCost:
    """The recompiles in which one cause had a part. Each is shared equally among its causes."""

    cause: Cause
    """Its latest occurrence."""
    misses: int
    seconds: float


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

    def __str__(self) -> str:
        counts = f"{counted(self.entries, 'entry', 'entries')}, {counted(self.hits, 'hit')}"
        lines = [
            f"{self.function} ({self.file}:{self.line}): {counts},"
            f" {counted(self.misses, 'miss', 'misses')}, {self.seconds:.2f} s compiling"
        ]
        for cost in self.causes:
            cause, indent = cost.cause, " " * 13
            misses = counted(cost.misses, "miss", "misses")
            lines.append(f"  {cost.seconds:7.2f} s  {cause} ({misses})")
            lines += [f"{indent}{at.file}:{at.line}: {at.text}" for at in cause.stack[-1:]]
            lines += [f"{indent}Note: {cause.note}"] if cause.note else []
            lines += [f"{indent}Remedy: {cause.remedy}"] if cause.remedy else []
        if self.limit:
            lines.append(f"  It reached {self.limit}, and is compiled no more.")
        lines += [f"  Left to Dynamo: {reason}" for reason in self.left_to_dynamo]
        return "\n".join(map(printable, lines))


@dataclasses.dataclass(frozen=True, repr=False)
class Summary:
    """Every function that was compiled, with those whose recompiles cost the most first."""

    functions: tuple[FunctionSummary, ...]

    def __repr__(self) -> str:
        misses = counted(sum(each.misses for each in self.functions), "miss", "misses")
        seconds = sum(each.seconds for each in self.functions)
        head = f"guardkit: {counted(len(self.functions), 'function')}, {misses}"
        return "\n".join([f"{head}, {seconds:.2f} s compiling", *map(str, self.functions)])


@dataclasses.dataclass(frozen=True)
class Guard:
    source: str
    aspect: str | None
    expected: str | None
    frame: Frame | None
    """The innermost frame that made it."""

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


@dataclasses.dataclass(frozen=True)
class Run:
    """What `python -m guardkit run --json` writes."""

    command: tuple[str, ...]
    rank: int | None
    functions: tuple[FunctionSummary, ...]
    compilations: tuple[Compilation, ...]
