// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A job-manager kbase that was built with no tracing option, as MediaTek's are. */
#include "sysgraph/sysgraph.h"

#include <string.h>

#include "drivers/kbase/devices.h"
#include "drivers/ktrace/slots.h"
#include "sysgraph/sysgraph.skel.h"

static void on_atom(struct model *m, void *state, const struct event *event)
{
	sysgraph_on_atom(m, state, event->value[0], event->value[1], event->value[2],
			 event_pid(event));
}

static void on_slot(struct model *m, void *state, const struct event *event)
{
	sysgraph_on_slot(m, state, event->value[0], event->value[1], event->value[2],
			 event->value[3]);
}

static const struct event_def events[] = {
	{ "mali", "sysgraph", .handle = on_atom, .fields = { SYSGRAPH_FIELDS } },
	{ "mali", "sysgraph_gpu", .handle = on_slot,
	  .fields = { SYSGRAPH_FIELDS, { "js", "param2=" } } },
};

static const struct probe probes[] = {
	{ "on_atom", PROBE_RAW, "sysgraph" },
	{ "on_slot", PROBE_RAW, "sysgraph_gpu" },
};

static bool present(const struct kernel *kernel)
{
	return kbase_has_event(kernel, "sysgraph_gpu") && !kbase_find_csf(kernel);
}

static void setup(struct driver_run *run)
{
	struct sysgraph_state *state = run->state;

	slots_setup(run, &state->jobs);
	for (size_t i = 0; i < JOB_SLOTS; i++)
		state->jobs.slots[i].flags = ENGINE_ESTIMATE;
}

static void forget(struct driver_run *run, u64 now_ns)
{
	struct sysgraph_state *state = run->state;

	slots_clear(run->model, &state->jobs);
	memset(state->idle_ns, 0, sizeof(state->idle_ns));
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	if (!slots_explain_unused(run, source) && source->state == SOURCE_ACTIVE)
		source_explain(
			source, "sysgraph-only", "build the driver with CONFIG_MALI_GATOR_SUPPORT",
			"runs are estimates, and failures unknown: only the ends of finished jobs are told");
}

static const struct source_def sources[] = {
	{ "sysgraph.jobs", .rank = RANK_SYSGRAPH_JOBS, .outright = true },
};
static const struct probe_object objects[] = { { sysgraph_bpf__elf_bytes, NULL, LIST(probes) } };

const struct driver sysgraph_driver = {
	"sysgraph",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct sysgraph_state),
	.present = present,
	.setup = setup,
	.forget = forget,
	.explain = explain,
};
