#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: enter.sh ROOT LAYER COMMAND...
# Run a command in a system that root.sh made. What it changes goes to LAYER/files, except in
# the cache and in build/, which it shares with the host. It cannot load a module, and leaves
# no process and no mount behind.
set -euo pipefail
# shellcheck source=tests/kernel/debian.sh
. "$(dirname "$0")/debian.sh"

[ $$ -eq 1 ] || exec unshare --mount --pid --kill-child "$0" "$@"

root=$1 layer=$2
shift 2
mkdir -p "$layer"/{files,work,mount}
mount -t overlay -o "lowerdir=$root,upperdir=$layer/files,workdir=$layer/work" overlay "$layer/mount"
mount -t proc proc "$layer/mount/proc"
mount -t devpts -o ptmxmode=666 devpts "$layer/mount/dev/pts"
for dir in "$cache" "$(realpath -m "$(dirname "$0")/../../build")"; do
	mkdir -p "$dir" "$layer/mount$dir"
	mount --bind "$dir" "$layer/mount$dir"
done
cp --remove-destination /etc/hosts /etc/resolv.conf "$layer/mount/etc"
unset TMPDIR
export PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C.UTF-8
setpriv --bounding-set=-sys_module chroot "$layer/mount" "$@"
