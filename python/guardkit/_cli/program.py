"""Runs the user's program as `python` itself would."""

import os
import pkgutil
import runpy
import sys
import types
from typing import Any


def _is_launcher(frame: types.FrameType) -> bool:
    package = frame.f_globals.get("__package__")
    return frame.f_globals is vars(runpy) or package in ("guardkit", __package__, "importlib")


def _hide_launcher() -> None:
    """For the exception that is ending the process. Python still chooses the exit status."""
    hook = sys.excepthook

    def report(kind: type[BaseException], error: BaseException, frames: Any) -> None:
        sys.excepthook = hook
        while frames and _is_launcher(frames.tb_frame):
            frames = frames.tb_next
        hook(kind, error.with_traceback(frames), frames)

    sys.excepthook = report


def run(name: str, arguments: list[str], is_module: bool) -> None:
    sys.argv[:] = [name, *arguments]
    try:
        if is_module:
            runpy.run_module(name, run_name="__main__", alter_sys=True)
        else:
            _run_script(name)
    except BaseException:
        _hide_launcher()
        raise


def _run_script(script: str) -> None:
    if not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(os.path.realpath(script))
    if pkgutil.get_importer(script):  # A folder or a zip file.
        runpy.run_path(script, run_name="__main__")
        return
    # Unlike runpy's, this module is still __main__ for the program's threads and exit handlers.
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = os.path.abspath(script)
    with open(script, "rb") as file:
        code = compile(file.read(), main.__file__, "exec", dont_inherit=True)
    exec(code, vars(main))
