#!/bin/sh
# usage: compare.sh LUA SCRIPT TRACEJIT...
# The output and exit status must be plain Lua's. Standard error must match each of the script's
# "-- says: REGEX" lines, and none of its "-- never says: REGEX" lines.
lua=$1 script=$2
shift 2
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

"$lua" -e 'jit = {compile = function(f) return f end}' "$script" one two >"$work/lua" 2>/dev/null
echo "status $?" >>"$work/lua"
"$@" --explain --count "$script" one two >"$work/jit" 2>"$work/errors"
echo "status $?" >>"$work/jit"

{
    diff "$work/lua" "$work/jit" | head -20
    sed -n 's/^-- says: //p' "$script" | while read -r pattern; do
        grep -qE -e "$pattern" "$work/errors" || echo "It never said: $pattern"
    done
    sed -n 's/^-- never says: //p' "$script" | while read -r pattern; do
        grep -E -e "$pattern" "$work/errors"
    done
} >"$work/faults"
[ -s "$work/faults" ] || exit 0
cat "$work/faults"
tail -40 "$work/errors"
exit 1
