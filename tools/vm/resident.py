# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The files that a counting guest keeps in its own memory, so that its clock does not leap.

To have read a file before is not enough: the guest caches its pages, but asks the host at each open
and for each symbolic link.
"""

import functools
import os
import re
import subprocess
from pathlib import Path

# What tests start while something is timed: ours, under the build folder, and the system's.
BUILT = ("gpu-top", "gpusim", "kmsflip", "tools/apps/presenter", "tools/sim/outlive")
SYSTEM = ("sh", "bash", "cat", "chrt", "date", "env", "grep", "nice", "rm", "seq", "setpriv",
          "sleep", "taskset", "timeout", "true", "unshare")
SETTINGS = ("etc/ld.so.cache", "etc/localtime", "etc/os-release", "usr/share/locale/locale.alias",
            "usr/lib/locale/C.utf8/**/*", "usr/lib/*/gconv/gconv-modules.cache")


def on_the_way(path: Path) -> set[Path]:
    """The file that `path` leads to, and each symbolic link that is followed to reach it."""
    found = {path.resolve()}
    for step in (path, *path.parents):
        if step.is_symlink():
            folder = step.parent.resolve()
            found |= {folder / step.name} | on_the_way(folder / os.readlink(step))
    return {each for each in found if each.is_symlink() or each.is_file()}


@functools.cache
def files_to_start(*programs: str) -> list[str]:
    # ldd fails for a program that is static or missing, and still lists the others' libraries.
    listed = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    paths = [*map(Path, {*programs, *re.findall(r"(/.*) \(0x", listed)}),
             *(path for pattern in SETTINGS for path in Path("/").glob(pattern))]
    return sorted({str(each) for path in paths if path.exists() for each in on_the_way(path)})
