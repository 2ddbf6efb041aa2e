# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# shellcheck shell=dash
# Runs in the initramfs and assembles /root: the host's files under a layer in memory, so that
# writes stay in the guest. Arguments: native or foreign, the scratch folder, the kernel's modules,
# the time, then pairs of a host folder and the place where the guest must see it.
set -e
userland=$1 scratch=$2 modules=$3
date -s "@$4" >/dev/null
shift 4
options=trans=virtio,version=9p2000.L,msize=512000

mkdir /lower /layer /host
mount -t 9p -o "$options,ro,cache=loose" host /lower
mount -t tmpfs -o mode=755 layer /layer
mkdir /layer/upper /layer/work
mount -t overlay -o lowerdir=/lower,upperdir=/layer/upper,workdir=/layer/work host /host
if [ "$userland" = native ]; then
	mount --bind /host /root
	rm -f /root/.dockerenv
	: >/root/etc/fstab
else
	# The host's programs cannot run here, so busybox is all there is.
	mount -t tmpfs -o mode=755 root /root
	cp -a /bin /root
	mkdir /root/dev /root/proc /root/sys /root/run /root/tmp /root/etc
fi

mount -t devtmpfs devtmpfs /root/dev
mkdir -p /root/dev/pts /root/dev/shm
ln -s /proc/self/fd /root/dev/fd
ln -s fd/0 /root/dev/stdin
ln -s fd/1 /root/dev/stdout
ln -s fd/2 /root/dev/stderr
mount -t devpts devpts /root/dev/pts
mount -t proc proc /root/proc
mount -t sysfs sysfs /root/sys
mount -t debugfs debugfs /root/sys/kernel/debug
mount -t tracefs tracefs /root/sys/kernel/tracing
mount -t tmpfs -o mode=755 run /root/run
mount -t tmpfs shm /root/dev/shm
mount -t tmpfs tmp /root/tmp

while [ $# -gt 0 ]; do
	if [ ! -e "/root$2" ] && [ ! -L "/root$2" ]; then
		mkdir -p "/root$2"
		mount --bind "/host$1" "/root$2"
	fi
	shift 2
done
mkdir -p "/root$scratch" /root/lib/modules
mount -t 9p -o "$options,cache=mmap" scratch "/root$scratch"
# A test that drops root must reach the project, even in a private home folder.
folder=${scratch%/*}
while [ -n "$folder" ]; do
	chmod o+x "/root$folder"
	folder=${folder%/*}
done
rm -rf "/root/lib/modules/${modules##*/}"
ln -s "$modules" /root/lib/modules/
cp /bin/busybox /root/run/busybox
hostname guest
ip link set lo up
