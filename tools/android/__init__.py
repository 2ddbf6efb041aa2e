# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Perfetto's format and programs, and adb, for tests and benchmarks."""
