# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# Runs the benchmarks in tools/bench/, or ONLY="NAME...".

.PHONY: bench
bench: setup-bench
	@$(THEN_MAKE) all programs
	@$(THEN_MAKE) static ARCH=arm64
	@$(THEN_MAKE) static-programs ARCH=arm64
	@PYTHONPATH=tools $(PYTHON) -m bench $(ONLY)

GUEST_PROGRAMS += tools/bench/peers/floor tools/bench/peers/samples
