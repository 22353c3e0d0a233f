#!/bin/sh
# Installs raphael as ~/.local/bin/raphael, with npm: get-raphael.sh [PACKAGE-FILE...]. Ask the user first.
# By default it takes raphael-loop from the user's npm registry. No install script of any package is run.
set -eu
[ $# -gt 0 ] || set -- raphael-loop

if npm install --global --prefix "$HOME/.local" --ignore-scripts --no-audit --no-fund "$@" &&
	"$HOME/.local/bin/raphael" --version; then
	command -v raphael >/dev/null || echo "Add ~/.local/bin to PATH. Until then, this skill's scripts/raphael finds it."
	exit 0
fi

cat >&2 <<'END'
raphael could not be installed with npm. To build it instead, run this in a clone of RaphaelLoop:

    scripts/build
    mkdir -p ~/.local/bin && cp build/raphael ~/.local/bin/
END
exit 1
