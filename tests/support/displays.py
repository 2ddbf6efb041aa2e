# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Plays a script of frames on a guest's display, and reads the late ones."""

import json

from .dumps import Dump


def play(guest, script, flags=""):
    """Watches a shell script in which $kms is the client. Gives the dump and the client's log."""
    done = guest.run(f"export kms={guest.program('tools/kms/kmsflip')}; cat $kms >/dev/null;"
                     f" gpu-top hist --json {flags} -- sh -ec '{script}'")
    log = [json.loads(line) for line in done.stderr.splitlines() if line.startswith("{")]
    return Dump.parse(done.stdout), log


def late_frames(dump):
    frames = sorted(dump.get("late_frames", []), key=lambda frame: frame["at_seconds"])
    assert dump.total("late_frames_total") == len(frames)
    return frames


def verdicts(frames):
    return [" ".join(filter(None, map(frame.get, ("cause", "reason", "blocker"))))
            + "?" * frame.get("estimate", False) for frame in frames]
