// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/ktrace/slots.h"

#include "drivers/common/common.h"
#include "ktrace/slots.h"

void slots_setup(const struct driver_run *run, struct job_slots *slots)
{
	static const char *const engines[JOB_SLOTS] = { "fragment", "vertex-compute",
							"compute-only" };

	driver_name_gpu(run, &slots->gpu, "kbase", "mali0");
	for (size_t i = 0; i < JOB_SLOTS; i++)
		slots->slots[i].engine_name = driver_name(run->model, engines[i]);
}

bool slots_explain_unused(const struct driver_run *run, struct source *source)
{
	if (!run->kernel && source->state == SOURCE_SILENT)
		driver_withdraw(source, "not-in-trace", "the trace holds none of its events");
	return source->absent;
}
