# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Where things are kept, and how several processes share the cache."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("GPU_TOP_CACHE") or BUILD / "cache").resolve()


class VmError(Exception):
    """Set-up or a guest failed; the message is for the user."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def tool(*argv: str | Path, cwd: Path | None = None, stdin: str = "") -> str:
    """Runs a host program and returns its output, which is shown only if it fails."""
    # An outer make's variables and job server must not reach Kbuild.
    drop = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "ARCH", "CFLAGS", "LDFLAGS")
    env = {name: value for name, value in os.environ.items() if name not in drop}
    env.update(LC_ALL="C", PATH=env.get("PATH", "") + ":/usr/sbin:/sbin")
    try:
        done = subprocess.run(argv, cwd=cwd, env=env, input=stdin, capture_output=True, text=True,
                              errors="replace")
    except FileNotFoundError:
        raise VmError(f"{argv[0]} is not installed; `make setup-test-all` installs it") from None
    if done.returncode:
        raise VmError(f"failed: {' '.join(map(str, argv))}\n{done.stdout}{done.stderr}")
    return done.stdout


def digest(*parts: str | bytes) -> str:
    sha = hashlib.sha256()
    for part in parts:
        sha.update((part.encode() if isinstance(part, str) else part) + b"\0")
    return sha.hexdigest()[:16]


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """The cache's folder `name`. One process fills it, and it appears whole or not at all."""
    folder = CACHE / name
    if not folder.exists():
        with locked(folder):
            if not folder.exists():
                partial = Path(f"{folder}.partial")
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                fill(partial)
                partial.rename(folder)
    return folder
