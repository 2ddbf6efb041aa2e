// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The whole GPU's busy time as its governor sees it: an estimate, for want of job events. */
#include "load/load.h"

#include <string.h>
#include <sys/param.h>

#include "drivers/common/common.h"
#include "drivers/common/devices.h"
#include "load/load.skel.h"

static void on_devfreq(struct model *m, void *context, const struct event *event)
{
	struct load_state *state = context;

	devices_meet(&state->devices, m, event->string[0]);
	load_on_devfreq(m, state, event);
}

/* Busy and elapsed microseconds, which count only while the GPU is awake. */
static void on_kgsl(struct model *m, void *state, const struct event *event)
{
	u64 busy_us = (u32)event->value[0], elapsed_us = (u32)event->value[1];
	u64 watched_ns = side_now(m) - side_store(m)->start_ns;

	if (elapsed_us)
		load_count(m, state, gpu_number(m, driver_name(m, "kgsl-3d0")), RANK_VENDOR_LOAD,
			   MIN(elapsed_us * NS_PER_US, watched_ns), busy_us, elapsed_us);
}

static const struct event_def events[] = {
	[LOAD_DEVFREQ] = { "devfreq", "devfreq_monitor", .optional = true, .handle = on_devfreq,
			   .fields = { { "dev_name", "dev_name=", FIELD_STRING },
				       { "polling_ms", "polling_ms=" },
				       { NULL, "load=" },
				       { "busy_time" },
				       { "total_time" } } },
	[LOAD_GED] = { "ged", "GPU_DVFS__Loading", .optional = true, .handle = load_on_ged,
		       .fields = { { "active", "active=" } } },
	[LOAD_KGSL] = { "kgsl", "kgsl_gpubusy", .optional = true, .handle = on_kgsl,
			.wanted = driver_only_in_traces,
			.fields = { { "busy", " busy=" }, { "elapsed", "elapsed=" } } },
};

static const struct probe probes[] = {
	{ "devfreq_load", PROBE_RECORD, "devfreq_monitor", .optional = true },
	{ "ged_load", PROBE_RECORD, "GPU_DVFS__Loading", .optional = true },
};

/* The others' events always time their jobs. */
static bool may_need_it(const struct kernel *kernel, const struct kernel_gpu *gpu)
{
	if (!strcmp(gpu->driver, "kbase"))
		return gpu->csf || !kernel_has_event(kernel, "mali", "mali_job_slots_event");
	return !strcmp(gpu->driver, "panthor");
}

static bool present(const struct kernel *kernel)
{
	for (const struct kernel_gpu *gpu = kernel->gpus; gpu < kernel->gpus + kernel->gpu_count;
	     gpu++)
		if (gpu->devfreq[0] && may_need_it(kernel, gpu))
			return true;
	return false;
}

static void setup(struct driver_run *run)
{
	struct load_state *state = run->state;

	state->devices.recorded = !run->kernel;
	for (unsigned int i = 0; run->kernel && i < run->kernel->gpu_count; i++)
		devices_add_devfreq(&state->devices, run->model, &run->kernel->gpus[i]);
}

static void forget(struct driver_run *run, u64 now_ns)
{
	struct load_state *state = run->state;

	memset(state->polled_ns, 0, sizeof(state->polled_ns));
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	if (source->state == SOURCE_ACTIVE)
		source_explain_more(source, "load-only", "",
				    "busy time is the governor's estimate, for the whole GPU");
	else if (!run->kernel)
		driver_withdraw(source, "not-in-trace", "the trace holds none of its events");
}

static const struct source_def sources[] = {
	{ "gpu.load", "PM_DEVFREQ", .rank = RANK_VENDOR_LOAD },
};
static const struct probe_object objects[] = { { load_bpf__elf_bytes, NULL, LIST(probes) } };

const struct driver load_driver = {
	"load",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct load_state),
	.present = present,
	.setup = setup,
	.forget = forget,
	.explain = explain,
};
