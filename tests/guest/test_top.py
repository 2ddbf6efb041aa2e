# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The live view of a live kernel, in a tmux that runs in the guest; and the demo."""

import re
import subprocess

import pytest
from pytest import approx

from screen.tmux import Tmux
from support import ROOT
from support.top import rows

# A frame's jobs end within its period, so no client holds another back.
CLIENTS = " + ".join(f"name={name} job={job} period=50ms slot={slot} for=1000" for name, job, slot
                     in [("ten", "5ms", 0), ("twenty", "10ms", 0), ("forty", "20ms", 1)])
WITH_TMUX = {"icount": True, "exclude": ["6.1-arm64", "6.1-armhf"]}


@pytest.mark.guest(btf=False, **WITH_TMUX)
@pytest.mark.parametrize("feed", ["bpf", pytest.param("tracefs", marks=pytest.mark.slow)])
def test_clients_read_as_their_shares(guest, feed):
    guest.load("gpusim")
    # As on a phone, there is no terminfo on disk. The clients are running before the view is.
    command = (f"gpusim load {CLIENTS} & sleep 0.2; unshare -m sh -c 'for folder in /lib/terminfo"
               " /usr/share/terminfo; do mount -t tmpfs none $folder; done;"
               f" gpu-top --feed {feed}'; echo status $?; cat")
    with Tmux(command, ROOT, guest=guest) as terminal:
        terminal.wait_for("forty")
        terminal.sleep(2)
        screen = terminal.wait_for("forty")
        assert "SIMULATED GPU" in screen and list(rows(screen))[:3] == ["forty", "twenty", "ten"]
        # Busy, fragment, vertex-compute, jobs per second.
        for name, figures in {"ten": [10, 10, 0, 20], "twenty": [20, 20, 0, 20],
                              "forty": [40, 0, 40, 20]}.items():
            assert rows(screen)[name][:4] == approx(figures, abs=1)
        assert rows(screen)["whole GPU"][1:3] == approx([30, 40], abs=1)

        terminal.press("3")
        assert "drm.flips: " in terminal.wait_for("[3 Frames]")
        terminal.press("4")
        assert re.search(rf"% of a core +memory \d.*kbase.jobs +active +by {feed}",
                         terminal.wait_for("[4 Sources]"), re.S)
        terminal.press("q")
        assert "forty" not in terminal.wait_for("status 0")


@pytest.mark.guest(**WITH_TMUX)
def test_a_pause_loses_nothing_and_a_reset_forgets(guest):
    guest.load("gpusim", "gpus=2")
    with Tmux("gpu-top -i 200ms", ROOT, 100, guest=guest) as terminal:
        terminal.wait_for("watching for")
        terminal.press("t", "p")
        terminal.wait_for("PAUSED")
        guest.run("gpusim load name=brief count=7 + name=second gpu=1")
        assert "brief" not in terminal.text()
        terminal.press("p")
        assert "second (exited)" in terminal.wait_for("brief (exited)")
        terminal.press("g")
        assert "second" not in terminal.wait_for("only mali0")
        terminal.press("2")
        assert re.search(r"brief.*\n.*\n>run +7 ", terminal.wait_for("[2 Latency]"))
        terminal.press("1", "r")
        assert "brief" not in terminal.wait_for("[1 Overview]")


@pytest.mark.slow
@pytest.mark.guest(icount=True, btf=True, only=True)
def test_the_demo_shows_a_late_frame_and_its_cause(guest):
    guest.load("vkms")
    guest.load("gpusim")
    with Tmux("tools/demo/play top", ROOT, guest=guest) as terminal:
        screen = terminal.wait_for("late: the GPU finished late, held by game")
        assert "SIMULATED GPU" in screen
        assert set(rows(screen)) == {"game", "compositor", "compute", "whole GPU"}


def test_make_run_without_a_terminal_prints_some_intervals_and_ends():
    # The half of `make run` that a machine with no GPU gets.
    done = subprocess.run(["tools/demo/simulate"], cwd=ROOT, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, text=True, timeout=900, check=True)
    assert done.stdout.count("SIMULATED GPU") == 3 and "\x1b" not in done.stdout
    assert re.search(r"counters +shaders .* tiles/frame \d", done.stdout)
    assert set(rows(done.stdout)) == {"game", "compositor", "compute", "whole GPU"}
