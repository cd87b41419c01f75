"""Fail if the shared library breaks the C ABI of the last release, by libabigail.

The library must be built with -g -fno-eliminate-unused-debug-types. With --update, it becomes the
baseline instead, which is a step of making a release.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

ROOT = Path(__file__).resolve().parent.parent
BASELINE = ROOT / "tests/release/c-abi.xml"
CONSTANTS = ROOT / "tests/release/c-constants.json"

# They begin with their size, but cannot grow, because another struct embeds them.
FROZEN = {"gk_tensor_desc"}

ABIDW = "abidw --drop-private-types --drop-undefined-syms --no-show-locs --no-corpus-path"
ABIDW += " --no-comp-dir-path --no-elf-needed --no-architecture --no-parameter-names"


def text_of(headers: Path) -> str:
    return "".join(header.read_text() for header in headers.rglob("*.h"))


def describe(library: Path, headers: Path, *options: str) -> Element:
    command = [*ABIDW.split(), *options, "--headers-dir", str(headers), str(library)]
    corpus = ElementTree.fromstring(subprocess.check_output(command))
    for unit in corpus.iter("abi-instr"):
        unit.set("path", Path(unit.attrib["path"]).name)
    # abidw takes a header for public by its file name alone, which some private ones share.
    public = set(re.findall(r"struct (gk_\w+) \{", text_of(headers)))
    for struct in corpus.iter("class-decl"):
        if (name := struct.attrib["name"]).startswith("gk_") and name not in public:
            struct[:] = []
            struct.attrib.pop("size-in-bits", None)
            struct.set("is-declaration-only", "yes")
    return corpus


def constants_of(library: Path, headers: Path) -> dict[str, int]:
    """The public enumerators. abidiff sees only those whose type some function has."""
    words = set(re.findall(r"\w+", text_of(headers)))
    constants = {}
    for enum in describe(library, headers, "--load-all-types").iter("enum-decl"):
        values = {
            each.attrib["name"]: int(each.attrib["value"]) for each in enum.iter("enumerator")
        }
        if words & {enum.attrib["name"], *values}:
            constants |= {name: value for name, value in values.items() if name.startswith("GK_")}
    return dict(sorted(constants.items()))


def may_grow(struct: Element) -> bool:
    first = struct.find("data-member/var-decl")
    return first is not None and first.get("name") == "size" and struct.get("name") not in FROZEN


def drop_appended_members(corpus: Element, baseline: Element) -> None:
    """Cut each struct that may grow back to its released size, so that any other change shows.

    A suppression of abidiff's would excuse the whole struct once it has a new last member.
    """
    sizes = {
        struct.attrib["name"]: int(struct.attrib["size-in-bits"])
        for struct in baseline.iter("class-decl")
        if may_grow(struct)
    }
    for struct in corpus.iter("class-decl"):
        size = sizes.get(struct.attrib["name"])
        if size and int(struct.get("size-in-bits", 0)) > size:
            struct.set("size-in-bits", str(size))
            for member in struct.findall("data-member"):
                if int(member.attrib["layout-offset-in-bits"]) >= size:
                    struct.remove(member)


def compare(corpus: Element, constants: dict[str, int]) -> list[str]:
    drop_appended_members(corpus, ElementTree.parse(BASELINE).getroot())
    with tempfile.NamedTemporaryFile(suffix=".xml") as current:
        ElementTree.ElementTree(corpus).write(current.name)
        command = ["abidiff", "--no-added-syms", "--no-default-suppression", BASELINE, current.name]
        result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    faults = [f"abidiff gave {result.returncode}:\n{result.stdout}"] if result.returncode else []
    return faults + [
        f"{name} was {value}, and is {constants.get(name, 'gone')}"
        for name, value in json.loads(CONSTANTS.read_text()).items()
        if constants.get(name) != value
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--headers", type=Path, default=ROOT / "include")
    parser.add_argument("--update", action="store_true")
    options = parser.parse_args()
    corpus = describe(options.library, options.headers)
    constants = constants_of(options.library, options.headers)
    if options.update:
        ElementTree.ElementTree(corpus).write(BASELINE)
        CONSTANTS.write_text(json.dumps(constants, indent=0) + "\n")
    else:
        sys.exit("\n".join(compare(corpus, constants)) or None)


if __name__ == "__main__":
    main()
