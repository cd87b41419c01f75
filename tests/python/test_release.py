"""The promises of a release: stored reports open, and the checks of `make lint` see a break."""

import dataclasses
import inspect
import json
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import guardkit
from guardkit._reports import files

ROOT = Path(__file__).parents[2]
# Written by `python -m guardkit run --json` of 0.1.0, with the program's folder cut from its paths.
REPORT = ROOT / "tests/release/report-format-1.json"


def python_m_guardkit(*arguments):
    command = [sys.executable, "-m", "guardkit", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_package_the_command_and_the_metadata_have_the_version_of_the_header():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    rule = settings["tool"]["scikit-build"]["metadata"]["version"]
    numbers = re.search(rule["regex"], (ROOT / rule["input"]).read_text()).groupdict()
    assert guardkit.__version__ == rule["result"].format(**numbers)
    assert python_m_guardkit("--version").stdout == f"guardkit {guardkit.__version__}\n"


def assert_kept(stored, read, path):
    if dataclasses.is_dataclass(read):
        for name, value in stored.items():
            assert_kept(value, getattr(read, name), f"{path}.{name}")
    elif isinstance(read, tuple):
        for index, pair in enumerate(zip(stored, read, strict=True)):
            assert_kept(*pair, f"{path}[{index}]")
    else:
        assert stored == read, path


def test_a_stored_report_of_format_1_opens_whole():
    stored = json.loads(REPORT.read_text())
    assert (stored.pop("format"), stored.pop("version")) == ("guardkit-report", 1)
    run = files.read(REPORT)
    assert_kept(stored, run, "run")
    assert [each.outcome for each in run.compilations] == ["compiled"] * 4 + ["limit reached"]


def test_the_command_line_compares_stored_reports(tmp_path):
    changed = tmp_path / "changed.json"
    changed.write_text(REPORT.read_text().replace("0.5", "0.25"))
    assert python_m_guardkit("diff", REPORT, REPORT).returncode == 0
    different = python_m_guardkit("diff", REPORT, changed)
    assert different.returncode == 1
    assert "self.scales" in different.stdout


@pytest.mark.parametrize(
    ("now", "fault"),
    [
        (lambda a, b=0, *, c=0: None, None),
        (lambda a=0, b=0, d=0, c=0, **more: None, None),
        (lambda a, *, c=0: None, "has lost the parameter b"),
        (lambda a, d=0, b=0, *, c=0: None, "has moved the parameter b"),
        (lambda a, *, b=0, c=0: None, "takes b only as keyword-only"),
        (lambda a, /, b=0, *, c=0: None, "takes a only as positional-only"),
        (lambda a, b, *, c=0: None, "now requires b"),
        (lambda a, b=0, *, c=0, d: None, "now requires d"),
    ],
)
def test_the_python_check_sees_each_break_of_a_signature(now, fault):
    lost_calls = runpy.run_path(ROOT / "scripts/check_python_api.py")["lost_calls"]
    found = lost_calls("(a, b=None, *, c=None)", inspect.signature(now))
    assert list(found) == ([fault] if fault else [])


def test_the_python_check_sees_a_name_go():
    faults_of = runpy.run_path(ROOT / "scripts/check_python_api.py")["faults_of"]
    for path in ["guardkit:misses", "guardkit:Miss.causes", "guardkit:Stats.entries"]:
        assert list(faults_of(path, None)) == []
        assert list(faults_of(f"{path}_of_old", None)) == ["is gone"]


HEADER = """
#include <stddef.h>
enum { GK_FLAG = 1 };
typedef struct gk_options { size_t size; long first; int last; } gk_options;
typedef struct gk_result { long count; } gk_result;
typedef struct gk_opaque gk_opaque;
int gk_run(const gk_options *options, gk_result *result, gk_opaque *state);
"""
SOURCE = """
#include "include/api.h"
struct gk_opaque { int secret; };
int gk_run(const gk_options *options, gk_result *result, gk_opaque *state) { return 0; }
"""


@pytest.mark.skipif(not shutil.which("abidiff"), reason="needs abigail-tools")
def test_the_abi_check_lets_only_sized_structs_grow(tmp_path):
    def check(old="", new="", *options):
        (tmp_path / "include/api.h").write_text(HEADER.replace(old, new))
        (tmp_path / "api.c").write_text(SOURCE.replace(old, new))
        build = "cc -g -fno-eliminate-unused-debug-types -shared -fPIC api.c -o api.so"
        subprocess.run(build.split(), cwd=tmp_path, check=True)
        command = [sys.executable, "scripts/check_abi.py", "api.so", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr

    for folder in ["include", "scripts", "tests/release"]:
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(ROOT / "scripts/check_abi.py", tmp_path / "scripts")
    assert check("", "", "--update") == ""
    assert check("int last;", "int last; long added;") == ""
    assert check("int secret;", "long other, secret;") == ""
    assert "in_padding" in check("int last;", "int last; int in_padding;")
    assert "first" in check("long first; int last;", "double first; int last; long added;")
    assert "gk_result" in check("long count;", "long count; long added;")
    assert "gk_run" in check("gk_run", "gk_walk")
    assert "GK_FLAG was 1, and is 2" in check("GK_FLAG = 1", "GK_FLAG = 2")
