# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Writes ftrace text of a display that flips at given vblanks, and of what goes on around it."""

START = 100.0


class Screen:
    """Lines may be added in any order. `now` is the time of the latest vblank."""

    def __init__(self, hertz=60, crtc=0, sequence=1000, now=START):
        self.hertz, self.crtc, self.sequence, self.now = hertz, crtc, sequence, now
        self.lines = []

    def event(self, seconds, text, task="<idle>-0"):
        self.lines.append((seconds, f"{task:>22} [000] d.h. {seconds:.6f}: {text}\n"))
        return self

    def deliver(self, seconds=None):
        return self.event(seconds or self.now, "drm_vblank_event_delivered: file=000000004a4ba3fb,"
                          f" crtc={self.crtc}, seq={self.sequence}")

    def vblank(self, flip=False, reported=True, delay=0.0):
        self.now += 1 / self.hertz
        self.sequence += 1
        if flip:
            self.deliver(self.now + delay)
        if reported:
            self.event(self.now + delay, f"drm_vblank_event: crtc={self.crtc}, seq={self.sequence},"
                       f" time={round(self.now * 1e9)}, high-prec=true")
        return self

    def flips(self, gaps, interrupt_stays_on=True):
        """A flip after each of these numbers of vblanks."""
        for gap in gaps:
            for _ in range(gap - 1):
                self.vblank(reported=interrupt_stays_on)
            self.vblank(flip=True)
        return self

    def job(self, start, seconds, pid, comm, slot=0):
        """A kbase job, in the new layout."""
        for at, event in (start, 1), (start + seconds, 2):
            owner = pid if event == 1 else 0
            self.event(at, f"mali_job_slots_event: gpu=0 event={event << 24 | slot << 16}"
                       f" tgid={owner} pid={owner} job_id={1 if owner else 0}", f"{comm}-{pid}")
        return self

    def text(self, *others):
        lines = self.lines + [line for other in others for line in other.lines]
        return "".join(line for _, line in sorted(lines, key=lambda line: line[0]))
