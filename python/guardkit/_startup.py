"""Obeys the variable GUARDKIT. guardkit.pth imports this as Python starts, if that is set."""

import os
import warnings

from guardkit import _control, _torch_import
from guardkit._cli import reporter

_value = os.environ.get("GUARDKIT")
if _value in ("1", "strict"):
    _control.launch(_value == "strict")
    _torch_import.when_imported(_control.enable_unless_chosen)
    reporter.join_job()
else:
    warnings.warn(f"GUARDKIT={_value!r} is ignored: set it to 1, strict or 0", RuntimeWarning, 1)
