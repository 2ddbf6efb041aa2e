# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The flight recorder on a kernel, with a real display and the simulated GPU."""

import json

import pytest
from pytest import approx

from monitoring.exporter import Metrics
from support import hitches

pytestmark = pytest.mark.guest(icount=True, btf=True, exclude=["5.10", "6.1-arm64", "6.1-armhf"])
GET = "/run/busybox wget -q -O - http://127.0.0.1:24610"


def serve(guest, flags, script):
    """Runs the script beside an agent. Gives its list of hitches, and its metrics."""
    guest.load("vkms")
    guest.load("gpusim")
    done = guest.run(f"""cp {guest.program('tools/kms/kmsflip')} {guest.program('gpusim')} /tmp
        cd /tmp; gpu-top serve --by name --listen 127.0.0.1:24610 {flags} 2>said & agent=$!
        until grep -q serving said; do kill -0 $agent || exit; sleep 1; done
        {script}
        sleep 5; {GET}/hitches; echo ===; {GET}/metrics
        kill $agent; wait $agent; cat said >&2; cp -r /tmp/h $SCRATCH || true""", timeout=1800)
    listing, metrics = done.stdout.split("===")
    return json.loads(listing)["hitches"][::-1], Metrics.parse(metrics), done.stderr


@pytest.mark.parametrize("seconds", [32, pytest.param(600, marks=pytest.mark.slow)])
def test_a_hog_a_pause_and_a_reset_give_three_records(guest, gpu_top, seconds):
    steady = f"frames={seconds * 15}"
    records, metrics, _ = serve(guest, "--hitches /tmp/h", f"""date +%s >$SCRATCH/began
        (sleep {seconds * 0.85}; ./gpusim reset) &
        ./kmsflip name=kiosk hog-name=thumbnailer job=4ms {steady} + hog=35ms + {steady} \\
            + sleep=2s + {steady} + {steady}""")
    assert [record["trigger"] for record in records] == ["late-frame", "pause", "reset"]
    hog, pause, reset = records
    assert hog.items() >= {"comm": "kiosk", "cause": "gpu", "reason": "other-process",
                           "blocker": "thumbnailer"}.items()
    assert hog["summary"].startswith("a frame of kiosk ") and hog["summary"].count("kiosk") == 1
    assert (pause["comm"], pause["seconds"]) == ("kiosk", approx(2, abs=0.05))
    assert metrics.total("hitches_total") == 3 and not metrics.total("hitches_skipped_total")
    assert metrics.total("flips_total") >= seconds * 60

    files = sorted(guest.scratch.glob("h/*"))
    record = files[0].read_bytes()
    assert hitches.slices(record, "run").count("thumbnailer") == 1
    assert len(hitches.slices(record, "flip")) == approx(240, abs=4)
    assert hitches.dump(record)["findings"][0]["labels"]["blocker"] == "thumbnailer"
    for path, metric in zip(files, ("late_frames_total", "app_pauses_total", "gpu_resets_total")):
        dump = gpu_top.hist(path)
        assert dump.total(metric) == 1 and dump["duration_seconds"] < 11


@pytest.mark.slow
def test_a_storm_stays_within_the_caps(guest):
    records, metrics, _ = serve(
        guest, "--hitches /tmp/h --hitches-size 128K --hitches-per-hour 8 --around 200ms",
        "./kmsflip job=4ms frames=20 rounds=40 + hog=35ms")
    assert metrics.total("late_frames_total") >= 39
    assert 6 <= metrics.total("hitches_total") <= 8 and metrics.total("hitches_skipped_total") > 5
    assert 1 < len(records) < 6
    assert sum(path.stat().st_size for path in guest.scratch.glob("h/*")) <= 128 << 10


def test_a_full_disk_loses_no_metric(guest):
    """The spool is on that disk too, and its receiver comes once the work is done."""
    guest.run("mkdir /tmp/disk; mount -t tmpfs -o size=256k disk /tmp/disk;"
              " cat /dev/zero >/tmp/disk/ballast || true")
    try:
        records, metrics, said = serve(
            guest, "--hitches /tmp/disk/h --spool /tmp/disk --push http://127.0.0.1:9090/ -i 1",
            r"""./kmsflip name=kiosk job=4ms frames=60 + hog=35ms + frames=59; sleep 4
            ls -A disk/h disk/pushes >&2; rm disk/ballast; kill -USR1 $agent
            /run/busybox nc -ll -p 9090 -e sh -c 'printf "HTTP/1.1 204 OK\r\n\r\n"; cat >>got' \
                >/dev/null 2>&1 &
            sleep 20; kill $!""")
    finally:
        guest.run("umount -l /tmp/disk")
    assert metrics.total("job_run_seconds_count", app="kiosk") == 120
    assert metrics.total("late_frames_total") == 1
    assert metrics.total("hitches_skipped_total", reason="write-failed") == 1
    assert [record["trigger"] for record in records] == ["signal"]
    pushes = metrics.by("agent_pushes_total", "outcome")
    assert pushes["sent"] > 20 and not pushes["dropped"]
    assert said.count("No space left") == 2 and "disk/h:\n\ndisk/pushes:\ngpu-top:" in said
