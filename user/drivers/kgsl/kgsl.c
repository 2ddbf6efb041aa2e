// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kgsl, from the Adreno 3xx on. Its clock is read by the clock driver. */
#include "kgsl/kgsl.h"

#include <string.h>
#include <strings.h>

#include "drivers/common/common.h"
#include "kernel/kernel.h"
#include "kgsl/kgsl.skel.h"
#include "util/files.h"

/*
 * By bit. Releases have used 0x20 for "hung" too, and 0x100 for three things: a record cannot
 * tell them apart, but text can.
 */
static const char *const states[KGSL_STATES] = {
	"init",	   "active",	"nap",	"sleep",    "suspend", "aware", "dump",
	"slumber", "low-power", "hung", "deep_nap", "reset",   "minbw",
};

static bool parse_state(const char *text, size_t length, struct event *event)
{
	for (size_t bit = 0; bit < KGSL_STATES; bit++)
		if (!strcasecmp(event->string[0], states[bit]))
			event->value[0] = 1U << bit;
	return event->string[0][0];
}

static bool has_batch(const char *text, size_t length, struct event *event)
{
	return event_has(event, KGSL_CONTEXT) && event_has(event, KGSL_TIMESTAMP);
}

static bool parse_flags(const char *text, size_t length, struct event *event)
{
	if (memmem(text, length, "SYNC", 4))
		event->value[KGSL_FLAGS] = KGSL_FLAG_SYNC;
	return has_batch(text, length, event);
}

/*
 * A trace may lack a batch's earlier events. Its ticks still give the run. The task that submitted
 * it is only a guess at its owner: on old drivers it is often another.
 */
static void on_retired(struct model *m, void *context, const struct event *event)
{
	struct kgsl_state *state = context;
	struct kgsl_batch *batch = kgsl_find(m, event);

	if (state->recorded && !batch && kgsl_run_ns(event)) {
		kgsl_add(m, event, OWNER_UNKNOWN);
	} else if (batch && batch->submitter && !state->any_queued && kgsl_run_ns(event)) {
		batch->owner = owner_of(m, batch->submitter);
		engine_at(m, kgsl_engine(m, state))->flags = ENGINE_ESTIMATE;
	}
	kgsl_retired(m, state, event);
	engine_at(m, state->engine)->flags = 0;
}

// clang-format off
#define BATCH_FIELDS { "id", "ctx=" }, { "timestamp", " ts=" }
#define STATE_FIELDS { { "state" }, { NULL, "state=", FIELD_STRING } }
// clang-format on

static const struct event_def events[] = {
	[KGSL_QUEUED] = { "kgsl", "adreno_cmdbatch_queued", KGSL_JOBS,
			  .fields = { BATCH_FIELDS, { "flags" } }, kgsl_queued, parse_flags },
	[KGSL_SUBMITTED] = { "kgsl", "adreno_cmdbatch_submitted", KGSL_JOBS,
			     .fields = { BATCH_FIELDS,
					 { "inflight", " inflight=" },
					 { "ticks", "ticks=" } },
			     kgsl_submitted, has_batch },
	[KGSL_RETIRED] = { "kgsl", "adreno_cmdbatch_retired", KGSL_JOBS,
			   .fields = { BATCH_FIELDS,
				       { "inflight", " inflight=" },
				       { "start", " start=" },
				       { "retire", " retire=" },
				       { "active", " active=" } },
			   on_retired, has_batch },
	[KGSL_BATCH_FAULT] = { "kgsl", "adreno_cmdbatch_fault", KGSL_JOBS, true,
			       .fields = { BATCH_FIELDS }, kgsl_batch_fault, has_batch },
	[KGSL_STATE_ASKED] = { "kgsl", "kgsl_pwr_request_state", KGSL_POWER, true,
			       .fields = STATE_FIELDS, kgsl_state_asked, parse_state },
	[KGSL_STATE_SET] = { "kgsl", "kgsl_pwr_set_state", KGSL_POWER, .fields = STATE_FIELDS,
			     kgsl_state_set, parse_state },
	[KGSL_PAGE_FAULT] = { "kgsl", "kgsl_mmu_pagefault", KGSL_FAULTS,
			      .fields = { { "pt", " pt=" } }, kgsl_page_fault },
};

static const struct probe probes[] = {
	{ "retired", PROBE_RECORD, "adreno_cmdbatch_retired", KGSL_JOBS },
	{ "submitted", PROBE_RECORD, "adreno_cmdbatch_submitted", KGSL_JOBS },
	{ "queued", PROBE_RECORD, "adreno_cmdbatch_queued", KGSL_JOBS },
	{ "batch_fault", PROBE_RECORD, "adreno_cmdbatch_fault", KGSL_JOBS, true },
	{ "state_asked", PROBE_RECORD, "kgsl_pwr_request_state", KGSL_POWER, true },
	{ "state_set", PROBE_RECORD, "kgsl_pwr_set_state", KGSL_POWER },
	{ "page_fault", PROBE_RECORD, "kgsl_mmu_pagefault", KGSL_FAULTS },
};

static int visit_kgsl(void *kernel, const char *name)
{
	struct kernel_gpu *gpu =
		strncmp(name, "kgsl-3d", 7) ? NULL : kernel_add_gpu(kernel, "kgsl", name, "kgsl");

	if (gpu)
		files_read(gpu->model, sizeof(gpu->model), "/sys/class/kgsl/%s/gpu_model", name);
	return 0;
}

static void find_devices(struct kernel *kernel)
{
	files_each(visit_kgsl, kernel, "/sys/class/kgsl");
}

static void setup(struct driver_run *run)
{
	struct kgsl_state *state = run->state;

	driver_name_gpu(run, &state->gpu, "kgsl", "kgsl-3d0");
	state->recorded = !run->kernel;
	state->engine_name = driver_name(run->model, "3d");
	state->fatal_name = driver_name(run->model, "fatal");
	state->power.name = driver_name(run->model, "gpu");
	for (size_t bit = 0; bit < KGSL_STATES; bit++)
		state->state_names[bit] = driver_name(run->model, states[bit]);
}

static void forget(struct driver_run *run, u64 now_ns)
{
	struct kgsl_state *state = run->state;

	state->drained = false;
	kgsl_ring_clear(run->model, state);
	domain_forget(run->model, &state->power, now_ns);
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct kgsl_state *state = run->state;

	if (number == KGSL_JOBS && source->state == SOURCE_ACTIVE && state->retired_ns &&
	    !state->timed)
		source_explain_more(
			source, "no-ticks", "",
			"this driver does not time its batches, so run times are unknown, a wait ends at the ring, and busy time is an estimate");
	else if (number == KGSL_JOBS && state && state->recorded && state->timed &&
		 !state->any_queued)
		source_explain_more(
			source, "no-owners", "record kgsl/adreno_cmdbatch_queued too",
			"no waits, and owners are unknown or a guess: the trace does not say who queued a batch");
	else if (number == KGSL_FAULTS && source->state == SOURCE_SILENT && run->kernel)
		source_explain(source, "silent", "", "no page fault has happened");
}

static const struct source_def sources[KGSL_SOURCES] = {
	{ "kgsl.jobs" },
	{ "kgsl.power" },
	{ "kgsl.faults" },
};

static const struct probe_object objects[] = { { kgsl_bpf__elf_bytes, NULL, LIST(probes) } };

const struct driver kgsl_driver = {
	"kgsl",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct kgsl_state),
	.find_devices = find_devices,
	.setup = setup,
	.forget = forget,
	.keeps_pending = true,
	.explain = explain,
};
