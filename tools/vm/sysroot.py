# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Prints the folder that holds one architecture's headers and static libraries, for `make static`.

They are the libraries that the package lists name, unpacked with no change to the host.
"""

import re
import sys
from pathlib import Path

from .apt import Archive
from .kernels import ARCHES, Arch
from .paths import CACHE, ROOT, VmError, cached, digest, say

LIBRARY = re.compile(r"z?lib.*-dev")
FROM_THE_COMPILER = re.compile(r"(libc6?|linux-libc|libgcc-\d+|libstdc\+\+-\d+)-dev")


def sysroot(arch: Arch) -> Path:
    lists = [path.read_text() for path in (ROOT / "tools/setup/packages").glob("*.txt")]
    wanted = sorted({name for text in lists if re.search(r"(?m)^# for:.* (build|demo|test)\s", text)
                     for name in re.sub("#.*", "", text).split() if LIBRARY.fullmatch(name)})

    def fill(folder: Path) -> None:
        say(f"Downloading the {arch.debian} builds of {', '.join(wanted)} into {CACHE}")
        archive = Archive(arch.debian)
        archive.unpack([package for package in archive.closure(wanted)
                        if "-dev=" in package and not FROM_THE_COMPILER.match(package)], folder)

    return cached(f"sysroot-{arch.name}-{digest(*wanted)}", fill)


if __name__ == "__main__":
    try:
        print(sysroot(ARCHES[sys.argv[1]]))
    except VmError as error:
        sys.exit(str(error))
