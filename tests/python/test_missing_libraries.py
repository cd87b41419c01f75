"""A build without a system library stops, and names the package to install."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_each_missing_library_names_its_package(tmp_path):
    def package_asked_for(*options):
        command = ["cmake", "-S", ROOT, "-B", tmp_path / "build", "-DBUILD_TESTING=OFF", *options]
        hidden = {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""}
        done = subprocess.run(command, env=os.environ | hidden, capture_output=True, text=True)
        assert done.returncode != 0
        return re.findall(r"apt-get\s+install\s+(\S+)", done.stderr)

    modules = {"libffi": "libffi-dev", "libxxhash": "libxxhash-dev", "jansson": "libjansson-dev"}
    for module, package in modules.items():
        assert package_asked_for() == [package]
        path = subprocess.check_output(["pkg-config", "--variable=pcfiledir", module], text=True)
        (tmp_path / f"{module}.pc").symlink_to(Path(path.strip(), f"{module}.pc"))

    no_headers = [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    assert package_asked_for(*no_headers) == ["uthash-dev"]
    assert package_asked_for(f"-DUTHASH_INCLUDE_DIR={tmp_path}") == ["libdlpack-dev"]
    python = ["-DGUARDKIT_PYTHON=ON", f"-DPython_EXECUTABLE={sys.executable}"]
    assert package_asked_for(f"-DDLPACK_INCLUDE_DIR={tmp_path}", *python) == [
        f"python3.{sys.version_info.minor}-dev"
    ]
