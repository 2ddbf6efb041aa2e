# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# The live view, of a real GPU or a simulated one. Only the second needs the guest's packages.

.PHONY: run demo-parts
run: setup-build
	@$(MAKE) -sq all 2>/dev/null || echo "Building gpu-top"
	@$(THEN_MAKE) -s all
	@tools/demo/run $(MAKE) --no-print-directory

demo-parts: setup-demo
	@$(THEN_MAKE) programs
