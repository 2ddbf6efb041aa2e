# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# shellcheck shell=dash
# Makes a guest both a phone and the computer that it is plugged into, from the packages unpacked in $1.
# Only for a guest: adbd gives a shell to whoever reaches its port.
set -eu
root=$1
home=/tmp/phone
adbd_port=15555
libraries=$(echo "$root"/usr/lib/*-linux-gnu)
loader=$(echo "$libraries"/ld-linux*)
mkdir -p $home/bin $home/lib
cp "$loader" $home/lib/loader

# A counting guest's clock leaps when it waits for the host, so all is copied.
for name in perfetto traced traced_probes adb adbd; do
	program=$(find "$root/usr" -type f -name $name -perm -u+x | head -n 1)
	cp "$program" $home/lib/$name
	"$loader" --library-path "$libraries:$libraries/android:$root/usr/lib/perfetto" --list "$program" |
		awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | xargs cp -n -t $home/lib
	printf '#!/bin/sh\nexec %s --library-path %s %s "$@"\n' \
		$home/lib/loader $home/lib $home/lib/$name >$home/bin/$name
	chmod +x $home/bin/$name
done

cat >$home/environment <<END
export PATH=$home/bin:$PATH HOME=$home ANDROID_ADB_SERVER_PORT=15037 ADB_MDNS=0 ADB_EMU=0 ADB_USB=0
export ADB_LOCAL_TRANSPORT_MAX_PORT=0 ADBD_PORT=$adbd_port
export PERFETTO_CONSUMER_SOCK_NAME=$home/consumer PERFETTO_PRODUCER_SOCK_NAME=$home/producer
END
# shellcheck source=/dev/null
. $home/environment

await() {
	tries=0
	until "$@"; do
		tries=$((tries + 1))
		[ $tries -lt 200 ] || { tail $home/*.log >&2; exit 1; }
		sleep 0.1
	done
}
listens() { grep -qi ":$(printf %04x "$1") [0:]* 0A" /proc/net/tcp /proc/net/tcp6; }
has_ftrace() { perfetto --query 2>/dev/null | grep -q linux.ftrace; }

setsid traced >$home/traced.log 2>&1 </dev/null &
setsid adbd >$home/adbd.log 2>&1 </dev/null &
echo $! >$home/adbd.pid
setsid adb server nodaemon >$home/adb.log 2>&1 </dev/null &
await test -S $home/producer
setsid traced_probes >$home/probes.log 2>&1 </dev/null &
await listens $adbd_port
await listens "$ANDROID_ADB_SERVER_PORT"
adb connect 127.0.0.1:$adbd_port
await has_ftrace
