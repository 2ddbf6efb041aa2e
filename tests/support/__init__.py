# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What the tests share. See docs/testing.md."""

from .dumps import Dump
from .places import ROOT, SHARED
from .program import GpuTop

__all__ = ["ROOT", "SHARED", "Dump", "GpuTop"]
