# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# One build under ASan and UBSan, which serves both the host's tests and the fuzzers.

SANITIZED := build/sanitized
MAKE_SANITIZED = $(THEN_MAKE) BUILD=$(SANITIZED) CC="$(CLANG)" CFLAGS="-O1 -g \
	-fno-omit-frame-pointer -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
# The sanitizers' own status, 1, would pass for a broken `diff` rule.
SANITIZER_OPTIONS := ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1

FUZZERS := $(patsubst %.c,%,$(shell grep -ls LLVMFuzzerTestOneInput tests/fuzz/*.c))
FUZZ_RUNS := $(addprefix fuzz-,$(or $(ONLY),$(notdir $(FUZZERS))))
FUZZ_SECONDS ?= 10
FUZZ_SEED ?= 1

.PHONY: test-sanitized fuzz fuzzers fuzz-runs
test-sanitized: setup-test setup-fuzz
	@$(SANITIZER_OPTIONS) $(MAKE_SANITIZED) all test-unit
	$(SANITIZER_OPTIONS) GPU_TOP_BINARY=$(SANITIZED)/gpu-top \
		$(PYTEST) -n $(JOBS) -m 'not slow' tests/trace $(PYTEST_ARGS)

fuzz: setup-fuzz
	@$(MAKE_SANITIZED) fuzz-runs

fuzzers: $(FUZZERS:%=$(BUILD)/%)
$(FUZZERS:%=$(BUILD)/%): $(BUILD)/%: $(BUILD)/%.o $(BUILD)/libgputop.a
	$(LINK) -fsanitize=fuzzer

# New inputs go to the first folder, so the seeds stay as they are.
fuzz-runs: $(FUZZ_RUNS)
fuzz-%: $(BUILD)/tests/fuzz/%
	@mkdir -p $<.corpus
	@$< -seed=$(FUZZ_SEED) -max_total_time=$(FUZZ_SECONDS) -timeout=60 -close_fd_mask=3 \
		-artifact_prefix=$<. $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $(FUZZ_ARGS) \
		$<.corpus $(wildcard tests/fuzz/seeds/$*) >$<.log 2>&1 </dev/null || \
		{ tail -n 80 $<.log; exit 1; }
	@echo "fuzz $*: $$(tail -n 1 $<.log)"
