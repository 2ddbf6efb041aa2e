// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The list of drivers. */
#include "drivers/driver.h"

#include <string.h>

#include "kernel/kernel.h"
#include "model/places.h"

// clang-format off
#define DRIVERS(X) \
	X(tasks) \
	X(kbase) \
	X(ktrace) \
	X(kbase_memory) \
	X(csf) \
	X(work_period) \
	X(utgard) \
	X(samsung) \
	X(sysgraph) \
	X(slot_switch) \
	X(counters) \
	X(sampled) \
	X(android) \
	X(kgsl) \
	X(msm) \
	X(sched) \
	X(fdinfo) \
	X(clock) \
	X(load) \
	X(memory) \
	X(rpm) \
	X(panthor) \
	X(thermal) \
	X(sysfs) \
	X(hardware) \
	X(fence_flips) \
	X(drm) \
	X(apps)
// clang-format on

#define DECLARE(name) extern const struct driver name##_driver;
#define ADDRESS(name) &name##_driver,
DRIVERS(DECLARE)
const struct driver *const drivers[] = { DRIVERS(ADDRESS) };
const size_t driver_count = ARRAY_SIZE(drivers);

void drivers_survey(struct kernel *kernel)
{
	kernel_survey(kernel);
	for (size_t i = 0; i < driver_count; i++)
		if (drivers[i]->find_devices)
			drivers[i]->find_devices(kernel);
}

bool driver_is_present(const struct driver *driver, const struct kernel *kernel)
{
	if (driver->present)
		return driver->present(kernel);
	for (size_t i = 0; i < driver->event_count; i++)
		if (kernel_has_event(kernel, driver->events[i].system, driver->events[i].name))
			return true;
	return false;
}

/* An optional event may serve several sources, so it counts only where all of them are optional. */
bool driver_event_claims(const struct driver *driver, const struct event_def *def)
{
	for (size_t i = 0; def->optional && i < driver->event_count; i++)
		if (driver->events[i].source == def->source && !driver->events[i].optional)
			return false;
	return driver->sources[def->source].outright;
}

bool driver_source_is_outranked(const struct source_def *source, const struct kernel *kernel)
{
	for (size_t i = 0; source->outright && i < driver_count; i++) {
		for (const struct event_def *def = drivers[i]->events;
		     def && def < drivers[i]->events + drivers[i]->event_count; def++) {
			enum rank rival = drivers[i]->sources[def->source].rank;

			if (RANK_CONTEST(rival) == RANK_CONTEST(source->rank) &&
			    rival > source->rank && driver_event_claims(drivers[i], def) &&
			    kernel_has_event(kernel, def->system, def->name))
				return true;
		}
	}
	return false;
}

bool driver_wants_event(const struct driver *driver, const struct event_def *def,
			const struct kernel *kernel)
{
	return (!def->wanted || def->wanted(kernel)) &&
	       !driver_source_is_outranked(&driver->sources[def->source], kernel);
}

u32 driver_name(struct model *m, const char *text)
{
	char padded[NAME_SIZE] = { 0 };

	memcpy(padded, text, strnlen(text, NAME_SIZE - 1));
	return name_number(m, padded);
}
