# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""A terminal of our own: one pane of a private tmux server, on the host or in a guest."""

import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable

from vm import Guest

PATIENCE_SECONDS = 120
SETTINGS = ["set -g status off", "set -g default-terminal tmux-256color",
            "set -g default-shell /bin/sh", "set -s escape-time 0"]


class Tmux:
    """Runs a shell command in `folder`. Use it in a `with`, which ends the server."""

    def __init__(self, command: str, folder: Path, width: int = 80, height: int = 24,
                 guest: Guest | None = None) -> None:
        self._guest = guest
        # A socket's path must be short. A guest has a /tmp of its own.
        self._home = tempfile.TemporaryDirectory(prefix="gpu-top-tmux-", dir="/tmp")
        if guest:
            guest.run(f"mkdir {self._home.name}")
        self(*(word for line in SETTINGS for word in (*line.split(), ";")), "new-session", "-d",
             "-x", str(width), "-y", str(height), "-c", str(folder), command)

    def __call__(self, *arguments: str) -> str:
        words = ["env", "LANG=C.UTF-8", f"HOME={self._home.name}",
                 "tmux", "-u", "-f", "/dev/null", "-S", f"{self._home.name}/socket", *arguments]
        if self._guest:
            return self._guest.run(shlex.join(words)).stdout
        return subprocess.run(words, check=True, env={"PATH": os.environ["PATH"]}, encoding="utf-8",
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout

    def __enter__(self) -> "Tmux":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self("kill-server")
        finally:
            self._home.cleanup()

    def text(self, colours: bool = False) -> str:
        return self("capture-pane", "-p", *(["-e", "-N"] if colours else []))

    def press(self, *keys: str) -> None:
        self("send-keys", *keys)

    def resize(self, width: int, height: int) -> None:
        self("resize-window", "-x", str(width), "-y", str(height))

    def flag(self, name: str) -> str:
        """One of tmux's format variables, such as alternate_on."""
        return self("display-message", "-p", f"#{{{name}}}").strip()

    def sleep(self, seconds: float) -> None:
        """By the clock of the machine that the command runs on."""
        if self._guest:
            self._guest.run(f"sleep {seconds}")
        else:
            time.sleep(seconds)

    def wait_for(self, wanted: str | Callable[[str], object]) -> str:
        """Gives the screen once it has this text, or passes this test, and stands still."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        before = None
        while True:
            screen = self.text()
            found = wanted in screen if isinstance(wanted, str) else wanted(screen)
            if found and screen == before:
                return screen
            if time.monotonic() > deadline:
                raise TimeoutError(f"no {wanted!r} on this screen:\n{screen}")
            before = screen
            if not found:
                self.sleep(0.5 if self._guest else 0.02)
