# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# Builds build/gpu-top. The other targets are in tools/make/, one file per job.

VERSION := 0.1.0
BUILD ?= build
CLANG ?= clang
BPFTOOL ?= $(firstword $(shell command -v bpftool) /usr/sbin/bpftool)
PKG_CONFIG ?= pkg-config
PYTHON := /usr/bin/python3 -B

LIBRARIES := libbpf libelf jansson ncursesw libevent libtraceevent libtracefs zlib
WARNINGS := -Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers -Werror
CFLAGS ?= -O2 -g
USER_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DGPU_TOP_VERSION='"$(VERSION)"' \
	-Iuser -Ibpf -Ibpf/drivers -isystem $(BUILD)/gen $(LIBRARY_CFLAGS)
USER_CFLAGS = -std=gnu11 $(WARNINGS) $(CFLAGS)
# Where Debian keeps asm/types.h. clang 16 and later do not tell, and CC may be a cross compiler.
MULTIARCH := $(or $(shell gcc -print-multiarch 2>/dev/null),$(shell uname -m)-linux-gnu)
# The programs learn register layouts at run time, so they are the same for every architecture.
BPF_CFLAGS = -target bpf -mcpu=v3 -O2 -g $(WARNINGS) -Ibpf -Ibpf/drivers -Ivmlinux \
	-idirafter /usr/include/$(MULTIARCH)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS)

SOURCES := $(sort $(shell find user -name '*.c'))
BPF_SOURCES := $(sort $(shell find bpf -name '*.bpf.c'))
SKELETONS := $(BPF_SOURCES:bpf/drivers/%.bpf.c=$(BUILD)/gen/%.skel.h)
GENERATED := $(SKELETONS)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

.PHONY: all programs generated clean
.SECONDARY:
.DELETE_ON_ERROR:
all: $(BUILD)/gpu-top

# These may add to LIBRARIES, BUILD_TOOLS, GENERATED, OBJECTS and GUEST_PROGRAMS.
include $(sort $(wildcard tools/make/*.mk))

LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(filter -I%, \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)))
LDLIBS += $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null) -lm

# The kernel maps 64 kB around each page that is read. So what a command never uses must lie apart:
# code by folder, strings away from the BPF objects, and no symbol is looked up after the start.
$(BUILD)/gpu-top: $(OBJECTS)
	$(LINK) -Wl,--sort-section=name,-z,now

$(BUILD)/libgputop.a: $(filter-out $(BUILD)/user/main.o,$(OBJECTS))
	rm -f $@ && $(AR) rcs $@ $^

# Small programs for tests, benchmarks and the demo: NAME is built from NAME.c.
programs: $(GUEST_PROGRAMS:%=$(BUILD)/%)
$(GUEST_PROGRAMS:%=$(BUILD)/%): $(BUILD)/%: $(BUILD)/%.o
	$(LINK)

generated: $(GENERATED)
$(GENERATED): | $(BUILD)/checked

$(BUILD)/%.o: %.c $(BUILD)/CC.version | $(BUILD)/checked $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) -MD -MP -c -o $@ $<

# The linker pass drops DWARF and keeps BTF.
$(BUILD)/bpf/%.bpf.o: bpf/%.bpf.c $(BUILD)/CLANG.version | $(BUILD)/checked
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -MMD -MP -MT $@ -MF $(@:.o=.d) -c -o $(@:.o=.full.o) $<
	$(BPFTOOL) gen object $@ $(@:.o=.full.o)

$(BUILD)/gen/%.skel.h: $(BUILD)/bpf/drivers/%.bpf.o
	@mkdir -p $(@D)
	$(BPFTOOL) gen skeleton $< name $(notdir $*)_bpf >$@

# Downloads stay; remove build/cache to fetch today's kernels.
clean:
	rm -rf $(filter-out $(BUILD)/cache,$(wildcard $(BUILD)/*))

-include $(shell find $(addprefix $(BUILD)/,user bpf gen tools tests) -name '*.d' 2>/dev/null)
