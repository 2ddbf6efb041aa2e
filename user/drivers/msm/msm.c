// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* msm, the mainline driver for Adreno. */
#include <fnmatch.h>
#include <stdio.h>

#include "drivers/common/devices.h"
#include "msm/msm.h"
#include "msm/msm.skel.h"
#include "util/files.h"

static void on_submit(struct model *m, void *state, const struct event *event)
{
	msm_on_submit(m, state, event);
}

static void on_flush(struct model *m, void *state, const struct event *event)
{
	msm_on_flush(m, state, event);
}

static void on_retired(struct model *m, void *state, const struct event *event)
{
	msm_on_retired(m, state, event);
}

static void on_power(struct model *m, void *state, const struct event *event)
{
	msm_on_power(m, state, event->tag);
}

/* The tag is the last field that a line must have. */
static bool is_whole(const char *text, size_t length, struct event *event)
{
	return event->present == (2U << event->tag) - 1;
}

/* clang-format off */
#define SUBMIT { "id", "id=" }, { "pid", "pid=" }, { "ringid", "ring=" }

static const struct event_def events[] = {
	[MSM_SUBMIT] = { "drm_msm_gpu", "msm_gpu_submit", .tag = SUBMIT_RING,
		.fields = { SUBMIT }, .handle = on_submit, .parse_text = is_whole },
	[MSM_FLUSH] = { "drm_msm_gpu", "msm_gpu_submit_flush", .tag = SUBMIT_TICKS,
		.fields = { SUBMIT, { "ticks", "ticks=" } },
		.handle = on_flush, .parse_text = is_whole },
	[MSM_RETIRED] = { "drm_msm_gpu", "msm_gpu_submit_retired", .tag = SUBMIT_START_TICKS,
		.fields = { SUBMIT, { "elapsed", "elapsed=" }, { "start_ticks", "start=" } },
		.handle = on_retired, .parse_text = is_whole },
	[MSM_RESUME] = { "drm_msm_gpu", "msm_gpu_resume", MSM_SOURCE_POWER, .tag = true,
		.handle = on_power },
	[MSM_SUSPEND] = { "drm_msm_gpu", "msm_gpu_suspend", MSM_SOURCE_POWER, .tag = false,
		.handle = on_power },
};
/* clang-format on */

static const struct probe probes[] = {
	{ "retired", PROBE_RECORD, "msm_gpu_submit_retired" },
	{ "flush", PROBE_RECORD, "msm_gpu_submit_flush" },
	{ "submit", PROBE_RECORD, "msm_gpu_submit" },
	{ "resume", PROBE_RAW, "msm_gpu_resume", MSM_SOURCE_POWER },
	{ "suspend", PROBE_RAW, "msm_gpu_suspend", MSM_SOURCE_POWER },
};

static const struct probe_object objects[] = { { msm_bpf__elf_bytes, NULL, LIST(probes) } };
static const struct source_def sources[] = {
	[MSM_SOURCE_JOBS] = { "msm.jobs", "DRM_MSM" },
	[MSM_SOURCE_POWER] = { "msm.power", "DRM_MSM", .auxiliary = true },
};

static int visit_adreno(void *gpu, const char *name)
{
	char device[PATH_MAX];

	snprintf(device, sizeof(device), "/sys/bus/platform/drivers/adreno/%s", name);
	return kernel_find_devfreq(gpu, device);
}

/* The card belongs to the display controller. The GPU is a device apart. */
static void visit_card(struct kernel *kernel, const char *card, const char *driver)
{
	struct kernel_gpu *gpu = NULL;

	if (!fnmatch("@(msm|msm_dpu|msm_mdp|mdp4|adreno)", driver, FNM_EXTMATCH))
		gpu = kernel_add_gpu(kernel, "drm", card, "msm");
	if (gpu && !gpu->devfreq[0])
		files_each(visit_adreno, gpu, "/sys/bus/platform/drivers/adreno");
}

static void msm_find_devices(struct kernel *kernel)
{
	devices_each_card(kernel, visit_card);
}

static void msm_setup(struct driver_run *run)
{
	const struct kernel_gpu *gpu = run->kernel ? kernel_find_gpu(run->kernel, "msm") : NULL;
	struct msm_state *state = run->state;
	struct model *m = run->model;

	state->gpu = gpu ? devices_gpu_number(m, gpu) : GPU_DEFAULT;
	for (unsigned int i = 0; i < MSM_RINGS; i++) {
		char name[NAME_SIZE];

		snprintf(name, sizeof(name), "ring%u", i);
		state->ring_names[i] = driver_name(m, name);
	}
	state->power.name = driver_name(m, "core");
	state->off_name = driver_name(m, "off");
	state->on_name = driver_name(m, "on");
}

static void msm_forget(struct driver_run *run, u64 now_ns)
{
	struct msm_state *state = run->state;

	for (unsigned int i = 0; i < MSM_RINGS; i++)
		ring_forget(run->model, &state->rings[i], state->engines[i]);
	domain_forget(run->model, &state->power, now_ns);
}

const struct driver msm_driver = {
	"msm",
	LIST(sources),
	LIST(events),
	LIST(objects),
	.state_size = sizeof(struct msm_state),
	.find_devices = msm_find_devices,
	.setup = msm_setup,
	.forget = msm_forget,
};
