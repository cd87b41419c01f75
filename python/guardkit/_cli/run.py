"""Run a program with guardkit enabled, and say at its end why it recompiled."""

import argparse
import atexit
import os
import sys
import tempfile
import threading
from pathlib import Path

from guardkit import _control, _torch_import
from guardkit._cli import program
from guardkit._cli.reporter import FirstReporter, Job, Output
from guardkit._reports import saving
from guardkit._reports.terminal import counted, printable

_TOO_MANY = 3  # The exit status. 1 is that of an exception, and 2 of a bad command.


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, from 0 up")
    return int(text)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] (script.py | -m module) [argument ...]"
    parser.add_argument("--strict", action="store_true", help="add the guards that Dynamo omits")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the report as JSON")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the report as one page")
    parser.add_argument(
        "--max-recompiles",
        type=_count,
        metavar="N",
        help=f"exit with {_TOO_MANY} past N recompiles and eager fallbacks, over all processes",
    )
    parser.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module")
    parser.add_argument("script", nargs=argparse.REMAINDER, help="the program and its arguments")


def _checked(given: Path, taken: list[Path]) -> Path:
    if given.is_dir():
        raise ValueError(f"cannot write {given}: it is a folder")
    if saving.is_stream(given):
        if not os.access(given, os.W_OK):
            raise ValueError(f"cannot write {given}: it is missing or read-only")
        return given.absolute()
    path = given.resolve()
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise ValueError(f"cannot write {given}: its folder is missing or read-only")
    if path in taken:
        raise ValueError(f"cannot write {given}: it is the program, or the other report")
    return path


def _outputs(options: argparse.Namespace, program_file: str) -> tuple[Output, ...]:
    paths = {"program": Path(program_file).resolve()}
    for form in saving.FORMS:
        if given := getattr(options, form):
            paths[form] = _checked(given, list(paths.values()))
    return tuple(Output(str(paths[form]), form) for form in saving.FORMS if form in paths)


def _judge(reporter: FirstReporter, most: int) -> int:
    """The status cannot change once Python exits, so this does what an exit would do first."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    functions = reporter.summary.functions
    recompiles = sum(each.recompiles for each in functions)
    eager = sum(each.eager_fallbacks for each in functions)
    if recompiles + eager > most:
        found = counted(recompiles, "recompile")
        found += f" and {counted(eager, 'eager fallback')}" if eager else ""
        print(f"guardkit: {found}, and --max-recompiles is {most}", file=sys.stderr)
        return _TOO_MANY
    if "torch" in sys.modules and (obstacle := _control.follow_compilations()):
        print(f"guardkit: cannot count recompiles, because {obstacle}", file=sys.stderr)
        return _TOO_MANY
    return 0


def execute(options: argparse.Namespace) -> int:
    is_module = options.module is not None
    command = (options.module or []) + options.script
    if not is_module and command[:1] == ["--"]:
        del command[0]
    if not command:
        options.fail("name a script, or a module after -m")
    if not is_module and not os.access(command[0], os.R_OK):
        options.fail(printable(f"cannot open {command[0]}: there is no such file to read"))
    try:
        outputs = _outputs(options, command[0])
    except ValueError as error:
        options.fail(printable(str(error)))
    job = Job(tempfile.mkdtemp(prefix="guardkit-"), outputs)
    reporter = FirstReporter(job, ["-m"] * is_module + command)
    is_strict = options.strict or os.environ.get("GUARDKIT") == "strict"
    os.environ["GUARDKIT"] = "strict" if is_strict else "1"
    _control.launch(is_strict)
    _torch_import.when_imported(_control.enable_unless_chosen)
    first = os.getpid()
    try:
        program.run(command[0], command[1:], is_module)
    except SystemExit as ending:
        if ending.code not in (None, 0):
            raise
    is_judged = options.max_recompiles is not None and os.getpid() == first
    return _judge(reporter, options.max_recompiles) if is_judged else 0
