#!/bin/sh
# The plugin's hook, in Claude Code and in Codex. It does nothing where raphael is missing, or where
# `raphael install --hooks` has registered the same hook, so that no event is handled twice.
command -v raphael >/dev/null || exit 0
if [ -n "${PLUGIN_ROOT:-}" ]; then
	set -- "${CODEX_HOME:-$HOME/.codex}/hooks.json" .codex/hooks.json
else
	set -- "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json" "${CLAUDE_PROJECT_DIR:-.}/.claude/settings.json"
fi
grep -Eqs "raphael'? hook\"" "$@" || exec raphael hook
