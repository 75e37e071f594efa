# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# Unpacks Debian's packages into the current directory, without root and without
# installing them: installing a kernel would change /boot.

# archive apt-get|apt-cache ARGUMENT...: with package lists of our own. With
# $architecture set, as on a machine of that kind that has nothing installed.
archive() {
	local state=$PWD/apt foreign=()
	[ -z "${architecture-}" ] || foreign=(-o Dir::State::status=/dev/null
		-o APT::Architecture="$architecture" -o APT::Architectures="$architecture")
	"$1" -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=- \
		-o Dir::State::Lists="$state/lists" -o Dir::Cache="$state" \
		-o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none \
		"${foreign[@]}" "${@:2}"
}

# Linux 6.12 is only in Debian 12's security archive. A minimal system does not
# list that, and then it is looked for beside the system's main mirror.
archive_open() {
	mkdir -p apt/lists/partial
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' | sort -u |
		awk '$1 == "bookworm" { main = $2; print "deb", $2, $1, "main" }
		     $1 == "bookworm-security" { found = 1; print "deb", $2, $1, "main" }
		     END { sub("/$", "", main)
		           if (main && !found) print "deb", main "-security bookworm-security main" }' \
			>apt/sources.list
	[ -s apt/sources.list ] || die "apt has no source for bookworm; this needs Debian 12"
	archive apt-get -qq update || say "some package lists did not arrive; going on"
}

# Prints the packages that installing these would bring.
with_dependencies() {
	archive apt-get -qq --print-uris --no-install-recommends install "$@" |
		awk '{ sub("_.*", "", $2); print $2 }'
}

unpack_packages() {
	local deb
	say "fetching $*"
	archive apt-get -qq download "$@" ||
		die "cannot download $*; check the network, and add bookworm-security to apt's sources"
	rm -r apt
	for deb in ./*.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
}
