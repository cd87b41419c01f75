"""Run a program with guardkit enabled, and say at its end why it recompiled."""

import argparse
import atexit
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from guardkit import _control
from guardkit._cli import program
from guardkit._reports import files, journal, page
from guardkit._reports.terminal import printable
from guardkit.reports import Run


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] (script.py | -m module) [argument ...]"
    parser.add_argument("--strict", action="store_true", help="add the guards that Dynamo omits")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the report as JSON")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the report as one page")
    parser.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module")
    parser.add_argument("script", nargs=argparse.REMAINDER, help="the program and its arguments")


def _rank() -> int | None:
    """In one of the several processes of a distributed job."""
    rank, size = os.environ.get("RANK", ""), os.environ.get("WORLD_SIZE", "")
    return int(rank) if rank.isdecimal() and size.isdecimal() else None


class _Reporter:
    def __init__(self, command: list[str]) -> None:
        self.command, self.rank, self._pid = tuple(command), _rank(), os.getpid()
        self.outputs: dict[Path, Callable[[Run], str]] = {}

    def add_output(self, given: Path, render: Callable[[Run], str]) -> None:
        path = given.resolve()
        if self.rank is not None:
            path = path.with_name(f"{path.stem}.rank{self.rank}{path.suffix}")
        if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
            raise ValueError(f"cannot write {given}: its folder is missing or read-only")
        if path.exists() and not path.is_file():
            raise ValueError(f"cannot write {given}: it is not a regular file")
        if path in self.outputs or path == Path(self.command[0]).resolve():
            raise ValueError(f"cannot write {given}: it is the program, or the other report")
        self.outputs[path] = render

    def write(self) -> None:
        if journal.run_log is None or os.getpid() != self._pid:  # A forked child has no say.
            return
        with journal.lock:
            compilations = tuple(journal.run_log.compilations)
            run = Run(self.command, self.rank, journal.summary().functions, compilations)
            for path, render in self.outputs.items():
                try:
                    files.write_atomically(path, render(run))
                except OSError as error:
                    print(printable(f"guardkit: cannot write {path}: {error}"), file=sys.stderr)

    def checkpoint(self) -> None:
        """A rank of a job that hangs is killed, and has no exit at which to write."""
        if self.rank is not None:
            self.write()

    def finish(self) -> None:
        if os.getpid() == self._pid:
            self.write()
            prefix = "" if self.rank is None else f"[rank {self.rank}] "
            lines = str(journal.summary()).splitlines()
            sys.stderr.write("".join(f"{prefix}{line}\n" for line in lines))


def execute(options: argparse.Namespace) -> int:
    is_module = options.module is not None
    command = (options.module or []) + options.script
    if not is_module and command[:1] == ["--"]:
        del command[0]
    if not command:
        options.fail("name a script, or a module after -m")
    if not is_module and not os.access(command[0], os.R_OK):
        options.fail(printable(f"cannot open {command[0]}: there is no such file to read"))
    reporter = _Reporter(["-m"] * is_module + command)
    try:
        for path, render in ((options.json, files.to_json), (options.html, page.render)):
            if path:
                reporter.add_output(path, render)
    except ValueError as error:
        options.fail(printable(str(error)))
    if reporter.outputs:
        journal.run_log = journal.RunLog(time.monotonic(), reporter.checkpoint)
        reporter.checkpoint()
    atexit.register(reporter.finish)
    _control.launch(options.strict)
    program.after_importing_torch(_control.enable_unless_chosen)
    program.run(command[0], command[1:], is_module)
    return 0
