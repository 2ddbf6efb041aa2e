# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The stock Debian kernels that guests run: fetched once, and never installed on the host."""

import platform
import re
from dataclasses import dataclass
from pathlib import Path

from .apt import STABLE, Archive
from .paths import CACHE, VmError, cached, say, tool


@dataclass(frozen=True)
class Arch:
    name: str  # as in `make static ARCH=`
    debian: str
    flavour: str
    kbuild: str
    triplet: str
    qemu: str
    console: str


# With no source of randomness, a kernel hides the pointers in its traces for its first seconds.
X86_64 = Arch("x86_64", "amd64", "amd64", "x86", "x86_64-linux-gnu",
              "qemu-system-x86_64 -M pc -cpu qemu64,+rdrand", "ttyS0")
ARM64 = Arch("arm64", "arm64", "arm64", "arm64", "aarch64-linux-gnu",
             "qemu-system-aarch64 -M virt -cpu cortex-a53", "ttyAMA0")
ARMHF = Arch("armhf", "armhf", "armmp", "arm", "arm-linux-gnueabihf",
             "qemu-system-arm -M virt,highmem=off -cpu cortex-a15", "ttyAMA0")
ARCHES = {arch.name: arch for arch in (X86_64, ARM64, ARMHF)}
HOST = {"aarch64": ARM64, "armv7l": ARMHF}.get(platform.machine(), X86_64)
KERNEL_PACKAGE = re.compile(r"linux-(image|headers|binary|modules|base|kbuild)-\d")


@dataclass(frozen=True)
class Kernel:
    name: str
    arch: Arch = HOST
    suites: tuple[str, ...] = STABLE
    series: str = ""  # in the meta-packages' names, where a suite has several kernels
    own_toolchain: bool = False  # its modules do not build with Debian 12's compiler

    @property
    def tree(self) -> Path:
        """The unpacked packages: image, modules and headers."""
        return cached(f"kernels/{self.name}", self._fetch)

    @property
    def release(self) -> str:
        return next((self.tree / "lib/modules").iterdir()).name

    @property
    def image(self) -> Path:
        return self.tree / "vmlinuz"

    @property
    def headers(self) -> Path:
        return self.tree / "usr/src" / f"linux-headers-{self.release}"

    @property
    def btf(self) -> Path:
        """The kernel's own BTF, saved by its first boot; absent if it has none."""
        return self.tree / "vmlinux.btf"

    def archive(self) -> Archive:
        return Archive(self.arch.debian, self.suites)

    def _packages(self, archive: Archive) -> list[str]:
        """Exact versions vanish from mirrors, so follow the meta-packages to today's."""
        suite = f"/{self.suites[-1]}" if self.suites[-1].endswith("backports") else ""
        queue = [f"linux-{part}-{self.series}{self.arch.flavour}{suite}"
                 for part in ("image", "headers")]
        found: dict[str, str] = {}
        while queue:
            for package in archive.depends(queue.pop(0)):
                name = package.split("=")[0]
                if KERNEL_PACKAGE.match(name) and name not in found:
                    found[name] = package if "=" in package else package + suite
                    queue.append(found[name])
        return list(found.values())

    def _fetch(self, tree: Path) -> None:
        say(f"Downloading Debian's kernel {self.name} and its headers into {CACHE}")
        archive = self.archive()
        packages = self._packages(archive)
        kbuild = [package for package in packages if package.startswith("linux-kbuild")]
        archive.unpack([package for package in packages if package not in kbuild], tree)
        Archive(HOST.debian, self.suites).unpack(kbuild, tree)
        if not (tree / "lib/modules").exists():
            (tree / "lib").mkdir(exist_ok=True)
            (tree / "lib/modules").symlink_to("../usr/lib/modules")
        image = next(path for pattern in ("boot/vmlinuz-*", "lib/modules/*/vmlinuz*")
                     for path in sorted(tree.glob(pattern)) if path.is_file())
        (tree / "vmlinuz").symlink_to(image.relative_to(tree))
        for makefile in tree.glob("usr/src/*/Makefile"):
            makefile.write_text(makefile.read_text().replace(
                "/usr/src/linux-", f"{CACHE}/kernels/{self.name}/usr/src/linux-"))
        tool("depmod", "-b", tree, next((tree / "lib/modules").iterdir()).name)


KERNELS = {kernel.name: kernel for kernel in (
    Kernel("5.10", suites=("bullseye",)),
    Kernel("6.1"),
    Kernel("6.12", series="6.12-"),
    Kernel("newest", suites=("trixie", "trixie-backports"), own_toolchain=True),
    Kernel("6.1-arm64", ARM64),
    Kernel("6.1-armhf", ARMHF),
)}


def find(name: str) -> Kernel:
    if name not in KERNELS:
        raise VmError(f"no kernel {name}; choose from {', '.join(KERNELS)}")
    return KERNELS[name]
