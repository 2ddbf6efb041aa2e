// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/common/devices.h"

#include <fnmatch.h>
#include <string.h>

#include "model/places.h"
#include "util/files.h"

struct card_search {
	struct kernel *kernel;
	devices_card_fn *visit;
};

static int visit_drm(void *context, const char *name)
{
	const struct card_search *search = context;
	char driver[NAME_SIZE];

	for (unsigned int i = 0; i < search->kernel->gpu_count; i++)
		if (!strcmp(search->kernel->gpus[i].name, name))
			return 0;
	if (!fnmatch("card+([0-9])", name, FNM_EXTMATCH) &&
	    files_match("renderD*", "/sys/class/drm/%s/device/drm", name) &&
	    !files_link_name(driver, sizeof(driver), "/sys/class/drm/%s/device/driver", name))
		/* Its card hangs off the bus's device, and not its own. */
		search->visit(search->kernel, name,
			      strncmp(driver, "virtio-", 7) ? driver : "virtio_gpu");
	return 0;
}

void devices_each_card(struct kernel *kernel, devices_card_fn *visit)
{
	files_each(visit_drm, &(struct card_search){ kernel, visit }, "/sys/class/drm");
}

u32 devices_gpu_number(struct model *m, const struct kernel_gpu *gpu)
{
	return gpu_number(m, driver_name(m, gpu->name));
}

bool devices_gpu_is_drm(const struct kernel_gpu *gpu)
{
	return !strncmp(gpu->name, "card", 4) || !strncmp(gpu->name, "renderD", 7);
}

u32 devices_add(struct devices *devices, const char *name, u32 gpu)
{
	_Alignas(8) char padded[EVENT_STRING_SIZE] = { 0 };
	u32 place;

	memcpy(padded, name, strnlen(name, sizeof(padded) - 1));
	place = device_find(devices, padded);
	if (place != DEVICE_NONE || devices->count >= MAX_GPUS)
		return place;
	place = devices->count++;
	devices->gpus[place] = gpu;
	__atomic_thread_fence(__ATOMIC_RELEASE);
	devices->name_hashes[place] = string_hash(padded);
	return place;
}

u32 devices_add_devfreq(struct devices *devices, struct model *m, const struct kernel_gpu *gpu)
{
	return devices_add(devices, gpu->devfreq[0] ? gpu->devfreq : gpu->device_name,
			   devices_gpu_number(m, gpu));
}

void devices_survey(struct devices *devices, const struct driver_run *run)
{
	devices->recorded = !run->kernel;
	for (unsigned int i = 0; run->kernel && i < run->kernel->gpu_count; i++) {
		const struct kernel_gpu *gpu = &run->kernel->gpus[i];

		devices_add(devices, gpu->device_name, devices_gpu_number(run->model, gpu));
	}
}

/*
 * A device-tree device is ADDRESS.NODE, or PARENT:NODE if it has no address. The node must be the
 * GPU itself: soc:qcom,gpubw and soc:qcom,kgsl-busmon scale its bus.
 */
static bool names_gpu(const char *name)
{
	static const char *const nodes[] = { "gpu",	    "mali",	   "kgsl-3d",
					     "gpu-panthor", "mali-utgard", "midgard",
					     "bifrost",	    "valhall",	   "gpufreq" };
	const char *node = name;

	for (const char *at = name; *at; at++)
		if (strchr(".:,", *at) && !strchr("0123456789", at[1]))
			node = at + 1;
	for (size_t i = 0; i < ARRAY_SIZE(nodes); i++) {
		size_t length = strlen(nodes[i]);

		if (!strncmp(node, nodes[i], length) &&
		    !node[length + strspn(node + length, "0123456789.")])
			return true;
	}
	return false;
}

void devices_meet(struct devices *devices, struct model *m, const char name[EVENT_STRING_SIZE])
{
	u32 number, gpu;

	if (!devices->recorded || device_find(devices, name) != DEVICE_NONE || !names_gpu(name))
		return;
	/* The first is the GPU whose jobs the trace holds, whatever its driver calls it. */
	number = name_number(m, name);
	gpu = side_find(m, entry_key(TABLE_GPUS, number));
	devices_add(devices, name, gpu || !devices->count ? gpu : gpu_number(m, number));
}
