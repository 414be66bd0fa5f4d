#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build the test kernel from Debian's linux-source-6.12, once for each version
# of the source and of debug.config, and print its directory.
set -euo pipefail

config=$(dirname "$(realpath "$0")")/debug.config
cache=${IB_FABRIC_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ib_fabric}
# shellcheck disable=SC2016
version=$(dpkg-query -W -f '${Version}' linux-source-6.12)
dir=$cache/debug-$version-$(sha256sum <"$config" | cut -c1-12)

build() {
	echo "Building the test kernel in $dir: about 10 minutes on two cores, once."
	rm -rf "$dir"
	mkdir "$dir"
	cd "$dir"
	tar -xf /usr/src/linux-source-6.12.tar.xz --strip-components=1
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
