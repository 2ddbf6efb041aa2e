/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Finds a GPU's thermal zones and cooling devices in sysfs, where their numbers are not fixed. */
#pragma once

#include "kernel/kernel.h"
#include "thermal/thermal.h"

struct cooler {
	char type[EVENT_STRING_SIZE]; /* as events name it */
	char file[96];		      /* holds a number above 0 while it caps the clock */
	unsigned int gpu;	      /* its place in the kernel's list */
	bool guessed;
};

struct thermal_files {
	char zones[THERMAL_ZONES][64]; /* each holds thousandths of a degree */
	unsigned int zone_count;
	struct cooler coolers[MAX_GPUS];
	unsigned int cooler_count;
};

/* Whether the type of a zone or of a cooling device says that it is a GPU's. */
bool thermal_names_gpu(const char *type);

/* Whether it is the type that older kernels give the cooling device of any devfreq device. */
bool thermal_names_devfreq(const char *type);

void thermal_find(const struct kernel *kernel, struct thermal_files *files);
