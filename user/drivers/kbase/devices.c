// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/kbase/devices.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "util/files.h"

/* "Mali-G610 4 cores r0p0 0xA867". The architecture is the id's top digit, and CSF starts at 10. */
bool kbase_is_csf(const char *gpuinfo)
{
	const char *hex = strstr(gpuinfo, " 0x");
	unsigned long id = hex ? strtoul(hex + 1, NULL, 16) : 0;

	return (id > 0xffff ? id >> 24 : id >> 12) >= 10;
}

/* Utgard's device has no number, and no gpuinfo. */
static int visit_misc(void *kernel, const char *name)
{
	struct kernel_gpu *gpu = NULL;

	if (!fnmatch("mali+([0-9])", name, FNM_EXTMATCH) ||
	    (!strcmp(name, "mali") && files_exist("/sys/class/misc/mali/device/gpuinfo")))
		gpu = kernel_add_gpu(kernel, "misc", name, "kbase");
	if (gpu && files_read(gpu->model, sizeof(gpu->model), "%s/gpuinfo", gpu->device) > 0)
		gpu->csf = kbase_is_csf(gpu->model);
	return 0;
}

void kbase_find_devices(struct kernel *kernel)
{
	files_each(visit_misc, kernel, "/sys/class/misc");
}

const struct kernel_gpu *kbase_find_csf(const struct kernel *kernel)
{
	for (unsigned int i = 0; kernel && i < kernel->gpu_count; i++)
		if (kernel->gpus[i].csf)
			return &kernel->gpus[i];
	return NULL;
}

bool kbase_is_idle(const struct kernel *kernel)
{
	return kernel->gpu_count && !kernel_find_gpu(kernel, "kbase");
}

bool kbase_has_event(const struct kernel *kernel, const char *name)
{
	return !kbase_is_idle(kernel) && kernel_has_event(kernel, "mali", name);
}
