# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# What users run and `make test` does not: the newest clang, Linux 5.10, and the static arm64 build.

NEWEST_BUILD := build/newest-clang
COUNT_ON_THE_FLOOR := --matrix 5.10 tests/guest/test_kbase.py::test_jobs_power_and_faults
PLATFORM_TESTS := test-floor test-newest-clang test-arm64

.PHONY: test-platforms platform-parts $(PLATFORM_TESTS)
test-platforms:
	@status=0; for test in $(PLATFORM_TESTS); do \
		$(MAKE) --no-print-directory $$test || status=1; \
	done; exit $$status

platform-parts: setup-test
	@$(THEN_MAKE) all programs

test-floor: platform-parts
	$(PYTEST) $(COUNT_ON_THE_FLOOR) $(PYTEST_ARGS)

test-newest-clang: platform-parts
	@clang=$(or $(NEWEST_CLANG),$$(tools/setup/install --newest-clang)) && \
		$$clang --version | head -n 1 && $(THEN_MAKE) -s BUILD=$(NEWEST_BUILD) CLANG=$$clang all
	GPU_TOP_BINARY=$(NEWEST_BUILD)/gpu-top $(PYTEST) $(COUNT_ON_THE_FLOOR) \
		tests/guest/test_kbase.py::test_recordings_replayed_through_bpf \
		-k 'not (6.12 or nobtf)' tests/trace/test_bpf_floor.py \
		tests/trace/test_kbase_recorded.py::test_every_expectation_is_met $(PYTEST_ARGS)

test-arm64: setup-test
	@$(INSTALL_FOR) test-platforms
	@$(MAKE) --no-print-directory -s static-programs ARCH=arm64
	$(PYTEST) tests/guest/test_static.py::test_it_measures_a_load tests/guest/test_arm_package.py \
		-k arm64 $(PYTEST_ARGS)
