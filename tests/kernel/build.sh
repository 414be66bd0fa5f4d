#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build the test kernel from the distribution's source, once for each version
# of the source, debug.config and unchecked.txt, and print its directory.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
config=$here/debug.config
# shellcheck source=tests/kernel/debian.sh
. "$here/debian.sh"

source=/usr/src/linux-source-6.12.tar.xz
[ -e $source ] || source=$(printf '%s\n' /usr/src/linux-source-*.tar.* | sort -V | tail -n1)
# shellcheck disable=SC2016
version=$(dpkg-query -W -f '${Version}' "$(basename "${source%.tar.*}")")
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
	tar -xf "$source" --strip-components=1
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
}

unset MAKEFLAGS MAKELEVEL
once "$dir" build
