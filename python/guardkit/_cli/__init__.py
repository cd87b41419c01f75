"""The command line. Each command is a module with `configure(parser)` and `execute(options)`."""

import argparse

from guardkit import __version__
from guardkit._cli import diff, doctor, run

_COMMANDS = {"run": run, "diff": diff, "doctor": doctor}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m guardkit")
    parser.add_argument("--version", action="version", version=f"guardkit {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        command.set_defaults(fail=command.error)
        module.configure(command)
    options = parser.parse_args()
    status: int = _COMMANDS[options.command].execute(options)
    return status
