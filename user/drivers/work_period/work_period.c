// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpu_work_period, from kbase r44 on and from kgsl. */
#include "work_period/work_period.h"

#include <stdio.h>
#include <string.h>

#include "drivers/common/common.h"
#include "drivers/kbase/devices.h"
#include "work_period/work_period.skel.h"

static void period_reported(struct model *m, void *state, const struct event *event)
{
	const u64 *value = event->value;

	work_period_report(m, state, value[0], value[1], value[2], value[3], value[4]);
}

/* A line that was cut short would read as a period with no work. */
static bool is_whole(const char *text, size_t length, struct event *event)
{
	return event_has(event, 4);
}

static const struct event_def events[] = {
	{ "power", "gpu_work_period", .handle = period_reported, .parse_text = is_whole,
	  .fields = { { "gpu_id", "gpu_id=" },
		      { "uid", "uid=" },
		      { "start_time_ns", "start_time_ns=" },
		      { "end_time_ns", "end_time_ns=" },
		      { "total_active_duration_ns", "duration_ns=" } } },
};

/* On CSF its absence is worth telling. */
static bool present(const struct kernel *kernel)
{
	/* The event may be that of a kbase that has no GPU. */
	if (kbase_is_idle(kernel) && kernel_has_event(kernel, "mali", "sysgraph"))
		return false;
	return kbase_find_csf(kernel) || kernel_has_event(kernel, "power", "gpu_work_period");
}

static void setup(struct driver_run *run)
{
	struct work_period_state *state = run->state;
	const struct kernel *kernel = run->kernel;
	char name[NAME_SIZE];

	for (unsigned int id = 0; id < MAX_GPUS; id++) {
		snprintf(name, sizeof(name), "mali%u", id);
		state->gpu_names[id] = driver_name(run->model, name);
	}
	for (unsigned int i = 0; kernel && i < kernel->gpu_count; i++)
		if (!strcmp(kernel->gpus[i].driver, "kbase"))
			gpu_number(run->model, driver_name(run->model, kernel->gpus[i].name));
}

static const struct source_def sources[] = {
	{ "android.work", WORK_PERIOD_OPTION ", from kbase r44 on" },
};

static const struct probe probes[] = { { "period_reported", PROBE_RAW, "gpu_work_period" } };
static const struct probe_object objects[] = { { work_period_bpf__elf_bytes, NULL, LIST(probes) } };

const struct driver work_period_driver = {
	"android",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct work_period_state),
	.present = present,
	.setup = setup,
};
