# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Unpacks Debian packages of any suite and architecture into a folder.

The apt state is private, so this needs no root and changes nothing on the host.
"""

import os
import re
import shutil
import tempfile
import time
from pathlib import Path

from .paths import CACHE, VmError, locked, tool

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
STABLE = ("bookworm", "bookworm-security")
RELEASES = "bookworm|trixie|forky|sid|oldstable|stable|testing|unstable"
LISTS_FRESH_SECONDS = 3600


def mirror(suite: str) -> str:
    """The mirror that the system's apt names, for whichever release of Debian it follows."""
    security = "-security" * suite.endswith("-security")
    if chosen := os.environ.get("GPU_TOP_MIRROR"):
        return chosen.rstrip("/") + security
    targets = tool("apt-get", "indextargets", "--no-release-info", "--format",
                   "$(RELEASE) $(COMPONENT) $(REPO_URI)")
    found = re.findall(rf"^(?:{RELEASES}){security} main (?!cdrom:)(\S+)$", targets, re.M)
    if not found and security:
        return mirror(suite.removesuffix(security)).rstrip("/") + security
    if not found:
        raise VmError(f"apt's sources name no Debian mirror that would have {suite}; add one, or "
                      "set GPU_TOP_MIRROR to the address of one")
    return str(next((uri for uri in found if "debian" in uri.rstrip("/").split("/")[-1]), found[0]))


class Archive:
    """Some suites of Debian, for one architecture."""

    def __init__(self, arch: str, suites: tuple[str, ...] = STABLE) -> None:
        if not (shutil.which("apt-get") and shutil.which("dpkg")):
            raise VmError("Debian's kernels and libraries are fetched with apt-get and dpkg. "
                          "Install those two and Debian's archive keyring, and set GPU_TOP_MIRROR; "
                          f"or copy the cache of a Debian machine to {CACHE}")
        state = CACHE / "apt" / f"{suites[-1]}-{arch}"
        self.options = [f"-o{option}" for option in (
            f"Dir::Etc::SourceList={state}/sources.list", "Dir::Etc::SourceParts=/dev/null",
            "Dir::Etc::Preferences=/dev/null", f"Dir::Etc::PreferencesParts={state}/empty",
            f"Dir::State={state}", f"Dir::State::Status={state}/status", f"Dir::Cache={state}",
            "Dir::Cache::pkgcache=pkgcache.bin", f"APT::Architecture={arch}",
            f"APT::Architectures={arch}", "APT::Install-Recommends=0", "APT::Default-Release=",
            "Acquire::Languages=none", "Acquire::Retries=3", "Debug::NoLocking=1")]
        with locked(state):
            stamp = state / "updated"
            if stamp.exists() and time.time() - stamp.stat().st_mtime < LISTS_FRESH_SECONDS:
                return
            for folder in ("lists/partial", "archives/partial", "empty"):
                (state / folder).mkdir(parents=True, exist_ok=True)
            (state / "status").touch()
            (state / "sources.list").write_text("".join(
                f"deb [arch={arch} signed-by={KEYRING}] {mirror(suite)} {suite} main\n"
                for suite in suites))
            tool("apt-get", *self.options, "update", "--error-on=any")
            stamp.touch()

    def depends(self, package: str) -> list[str]:
        """What the package needs: NAME, or NAME=VERSION where it asks for exactly one."""
        record = tool("apt-cache", *self.options, "--no-all-versions", "show", package)
        line = re.search(r"^Depends: (.*)$", record, re.M)
        items = re.findall(r"(?:^|, )([^\s,]+)(?: \(= ([^)]+)\))?", line[1] if line else "")
        return [f"{name}={version}" if version else name for name, version in items]

    def closure(self, packages: list[str]) -> list[str]:
        """The packages with all that they need."""
        plan = tool("apt-get", *self.options, "--simulate", "install", *packages)
        return sorted({f"{name}={version}"
                       for name, version in re.findall(r"^Inst (\S+) \((\S+)", plan, re.M)})

    def unpack(self, packages: list[str], folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=CACHE) as downloads:
            tool("apt-get", *self.options, "download", *packages, cwd=Path(downloads))
            for deb in sorted(Path(downloads).glob("*.deb")):
                tool("dpkg", "-x", deb, folder)
