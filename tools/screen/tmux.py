# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""A terminal of our own: one pane of a private tmux server."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable

PATIENCE_SECONDS = 60


class Tmux:
    """Runs a shell command in `folder`. Use it in a `with`, which ends the server."""

    def __init__(self, command: str, folder: Path, width: int = 80, height: int = 24) -> None:
        # A socket's path must be short.
        self._home = tempfile.TemporaryDirectory(prefix="gpu-top-tmux-")
        settings = Path(self._home.name) / "tmux.conf"
        settings.write_text("set -g status off\nset -g default-terminal tmux-256color\n"
                            "set -g default-shell /bin/sh\nset -s escape-time 0\n")
        self("-f", str(settings), "new-session", "-d", "-x", str(width), "-y", str(height),
             "-c", str(folder), command)

    def __call__(self, *arguments: str) -> str:
        return subprocess.run(
            ["tmux", "-u", "-S", f"{self._home.name}/socket", *arguments], check=True,
            env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": self._home.name},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8").stdout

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

    def wait_for(self, wanted: str | Callable[[str], object]) -> str:
        """Gives the screen once it has this text, or passes this test, and stands still."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        before = None
        while True:
            screen = self.text()
            if screen == before and (wanted in screen if isinstance(wanted, str)
                                     else wanted(screen)):
                return screen
            if time.monotonic() > deadline:
                raise TimeoutError(f"no {wanted!r} on this screen:\n{screen}")
            before = screen
            time.sleep(0.02)
