#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: root.sh SUITE | arm64
# Make a Debian system in the cache, once, and print the directory that has it as root/.
# That of a suite is a small server with a compiler and a kernel; arm64 is for a guest.
set -euo pipefail
# shellcheck source=tests/kernel/debian.sh
. "$(dirname "$0")/debian.sh"

find_mirror
if [ "$1" = arm64 ]; then
	suite=$host_suite
	packages=base-files,busybox-static,coreutils,dash,infiniband-diags,udev
	packages+=,libc6-dev,libcsv-dev,libibmad-dev,libibumad-dev,libjson-c-dev,libmnl-dev,libsmartcols-dev
	packages+=,libsqlite3-dev
	# Only unpacked, since this host cannot run their scripts.
	options=(--variant=extract --architectures=arm64 --skip=check/qemu --include="$packages")
else
	suite=$1
	packages=build-essential,linux-headers-amd64,linux-image-amd64,systemd,udev
	options=(--variant=minbase --dpkgopt=force-unsafe-io --include="$packages")
fi

bootstrap() {
	echo "Making a Debian $suite system in $PWD, once."
	# It reaches the mirror as the host does.
	apt-config dump Acquire::http Acquire::https Acquire::Check-Date Acquire::Check-Valid-Until \
		>apt.conf
	INITRD=No mmdebstrap --quiet --mode=root --aptopt="$PWD/apt.conf" "${options[@]}" \
		"$suite" root "deb [signed-by=$keyring] $mirror $suite main"
	printf '#!/bin/sh\nexit 101\n' | install -D /dev/stdin root/usr/sbin/policy-rc.d
}

once "$cache/root-$1-$(echo "$suite ${options[*]}" | sha256sum | cut -c1-12)" bootstrap
