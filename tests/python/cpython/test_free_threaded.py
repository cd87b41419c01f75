"""In a free-threaded Python, guardkit leaves the GIL off and checks no guards.

`make test-free-threaded` runs these, without PyTorch.
"""

import subprocess
import sys
import sysconfig

import pytest

pytestmark = pytest.mark.skipif(
    not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python has a GIL"
)


def test_importing_leaves_the_gil_off():
    program = "import sys, guardkit; guardkit.stats(); sys.exit(sys._is_gil_enabled())"
    subprocess.run([sys.executable, "-W", "error", "-c", program], check=True, timeout=120)


def test_all_that_relies_on_the_gil_refuses():
    from guardkit import _guards

    harmless = {"DisagreementError", "allocated_bytes", "totals"}
    names = {name for name, value in vars(_guards).items() if callable(value)} - harmless
    assert {"Trace", "watch_dicts"} <= names
    for name in names - {"__loader__"}:
        with pytest.raises(RuntimeError, match="free-threaded"):
            getattr(_guards, name)()
