// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Mali counters that arrive as trace events, from Utgard, early Midgard and Exynos kernels. */
#include "counters/counters.h"

#include <string.h>

#include "counters/counters.skel.h"
#include "drivers/driver.h"
#include "kernel/kernel.h"

static void named_counted(struct model *m, void *state, const struct event *event)
{
	counters_add(m, state, METRIC_HARDWARE_COUNTER,
		     driver_name(m, event->string[EVENT_STRINGS - 1]), (s64)event->value[0]);
}

/* Few releases fill this record's value, and nothing in it tells which. */
static void numbered_counted(struct model *m, void *state, const struct event *event)
{
	s64 count = event->tag == 'h' ? (u32)event->value[1] : (s64)event->value[1];

	if (count)
		counters_add_numbered(m, state, METRIC_HARDWARE_COUNTER | METRIC_ESTIMATE,
				      (char)event->tag, event->value[0], count);
}

static void utilisation_sampled(struct model *m, void *state, const struct event *event)
{
	counters_add_utilisation(m, state, (s32)event->value[0], (s32)event->value[1],
				 (s32)event->value[2]);
}

// clang-format off
#define NUMBERED_EVENT(name, kind) \
	{ "mali", name, 0, true, .tag = (kind), \
	  .fields = { { "counter_id|event_id", "event " }, { "value", "= " } }, numbered_counted }
// clang-format on

static const struct event_def events[] = {
	NUMBERED_EVENT("mali_hw_counter", 'h'),
	NUMBERED_EVENT("mali_sw_counter", 's'),
	{ "mali_power", "mali_utilization_stats", 0, true,
	  .fields = { { "util", "util=" },
		      { "norm_util", "norm_util=" },
		      { "norm_freq", "norm_freq=" } },
	  utilisation_sampled },
	{ "mali_hwc", "mali_hwc_*", 0, true, .fields = { { "val", "val=" } }, named_counted },
};

/* The kernels that have mali_hwc_* are older than BPF, so those are left to the other feeds. */
static const struct probe probes[] = {
	{ "hardware_counted", PROBE_RAW, "mali_hw_counter", 0, true },
	{ "software_counted", PROBE_RAW, "mali_sw_counter", 0, true },
	{ "utilisation_sampled", PROBE_RAW, "mali_utilization_stats", 0, true },
};

static void setup(struct driver_run *run)
{
	static const char *const names[UTILISATION_COUNTERS] = { "util", "norm_util", "norm_freq",
								 "util_samples" };
	struct counters_state *state = run->state;

	for (size_t i = 0; i < UTILISATION_COUNTERS; i++)
		state->utilisation_names[i] = driver_name(run->model, names[i]);
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct kernel *kernel = run->kernel;
	bool by_bpf = !strcmp(run->feed, "bpf");

	if (!kernel)
		return;
	if (source->absent &&
	    (kernel_find_gpu(kernel, "kbase") || kernel_find_gpu(kernel, "panfrost")))
		source_explain(source, "no-counters", "--counters reads them from the driver",
			       "this GPU's driver sends no counters as trace events");
	else if (source->absent && kernel->gpu_count)
		source_explain(source, "no-counters", "read them with the GPU vendor's profiler",
			       "this GPU's driver sends no counters as trace events");
	if (by_bpf && !source->absent && kernel_has_event(kernel, "mali_hwc", "mali_hwc_*"))
		source_explain_more(source, "needs-tracefs", "use --feed tracefs",
				    "the BPF feed does not read mali_hwc_*");
	if (!by_bpf && !source->absent && kernel_has_event(kernel, "mali", "mali_hw_counter"))
		source_explain_more(source, "needs-bpf", "use the BPF feed",
				    "most drivers give mali_hw_counter's value to BPF alone");
}

static const struct source_def sources[] = { { "mali.counters" } };
static const struct probe_object objects[] = { { counters_bpf__elf_bytes, NULL, LIST(probes) } };

const struct driver counters_driver = {
	"counters",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct counters_state),
	.setup = setup,
	.explain = explain,
};
