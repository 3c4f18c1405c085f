#!/bin/sh
# What the launcher does when it finds no gate: starts a build in the background, and tells the user.
# Usage: build.sh PLUGIN_FOLDER INSTALL_FOLDER < PAYLOAD

root=$1 prefix=$2
inactive=$root/hooks/inactive.sh
log=$prefix/build.log
PATH=$PATH:${CARGO_HOME:-${HOME-}/.cargo}/bin

# The project's own cargo settings, toolchain file and programs have no say in the build.
cd "$root" || exit 0

if [ -n "${GATE_NO_BUILD-}" ]; then
    exec "$inactive" "gate is not active: the plugin finds no gate on PATH, and none that it has built."
fi

if [ -f npm/gate.js ]; then
    exec "$inactive" "gate is not active: its plugin came without the binary for this machine. Install the plugin \
again with npm on PATH, or put gate on PATH."
fi

if ! command -v cargo >/dev/null; then
    exec "$inactive" "gate is not active: it is not installed, and there is no cargo to build it with. Install Rust \
from https://rustup.rs and start a new session, or install a plugin bundle that has the binary inside."
fi

if ! mkdir -p "$prefix" 2>/dev/null || [ ! -w "$prefix" ]; then
    exec "$inactive" "gate is not active: it cannot be built, because $prefix cannot be written."
fi

# gate adds its folder to the agent's PATH when a session starts, which it is too late for in this one.
# Droid expands nothing in that file, and would be left with no PATH at all.
if [ -n "${CLAUDE_ENV_FILE-}" ] && [ -z "${DROID_PLUGIN_ROOT-}" ]; then
    printf '%s\n' "$prefix/bin" | sed "s/'/'\\\\''/g; s/.*/export PATH=\"\$PATH\":'&'/" >>"$CLAUDE_ENV_FILE"
fi

building="gate is not active yet: cargo is building it in the background, which takes several minutes."
if read -r builder 2>/dev/null <"$prefix/build.pid" && kill -0 "$builder" 2>/dev/null; then
    exec "$inactive" "$building It starts to guard as soon as that ends. Progress: $log"
fi

if [ -f "$log" ]; then
    building="gate is not active: its last build failed, as $log.old shows. cargo is trying again."
fi

# Only the event that tells the user starts a build, so one that fails is tried once a session.
notice=$("$inactive" "$building It starts to guard as soon as that ends. Progress: $log")
[ -n "$notice" ] || exit 0
mv -f "$log" "$log.old" 2>/dev/null

# A session of its own outlives the hook's process group, which a host may end. macOS has no setsid.
detach=$(command -v setsid || echo nohup)
# shellcheck disable=SC2016 # The inner shell expands these.
"$detach" nice sh -c '
    echo $$ >"$1/build.pid"
    cargo install --locked --force --path "$0" --root "$1" --target-dir "$1/target" && rm -rf "$1/target"
    rm -f "$1/build.pid"
' "$root" "$prefix" </dev/null >"$log" 2>&1 &

printf '%s\n' "$notice"
