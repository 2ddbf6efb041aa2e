# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# The tests and the programs that they need. See docs/testing.md.

PYTEST := $(PYTHON) -m pytest
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))

.PHONY: test test-unit unit-tests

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
