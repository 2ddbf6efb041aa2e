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

$(BUILD)/checked: $(wildcard tools/make/*.mk)
	@tools/setup/check "$(PKG_CONFIG)" "$(BUILD_TOOLS)" "$(LIBRARIES)"
	@mkdir -p $(@D) && touch $@
