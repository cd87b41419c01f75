"""For a checkout on PYTHONPATH, where Python reads no .pth file. It is not installed."""

import os
import site

site.addpackage(os.path.dirname(__file__), "guardkit.pth", set())
