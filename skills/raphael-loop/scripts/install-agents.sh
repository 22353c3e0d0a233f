#!/bin/sh
# Validates this skill's agents/ folder (exit 4), then runs `raphael install` with the same options.
set -eu
skill=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)

status=0
for role in controller planner orchestrator worker verifier recovery; do
	for form in "claude/raphael-$role.md" "codex/raphael-$role.toml" "dsh/raphael-$role.md"; do
		file=$skill/agents/$form
		if ! grep -qs "raphael-$role" "$file" || ! grep -qs "^You are " "$file"; then
			echo "$file is missing or damaged. Install the raphael-loop skill again." >&2
			status=4
		fi
	done
done
[ "$status" -eq 0 ] || exit "$status"

exec sh "$skill/scripts/raphael" install "$@"
