// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Follows the load that the GPU's governor measures. */
#include "kernel/record.h"
#include "load/load.h"

DRIVER_STATE(struct load_state, state);

RECORD_PROGRAM(devfreq_load, LOAD_DEVFREQ, load_on_devfreq, &state)
RECORD_PROGRAM(ged_load, LOAD_GED, load_on_ged, &state)
