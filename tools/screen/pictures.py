# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Usage: pictures FOLDER. Draws the real screens of the demo, on the simulated GPU."""

import sys
from pathlib import Path

from vm import Guest
from vm.paths import ROOT

from .image import render
from .tmux import Tmux

WIDTH, HEIGHT = 112, 33
HISTORY_SECONDS = 40
SCREENS = {"top": "1", "top-latency": "2", "top-frames": "3"}


def main(folder: Path) -> None:
    # A counting guest keeps its pace whatever the host's load.
    with Guest(icount=True) as guest:
        guest.load("vkms")
        guest.load("gpusim")
        with Tmux("tools/demo/play top", ROOT, WIDTH, HEIGHT, guest) as terminal:
            terminal.wait_for("SIMULATED GPU")
            terminal.sleep(HISTORY_SECONDS)
            for name, key in SCREENS.items():
                terminal.press(key)
                terminal.wait_for(f"[{key} ")
                image = render(terminal.text(colours=True), WIDTH, HEIGHT)
                image.quantize(256, dither=0).save(folder / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
