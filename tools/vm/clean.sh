# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# shellcheck shell=dash
# Puts a guest back as it booted, or fails. The first run only notes how that was.
if [ ! -e /run/boot-settings ]; then
	cut -d' ' -f1 /proc/modules >/run/boot-modules
	for setting in perf_event_paranoid unprivileged_bpf_disabled bpf_stats_enabled \
		kptr_restrict pid_max; do
		value=$(cat "/proc/sys/kernel/$setting")
		echo "echo $value >/proc/sys/kernel/$setting"
	done >/run/boot-settings
	exit
fi

kill -9 -1
# shellcheck source=/dev/null
. /run/boot-settings
tracing=/sys/kernel/tracing
[ -d /sys/kernel/btf ] && [ ! -e /sys/kernel/btf/vmlinux ] && umount /sys/kernel/btf
[ -e /sys/kernel/debug/tracing ] || mount -t debugfs debugfs /sys/kernel/debug
[ -e $tracing/trace ] || mount -t tracefs tracefs $tracing || exit
echo >$tracing/set_event
echo >$tracing/trace
echo 1 >$tracing/tracing_on

# The killed release their files, and BPF links their modules, a moment later.
tries=0
while :; do
	left=
	for instance in "$tracing"/instances/*; do
		[ ! -d "$instance" ] || rmdir "$instance" || left="$left $instance"
	done
	# The newest comes first, so each goes before those that it uses.
	modules=$(cut -d' ' -f1 /proc/modules | grep -vxFf /run/boot-modules)
	# shellcheck disable=SC2086
	[ -z "$modules" ] || /run/busybox rmmod $modules || left="$left $modules"
	[ -z "$left" ] && break
	tries=$((tries + 1))
	[ $tries -lt 30 ] || { echo "still in use:$left" >&2; exit 1; }
	sleep 0.1
done
# Busybox has no -delete.
find /tmp -xdev -mindepth 1 -delete 2>/dev/null || rm -rf /tmp/* /tmp/.[!.]*
# 128 is an oops.
read -r tainted </proc/sys/kernel/tainted
[ $((tainted & 128)) = 0 ]
