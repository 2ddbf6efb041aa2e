// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/ktrace/slots.h"

#include "drivers/common/common.h"
#include "kernel/kernel.h"
#include "ktrace/slots.h"

bool has_gator_jobs(const struct kernel *kernel)
{
	return kernel_has_event(kernel, "mali", "mali_job_slots_event");
}

bool has_samsung_jobs(const struct kernel *kernel)
{
	return kernel_has_event(kernel, "mali_systrace", SAMSUNG_START) ||
	       kernel_has_event(kernel, "mali-systrace", SAMSUNG_START);
}

void slots_setup(const struct driver_run *run, struct job_slots *slots)
{
	static const char *const engines[JOB_SLOTS] = { "fragment", "vertex-compute",
							"compute-only" };

	driver_name_gpu(run, &slots->gpu, "kbase", "mali0");
	for (size_t i = 0; i < JOB_SLOTS; i++)
		slots->slots[i].engine_name = driver_name(run->model, engines[i]);
	/* In a kernel, present() has ruled the rivals out. */
	if (run->kernel)
		slots->standing = STANDING_COUNTED;
}

bool slots_explain_unused(const struct driver_run *run, unsigned int number, struct source *source)
{
	if (run->kernel)
		return false;
	if (run->driver->is_superseded(run->state, number))
		driver_withdraw(source, "superseded", "other events of the driver tell the same");
	else if (source->state == SOURCE_SILENT)
		driver_withdraw(source, "not-in-trace", "the trace holds none of its events");
	return source->absent;
}
