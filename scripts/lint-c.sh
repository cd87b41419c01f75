#!/usr/bin/env bash
# usage: lint-c.sh BUILD_FOLDER [PATH...]
# Runs clang-format and clang-tidy on the C files, or on those under the given paths.
set -euo pipefail

build=$1
shift
files() {
    git ls-files -z --cached --others --exclude-standard -- "${@:2}" | grep -zE "$1"
}

files '\.[ch]$' "$@" | xargs -0 clang-format --dry-run --Werror
# The projects that use an installed copy have no compile commands here, and borrow a neighbour's.
lua=$(pkg-config --cflags-only-I lua5.4)
files '\.c$' "$@" |
    xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p "$build" --extra-arg=-fno-caret-diagnostics \
        --extra-arg="-isystem$(echo ${lua#-I})"
