import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
HEADERS = {path.name: path.read_text() for path in (ROOT / "include/guardkit").glob("*.h")}


def test_the_umbrella_includes_every_header():
    included = re.findall(r"#include <guardkit/(.*)>", HEADERS["guardkit.h"])
    assert {*included, "guardkit.h"} == set(HEADERS)


def test_the_table_of_torch_names_lists_only_declared_names():
    name = re.compile(r"\b(?:gk|GK)_\w+")
    listed = set(name.findall((ROOT / "docs/torch-guards-names.md").read_text()))
    assert listed
    assert listed - set(name.findall("".join(HEADERS.values()))) == set()
