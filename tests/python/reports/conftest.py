import pytest

import guardkit


@pytest.fixture
def reported(totals, caplog):
    """Runs a test with guardkit enabled, and fails it if a report could not be made."""
    guardkit.enable()
    yield totals
    assert [r for r in caplog.get_records("call") if r.name == "guardkit"] == []
