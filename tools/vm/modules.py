# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Builds out-of-tree modules for a guest's kernel: each tools/ folder with a Kbuild, and vkms."""

import re
import shutil
from pathlib import Path

from .apt import Archive
from .kernels import HOST, Kernel
from .paths import BUILD, CACHE, ROOT, VmError, cached, digest, locked, say, tool

TOOLCHAIN = ["gcc", "make", "binutils", "pahole", "bash", "dash", "coreutils", "diffutils",
             "findutils", "grep", "sed", "mawk", "libssl3t64", "libelf1t64"]


# Debian's kernels leave vkms out, and on x86 Panfrost with the page tables that it needs.
VKMS = "drivers/gpu/drm/vkms"
PANFROST = ("drivers/gpu/drm/panfrost", "drivers/iommu/io-pgtable-arm.c",
            "drivers/iommu/io-pgtable-arm.h")
PANFROST_MODEL = ROOT / "tools/panfrost/module"
PANFROST_KERNELS = ("6.1", "6.12")


def folders(kernel: Kernel) -> list[Path]:
    return sorted(kbuild.parent for kbuild in (ROOT / "tools").rglob("Kbuild")
                  if kbuild.parent != PANFROST_MODEL or kernel.name in PANFROST_KERNELS)


def linux_source(kernel: Kernel) -> Path:
    """The parts of the kernel's source package that the tests build."""
    series = ".".join(kernel.release.split(".")[:2])
    package = f"linux-source-{series}"

    def fill(folder: Path) -> None:
        say(f"Downloading {package}, for vkms and Panfrost, into {CACHE}")
        suite = f"/{kernel.suites[-1]}" if kernel.own_toolchain else ""
        Archive(HOST.debian, kernel.suites).unpack([package + suite], folder / "package")
        tool("tar", "-xf", folder / f"package/usr/src/{package}.tar.xz", "-C", folder, "-Ixz -T0",
             "--strip-components=1", *(f"{package}/{part}" for part in (VKMS, *PANFROST)))
        shutil.rmtree(folder / "package")

    return cached(package, fill)


def vkms_sources(kernel: Kernel) -> Path:
    return linux_source(kernel) / VKMS


def toolchain(kernel: Kernel) -> list[str | Path]:
    """The prefix that runs a command with a compiler that the kernel accepts."""
    if not kernel.own_toolchain:
        return []

    def fill(folder: Path) -> None:
        say(f"Downloading {kernel.suites[0]}'s compiler, for kernel {kernel.name}, into {CACHE}")
        archive = Archive(HOST.debian, kernel.suites)
        archive.unpack(archive.closure(TOOLCHAIN), folder)
        (folder / "usr/bin/awk").symlink_to("mawk")

    usr = cached(f"toolchain-{kernel.suites[0]}", fill) / "usr"
    return ["bwrap", "--dev-bind", "/", "/", "--ro-bind", usr, "/usr",
            "--setenv", "PATH", "/usr/bin"]


def build(kernel: Kernel, sources: Path) -> Path:
    """The folder that holds the modules of `sources`, with BTF if the kernel has any."""
    files = {path.relative_to(sources): path.read_bytes() for path in sorted(sources.rglob("*"))
             if path.suffix in (".c", ".h") or path.name in ("Kbuild", "Makefile")}
    if sources == PANFROST_MODEL:
        for part in (linux_source(kernel) / name for name in PANFROST):
            for path in sorted(part.glob("*.[ch]")) if part.is_dir() else [part]:
                files["linux" / Path(path.name)] = path.read_bytes()

    def fill(folder: Path) -> None:
        place = sources.relative_to(ROOT) if ROOT / "tools" in sources.parents else Path("vkms")
        say(f"Building the modules of {place} for kernel {kernel.name}")
        # Kbuild writes beside its sources, so it gets a copy.
        work = BUILD / "modules" / kernel.name / place
        with locked(work):
            for old in work.rglob("*.[ch]"):
                if old.relative_to(work) not in files and ".mod." not in old.name:
                    old.unlink()
            for name, data in files.items():
                (work / name).parent.mkdir(parents=True, exist_ok=True)
                if not (work / name).exists() or (work / name).read_bytes() != data:
                    (work / name).write_bytes(data)
            prefix, cross = toolchain(kernel), f"{kernel.arch.triplet}-"
            tool(*prefix, "make", "-s", "-C", kernel.headers, f"M={work}", "CONFIG_DRM_VKMS=m",
                 f"ARCH={kernel.arch.kbuild}", f"CROSS_COMPILE={cross}", f"CC={cross}gcc",
                 "modules")
            for line in (work / "modules.order").read_text().splitlines():
                module = Path(shutil.copy((work / line).with_suffix(".ko"), folder))
                # Newer headers bring what Kbuild needs to add BTF itself.
                if kernel.btf.exists() and b".BTF.base\0" not in module.read_bytes():
                    tool(*prefix, "env", f"LLVM_OBJCOPY={cross}objcopy", "pahole", "-J",
                         "--btf_base", kernel.btf, module)
                tool(*prefix, f"{cross}strip", "--strip-debug", module)

    key = digest(kernel.release, str(kernel.btf.exists()), *map(str, files), *files.values())
    return cached(f"modules/{kernel.name}/{sources.name}-{key}", fill)


def find(kernel: Kernel, name: str) -> Path | None:
    """The built module `name`, or None if it is none of ours."""
    if name == "vkms":
        return build(kernel, vkms_sources(kernel)) / "vkms.ko"
    for sources in folders(kernel):
        targets = re.findall(r"^obj-m\b(?:.*\\\n)*.*", (sources / "Kbuild").read_text(), re.M)
        if f"{name}.o" in " ".join(targets).split():
            module = build(kernel, sources) / f"{name}.ko"
            if not module.exists():
                raise VmError(f"{sources}/Kbuild does not build {name} for kernel {kernel.name}")
            return module
    return None
