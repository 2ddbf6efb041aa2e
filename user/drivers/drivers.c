// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The list of drivers. */
#include "drivers/driver.h"

#include <string.h>

#include "kernel/kernel.h"
#include "model/places.h"

extern const struct driver tasks_driver, kbase_driver, ktrace_driver, csf_driver,
	work_period_driver, utgard_driver, samsung_driver, counters_driver, kgsl_driver, msm_driver,
	sched_driver, fdinfo_driver, clock_driver, memory_driver, rpm_driver, panthor_driver,
	drm_driver;

const struct driver *const drivers[] = {
	&tasks_driver,	 &kbase_driver,	  &ktrace_driver,   &csf_driver,    &work_period_driver,
	&utgard_driver,	 &samsung_driver, &counters_driver, &kgsl_driver,   &msm_driver,
	&sched_driver,	 &fdinfo_driver,  &clock_driver,    &memory_driver, &rpm_driver,
	&panthor_driver, &drm_driver,
};
const size_t driver_count = ARRAY_SIZE(drivers);

bool driver_is_present(const struct driver *driver, const struct kernel *kernel)
{
	if (driver->present)
		return driver->present(kernel);
	for (size_t i = 0; i < driver->event_count; i++)
		if (kernel_has_event(kernel, driver->events[i].system, driver->events[i].name))
			return true;
	return false;
}

u32 driver_name(struct model *m, const char *text)
{
	char padded[NAME_SIZE] = { 0 };

	memcpy(padded, text, strnlen(text, NAME_SIZE - 1));
	return name_number(m, padded);
}
