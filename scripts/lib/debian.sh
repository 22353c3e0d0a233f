# shellcheck shell=bash
# Fetches Debian's packages for other processors, and its source packages, from the mirrors that this machine uses.
# It keeps package lists of its own under $TOOLS, so it needs no root and changes nothing on the machine.

DEBIAN_STATE=$TOOLS/apt

is_debian() {
	grep -qsx 'ID=debian' /etc/os-release
}

debian_apt() {
	apt-get -qq -o Dir::State="$DEBIAN_STATE" -o Dir::State::status=/dev/null -o Dir::Cache="$DEBIAN_STATE/cache" \
		-o Dir::Etc::sourcelist="$DEBIAN_STATE/sources.list" -o Dir::Etc::sourceparts=- \
		-o Dir::Cache::pkgcache=pkgcache.bin -o Acquire::GzipIndexes=false -o Acquire::Languages=none \
		-o Acquire::Retries=3 -o APT::Architectures::=amd64 -o APT::Architectures::=arm64 \
		-o APT::Sandbox::User="$(id -un)" "$@"
}

# Call it once, before the others.
debian_update() (
	mkdir -p "$DEBIAN_STATE/lists/partial" "$DEBIAN_STATE/cache/archives/partial"
	exec 9>"$DEBIAN_STATE/update.lock"
	flock 9
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' 'Identifier: Packages' 'Component: main' |
		grep -E '/debian(-security)?/ ' | sort -u | while read -r mirror release; do
		printf '%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n' \
			deb "$mirror" "$release" deb-src "$mirror" "$release"
	done >"$DEBIAN_STATE/sources.new" || die "apt's sources name no mirror of Debian's archive."
	mv "$DEBIAN_STATE/sources.new" "$DEBIAN_STATE/sources.list"
	debian_apt update >&2 || echo "Going on with the package lists as they are." >&2
)

# debian_sysroot ARCHITECTURE PACKAGE...: prints a folder into which the present versions of the packages are unpacked.
# Its file `sources` has a line "PACKAGE SOURCE=VERSION" for each.
debian_sysroot() {
	local packages=("${@:2}") listing folder file
	packages=("${packages[@]/%/:$1}")
	listing=$(debian_apt download --print-uris "${packages[@]}") || exit
	folder=$TOOLS/sysroot-$1-$(cksum <<<"$listing" | cut -d ' ' -f 1)
	if [ ! -f "$folder/sources" ]; then
		echo "Downloading Debian's $1 libraries into $folder" >&2
		rm -rf "$folder"
		mkdir -p "$folder/downloads"
		(cd "$folder/downloads" && debian_apt download "${packages[@]}" >&2) || exit
		for file in "$folder"/downloads/*.deb; do
			dpkg-deb --extract "$file" "$folder" || exit
			# shellcheck disable=SC2016 # dpkg expands these
			dpkg-deb --show --showformat '${Package} ${source:Package}=${source:Version}\n' "$file"
		done >"$folder/downloads/sources"
		mv "$folder/downloads/sources" "$folder"
		rm -r "$folder/downloads"
	fi
	echo "$folder"
}

# debian_sources FOLDER SOURCE[=VERSION]...: downloads source packages, with Debian's patches, into FOLDER.
debian_sources() {
	mkdir -p "$1"
	(cd "$1" && debian_apt source --download-only --only-source "${@:2}" >&2)
}
