#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The guest's init: the host's root, read-only, under a layer that takes the writes.
set -e
/bin/busybox --install -s /bin
mkdir -p /proc /host /layer /root
mount -t proc proc /proc
for module in /modules/*.ko; do
	[ ! -e "$module" ] || insmod "$module"
done
ip link set lo up
ip link set eth0 up
insmod /vhca.ko

options=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o "$options,ro,cache=loose" host /host
mount -t tmpfs tmpfs /layer
mkdir /layer/upper /layer/work
mount -t overlay -o lowerdir=/host,upperdir=/layer/upper,workdir=/layer/work overlay /root
mount -t proc proc /root/proc
mount -t sysfs sysfs /root/sys
mount -t debugfs debugfs /root/sys/kernel/debug
mount -t devtmpfs devtmpfs /root/dev
mkdir -p /root/dev/pts /root/dev/shm
mount -t devpts devpts /root/dev/pts
ln -s /proc/self/fd /root/dev/fd
ln -s fd/0 /root/dev/stdin
ln -s fd/1 /root/dev/stdout
ln -s fd/2 /root/dev/stderr
# The host's udev rules would rename devices and load modules, and its history is another fabric's.
mkdir -p /root/var/lib/ibfabric
for dir in run lib/udev/rules.d etc/udev/rules.d var/lib/ibfabric; do
	mount -t tmpfs -o mode=755 tmpfs "/root/$dir"
done
shared=$(cat /shared.path)
mkdir -p "/root$shared" /root/run/bin
mount -t 9p -o "$options" shared "/root$shared"

cp /agent /root/run/bin/bench-agent
echo bench >/proc/sys/kernel/hostname
echo on >/proc/sys/kernel/printk_devkmsg

export PATH=/run/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/run LANG=C.UTF-8
# The shell stays as process 1, to reap orphans.
exec switch_root /root /bin/sh -ec '
	/lib/systemd/systemd-udevd --daemon --resolve-names=never
	bench-agent /dev/vport*p1 </dev/null
	exit'
