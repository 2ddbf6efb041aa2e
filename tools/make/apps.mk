# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# presenter, the app of the tests and the benchmarks. It opens libraries, so it cannot be static.

ifndef STATIC
PRESENTER := tools/apps/presenter
GUEST_PROGRAMS += $(PRESENTER)

$(BUILD)/tools/apps/stalls.o: CPPFLAGS += $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libdrm))
$(BUILD)/$(PRESENTER): $(addprefix $(BUILD)/tools/,apps/stalls.o kms/renderer.o sim/client/support.o)
$(BUILD)/$(PRESENTER): private LDLIBS += -ldrm

programs: $(BUILD)/tools/apps/libvendor.so
$(BUILD)/tools/apps/libvendor.so: tools/apps/vendor.c
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) -fno-sanitize=all -shared -fPIC -o $@ $<
endif
