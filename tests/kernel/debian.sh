# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034
# To be sourced: the cache, and how to reach Debian's other suites without touching the host's apt.

cache=${IB_FABRIC_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ib_fabric}
keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# The status by which a script says that this host's archive has no such thing.
not_offered=3

# Set mirror and host_suite from the host's own sources.
find_mirror() {
	host_suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[ -z "$mirror" ] || return 0
	echo "apt lists no mirror of Debian on this host." >&2
	grep -qx ID=debian /etc/os-release || exit $not_offered
	exit 1
}

# once DIRECTORY FUNCTION: let FUNCTION fill the directory, unless it has, and print its name.
once() {
	if [ ! -e "$1/.built" ]; then
		mkdir -p "$cache"
		exec 9>"$cache/$(basename "$1" | cut -d- -f1).lock"
		flock -w 3600 9
	fi
	if [ ! -e "$1/.built" ]; then
		rm -rf "$1"
		mkdir "$1"
		(cd "$1" || exit; "$2") >&2
		touch "$1/.built"
	fi
	echo "$1"
}
