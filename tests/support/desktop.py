# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Debian's weston and sway on vkms, and their clients, as shell for one command in a guest."""

from . import Dump

WESTON_INI = """[core]
require-input=false
idle-time=0
[shell]
panel-position=none
startup-animation=none
close-animation=none
background-color=0xff002244
[output]
name=Virtual-1
mode=640x480
"""
SWAY_CONFIG = "output * mode 640x480\nxwayland disable\nswaybg_command -\n"
# A counting guest's clock leaps while a program starts, so `nap` starts none.
PRELUDE = """export LP_NUM_THREADS=0 EGL_LOG_LEVEL=fatal XDG_RUNTIME_DIR=/tmp/run
export VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/lvp_icd.x86_64.json
mkdir -p -m700 /tmp/run /tmp/.X11-unix; cp $SCRATCH/*.in $SCRATCH/*.y4m /tmp 2>/dev/null; cd /tmp
mkfifo never; exec 9<>never
nap() { read -rt "$1" -u9 || :; }
await() { until eval "$1"; do nap 0.1; done; }
# Returns once gpu-top watches. `unwatch` ends it, and prints its dump.
watch() {
    rm -f ready; gpu-top hist --json -o dump.json "$@" -- sh -c ': >ready; exec sleep 1000' &
    watcher=$!; await '[ -e ready ]'
}
unwatch() { kill -INT $watcher; wait $watcher; cat dump.json; }
"""
COMPOSITORS = {
    "weston": """weston --backend=drm-backend.so --tty=1 --drm-device=card0 --use-pixman $flags \\
        --config=/tmp/weston.in --socket=wayland-1 --log=weston.log >/dev/null 2>&1 &
compositor=$!""",
    "sway": """chmod 666 /dev/dri/card0; chown nobody /tmp/run; rm -f /run/seatd.sock
SEATD_VTBOUND=0 seatd -u nobody >/dev/null 2>&1 &
await '[ -S /run/seatd.sock ]'
WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 LIBSEAT_BACKEND=seatd setpriv --reuid=nobody \\
    --regid=nogroup --clear-groups sway -c /tmp/sway.in >/dev/null 2>&1 &
compositor=$!""",
}
CONNECT = "\nawait '[ -S /tmp/run/wayland-1 ]'; export WAYLAND_DISPLAY=wayland-1\n"
MPV = ("mpv --no-config --really-quiet --load-scripts=no --osc=no --ytdl=no --load-osd-console=no"
       " --load-stats-overlay=no --load-auto-profiles=no --ao=null --osd-level=0 --profile=sw-fast")


def write_video(guest, fps, seconds):
    """Gives the name in the guest of a film whose every frame differs."""
    frames = (b"FRAME\n" + bytes([16 + number % 200]) * (96 * 64) + b"\x80" * (96 * 64 // 2)
              for number in range(fps * seconds))
    (guest.scratch / f"{fps}.y4m").write_bytes(
        f"YUV4MPEG2 W96 H64 F{fps}:1 Ip A1:1 C420jpeg\n".encode() + b"".join(frames))
    return f"/tmp/{fps}.y4m"


def run(guest, compositor, script, flags=""):
    """Gives the dumps that the script printed, and its other lines."""
    guest.load("vkms")
    (guest.scratch / "weston.in").write_text(WESTON_INI)
    (guest.scratch / "sway.in").write_text(SWAY_CONFIG)
    start = COMPOSITORS[compositor] + CONNECT if compositor else ""
    (guest.scratch / "script.in").write_text(f"flags='{flags}'\n{PRELUDE}{start}{script}\n")
    lines = guest.run("cp $SCRATCH/script.in /tmp/script; bash /tmp/script",
                      timeout=1200).stdout.splitlines()
    return ([Dump.parse(line) for line in lines if line.startswith('{"format"')],
            [line for line in lines if not line.startswith('{"format"')])


def app(dump, comm):
    (found,) = [each for each in dump["apps"] if each["labels"]["comm"] == comm[:15]]
    return found
