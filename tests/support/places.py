# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Where the project and the recorded traces are."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
NO_SHARED = "the recorded traces (../shared) are not part of a clone"
