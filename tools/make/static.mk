# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# `make static ARCH=x86_64|arm64|armhf` gives build/static-ARCH/gpu-top, which needs no other file.

HOST_ARCH := $(shell uname -m | sed 's/aarch64/arm64/; s/armv.*/armhf/')
ARCH ?= $(HOST_ARCH)
TRIPLET_x86_64 := x86_64-linux-gnu
TRIPLET_arm64 := aarch64-linux-gnu
TRIPLET_armhf := arm-linux-gnueabihf
TRIPLET = $(or $(TRIPLET_$(ARCH)),$(error ARCH is x86_64, arm64 or armhf, not "$(ARCH)"))

MAKE_STATIC = root=$$(PYTHONPATH=tools $(PYTHON) -m vm.sysroot $(ARCH)) && \
	$(THEN_MAKE) BUILD=build/static-$(ARCH) CC=$(TRIPLET)-gcc AR=$(TRIPLET)-ar STATIC=yes \
	PKG_CONFIG="env PKG_CONFIG_SYSROOT_DIR=$$root \
		PKG_CONFIG_LIBDIR=$$root/usr/lib/$(TRIPLET)/pkgconfig $(PKG_CONFIG) --static" \
	SYSROOT_FLAGS="-isystem $$root/usr/include -isystem $$root/usr/include/$(TRIPLET) \
		-L$$root/usr/lib/$(TRIPLET)"

ifdef STATIC
override CPPFLAGS += -DGPU_TOP_STATIC
override CFLAGS += -ffunction-sections -fdata-sections $(SYSROOT_FLAGS)
override LDFLAGS += -static -s -Wl,--gc-sections
endif

# The two share a folder, so they take turns.
.PHONY: static static-programs
static-programs: static
static static-programs:
	@: $(TRIPLET); $(INSTALL_FOR) static static-$(ARCH)
	@$(MAKE_STATIC) $(if $(filter static,$@),all,programs)
	@$(if $(filter static,$@),ls -lh build/static-$(ARCH)/gpu-top)
