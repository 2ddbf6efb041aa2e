# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Each finding leads a scene of its own, is absent from that scene's healthy twin, and so is gone
in the diff of the two. Most twins are what following the advice gives."""

import itertools
import json
from dataclasses import dataclass, field

import pytest

from support import Dump
from support.findings import codes_in_the_manual
from support.runs import save

pytestmark = pytest.mark.guest(icount=True, btf=True, exclude=["5.10", "6.1-arm64", "6.1-armhf"])
SIM = "/sys/module/gpusim/parameters"
HEAT = "/sys/module/gpusim_thermal/parameters/millidegrees"
GAME = "$kms name=game job=6ms"
APP = "$app name=game period=4ms work=300us"


def thrice(trouble):
    return f"frames=12 + {trouble} + frames=12 + {trouble} + frames=12 + {trouble} + frames=12"


def set_to(**parameters):
    return "".join(f"echo {value} >{SIM}/{name}; " for name, value in parameters.items())


@dataclass
class Scene:
    ill: str
    well: str
    labels: dict = field(default_factory=lambda: {"comm": "game"})
    flags: str = ""
    severity: str = "high"
    modules: tuple = ("vkms", "gpusim")


CALM = f"{GAME} frames=51"
CALM_APP = f"{APP} frames=51"
DIP = f"{GAME} frames=60 & sleep 0.3; for i in 1 2 3; do {{}}sleep 0.05; {{}}sleep 0.2; done; wait"
QUEUE = ("gpusim load name=game job=3ms..5ms period=16ms for=1"
         " + name=indexer job=10ms..14ms period=37ms for=1 priority=")
# A stall starves the commit's worker if it begins before the commit. These lie at five phases.
STARVE = ("chrt -f 60 $kms name=game hog=1ms every=4 frames=45 & sleep 0.4; chrt {} $app frames=1"
          " windows=0 work=0 period=413ms for=80ms" + " + stall=running" * 5 + "; wait")
JOBS = "gpusim load name=game job=2ms period=8ms count=60"
GROW = "gpusim load name=game job=1ms period=100ms for=8 fault=10us fault-pages=256 fault-every="
SCENES = {
    "blocked-by-other-process": Scene(
        f"{GAME} hog-name=thumbnailer {thrice('hog=35ms')}",
        f"{GAME} hog-name=thumbnailer hog-yields {thrice('hog=35ms')}",
        {"comm": "game", "blocker": "thumbnailer"}),
    "gpu-spikes": Scene(f"{GAME} {thrice('job=25ms')}", CALM),
    "cpu-spikes": Scene(f"{APP} {thrice('stall=running for=8ms')}", CALM_APP),
    "app-stalls": Scene(f"{APP} {thrice('stall=lock')}", CALM_APP,
                        {"comm": "game", "state": "lock"}, "--cpu-detail"),
    "compositor-late": Scene(f"$kms name=weston app=4ms {thrice('sleep=50ms')}",
                             "$kms name=weston app=4ms frames=51"),
    "display-late": Scene(STARVE.format("-f 50"), STARVE.format("-i 0")),
    "late-unexplained": Scene(f"{GAME} {thrice('sleep=50ms')}", CALM, flags="--feed tracefs"),
    "pauses": Scene(f"{GAME} frames=30 + sleep=2 frames=30", CALM, severity="medium"),
    "uneven-pacing": Scene(f"{GAME} rounds=20 frames=1 + every=2", f"{GAME} every=2 frames=40",
                           severity="medium"),
    "limited-by-display": Scene(CALM, f"{GAME} every=2 frames=40", severity="info"),
    "limited-by-itself": Scene(f"{GAME} every=2 frames=40", CALM, severity="info"),
    "limited-by-cpu": Scene("$app name=game period=0 work=3ms job=100us frames=25",
                            "$app name=game period=2ms work=500us job=100us frames=25",
                            flags="--target-fps 500"),
    "waiting-for-cpu": Scene(f"{APP} {thrice('stall=runnable for=8ms')}", CALM_APP,
                             {"comm": "game", "blocker": "rival"}, "--cpu-detail"),
    "limited-by-fragment": Scene("$kms name=game job=19ms frames=30",
                                 set_to(clock_mhz=1200) + "$kms name=game job=19ms frames=30"),
    "limited-by-vertex-compute": Scene("$kms name=game slot=1 job=19ms frames=30", CALM),
    "limited-by-bandwidth": Scene(set_to(stall_percent=60) + "$kms name=game job=19ms frames=30",
                                  CALM, flags="--counters"),
    "limited-by-gpu": Scene("$kms name=game job=19ms frames=60", CALM,
                            modules=("vkms", "gpusim_kgsl")),
    "cpu-gpu-take-turns": Scene("$app name=game period=0 work=2ms job=2ms frames=25",
                                "$app name=game period=2500us work=200us job=2ms frames=25",
                                flags="--target-fps 400"),
    "queued-behind-other-process": Scene(QUEUE + "medium", QUEUE + "low",
                                         {"comm": "game", "blocker": "indexer"}, severity="medium"),
    "compositor-redraws": Scene("$kms name=weston app=4ms job=3ms frames=51",
                                "$kms name=weston app=4ms frames=51",
                                {"comm": "game", "compositor": "weston"}, severity="medium"),
    "governor-too-slow": Scene(DIP.format(set_to(clock_mhz=200), set_to(clock_mhz=800)),
                               DIP.format(set_to(clock_mhz=600), set_to(clock_mhz=800))),
    "throttled": Scene(f"echo 95000 >{HEAT}; sleep 0.1; {set_to(clock_mhz=250)}{GAME} frames=60",
                       f"echo 52000 >{HEAT}; {CALM}", {"gpu": "mali0"},
                       modules=("vkms", "gpusim", "gpusim_thermal")),
    "power-ups": Scene(set_to(power_up_us=1500, idle_us=1) + f"{CALM} app=2ms app-name=physics",
                       set_to(power_up_us=1500, idle_us=20000) + f"{CALM} app=2ms app-name=physics",
                       severity="medium"),
    "heap-growth": Scene(f"{GAME} {thrice('fault=20ms')}", CALM),
    "memory-only-rises": Scene(GROW + "1", GROW + "100", severity="medium"),
    "job-failures": Scene(f"{JOBS} fail-every=10", JOBS),
    "gpu-resets": Scene(f"{JOBS} & sleep 0.1; gpusim reset; wait", JOBS, {"gpu": "mali0"}),
    "events-lost": Scene("gpusim bench jobs events=60000", "gpusim bench jobs events=600",
                         {"anomaly": "lost"}, "--feed tracefs"),
    "source-missing": Scene("$kms name=game frames=30", CALM, {"topic": "jobs"}, severity="low",
                            modules=("vkms",)),
}
# The others add little that the tests on dumps do not hold, and take as long.
IN_EVERY_RUN = {"blocked-by-other-process", "limited-by-fragment", "cpu-gpu-take-turns",
                "compositor-redraws", "governor-too-slow", "memory-only-rises", "throttled"}


def watch(guest, script, flags=""):
    done = guest.run(
        f"cp {guest.program('tools/apps/presenter')} /tmp/app;"
        f" cp {guest.program('tools/kms/kmsflip')} /tmp/kms; export app=/tmp/app kms=/tmp/kms;"
        " cat $(command -v gpusim chrt sleep) >/dev/null;"
        + (" $app frames=1 + stall=sleep for=1000 >/dev/null 2>&1 & $app frames=1;"
           if "$app" in script else "")
        + f" GPU_TOP_BUFFER_KB=256 gpu-top hist --json {flags} -- sh -ec '{script}'")
    return Dump.parse(done.stdout)


def test_every_finding_has_a_scene():
    assert list(SCENES) == codes_in_the_manual()


@pytest.mark.parametrize("code", [
    code if code in IN_EVERY_RUN else pytest.param(code, marks=pytest.mark.slow)
    for code in SCENES])
def test_a_finding_leads_its_scene_and_is_gone_from_the_twin(guest, gpu_top, tmp_path, code):
    scene = SCENES[code]
    for module in scene.modules:
        guest.load(module)
    ill = watch(guest, scene.ill, scene.flags)
    first = ill["findings"][0]
    assert (first["code"], first["severity"]) == (code, scene.severity), ill["findings"]
    assert scene.labels.items() <= first["labels"].items()

    if len(scene.modules) == 1:
        guest.load("gpusim")
    elif "clock_mhz" in scene.ill:
        guest.run(set_to(clock_mhz=800) + f"[ ! -e {HEAT} ] || echo 52000 >{HEAT}; sleep 0.2")
    well = watch(guest, scene.well, scene.flags)
    assert [found for found in well["findings"]
            if found["severity"] != "info" or found["code"] == code] == []

    paths = save(tmp_path / "ill.json", ill), save(tmp_path / "well.json", well)
    diff = json.loads(gpu_top("diff", "--json", *paths).stdout)
    if scene.severity != "info":
        assert (code, "gone") in [(found["code"], found["change"]) for found in diff["findings"]]
    if scene.severity != "info" and code not in ("events-lost", "source-missing"):
        assert diff["verdict"] in ("better", "mixed"), diff["summary"]


@pytest.mark.slow
def test_twenty_healthy_runs_have_nothing_wrong_and_none_is_worse(guest, gpu_top, tmp_path):
    guest.load("vkms")
    guest.load("gpusim")
    paths = []
    for seed in range(1, 21):
        dump = watch(guest, f"$kms name=game hog-name=thumbnailer job=6ms..9ms seed={seed}"
                     " rounds=3 frames=100 + hog=4ms + frames=20")
        assert [found["code"] for found in dump["findings"]] == ["limited-by-display"]
        paths.append(save(tmp_path / f"{seed}.json", dump))
    for pair in itertools.permutations(paths, 2):
        diff = json.loads(gpu_top("diff", "--json", *pair).stdout)
        assert (diff["verdict"], diff["findings"]) == ("same", []), diff["summary"]
        assert [judged for judged in diff["felt"] + diff["series"]
                if judged["verdict"] == "worse"] == []
