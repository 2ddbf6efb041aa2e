// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Small things that several drivers do alike. */
#include "drivers/common/common.h"

#include "kernel/kernel.h"

void driver_name_gpu(const struct driver_run *run, struct lone_gpu *gpu, const char *driver,
		     const char *usual)
{
	const struct kernel_gpu *found = run->kernel ? kernel_find_gpu(run->kernel, driver) : NULL;

	gpu->name = driver_name(run->model, found ? found->name : usual);
}

void driver_withdraw(struct source *source, const char *code, const char *why)
{
	source->state = SOURCE_MISSING;
	source->absent = true;
	source->feed[0] = '\0';
	source_explain(source, code, "", "%s", why);
}

bool driver_only_in_traces(const struct kernel *kernel)
{
	return false;
}
