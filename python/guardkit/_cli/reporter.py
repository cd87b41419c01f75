"""Keeps the files of one process of `run` current, and tells the first process of its totals."""

import atexit
import contextlib
import dataclasses
import json
import os
import shutil
import signal
import sys
import threading
import time
import uuid
from pathlib import Path
from typing import Any

from guardkit import _guards
from guardkit._reports import files, journal, saving
from guardkit._reports.terminal import printable
from guardkit.reports import FunctionSummary, Summary

VARIABLE = "GUARDKIT_RUN"  # Has the Job as JSON, for the processes that the program starts.

# Writing is put off while it has taken more than this, and this share of the run.
_FREE_SECONDS, _SHARE = 2.0, 0.05
_DELAY = 1.0

# After SIGTERM: how long Python may take to reach the handler, and the handler to write.
_SECONDS_TO_NOTICE, _SECONDS_TO_WRITE = 3, 20


@dataclasses.dataclass(frozen=True)
class Output:
    path: str
    form: str


@dataclasses.dataclass(frozen=True)
class Job:
    folder: str
    """Temporary. Each child keeps its totals there."""
    outputs: tuple[Output, ...]


def _warn(message: str) -> None:
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        print(printable(f"guardkit: {message}"), file=sys.stderr, flush=True)


class Reporter:
    """That of a child process. It writes nothing until the process has something to report."""

    def __init__(self, job: Job, command: list[str]) -> None:
        self._job, self._command = job, command
        self._begin()
        journal.lists_guards_at_once = bool(job.outputs)
        journal.on_change.append(self._changed)
        atexit.register(self.finish)
        os.register_at_fork(after_in_child=self._forked)
        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            signal.signal(signal.SIGTERM, self._terminate)
            _guards.limit_sigterm(_SECONDS_TO_NOTICE)

    def _begin(self) -> None:
        self._is_first, self._is_finished = False, False
        self._lock, self._timer = threading.RLock(), list[threading.Timer]()
        self._began, self._spent = time.monotonic(), 0.0
        self._infix: str | None = None
        self._totals = Path(self._job.folder, f"{uuid.uuid4().hex}.json")
        self._unwritable: set[Path] = set()

    def _forked(self) -> None:
        self._begin()
        journal.start_afresh()
        if signal.getsignal(signal.SIGTERM) == self._terminate:
            _guards.limit_sigterm(_SECONDS_TO_NOTICE)
        if util := sys.modules.get("multiprocessing.util"):  # Its children run no exit handlers.
            util.register_after_fork(
                self, lambda _: util.Finalize(None, self.finish, exitpriority=0)
            )

    def _claim_infix(self) -> str:
        """What sets the names of this process's files apart. The first of a rank has the rank's."""
        rank = "" if (number := saving.rank()) is None else f".rank{number}"
        with contextlib.suppress(OSError):
            Path(self._job.folder, f"taken{rank}").touch(exist_ok=False)
            return rank
        return rank if self._is_first else f"{rank}.pid{os.getpid()}"

    def _write_outputs(self, is_last: bool) -> None:
        self._infix = self._claim_infix() if self._infix is None else self._infix
        run = journal.run(self._command, saving.rank())
        for output in self._job.outputs:
            path = Path(output.path)
            if not saving.is_stream(path):
                path = path.with_name(f"{path.stem}{self._infix}{path.suffix}")
            elif not (is_last and self._is_first):
                continue
            try:
                saving.write(path, saving.FORMS[output.form](run))
            except OSError as error:
                if is_last or path not in self._unwritable:
                    _warn(f"cannot write {path}: {error.strerror}")
                self._unwritable.add(path)

    def _write_totals(self) -> bool:
        """False if there is nothing to report."""
        if self._is_first:
            return True
        if functions := journal.summary().functions:
            with contextlib.suppress(FileNotFoundError):  # The first process has ended.
                saving.write(self._totals, json.dumps({"functions": functions}, default=vars))
        return bool(functions)

    def _write(self, is_last: bool = False) -> None:
        with self._lock:
            while self._timer:
                self._timer.pop().cancel()
            began = time.monotonic()
            if not self._is_finished and self._write_totals() and self._job.outputs:
                self._write_outputs(is_last)
            self._spent += time.monotonic() - began
            self._is_finished |= is_last

    def _changed(self, is_news: bool) -> None:
        """A rank always writes at once, since one of a job that hangs is killed without notice."""
        if self._is_first and not self._job.outputs:
            return
        excess = self._spent - _FREE_SECONDS - _SHARE * (time.monotonic() - self._began)
        if is_news and (excess < 0 or saving.rank() is not None):
            self._write()
            return
        with self._lock:
            if is_news:
                self._write_totals()
            if not self._timer:
                self._timer.append(
                    timer := threading.Timer(max(_DELAY, excess / _SHARE), self._write)
                )
                timer.daemon = True
                timer.start()

    def finish(self) -> None:
        self._write(is_last=True)

    def _terminate(self, *_: Any) -> None:
        if signal.getsignal(signal.SIGTERM) != self._terminate:
            self._write()  # The program's own handler has passed the signal on, and it decides.
            return
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        _guards.end_by_sigterm_in(_SECONDS_TO_WRITE)
        try:
            self.finish()
        finally:
            signal.raise_signal(signal.SIGTERM)


class FirstReporter(Reporter):
    """That of the process in which `run` starts the program. It prints the summary for all."""

    def __init__(self, job: Job, command: list[str]) -> None:
        super().__init__(job, command)
        self._is_first, self.summary = True, Summary(())
        Path(job.folder, "taken").touch()
        os.environ[VARIABLE] = json.dumps(job, default=vars)
        self._write()

    def _children(self) -> list[tuple[FunctionSummary, ...]]:
        found = []
        for path in sorted(Path(self._job.folder).glob("*.json")):
            found.append(files.convert(Summary, json.loads(path.read_bytes())).functions)
        return found

    def finish(self) -> None:
        is_due = self._is_first and not self._is_finished
        super().finish()
        if not is_due:
            return
        own, children = journal.summary().functions, self._children()
        self.summary = journal.merge([own, *children] if own or not children else children)
        shutil.rmtree(self._job.folder, ignore_errors=True)
        prefix = "" if (rank := saving.rank()) is None else f"[rank {rank}] "
        with contextlib.suppress(OSError, ValueError, RuntimeError):  # It may be closed, or in use.
            sys.stderr.write(
                "".join(f"{prefix}{line}\n" for line in str(self.summary).splitlines())
            )
            sys.stderr.flush()


def join_job() -> None:
    """In a process that a program under `run` has started."""
    if text := os.environ.get(VARIABLE):
        Reporter(files.convert(Job, json.loads(text)), sys.orig_argv[1:])
