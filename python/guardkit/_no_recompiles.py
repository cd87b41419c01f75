"""The block in which a miss is an error."""

import contextlib
from collections.abc import Iterator

from guardkit import _control, _torch_import
from guardkit._reports import listeners


@contextlib.contextmanager
def no_recompiles() -> Iterator[None]:
    """At its end, raise RecompileError if a function that already had an entry missed inside it.

    That is, if it was compiled again, ran eagerly or was refused, in any thread. A function's first
    compilation is allowed. It needs no enable(), and raises RuntimeError if guardkit cannot see
    this PyTorch's compilations.
    """
    __tracebackhide__ = True  # For pytest.
    block, obstacles = listeners.Block(), list[str]()

    def follow() -> None:
        obstacles.extend(filter(None, [_control.follow_compilations()]))

    def require_sight() -> None:
        if obstacles:
            raise RuntimeError(f"guardkit cannot see compilations, because {obstacles[0]}")

    _torch_import.when_imported(follow)
    require_sight()
    listeners.blocks.append(block)
    try:
        yield
    except BaseException as other:
        if (error := block.error()) and not isinstance(other, listeners.RecompileError):
            other.add_note(str(error))
        raise
    finally:
        listeners.blocks.remove(block)
        if follow in _torch_import.waiting:
            _torch_import.waiting.remove(follow)
    require_sight()
    if error := block.error():
        raise error
