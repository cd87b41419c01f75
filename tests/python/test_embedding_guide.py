"""The guide's code is that of the examples, which the other tests compile and run."""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "embedding.md").read_text()
REGION = re.compile(r"^ */\* \[\w+\] \*/\n(.*?)^ */\* \[end\] \*/$", re.DOTALL | re.MULTILINE)


def read_all(folder, pattern):
    return "".join(path.read_text() for path in sorted((ROOT / folder).rglob(pattern)))


def test_the_code_blocks_are_marked_regions_of_the_examples():
    regions = {textwrap.dedent(code) for code in REGION.findall(read_all("examples", "*.c"))}
    blocks = set(re.findall(r"^```c\n(.*?)^```$", GUIDE, re.DOTALL | re.MULTILINE))
    assert blocks
    assert blocks - regions == set()


def test_every_name_that_it_uses_is_public():
    name = re.compile(r"\b(?:gk|GK)_\w+")
    headers = read_all("include", "*.h")
    rows = set(re.findall(r"X\((\w+),", headers))
    declared = set(name.findall(headers))
    prefixes = ("GK_", "GK_FIELD_", "GK_EXPR_", "GK_DTYPE_")
    declared |= {prefix + row for prefix in prefixes for row in rows}
    assert set(name.findall(GUIDE)) - declared == set()
