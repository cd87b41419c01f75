"""Those who hear of each miss: the logger, callbacks, and the blocks that allow none."""

import logging
import threading
from collections.abc import Callable
from typing import Self

from guardkit._reports.terminal import counted
from guardkit.reports import Miss

_MOST_KEPT = 100  # By one block.
_EXPLAINED = 10  # A block has this many fallbacks explained, however many came before it.

_logger = logging.getLogger("guardkit")


class RecompileError(AssertionError):
    """Calls missed inside `no_recompiles()`. `misses` has the first 100, and str() the reports."""

    def __init__(self, report: str, misses: tuple[Miss, ...] = ()) -> None:
        super().__init__(report)
        self.misses = misses


RecompileError.__module__ = "guardkit"


class Block:
    """Collects the misses, in any thread, of functions that had an entry."""

    def __init__(self) -> None:
        self.misses: list[Miss] = []
        self.count = 0

    def add(self, miss: Miss) -> None:
        self.count += 1
        if len(self.misses) < _MOST_KEPT:
            self.misses.append(miss)

    def error(self) -> RecompileError | None:
        if not self.count:
            return None
        reports = [str(miss) for miss in self.misses if miss.causes]
        if more := self.count - len(reports):
            reports.append(f"({more} more)")
        head = f"{counted(self.count, 'call')} missed inside no_recompiles():"
        return RecompileError("\n".join([head, *reports]), tuple(self.misses))


class Handle:
    """A callback of `on_miss`, until `remove()` is called or its `with` block ends."""

    def remove(self) -> None:
        _callbacks.pop(self, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()


class _Thread(threading.local):
    is_announcing = False


blocks: list[Block] = []
_callbacks: dict[Handle, Callable[[Miss], object]] = {}
_thread = _Thread()


def on_miss(callback: Callable[[Miss], object]) -> Handle:
    """Call `callback` with each miss from now on, in the thread that missed.

    What it raises is logged, and does not reach the model's caller. It is not called for the misses
    that it causes itself.
    """
    if not callable(callback):
        raise TypeError(f"on_miss needs a callable, not {type(callback).__name__}")
    handle = Handle()
    _callbacks[handle] = callback
    return handle


def want_causes() -> bool:
    return any(block.count < _EXPLAINED for block in list(blocks))


def is_anyone_listening() -> bool:
    return bool(blocks or _callbacks) or _logger.isEnabledFor(logging.INFO)


def _log(miss: Miss) -> None:
    _logger.info("%s", miss, extra={"miss": miss})


def announce(miss: Miss) -> None:
    for block in list(blocks) if miss.entries else ():
        block.add(miss)
    is_nested, _thread.is_announcing = _thread.is_announcing, True
    try:
        for callback in [_log] if is_nested else [_log, *_callbacks.values()]:
            try:
                callback(miss)
            except KeyboardInterrupt:
                raise
            except BaseException:  # SystemExit, and pytest.fail(), are no Exceptions.
                _logger.warning("A callback of on_miss failed", exc_info=True)
    finally:
        _thread.is_announcing = is_nested
