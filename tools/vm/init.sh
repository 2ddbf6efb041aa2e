#!/bin/busybox sh
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# shellcheck shell=dash
# The initramfs's /init: loads the virtio and 9p modules and hands over to the agent.
set -e
/bin/busybox --install -s /bin
export PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LANG=C.UTF-8
mkdir -p /dev /proc /sys /root
mount -t devtmpfs devtmpfs /dev
mount -t proc proc /proc
mount -t sysfs sysfs /sys
for module in /modules/*.ko; do
	insmod "$module"
done
until [ -e /dev/vport0p1 ]; do
	sleep 0.05
done
exec /agent /dev/vport0p1
