#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: stock.sh NAME [--dry-run]
# Unpack a distribution's kernel without installing it, and print its directory.
# That holds vmlinuz, modules/ and build/ (for KDIR).
#
#   6.1, 6.12  from the host's apt; without a 6.12, its default kernel stands in for that
#   5.10       of Debian 11
#   newest     of Debian 13's backports
#   arm64      of the host's release of Debian, set up for cross-building
set -euo pipefail
# shellcheck source=tests/kernel/debian.sh
. "$(dirname "$0")/debian.sh"

name=${1:-}
flavours=(amd64)
apt=(-o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3)

# use_suite SUITE ARCHITECTURE: give apt a state of its own, which is refreshed once a day.
use_suite() {
	local state=$cache/apt-$1-$2

	mkdir -p "$state/lists/partial"
	apt+=(-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
	      -o Dir::Etc::Preferences=/dev/null -o Dir::Etc::PreferencesParts=/dev/null
	      -o Dir::State="$state" -o Dir::State::status=/dev/null -o Dir::Cache="$state"
	      -o Dir::Cache::pkgcache=pkgcache.bin -o Acquire::Languages=none
	      -o APT::Default-Release= -o APT::Architecture="$2" -o APT::Architectures="$2,amd64")
	exec 8>"$state/lock"
	flock -w 900 8
	[ -z "$(find "$state" -name updated -mtime 0)" ] || return 0
	echo "deb [signed-by=$keyring] $mirror $1 main" >"$state/sources.list"
	# The host's hooks are about the host's lists.
	printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$state/no-hooks"
	if apt-get -qq -c "$state/no-hooks" "${apt[@]}" --error-on=any update >&2; then
		touch "$state/updated"
	else
		# Old lists will do without a network.
		[ -e "$state/updated" ]
	fi
}

# The parts of a kernel that these packages name, which all have its version in their names.
parts_of() {
	LC_ALL=C apt-cache "${apt[@]}" depends "$@" 2>/dev/null | tr -d '<>' |
		awk '$1 ~ /Depends:$/ { if (!or) print $2; or = $1 ~ /^\|/ }' |
		grep -E '^linux-([a-z0-9.-]+-)?(headers|image|binary|modules|kbuild)-(extra-)?[0-9]' || :
}

unpack() {
	local parts

	echo "Fetching the kernel $release into $PWD, once."
	mapfile -t parts < <(parts_of "linux-image-$flavour" "linux-headers-$flavour")
	mapfile -t parts < <({ printf '%s\n' "${parts[@]}"; parts_of "${parts[@]}"; } |
		sed 's/:.*//; s/^linux-kbuild-.*/&:amd64/' | sort -u)
	apt-get -qq "${apt[@]}" download "${parts[@]}"
	printf '%s\n' ./*.deb | xargs -P2 -I{} dpkg-deb -x {} root
	rm ./*.deb
	ln -s "$(find root -type f \( -name "vmlinuz-$release" -o -name vmlinuz \) -print -quit)" vmlinuz
	ln -s "$(find root -type d -path "*/modules/$release/kernel" -prune)" modules
	ln -s "root/usr/src/linux-headers-$release" build
	sed -i --follow-symlinks "s|/usr/src/|$PWD/root&|" build/Makefile
	# With vmlinux there, every module build would want pahole for BTF.
	rm -f build/vmlinux
	case $name in
	5.10) echo 'CC = gcc' >>build/.kernelvariables ;;
	arm64) echo 'override CROSS_COMPILE = aarch64-linux-gnu-' >>build/.kernelvariables ;;
	esac
}

case $name in
6.1) flavours=(amd64 generic) ;;
6.12) flavours=(6.12-amd64 amd64 generic) ;;
5.10) find_mirror; use_suite bullseye amd64 ;;
newest) find_mirror; use_suite trixie-backports amd64 ;;
arm64) find_mirror; use_suite "$host_suite" arm64; flavours=(arm64) ;;
*)
	echo "usage: $0 6.1|6.12|5.10|newest|arm64 [--dry-run]" >&2
	exit 2
	;;
esac

for flavour in "${flavours[@]}"; do
	headers=$(parts_of "linux-headers-$flavour")
	[ -z "$headers" ] || break
done
release=${headers#linux-headers-}
if [ -z "$release" ]; then
	echo "apt knows no kernel: this needs Debian or Ubuntu, and 'apt-get update'." >&2
	exit 1
elif [[ $name = 6.1 && $release != 6.1.* ]]; then
	echo "This host's apt offers no 6.1 kernel." >&2
	exit $not_offered
elif [ "${2:-}" = --dry-run ]; then
	echo "$release"
else
	once "$cache/stock-$release" unpack
fi
