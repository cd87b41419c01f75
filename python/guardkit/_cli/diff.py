"""Show where the compilations and guards of runs, or of the ranks of one run, first differ."""

import argparse
import collections
import contextlib
import functools
import operator
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from guardkit._reports import files
from guardkit._reports.terminal import counted, printable
from guardkit.reports import Compilation, Run

_MOST_GUARDS = 20

# A function's name, and how many times it was compiled before. Compile ids will not do, as one more
# frame shifts them all; nor will lines and folders, which differ between copies of a program.
_Key = tuple[str, int]
_Runs = dict[str, dict[_Key, Compilation]]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 0 if they agree, 1 if they differ, and 2 on an error."
    parser.add_argument("reports", nargs="+", type=Path, metavar="FILE", help="from run --json")


def _forgotten(run: Run) -> collections.Counter[str]:
    counts: collections.Counter[str] = collections.Counter()
    for function in run.functions:
        counts[function.function] += function.forgotten
    return +counts


def _index(run: Run, skipped: collections.Counter[str]) -> dict[_Key, Compilation]:
    """Without each function's first `skipped` compilations, which some run has forgotten."""
    counts, index = _forgotten(run), {}
    for compilation in run.compilations:
        name = compilation.function
        if counts[name] >= skipped[name]:
            index[name, counts[name]] = compilation
        counts[name] += 1
    return index


def _title(compilation: Compilation) -> str:
    place = f"{compilation.file}:{compilation.line}"
    other = f" of {compilation.name}" if compilation.name not in ("", compilation.function) else ""
    return f"{compilation.function} ({place}), compile {compilation.compile_id}{other}"


def _in_order(runs: _Runs) -> list[_Key]:
    """Every key, by the earliest place that it has in any run."""
    places = sorted((at, key) for index in runs.values() for at, key in enumerate(index))
    return list(dict.fromkeys(key for _, key in places))


def _first_extra(runs: _Runs) -> Iterator[str]:
    for key in _in_order(runs):
        having = [name for name, index in runs.items() if key in index]
        if len(having) < len(runs):
            compilation = runs[having[0]][key]
            verb = "recompiled" if compilation.miss else "compiled"
            how = "alone" if len(having) == 1 else "without the rest"
            yield f"{', '.join(having)} {verb} {how}: {_title(compilation)}"
            yield from (f"  {line}" for line in str(compilation.miss or "").splitlines())
            return
    (first, keys), *others = runs.items()
    for name, index in others:
        for a, b in zip(keys, index, strict=True):
            if a != b:
                yield f"The order differs: where {first} compiled {_title(keys[a])},"
                yield f"  {name} compiled {_title(index[b])}"
                return


def _compare(a: Compilation, b: Compilation) -> list[str]:
    """What only `a` has, after a minus, and what only `b` has, after a plus."""
    has_guards = not (a.guards_lost or b.guards_lost)
    old, new = (
        collections.Counter([f"outcome: {each.outcome}", *map(str, each.guards * has_guards)])
        for each in (a, b)
    )
    lines = [f"- {line}" for line in old - new] + [f"+ {line}" for line in new - old]
    return sorted(lines, key=lambda line: line[2:].partition(": ")[0])


def _first_guards(runs: _Runs) -> Iterator[str]:
    for key in _in_order(runs):
        (first, a), *others = ((name, index[key]) for name, index in runs.items() if key in index)
        for name, b in others:
            if lines := _compare(a, b):
                yield f"The guards first differ at {_title(a)} (- {first}, + {name}):"
                yield from (f"  {line}" for line in lines[:_MOST_GUARDS])
                if len(lines) > _MOST_GUARDS:
                    yield f"  (more differences: {len(lines) - _MOST_GUARDS})"
                return


def _names(paths: list[Path], runs: list[Run]) -> list[str]:
    """Ranks, if these are of one job; else the files, which may repeat."""
    ranks = {run.rank for run in runs}
    if None not in ranks and len(ranks) == len(runs):
        return [f"rank {run.rank}" for run in runs]
    return [f"{path}{' again' * paths[:at].count(path)}" for at, path in enumerate(paths)]


def _differences(paths: list[Path]) -> tuple[list[str], bool]:
    """The lines to print, and whether the runs differ."""
    read = [files.read(path) for path in paths]
    skipped = functools.reduce(operator.or_, map(_forgotten, read))
    indexes = [_index(run, skipped) for run in read]
    runs = dict(zip(_names(paths, read), indexes, strict=True))
    found = [*_first_extra(runs), *_first_guards(runs)]
    lines = found or [f"No difference in {counted(len(indexes[0]), 'compilation')}."]
    if lost := {key for index in indexes for key, each in index.items() if each.guards_lost}:
        lines.append(f"The guards of {counted(len(lost), 'compilation')} were not kept.")
    if skipped:
        lines.append(f"The oldest {counted(skipped.total(), 'compilation')} were not kept.")
    return lines, bool(found)


def _print(lines: list[str]) -> None:
    try:
        print("\n".join(map(printable, lines)), flush=True)
    except OSError:
        # Python would try again at exit, and change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def execute(options: argparse.Namespace) -> int:
    if len(options.reports) < 2:
        options.fail("name at least two reports")
    try:
        lines, differ = _differences(options.reports)
        _print(lines)
        return int(differ)
    except files.ReportError as error:
        problem = str(error)
    except MemoryError:
        problem = "there is not enough memory to compare these reports"
    except UnicodeEncodeError as error:
        problem = f"cannot show a name in the encoding {error.encoding}: set PYTHONIOENCODING=utf-8"
    except OSError as error:
        problem = f"cannot write the result: {error.strerror}"
    with contextlib.suppress(OSError):  # It may go to the same full disk.
        os.write(
            2, f"guardkit: {printable(problem)}\n".encode(sys.stderr.encoding, "backslashreplace")
        )
    return 2
