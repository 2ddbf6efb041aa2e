# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# Installing what a target needs (SETUP=no leaves that to you), and naming what the build lacks.

INSTALL_FOR = $(if $(filter no,$(SETUP)),true,tools/setup/install)
# What set-up installs changes what pkg-config says, so the work after it needs a fresh make.
THEN_MAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
JOBS ?= $(shell nproc)
BUILD_TOOLS += $(firstword $(CC)) $(firstword $(CLANG)) $(BPFTOOL)

.PHONY: setup
setup: setup-build

setup-%:
	@$(INSTALL_FOR) $*

# Objects depend on a file that names their compiler, and that is written again when it changes.
define note_compiler
$1_VERSION := $$(shell $$($1) --version 2>/dev/null | head -n 1 | tr -d "'")
ifneq ($$($1_VERSION),$$(shell cat $(BUILD)/$1.version 2>/dev/null))
.PHONY: $(BUILD)/$1.version
endif
$(BUILD)/$1.version:
	@mkdir -p $$(@D) && echo '$$($1_VERSION)' >$$@
endef
$(foreach compiler,CC CLANG,$(eval $(call note_compiler,$(compiler))))

$(BUILD)/checked: Makefile $(wildcard tools/make/*.mk) $(BUILD)/CC.version $(BUILD)/CLANG.version
	@tools/setup/check "$(PKG_CONFIG)" "$(BUILD_TOOLS)" "$(LIBRARIES)"
	@mkdir -p $(@D) && touch $@
