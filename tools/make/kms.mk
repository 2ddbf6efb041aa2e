# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# kmsflip, the KMS client of the tests and the demo.

KMS_CLIENT := tools/kms/kmsflip
KMS_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tools/kms/*.c))
GUEST_PROGRAMS += $(KMS_CLIENT)

$(BUILD)/tools/kms/screen.o: CPPFLAGS += $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libdrm))
$(BUILD)/$(KMS_CLIENT): $(KMS_OBJECTS) $(BUILD)/tools/sim/client/support.o
$(BUILD)/$(KMS_CLIENT): private LDLIBS += -ldrm

# The top of the build folder is on a guest's PATH.
programs: $(BUILD)/kmsflip
$(BUILD)/kmsflip: | $(BUILD)/$(KMS_CLIENT)
	ln -sf $(KMS_CLIENT) $@
