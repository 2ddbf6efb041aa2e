# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# The tests and the programs that they need. See docs/testing.md.

PYTEST := $(PYTHON) -m pytest
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))

MATRIX ?= 5.10 6.1 6.12 newest 6.1-arm64

.PHONY: test test-all test-sources test-unit unit-tests

unit-tests: $(UNIT_TESTS)
$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/%.o $(BUILD)/libgputop.a
	$(LINK) -lcmocka

test-unit: $(UNIT_TESTS)
	@status=0; for test in $^; do \
		$$test >$$test.log 2>&1 </dev/null && echo "ok $$test" || { cat $$test.log; status=1; }; \
	done; exit $$status

test: setup-test
	@$(THEN_MAKE) all programs test-unit
	@tools/vm/prepare 6.1 6.12
	$(PYTEST) -n $(JOBS) -m 'not slow' $(PYTEST_ARGS)

test-all: setup-test-all
	@$(THEN_MAKE) all programs test-unit
	@for arch in x86_64 arm64 armhf; do $(THEN_MAKE) static-programs ARCH=$$arch || exit; done
	@tools/vm/prepare $(sort $(MATRIX) 6.1 6.12 6.1-arm64 6.1-armhf)
	$(PYTEST) -n $(JOBS) --matrix "$(MATRIX)" $(PYTEST_ARGS)

# Only the table of source by kernel.
test-sources: setup-test-all
	@$(THEN_MAKE) all programs
	@$(if $(filter %-arm64,$(MATRIX)),$(THEN_MAKE) static-programs ARCH=arm64)
	@tools/vm/prepare $(MATRIX)
	$(PYTEST) -n $(JOBS) --matrix "$(MATRIX)" tests/guest/test_sources.py $(PYTEST_ARGS)
