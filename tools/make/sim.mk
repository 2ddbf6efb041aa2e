# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# The simulated GPU's client. Its modules are built per kernel by tools/vm.

SIM_CLIENT := tools/sim/client/gpusim
SIM_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tools/sim/client/*.c))
GUEST_PROGRAMS += $(SIM_CLIENT) tools/sim/outlive

$(BUILD)/$(SIM_CLIENT): $(SIM_OBJECTS)

# The top of the build folder is on a guest's PATH.
programs: $(BUILD)/gpusim
$(BUILD)/gpusim: | $(BUILD)/$(SIM_CLIENT)
	ln -sf $(SIM_CLIENT) $@

-include $(SIM_OBJECTS:.o=.d)
