#!/bin/sh
# The `raphael` and `raphael-loop` commands of the npm package. It finds the binary that npm installed for this
# machine, and becomes it: no Node process stays between raphael and its signals or its terminal.
set -eu
version=@VERSION@

fail() {
	echo "raphael-loop: $*" >&2
	exit 127
}

case $(uname -sm) in
"Linux x86_64") package=raphael-loop-linux-x64 ;;
"Linux aarch64") package=raphael-loop-linux-arm64 ;;
*) fail "there is no ready binary for $(uname -sm). Build one: run scripts/build in a clone of RaphaelLoop." ;;
esac

# As Node finds a package: in the nearest node_modules above this file.
folder=$(readlink -f -- "$0")
until binary=$folder/node_modules/$package/bin/raphael && [ -f "$binary" ]; do
	[ -n "$folder" ] || fail "the package $package is missing. Install raphael-loop again, without --omit=optional."
	folder=${folder%/*}
done

case $binary in */lib/node_modules/raphael-loop*) exec "$binary" "$@" ;; esac # npm install --global

# Hooks name the binary by its path, and npx's cache or a project's node_modules may be cleared at any time.
# So run a copy that stays. Where none can be made, the binary still works from where it is.
kept=${XDG_DATA_HOME:-${HOME:-/dev/null}/.local/share}/raphael/versions/$version/raphael
if ! cmp -s "$binary" "$kept"; then
	if ! { mkdir -p "${kept%/*}" && cp "$binary" "$kept.$$" && mv -f "$kept.$$" "$kept"; } 2>/dev/null; then
		rm -f "$kept.$$" 2>/dev/null || true
		exec "$binary" "$@"
	fi
fi
[ -x "$kept" ] || exec "$binary" "$@"
exec "$kept" "$@"
