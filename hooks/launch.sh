#!/bin/sh
# The plugin's launcher: finds gate and becomes `gate hook`. It never exits 2, which a host reads as "block".
#
# This runs before every tool call. Hook lines source it, which saves a second shell, and the usual way through it
# starts no process. One host has the plugin's folder only in the hook line's text, hence `gate_root`.

version=0.2.0
root=${gate_root:-${0%/hooks/*}}
data=${XDG_DATA_HOME:-${HOME:-/dev/null}/.local/share}/gate

# Git's shell on Windows finds gate.exe under the name gate, but not through a pattern.
try() {
    [ -f "$1" ] && [ -x "$1" ] && exec "$1" hook --plugin
}

# The npm package's binary is in a package of its own, below it or beside it.
try_npm() {
    for package in "$1"/node_modules/gate-hooks-* "$1"/../../node_modules/gate-hooks-*; do
        try "$package/bin/gate"
    done
}

# Other programs are called gate too, and my-gate answers `hook` with exit 2. Each is tested once, until it changes.
# shellcheck disable=SC3013 # -nt is in POSIX since 2024, and in dash, bash, zsh and BusyBox long before.
is_ours() {
    memo=$data/tested$1
    [ "$memo.yes" -nt "$1" ] && return 0
    [ "$memo.no" -nt "$1" ] && return 1
    if "$1" hook </dev/null >/dev/null 2>&1; then outcome=yes; else outcome=no; fi
    { mkdir -p "${memo%/*}" && touch "$memo.$outcome"; } 2>/dev/null
    [ "$outcome" = yes ]
}

try "$root/libexec/gate"
[ -f "$root/npm/gate.js" ] && try_npm "$root"

folders=${PATH-}:${CARGO_HOME:-${HOME-}/.cargo}/bin:
while [ -n "$folders" ]; do
    folder=${folders%%:*} folders=${folders#*:}
    # A relative entry would run a program out of whichever repository is open.
    case $folder in
        /*) [ -f "$folder/gate" ] || continue ;;
        *) continue ;;
    esac
    # npm puts a launcher on PATH, and Node takes far longer to start than a hook takes to run.
    [ -h "$folder/gate" ] && try_npm "$folder/../lib/node_modules/gate-hooks"
    is_ours "$folder/gate" && try "$folder/gate"
done

try "$data/$version/bin/gate"
try "$data/bin/gate"

exec "$root/hooks/build.sh" "$root" "$data/$version"
