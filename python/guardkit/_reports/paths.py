"""Tells the user's own files from those of installed libraries, and shortens their names."""

import contextlib
import os
import re

_INSTALLED = re.compile(r".*/(?:site|dist)-packages/(.*)", re.DOTALL)
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"
_OWN = os.path.dirname(os.path.dirname(__file__))

# The folder in which the program started, so that a file has one name throughout.
_start = ""
with contextlib.suppress(OSError):
    _start = os.getcwd()


def _within_library(file: str) -> str | None:
    if file.startswith(_OWN + "/"):
        return "guardkit" + file.removeprefix(_OWN)
    if installed := _INSTALLED.fullmatch(file):
        return installed[1]
    if file.startswith((_STANDARD_LIBRARY, "<frozen ", "<eval_with_key>")):
        return file.removeprefix(_STANDARD_LIBRARY)
    return None


def is_library(file: str) -> bool:
    return _within_library(file) is not None


def shorten(file: str) -> str:
    """From a library's package on, or from the folder in which the program started."""
    return _within_library(file) or (file.removeprefix(_start + "/") if _start else file)
