#!/usr/bin/env bash
# usage: make-wheel.sh PYTHON
# Puts into dist/ an sdist and a wheel built from it, which holds the libraries that it needs.
set -euo pipefail

work=$PWD/build/wheel
rm -rf "$work"
"$1" -m venv "$work/tools"
export PATH=$work/tools/bin:$PATH
python -m pip install --quiet auditwheel==6.8.2 build==1.6.1 patchelf
python -m build --outdir "$work/plain"
python -m auditwheel repair --wheel-dir dist "$work"/plain/*.whl
cp "$work"/plain/*.tar.gz dist/
