# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Builds a kernel's initramfs: busybox, the agent, and the modules that reach the host's files."""

import lzma
import shutil
from pathlib import Path

from .apt import Archive
from .kernels import Kernel
from .paths import HERE, cached, digest, tool

BOOT_MODULES = ("virtio_pci", "virtio_console", "9pnet_virtio", "9p", "overlay")


def initramfs(kernel: Kernel) -> Path:
    arch = kernel.arch

    def fill(folder: Path) -> None:
        busybox = cached(f"busybox-{arch.name}",
                         lambda tree: Archive(arch.debian).unpack(["busybox-static"], tree))
        stage = folder / "stage"
        (stage / "modules").mkdir(parents=True)
        shutil.copytree(busybox / "bin", stage / "bin")
        shutil.copy(HERE / "init.sh", stage / "init")
        (stage / "init").chmod(0o755)
        tool(f"{arch.triplet}-gcc", "-D_GNU_SOURCE", "-Os", "-static", "-s", "-Wall", "-Werror",
             "-o", stage / "agent", HERE / "agent.c")
        plan = tool("modprobe", "-C", "/dev/null", "-d", kernel.tree, "-S", kernel.release,
                    "--show-depends", "-a", *BOOT_MODULES)
        paths = [line[len("insmod "):].strip() for line in plan.splitlines()
                 if line.startswith("insmod ")]
        for order, path in enumerate(dict.fromkeys(paths)):
            data = Path(path).read_bytes()
            (stage / "modules" / f"{order:02}.ko").write_bytes(
                lzma.decompress(data) if path.endswith(".xz") else data)
        names = "\n".join(str(path.relative_to(stage)) for path in sorted(stage.rglob("*")))
        tool("cpio", "-o", "-H", "newc", "-R", "0:0", "-F", folder / "initramfs", cwd=stage,
             stdin=names)
        shutil.rmtree(stage)

    key = digest(kernel.release, *BOOT_MODULES, (HERE / "agent.c").read_bytes(),
                 (HERE / "init.sh").read_bytes())
    return cached(f"boot/{kernel.name}-{key}", fill) / "initramfs"
