// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase's jobs from Android's gpu_sched_switch, which names the context that a job slot turns to. */
#include <fnmatch.h>

#include "drivers/common/common.h"
#include "drivers/ktrace/slots.h"
#include "ktrace/slots.h"
#include "model/pending.h"

#define SLOT_PREFIX "job_slot_"

struct slot_switch {
	struct source_health health;
	struct job_slots jobs;
};

/* It fires in the task that submits, and so ties a context to its process. */
static void on_enqueue(struct model *m, void *state, const struct event *event)
{
	u32 *pid = pending_put(m, event->value[0], 0);

	if (pid)
		*pid = event_pid(event);
}

/* Context 0 is idleness. Other makers' drivers use other names, and tell of a switch long after. */
static void on_switch(struct model *m, void *context, const struct event *event)
{
	struct slot_switch *state = context;
	const char *name = event->string[0];
	const u32 *pid = pending_find(m, event->value[1], 0);
	struct job_slot *slot;
	struct slot_job ended;

	if (fnmatch(SLOT_PREFIX "[0-9]", name, 0))
		return;
	slot = slots_enter(m, &state->jobs, &state->health, name[sizeof(SLOT_PREFIX) - 1] - '0');
	if (slot && slot->depth)
		slot_end(m, slot, &state->health, slot->head.identity, JOB_DONE, &ended);
	if (slot && event->value[1])
		slot_submit(m, slot, &state->health, pid ? *pid : 0, event->value[1]);
}

static bool has_context(const char *text, size_t length, struct event *event)
{
	return event_has(event, 1);
}

// clang-format off
static const struct event_def events[] = {
	{ "gpu", "gpu_sched_switch", .handle = on_switch, .parse_text = has_context,
	  .fields = { { "gpu_name", "gpu_name=", FIELD_STRING }, { "next_ctx_id", "next_ctx_id=" } },
	  .wanted = driver_only_in_traces },
	{ "gpu", "gpu_job_enqueue", .optional = true, .handle = on_enqueue,
	  .fields = { { "ctx_id", "ctx_id=" } }, .wanted = driver_only_in_traces },
};
// clang-format on

static void setup(struct driver_run *run)
{
	struct slot_switch *state = run->state;

	slots_setup(run, &state->jobs);
}

static void forget(struct driver_run *run, u64 now_ns)
{
	struct slot_switch *state = run->state;

	slots_clear(run->model, &state->jobs);
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	if (run->kernel)
		driver_withdraw(source, "no-driver", "it is read only from traces");
	else if (!slots_explain_unused(run, source) && source->state == SOURCE_ACTIVE)
		source_explain(
			source, "runs-only", "",
			"no waits, pre-emptions or failures: gpu_sched_switch tells of runs alone");
}

static const struct source_def sources[] = { { "switch.jobs", .rank = RANK_SWITCH_JOBS,
					       .outright = true } };

const struct driver slot_switch_driver = {
	"switch",
	LIST(sources),
	LIST(events),
	.state_size = sizeof(struct slot_switch),
	.present = driver_only_in_traces,
	.setup = setup,
	.forget = forget,
	.keeps_pending = true,
	.explain = explain,
};
