/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Small things that several drivers do alike. */
#pragma once

#include "drivers/driver.h"
#include "model/lone_gpu.h"

#define MALI_OPTION(name)                                              \
	"CONFIG_MALI_" name " (on Rockchip, CONFIG_MALI_BIFROST_" name \
	" or CONFIG_MALI_VALHALL_" name ")"
#define GATOR_OPTION MALI_OPTION("GATOR_SUPPORT")
#define WORK_PERIOD_OPTION MALI_OPTION("TRACE_POWER_GPU_WORK_PERIOD")
#define SYSTEM_TRACE_OPTION MALI_OPTION("SYSTEM_TRACE") ", which needs the same driver's EXPERT"

/* Names the GPU after this kernel's first one of `driver`; `usual` serves in a trace. */
void driver_name_gpu(const struct driver_run *run, struct lone_gpu *gpu, const char *driver,
		     const char *usual);

/* For explain(): the source has no part here, though an event that it listens to came by. */
void driver_withdraw(struct source *source, const char *code, const char *why);

/* For `wanted`: an event that other tools record, and that a live feed has no use for. */
bool driver_only_in_traces(const struct kernel *kernel);
