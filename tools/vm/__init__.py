# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Stock Debian kernels in QEMU, for tests, benchmarks and the demo. See docs/testing.md."""

from .guest import Guest, Job
from .kernels import KERNELS
from .paths import BUILD, ROOT, VmError

__all__ = ["BUILD", "KERNELS", "ROOT", "Guest", "Job", "VmError"]
