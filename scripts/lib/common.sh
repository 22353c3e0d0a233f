# shellcheck shell=bash
# Shared by the entry points in scripts/: enters the repository, and installs what a machine lacks.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
TOOLS=${RAPHAEL_TEST_CACHE:-$HOME/.cache/raphael-tests}

die() {
	echo "$0: $*" >&2
	exit 2
}

# Prints the comment at the top of the running script, and ends it.
usage() {
	sed -n '2,/^[^#]/{/shellcheck/d;s/^# \{0,1\}//p;}' "scripts/${0##*/}"
	exit
}

# Whether a need is met. It is a program, pkg:LIBRARY, py:MODULE, file:PATH or deb:PACKAGE.
have() {
	case $1 in
	pkg:*) pkg-config --exists "${1#pkg:}" ;;
	py:*) "$(python)" -c "import ${1#py:}" ;;
	file:*) [ -e "${1#file:}" ] ;;
	deb:*) [ "$(dpkg-query -W -f '${db:Status-Status}' "${1#deb:}")" = installed ] ;;
	*) command -v "$1" ;;
	esac >/dev/null 2>&1
}

# Debian's modules are for Debian's Python, whatever a version manager has put first on PATH.
python() {
	if have apt-get; then echo /usr/bin/python3; else echo "$TOOLS/venv/bin/python3"; fi
}

install_with_apt() {
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
	[ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
	echo "Installing with apt-get: $*" >&2
	"${apt[@]}" update >&2 || echo "Going on with the package lists as they are." >&2
	"${apt[@]}" install -y --no-install-recommends "$@" </dev/null >/dev/null
}

install_with_homebrew() {
	echo "Installing with Homebrew (pip: into $TOOLS/venv): $*" >&2
	local name
	for name; do
		case $name in
		pip:*) python3 -m venv "$TOOLS/venv" && "$TOOLS/venv/bin/pip" install --quiet "${name#pip:}" ;;
		*) brew install "$name" ;;
		esac >&2
	done
}

# Installs what is lacking. Each line of stdin is: NEED DEBIAN-PACKAGE HOMEBREW-FORMULA ("-" for none).
require() {
	local need debian homebrew package missing=()
	while read -r need debian homebrew; do
		if have apt-get; then package=$debian; else package=$homebrew; fi
		[ "$package" = - ] || have "$need" || missing+=("$package")
	done
	if [ ${#missing[@]} = 0 ]; then
		return
	elif have apt-get; then
		install_with_apt "${missing[@]}"
	elif have brew; then
		install_with_homebrew "${missing[@]}"
	else
		die "found neither apt-get nor Homebrew. Install these, then run it again: ${missing[*]}"
	fi
}

require_build_tools() {
	require <<-EOF
		cc gcc -
		file:/usr/include/stdio.h libc6-dev -
		git git git
		python3 python3 python
		meson meson meson
		ninja ninja-build ninja
		pkg-config pkg-config pkgconf
		pkg:glib-2.0 libglib2.0-dev glib
		pkg:jansson libjansson-dev jansson
		pkg:nettle nettle-dev nettle
		pkg:yaml-0.1 libyaml-dev libyaml
		pkg:libcmark-gfm libcmark-gfm-dev cmark-gfm
		deb:libcmark-gfm-extensions-dev libcmark-gfm-extensions-dev -
	EOF
}

# configure FOLDER OPTION...: sets a build folder up afresh, unless these are the options that it has.
configure() {
	local folder=$1 log
	shift
	if [ -f "$folder/build.ninja" ] && [ "$(cat "$folder/options" 2>/dev/null)" = "$PWD $*" ]; then
		return
	fi
	rm -rf "$folder/meson-private"
	log=$(meson setup "$folder" "$@" 2>&1) || die "$log"
	echo "$PWD $*" >"$folder/options"
}
