// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase's ktrace events, for a job-manager driver whose gator events are compiled out. */
#include "ktrace/ktrace.h"

#include "drivers/common/common.h"
#include "drivers/ktrace/slots.h"
#include "drivers/kbase/devices.h"
#include "ktrace/ktrace.skel.h"

static void on_sysgraph(struct model *m, void *state, const struct event *event)
{
	ktrace_on_sysgraph(m, event->value[0], event->value[1], event->value[2]);
}

static void on_sysgraph_gpu(struct model *m, void *state, const struct event *event)
{
	ktrace_on_sysgraph_gpu(state, event->value[0], event->value[1], event->value[2]);
}

// clang-format off
#define CONTEXT_FIELDS { "kctx_tgid", "kctx=" }, { "kctx_id", "_" }
#define JOB_EVENT(number, name, is_optional) \
	[number] = { "mali", name, KTRACE_JOBS, is_optional, .tag = (number), \
		     .handle = (number) == KTRACE_RESET ? ktrace_reset : ktrace_job_event, \
		     .fields = { CONTEXT_FIELDS, { "jobslot", "jobslot=" }, { "info_val", "info=" } } }
#define POWER_EVENT(number, name, is_optional) \
	[number] = { "mali", name, KTRACE_POWER, is_optional, .tag = (number), \
		     .handle = ktrace_power_event, .fields = { [KTRACE_INFO] = { "info_val", "info=" } } }
// clang-format on

static const struct event_def events[] = {
	JOB_EVENT(KTRACE_SUBMIT, "mali_JM_SUBMIT", false),
	JOB_EVENT(KTRACE_DONE, "mali_JM_JOB_DONE", false),
	JOB_EVENT(KTRACE_EVICTED, "mali_JM_MARK_FOR_RETURN_TO_JS", true),
	JOB_EVENT(KTRACE_RESET, "mali_JM_BEGIN_RESET_WORKER", true),
	POWER_EVENT(KTRACE_SHADERS_ASKED_ON, "mali_PM_PWRON", true),
	POWER_EVENT(KTRACE_SHADERS_ASKED_OFF, "mali_PM_PWROFF", true),
	POWER_EVENT(KTRACE_SHADERS, "mali_PM_CORES_CHANGE_AVAILABLE", false),
	{ "mali", "sysgraph", KTRACE_JOBS, true, .handle = on_sysgraph,
	  .fields = { { "message", "msg=" },
		      { "proc_id", "proc_id=" },
		      { "atom_id", "param1=" } } },
	{ "mali", "sysgraph_gpu", KTRACE_JOBS, true, .handle = on_sysgraph_gpu,
	  .fields = { { "proc_id", "proc_id=" }, { "atom_id", "param1=" }, { "js", "param2=" } } },
};

static const struct probe probes[] = {
	{ "atom_named", PROBE_RAW, "sysgraph_gpu", KTRACE_JOBS, true },
	{ "job_submitted", PROBE_RECORD, "mali_JM_SUBMIT", KTRACE_JOBS },
	{ "job_done", PROBE_RECORD, "mali_JM_JOB_DONE", KTRACE_JOBS },
	{ "job_evicted", PROBE_RECORD, "mali_JM_MARK_FOR_RETURN_TO_JS", KTRACE_JOBS, true },
	{ "gpu_reset", PROBE_RECORD, "mali_JM_BEGIN_RESET_WORKER", KTRACE_JOBS, true },
	{ "atom_arrived", PROBE_RAW, "sysgraph", KTRACE_JOBS, true },
	{ "shaders_asked_on", PROBE_RECORD, "mali_PM_PWRON", KTRACE_POWER, true },
	{ "shaders_asked_off", PROBE_RECORD, "mali_PM_PWROFF", KTRACE_POWER, true },
	{ "shaders_changed", PROBE_RECORD, "mali_PM_CORES_CHANGE_AVAILABLE", KTRACE_POWER },
};

static bool present(const struct kernel *kernel)
{
	return kbase_has_event(kernel, "mali_JM_SUBMIT");
}

static void setup(struct driver_run *run)
{
	struct ktrace_state *state = run->state;

	slots_setup(run, &state->jobs);
	state->shaders.name = driver_name(run->model, "shader");
	state->on_name = driver_name(run->model, "on");
	state->off_name = driver_name(run->model, "off");
}

static void give_way(struct driver_run *run, unsigned int source, u64 now_ns)
{
	struct ktrace_state *state = run->state;

	if (source == KTRACE_JOBS)
		slots_clear(run->model, &state->jobs);
	else
		domain_forget(run->model, &state->shaders, now_ns);
}

static void forget(struct driver_run *run, u64 now_ns)
{
	give_way(run, KTRACE_JOBS, now_ns);
	give_way(run, KTRACE_POWER, now_ns);
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct ktrace_state *state = run->state;

	if (slots_explain_unused(run, source) || !state)
		return;
	if (source->state == SOURCE_SILENT)
		source_explain(
			source, "silent",
			"start some GPU work; up to r24, also build with CONFIG_MALI_MIDGARD_ENABLE_TRACE",
			"its events exist, but none has fired");
	else if (source->state == SOURCE_ACTIVE && number == KTRACE_JOBS && !state->has_waits)
		source_explain_more(source, "no-sysgraph",
				    "they need kbase r25 or later, with its sysgraph events on",
				    "no waits or latencies: no job was seen to arrive");
}

static const struct source_def sources[KTRACE_SOURCES] = {
	{ "ktrace.jobs", SYSTEM_TRACE_OPTION, .rank = RANK_KTRACE_JOBS, .outright = true },
	{ "ktrace.power", SYSTEM_TRACE_OPTION, .rank = RANK_KTRACE_POWER, .outright = true },
};

static const struct probe_object objects[] = { { ktrace_bpf__elf_bytes, NULL, LIST(probes) } };

const struct driver ktrace_driver = {
	"ktrace",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct ktrace_state),
	.present = present,
	.setup = setup,
	.forget = forget,
	.give_way = give_way,
	.explain = explain,
};
