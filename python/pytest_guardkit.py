"""guardkit.no_recompiles() as a pytest fixture and a marker.

pytest loads this in every run, so it lies outside the package and imports that only on demand.
"""

import contextlib
from collections.abc import Generator
from typing import Any

import pytest

_NAME = "no_recompiles"


class _Blocks:
    """The fixture. Until the test opens a block with it, it stands for the whole test."""

    def __init__(self) -> None:
        self.is_used = False

    def __call__(self) -> contextlib.AbstractContextManager[None]:
        import guardkit

        self.is_used = True
        return guardkit.no_recompiles()


@pytest.fixture(name=_NAME)
def _fixture() -> _Blocks:
    """`with no_recompiles():` fails if a compiled function misses inside the block.

    A test that asks for this fixture and opens no block is checked as a whole.
    """
    return _Blocks()


def pytest_configure(config: pytest.Config) -> None:
    text = "fail if a function that already has an entry is compiled again, or runs eagerly"
    config.addinivalue_line("markers", f"{_NAME}: {text}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, object]:
    __tracebackhide__ = True
    blocks: Any = getattr(item, "funcargs", {}).get(_NAME)
    is_marked = item.get_closest_marker(_NAME) is not None
    if not is_marked and not isinstance(blocks, _Blocks):
        return (yield)
    import guardkit

    has_passed = False
    try:
        with guardkit.no_recompiles():
            result = yield
            has_passed = True
    except guardkit.RecompileError:
        if is_marked or not has_passed or not blocks.is_used:
            raise
    return result
