#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Unpack Debian's current 6.1 or 6.12 kernel without installing it, and print its
# directory. That holds vmlinuz, modules/ and build/ (for KDIR).
set -euo pipefail

case ${1:-} in
6.1) meta=linux-headers-amd64 ;;
6.12) meta=linux-headers-6.12-amd64 ;;
*)
	echo "usage: $0 6.1|6.12" >&2
	exit 2
	;;
esac

depends() {
	LC_ALL=C apt-cache depends "$1" | awk -v re="^$2" '$1 == "Depends:" && $2 ~ re { print $2 }'
}

cache=${IB_FABRIC_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ib_fabric}
headers=$(depends "$meta" linux-headers-)
if [[ $headers != linux-headers-$1.* ]]; then
	echo "apt knows no $1 kernel: this needs Debian 12 and 'apt-get update'." >&2
	exit 1
fi
release=${headers#linux-headers-}
dir=$cache/stock-$release

unpack() {
	echo "Fetching Debian's kernel $release into $dir, once."
	rm -rf "$dir"
	mkdir "$dir"
	cd "$dir"
	mapfile -t parts < <(depends "$headers" 'linux-(headers|kbuild)-')
	apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3 \
		download "linux-image-$release" "$headers" "${parts[@]}"
	printf '%s\n' ./*.deb | xargs -P2 -I{} dpkg-deb -x {} root
	rm ./*.deb
	ln -s "root/boot/vmlinuz-$release" vmlinuz
	ln -s "$(find root -type d -path "*/modules/$release/kernel" -prune)" modules
	ln -s "root/usr/src/$headers" build
	sed -i "s| /usr/src/| $dir/root/usr/src/|" build/Makefile
	# With vmlinux there, every module build would want pahole for BTF.
	rm -f build/vmlinux
	touch .built
}

mkdir -p "$cache"
exec 9>"$cache/stock-$1.lock"
flock -w 900 9
[ -e "$dir/.built" ] || (unpack) >&2
echo "$dir"
