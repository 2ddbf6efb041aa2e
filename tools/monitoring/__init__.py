# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Exporters, and Debian's Prometheus and its kin, on loopback: for tests and benchmarks."""
