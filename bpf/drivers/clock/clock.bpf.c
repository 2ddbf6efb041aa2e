// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Follows the GPU's clock. */
#include "kernel/side.h"

#include "clock/clock.h"
#include "kernel/record.h"

DRIVER_STATE(struct clock_state, state);

SEC("raw_tp")
int gpu_frequency(u64 *arguments)
{
	clock_on_gpu_frequency(MODEL, &state, arguments[0], arguments[1]);
	return 0;
}

SEC("raw_tp")
int renamed(u64 *arguments)
{
	clock_on_gpu_frequency(MODEL, &state, arguments[0], arguments[1]);
	return 0;
}

RECORD_PROGRAM(devfreq_change, CLOCK_DEVFREQ_FREQUENCY, clock_on_devfreq, &state)
RECORD_PROGRAM(devfreq_monitor, CLOCK_DEVFREQ_MONITOR, clock_on_devfreq, &state)
RECORD_PROGRAM(mali_dvfs, CLOCK_MALI_DVFS, clock_on_vendor, &state)
RECORD_PROGRAM(msm_change, CLOCK_MSM, clock_on_vendor, &state)
RECORD_PROGRAM(kgsl_pwrlevel, CLOCK_KGSL_PWRLEVEL, clock_on_vendor, &state)
RECORD_PROGRAM(ged_frequency, CLOCK_GED, clock_on_vendor, &state)
