// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Follows the cap on the GPU's clock. The temperature changes slowly, and is left to sysfs. */
#include "kernel/side.h"

#include "kernel/record.h"
#include "thermal/thermal.h"

DRIVER_STATE(struct thermal_state, state);

RECORD_PROGRAM(cooler_changed, THERMAL_COOLER, thermal_on_cooler, &state)
