#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build the test kernel from Debian's linux-source-6.12, once for each version
# of the source, debug.config and unchecked.txt, and print its directory.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
config=$here/debug.config
cache=${IB_FABRIC_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ib_fabric}
# shellcheck disable=SC2016
version=$(dpkg-query -W -f '${Version}' linux-source-6.12)
dir=$cache/debug-$version-$(cat "$config" "$here/unchecked.txt" | sha256sum | cut -c1-12)

leave_unchecked() {
	grep '^[a-z]' "$here/unchecked.txt" | while read -r path; do
		object=${path##*/}
		printf '%s\n' {KASAN,UBSAN}"_SANITIZE${object:+_$object} := n" \
			"${object:+CFLAGS_$object += -O2}" >>"${path%/*}/Makefile"
	done
}

build() {
	echo "Building the test kernel in $dir: about 10 minutes on two cores, once."
	rm -rf "$dir"
	mkdir "$dir"
	cd "$dir"
	tar -xf /usr/src/linux-source-6.12.tar.xz --strip-components=1
	leave_unchecked
	make -s tinyconfig >/dev/null
	scripts/kconfig/merge_config.sh -m .config "$config" >/dev/null
	make -s olddefconfig
	if grep '^CONFIG_' "$config" | grep -vxFf .config; then
		echo "The options above did not take effect."
		exit 1
	fi
	make -j"$(nproc)" bzImage modules |
		awk '++n % 100 == 0 { print "  " n " files built"; fflush() }'
	touch .built
}

mkdir -p "$cache"
exec 9>"$cache/debug.lock"
flock -w 3600 9
unset MAKEFLAGS MAKELEVEL
[ -e "$dir/.built" ] || (build) >&2
echo "$dir"
