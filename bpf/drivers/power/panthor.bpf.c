// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Follows the power of Panthor's shader cores, tiler and L2. */
#include "kernel/side.h"

#include "kernel/record.h"
#include "power/power.h"

DRIVER_STATE(struct power_state, state);

RECORD_PROGRAM(power_status, 0, power_on_panthor, &state)
