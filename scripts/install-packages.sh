#!/usr/bin/env bash
# usage: install-packages.sh PACKAGE...
# Installs the Debian packages that are missing or, without the rights, prints the command.
set -euo pipefail

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on, trusting that the like of these is there: $*" >&2
    exit 0
fi

missing=()
for package in "$@"; do
    status=$(dpkg-query --show --showformat='${db:Status-Status} ' "$package" 2>/dev/null || true)
    [[ " $status" == *" installed "* ]] || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
if [ "$(id -u)" != 0 ]; then
    if ! sudo -n true 2>/dev/null; then
        echo "Some packages are missing. Run this command, then try again:" >&2
        echo "    sudo apt-get update && sudo apt-get install ${missing[*]}" >&2
        exit 1
    fi
    as_root=(sudo -n "${as_root[@]}")
fi
# Finishes an installation that was interrupted, after which apt-get refuses to run.
"${as_root[@]}" dpkg --configure --pending || true
"${as_root[@]}" apt-get update
"${as_root[@]}" apt-get install --yes --fix-broken --no-install-recommends "${missing[@]}"
