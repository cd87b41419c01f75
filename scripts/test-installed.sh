#!/usr/bin/env bash
# Installs the library, moves the installed tree, and tests other projects against it.
set -euo pipefail

work=$PWD/build/installed
cmake -S . -B "$work/library" -GNinja --log-level=WARNING -DBUILD_TESTING=OFF
cmake --build "$work/library"
rm -rf "$work/staged" "$work/prefix" "$work/users"
cmake --install "$work/library" --prefix "$work/staged" >/dev/null
mv "$work/staged" "$work/prefix"

for project in tests/installed/CMakeLists.txt examples/*/CMakeLists.txt; do
    [ -e "$project" ] || continue
    folder=$(dirname "$project")
    cmake -S "$folder" -B "$work/users/$folder" -GNinja --log-level=WARNING \
        -DCMAKE_PREFIX_PATH="$work/prefix"
    cmake --build "$work/users/$folder"
    (cd "$work/users/$folder" && ctest --output-on-failure --no-tests=error --parallel 2)
done

# The build without sharing is whole by itself, and has none of sharing's functions.
lean=$work/without-sharing
cmake -S . -B "$lean" -GNinja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DGUARDKIT_SHARING=OFF
cmake --build "$lean" --target guardkit_shared
if nm --dynamic "$lean/libguardkit.so" | grep -E 'gk_(sharing|message|replicate)|memfd|dlopen'; then
    echo "The build without sharing has these symbols." >&2
    exit 1
fi
cc -Iinclude examples/first_guards.c "$lean/libguardkit.so" -Wl,--no-allow-shlib-undefined \
    -o "$lean/first_guards"
LD_LIBRARY_PATH=$lean "$lean/first_guards"
