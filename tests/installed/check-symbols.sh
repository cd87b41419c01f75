#!/usr/bin/env bash
# usage: check-symbols.sh INCLUDE_FOLDER SHARED_LIBRARY STATIC_LIBRARY
# The shared library exports exactly what the headers declare, and every global starts with gk_.
set -euo pipefail

globals() {
    nm --extern-only --defined-only "$@" | awk 'NF == 3 { print $3 }' | sort -u
}

declared() {
    printf '#include "%s"\n' "$1"/guardkit/*.h | cc -E -P -DGK_API=EXPORTED -I "$1" - | tr '\n' ' ' |
        grep -oP 'EXPORTED[^;]*?\K\bgk_\w+(?=[(;[])' | sort -u
}

diff --unified=0 --label declared <(declared "$1") --label exported <(globals --dynamic "$2")
if globals "$3" | grep -v '^gk_'; then
    echo "These globals of the static library do not start with gk_." >&2
    exit 1
fi
