// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Follows a GPU through runtime PM. */
#include "kernel/side.h"

#include "kernel/record.h"
#include "power/power.h"

DRIVER_STATE(struct power_state, state);

RECORD_PROGRAM(rpm_status, 0, power_on_runtime, &state)
