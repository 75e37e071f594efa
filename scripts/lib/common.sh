# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# What every script needs: the checkout, the cache and a way to fail.

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
CACHE=${JITPROF_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/jitprof}
# Debian keeps depmod and modprobe off an ordinary user's path.
PATH=$PATH:/usr/sbin:/sbin
export ROOT CACHE

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit 1
}

# cached NAME COMMAND...: prints the cache entry NAME, after filling it if need
# be. COMMAND runs in the empty entry; what an interrupted run left is redone.
cached() {
	local entry=$CACHE/$1
	shift
	mkdir -p "$CACHE"
	(
		set -e
		flock 9
		[ ! -e "$entry/.complete" ] || exit 0
		rm -rf "$entry"
		mkdir "$entry"
		cd "$entry"
		"$@"
		touch "$entry/.complete"
	) 9>"$entry.lock" >&2
	printf '%s\n' "$entry"
}

# unless_passed NAME COMMAND...: runs a check whose result depends only on what the
# standard input holds, or repeats what it printed when it passed on the same.
unless_passed() {
	local output own=$BASHPID
	output=$CACHE/passed/$1-$(sha256sum | cut -c-32)
	shift
	mkdir -p "$CACHE/passed"
	[ ! -e "$output" ] || { cat "$output" && return; }
	"$@" | tee "$output.$own" && mv "$output.$own" "$output" && return
	rm -f "$output.$own"
	return 1
}
