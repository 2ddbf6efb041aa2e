// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase's ktrace events, for a job-manager driver whose gator events are compiled out. */
#include "ktrace/ktrace.h"

#include "drivers/common/common.h"
#include "drivers/ktrace/slots.h"
#include "kernel/kernel.h"
#include "ktrace/ktrace.skel.h"

static void yield_jobs(struct model *m, void *opaque_state, const struct event *event)
{
	struct ktrace_state *state = opaque_state;

	slots_yield(m, &state->jobs);
}

static void yield_power(struct model *m, void *opaque_state, const struct event *event)
{
	struct ktrace_state *state = opaque_state;

	domain_forget(m, &state->shaders, side_now(m));
	state->power_superseded = true;
}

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
	/* Only a trace can bring these. */
	{ "mali", "mali_job_slots_event", KTRACE_JOBS, true, .handle = yield_jobs },
	{ "mali_systrace", SAMSUNG_START, KTRACE_JOBS, true, .handle = yield_jobs },
	{ "mali", "mali_pm_status", KTRACE_POWER, true, .handle = yield_power },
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
	return kernel_has_event(kernel, "mali", "mali_JM_SUBMIT") && !has_gator_jobs(kernel) &&
	       !has_samsung_jobs(kernel);
}

static void setup(struct driver_run *run)
{
	struct ktrace_state *state = run->state;

	slots_setup(run, &state->jobs);
	state->shaders.name = driver_name(run->model, "shader");
	state->on_name = driver_name(run->model, "on");
	state->off_name = driver_name(run->model, "off");
}

static void forget(struct driver_run *run, u64 now_ns)
{
	struct ktrace_state *state = run->state;

	slots_clear(run->model, &state->jobs);
	domain_forget(run->model, &state->shaders, now_ns);
}

static bool is_superseded(const void *opaque_state, unsigned int source)
{
	const struct ktrace_state *state = opaque_state;

	return source == KTRACE_JOBS ? state->jobs.standing == STANDING_SUPERSEDED :
				       state->power_superseded;
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct ktrace_state *state = run->state;

	if (slots_explain_unused(run, number, source) || !state)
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
	{ "ktrace.jobs", SYSTEM_TRACE_OPTION },
	{ "ktrace.power", SYSTEM_TRACE_OPTION },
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
	.is_superseded = is_superseded,
	.explain = explain,
};
