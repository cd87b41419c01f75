#!/usr/bin/env bash
# usage: test-packages.sh PYTHON
# Installs each package that `make wheel` has left, and the last commit by its git URL, outside the
# checkout, and runs the main job on it. PYTHON supplies PyTorch, and is left as it is.
set -euo pipefail

python=$(command -v "$1")
[[ $python == /* ]] || python=$PWD/$python
checkout=$PWD
plain=$(echo "$checkout"/build/wheel/plain/*.whl)
repaired=$(echo "$checkout"/dist/"$(basename "${plain%-*}")"-manylinux*.whl)
url=$("$python" -c 'import pathlib; print(pathlib.Path.cwd().as_uri())')

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r tests/python "$work/tests"
cd "$work"
unset PYTHONPATH

fail() {
    echo "$1" >&2
    exit 1
}

install() {
    "$checkout/build/wheel/tools/bin/python" -m pip install --quiet --no-deps --target "$1" "$2"
}

check() {
    local site=$work/$1 module
    printf '\n== %s\n' "$2"
    install "$site" "$2"
    [ -f "$site/guardkit/py.typed" ] || fail "The package has no py.typed."
    [ -f "$site/guardkit.pth" ] || fail "The package has no start-up hook."
    PYTHONPATH=$site "$python" -m pytest --markers | grep -F mark.no_recompiles ||
        fail "pytest does not find the plugin."
    local metadata=("$site"/guardkit-*.dist-info/METADATA)
    grep -qxF "$(head -n 1 "$checkout/README.md")" "${metadata[0]}" || fail "It has no README."
    grep -qxF "Version: $(PYTHONPATH=$site "$python" -m guardkit --version | cut -d ' ' -f 2)" \
        "${metadata[0]}" || fail "Its metadata has another version."
    for module in "$site"/guardkit/*.so; do
        [ -f "${module%.cpython-*}.pyi" ] || fail "$module has no types."
    done
    PYTHONPATH=$site "$python" -m guardkit doctor | tee report
    grep -qF "$site/guardkit" report || fail "Another copy of guardkit was imported."
    PYTHONPATH=$site "$python" -m pytest -q -W ignore tests/dynamo/test_programs.py -k graph_breaks
}

check plain "$plain"
check repaired "$repaired"
libraries=$(ldd repaired/guardkit/*.so)
if grep -E 'lib(ffi|jansson|xxhash)' <<<"$libraries" | grep -v guardkit.libs; then
    fail "The wheel of \`make wheel\` needs these libraries from the system."
fi
check git "git+$url"

printf '\n== The wheel, with Numba and without PyTorch\n'
"$python" -m venv bare
bare/bin/python -m pip install --quiet "${repaired}[numba]" \
    --constraint "$checkout/scripts/requirements.txt"
if bare/bin/python -c 'import torch' 2>/dev/null; then
    fail "PyTorch is there."
fi
bare/bin/python "$checkout/examples/specializer.py" | grep -F 'VAT: expected 0.2, got 0.25' ||
    fail "The guide's example did not report its miss."
bare/bin/python "$checkout/examples/numba_globals.py" >answers
[ "$(head -n 2 answers)" = $'19.62 19.62\n19.62 3.24' ] || fail "$(cat answers)"

printf '\n== A build without the system libraries\n'
if PKG_CONFIG_LIBDIR=$work PKG_CONFIG_PATH='' \
    install missing "$checkout"/build/wheel/plain/*.tar.gz >log 2>&1; then
    fail "It did not stop."
fi
tr -s ' \n' ' ' <log | grep -o 'apt-get install libffi-dev' || fail "$(cat log)"
