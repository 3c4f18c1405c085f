#!/bin/sh
# Stands in for a missing gate: tells the user once a session, and lets the event go on.
# Usage: inactive.sh [MESSAGE] < PAYLOAD

missing="gate is not active: the program that its hooks run is missing. Install it again and run 'gate register'."

session=$(grep -o '"session_id" *: *"[A-Za-z0-9_.-]*"' | sed -n '1s/.*"\(.*\)"$/\1/p')
told=${TMPDIR:-/tmp}/gate-inactive-$(id -u)-${session:-$PPID}

# Of hooks that race, one makes the folder. If none can, repeating the message is better than never giving it.
mkdir "$told" 2>/dev/null || [ ! -d "$told" ] || exit 0

printf '{"systemMessage":"%s"}\n' "$(printf '%s' "${1:-$missing}" | tr -d '\000-\037' | sed 's/["\\]/\\&/g')"
