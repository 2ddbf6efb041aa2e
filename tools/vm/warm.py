# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Fetches and boots these kernels and builds their modules, all of which the cache then keeps."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor

from . import modules, qemu
from .guest import Guest
from .kernels import KERNELS, Kernel
from .paths import VmError, say


def prepare(kernel: Kernel) -> None:
    for icount in (False, True):
        qemu.saved_boot(kernel, icount)
    if not kernel.btf.exists():
        Guest(kernel.name).close()
    for sources in (modules.vkms_sources(kernel), *modules.folders(kernel)):
        modules.build(kernel, sources)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/vm/prepare", description=__doc__)
    parser.add_argument("kernel", nargs="+", choices=KERNELS)
    try:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(prepare, [KERNELS[name] for name in parser.parse_args().kernel]))
    except VmError as error:
        say(f"tools/vm/prepare: {error}")
        return 1
    return 0
