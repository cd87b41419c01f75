#!/usr/bin/env bash
# usage: make-sysroot.sh FOLDER ARCHITECTURE PACKAGE...
# Unpacks Debian packages of another architecture, and all that they need, under FOLDER. apt keeps
# its state there too, so this needs no rights and changes nothing on the machine.
set -euo pipefail

root=$(realpath -m "$1")
architecture=$2
shift 2
[ "$(cat "$root/stamp" 2>/dev/null)" != "$*" ] || exit 0

rm -rf "$root"
mkdir -p "$root"/apt/{lists,archives}/partial
touch "$root/apt/status"
apt=(apt-get --quiet -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
    -o "Dir::State=$root/apt" -o "Dir::State::status=$root/apt/status" -o "Dir::Cache=$root/apt")
"${apt[@]}" update
"${apt[@]}" install --yes --download-only --no-install-recommends "$@"
for package in "$root"/apt/archives/*.deb; do
    dpkg-deb --extract "$package" "$root"
done
rm -rf "$root/apt"

# An absolute link would lead out of the folder.
find "$root" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln -sfnr "$root$(readlink "$link")" "$link"
done
# Newer releases keep everything under /usr, and leave this link to a package that is not here.
[ -e "$root/lib" ] || ln -s usr/lib "$root/lib"
echo "$*" >"$root/stamp"
