"""What a front-end tells the library about a guard, for a report."""

import logging
from traceback import FrameSummary
from typing import NamedTuple

from guardkit._reports import spelling

Stack = list[FrameSummary] | None


class Finding(NamedTuple):
    """A gk_finding."""

    subject: str | None = None
    aspect: str | None = None
    expected: str | None = None
    actual: str | None = None
    remedy: str | None = None
    note: str | None = None
    stack: Stack = None


class Identity(NamedTuple):
    """An object that a guard knows by its address."""

    name: str
    definition: str = ""
    title: str = ""
    """A better name, for a cause. Stored lists of guards have `name`."""

    @classmethod
    def of(cls, target: object) -> "Identity":
        return cls(
            spelling.identify(target), spelling.definition(target), spelling.describe(target)
        )


class _Harmless:
    """A report that cannot be made must not stop the program."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if isinstance(error, Exception):
            logging.getLogger("guardkit").warning("A report is incomplete", exc_info=error)
        return isinstance(error, Exception)


harmless = _Harmless()
