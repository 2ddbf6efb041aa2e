// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase on CSF GPUs (G310, G510, G610, G710 and later): groups in firmware slots, and power. */
#include "csf/csf.h"

#include <string.h>

#include "csf/contexts.skel.h"
#include "csf/csf.skel.h"
#include "drivers/common/common.h"
#include "drivers/csf/activity.h"
#include "drivers/kbase/devices.h"

// clang-format off
#define GROUP_EVENT(number, name, handler) EVENT_OF(CSF_GROUPS, number, name, handler)
#define EVENT_OF(source, number, name, handler) \
	[number] = { "mali", name, source, (number) != CSF_SLOT_STOPPED, .tag = (number), \
		     .handle = (handler), \
		     .fields = { { "kctx_tgid", "kctx=" }, { "kctx_id", "_" }, \
				 { "group_handle", "group=" }, { "csg_nr", "slot=" } } }
#define POWER_EVENT(number, name) \
	[number] = { "mali", name, CSF_POWER, true, .tag = (number), .handle = csf_power_event }
// clang-format on

static const struct event_def events[] = {
	GROUP_EVENT(CSF_SLOT_RUNNING, "mali_CSG_SLOT_RUNNING", csf_slot_event),
	GROUP_EVENT(CSF_SLOT_STARTED, "mali_CSG_SLOT_STARTED", csf_slot_event),
	GROUP_EVENT(CSF_SLOT_STOPPED, "mali_CSG_SLOT_STOPPED", csf_slot_event),
	[CSF_SLOT_CLEANED] = { "mali", "mali_CSG_SLOT_CLEANED", CSF_GROUPS, true,
			       .fields = { [CSF_SLOT] = { "info_val", "info=" } },
			       .handle = csf_cleaned },
	GROUP_EVENT(CSF_KICKED, "mali_GROUP_SCHEDULE", csf_group_event),
	GROUP_EVENT(CSF_MADE_RUNNABLE, "mali_GROUP_RUNNABLE_INSERT", csf_group_event),
	GROUP_EVENT(CSF_MADE_RUNNABLE_R36, "mali_GROUP_INSERT_RUNNABLE", csf_group_event),
	GROUP_EVENT(CSF_SUSPENDED, "mali_CSF_GROUP_SUSPENDED", csf_group_event),
	GROUP_EVENT(CSF_STILL_RUNNABLE, "mali_CSF_GROUP_RUNNABLE", csf_group_event),
	GROUP_EVENT(CSF_DESCHEDULED, "mali_GROUP_DESCHEDULE", csf_group_event),
	GROUP_EVENT(CSF_QUEUE_FAULT, "mali_CSI_INTERRUPT_FAULT", csf_failure),
	GROUP_EVENT(CSF_QUEUE_FAULT_R36, "mali_CSI_FAULT_INTERRUPT", csf_failure),
	GROUP_EVENT(CSF_TIMEOUT, "mali_CSG_INTERRUPT_PROGRESS_TIMER_EVENT", csf_failure),
	GROUP_EVENT(CSF_TIMEOUT_R36, "mali_CSG_PROGRESS_TIMER_INTERRUPT", csf_failure),
	GROUP_EVENT(CSF_EVICTED, "mali_CSF_GROUP_FAULT_EVICTED", csf_failure),
	[CSF_RESET] = { "mali", "mali_SCHEDULER_RESET_START", CSF_GROUPS, true,
			.handle = csf_reset },
	EVENT_OF(CSF_IDLENESS, CSF_IDLE_SET, "mali_CSG_SLOT_IDLE_SET", csf_idle_event),
	EVENT_OF(CSF_IDLENESS, CSF_IDLE_CLEAR, "mali_CSG_SLOT_IDLE_CLEAR", csf_idle_event),
	POWER_EVENT(CSF_GPU_ON, "mali_PM_GPU_ON"),
	POWER_EVENT(CSF_GPU_OFF, "mali_PM_GPU_OFF"),
	POWER_EVENT(CSF_MCU_BOOTING, "mali_PM_MCU_PEND_ON_RELOAD"),
	POWER_EVENT(CSF_MCU_ON, "mali_PM_MCU_ON"),
	POWER_EVENT(CSF_MCU_HALTING, "mali_PM_MCU_ON_HALT"),
	POWER_EVENT(CSF_MCU_OFF, "mali_PM_MCU_OFF"),
	POWER_EVENT(CSF_MCU_FALLING_ASLEEP, "mali_PM_MCU_ON_SLEEP_INITIATE"),
	POWER_EVENT(CSF_MCU_ASLEEP, "mali_PM_MCU_IN_SLEEP"),
};

static const struct probe probes[] = {
	{ "slot_stopped", PROBE_RECORD, "mali_CSG_SLOT_STOPPED", CSF_GROUPS },
	{ "slot_cleaned", PROBE_RECORD, "mali_CSG_SLOT_CLEANED", CSF_GROUPS, true },
	{ "slot_running", PROBE_RECORD, "mali_CSG_SLOT_RUNNING", CSF_GROUPS, true },
	{ "slot_started", PROBE_RECORD, "mali_CSG_SLOT_STARTED", CSF_GROUPS, true },
	{ "descheduled", PROBE_RECORD, "mali_GROUP_DESCHEDULE", CSF_GROUPS, true },
	{ "kicked", PROBE_RECORD, "mali_GROUP_SCHEDULE", CSF_GROUPS, true },
	{ "made_runnable", PROBE_RECORD, "mali_GROUP_RUNNABLE_INSERT", CSF_GROUPS, true },
	{ "made_runnable_r36", PROBE_RECORD, "mali_GROUP_INSERT_RUNNABLE", CSF_GROUPS, true },
	{ "suspended", PROBE_RECORD, "mali_CSF_GROUP_SUSPENDED", CSF_GROUPS, true },
	{ "still_runnable", PROBE_RECORD, "mali_CSF_GROUP_RUNNABLE", CSF_GROUPS, true },
	{ "queue_fault", PROBE_RECORD, "mali_CSI_INTERRUPT_FAULT", CSF_GROUPS, true },
	{ "queue_fault_r36", PROBE_RECORD, "mali_CSI_FAULT_INTERRUPT", CSF_GROUPS, true },
	{ "timeout", PROBE_RECORD, "mali_CSG_INTERRUPT_PROGRESS_TIMER_EVENT", CSF_GROUPS, true },
	{ "timeout_r36", PROBE_RECORD, "mali_CSG_PROGRESS_TIMER_INTERRUPT", CSF_GROUPS, true },
	{ "evicted", PROBE_RECORD, "mali_CSF_GROUP_FAULT_EVICTED", CSF_GROUPS, true },
	{ "reset", PROBE_RECORD, "mali_SCHEDULER_RESET_START", CSF_GROUPS, true },
	{ "idle_set", PROBE_RECORD, "mali_CSG_SLOT_IDLE_SET", CSF_IDLENESS },
	{ "idle_clear", PROBE_RECORD, "mali_CSG_SLOT_IDLE_CLEAR", CSF_IDLENESS },
	{ "gpu_on", PROBE_RECORD, "mali_PM_GPU_ON", CSF_POWER, true },
	{ "gpu_off", PROBE_RECORD, "mali_PM_GPU_OFF", CSF_POWER, true },
	{ "mcu_booting", PROBE_RECORD, "mali_PM_MCU_PEND_ON_RELOAD", CSF_POWER, true },
	{ "mcu_on", PROBE_RECORD, "mali_PM_MCU_ON", CSF_POWER, true },
	{ "mcu_halting", PROBE_RECORD, "mali_PM_MCU_ON_HALT", CSF_POWER, true },
	{ "mcu_off", PROBE_RECORD, "mali_PM_MCU_OFF", CSF_POWER, true },
	{ "mcu_falling_asleep", PROBE_RECORD, "mali_PM_MCU_ON_SLEEP_INITIATE", CSF_POWER, true },
	{ "mcu_asleep", PROBE_RECORD, "mali_PM_MCU_IN_SLEEP", CSF_POWER, true },
};

static const struct probe context_probes[] = {
	{ "activity_ended", PROBE_KPROBE, "kbase_gpu_metrics_ctx_end_activity", CSF_ACTIVITY },
	{ "activity_started", PROBE_KPROBE, "kbase_gpu_metrics_ctx_start_activity", CSF_ACTIVITY },
	{ "error_sent", PROBE_KPROBE, "kbase_csf_event_add_error", CSF_ERRORS },
};

/* Through the device, since a Midgard driver beside this one has a context of the same name. */
static const char *const context_types[] = { "kbase_device with csf", "kbase_context", NULL };

/* Without SYSTEM_TRACE there are no events, and the sources must say so. */
static bool present(const struct kernel *kernel)
{
	return kbase_find_csf(kernel) || kbase_has_event(kernel, "mali_CSG_SLOT_STOPPED");
}

static void setup(struct driver_run *run)
{
	const struct kernel_gpu *gpu = kbase_find_csf(run->kernel);
	struct csf_state *state = run->state;

	state->gpu.name = driver_name(run->model, gpu ? gpu->name : "mali0");
	state->mcu.name = driver_name(run->model, "mcu");
	state->whole.name = driver_name(run->model, "gpu");
	state->engine_name = driver_name(run->model, "firmware");
	state->on_name = driver_name(run->model, "on");
	state->off_name = driver_name(run->model, "off");
	state->sleep_name = driver_name(run->model, "sleep");
	state->is_csf = run->kernel != NULL;
	state->tells_idleness =
		run->kernel && kbase_has_event(run->kernel, "mali_CSG_SLOT_IDLE_SET");
}

static void attached(struct driver_run *run, const struct probe *probe)
{
	if (!strcmp(probe->program, "activity_started"))
		csf_activity_start(run);
}

static void forget(struct driver_run *run, u64 now_ns)
{
	struct csf_state *state = run->state;

	for (u32 number = 0; number < CSG_SLOTS; number++) {
		csf_vacate(run->model, state, number, now_ns);
		state->slots[number].told = false;
	}
	domain_forget(run->model, &state->mcu, now_ns);
	domain_forget(run->model, &state->whole, now_ns);
}

static void poll_groups(struct driver_run *run, u64 now_ns)
{
	struct csf_state *state = run->state;

	csf_activity_poll(run, now_ns);
	for (u32 number = 0; number < CSG_SLOTS; number++) {
		csf_count_active(run->model, state, &state->slots[number], now_ns);
		/* A timeline shows the stays that the end of the watch cuts short. */
		if (run->stopped)
			csf_vacate(run->model, state, number, now_ns);
	}
}

static void explain_activity(const struct driver_run *run, struct source *source)
{
	if (source->state != SOURCE_MISSING)
		source_explain_more(
			source, "csf", "",
			"no run times, and busy time lags by half a second: firmware tells only when a process had work");
	else if (strcmp(run->feed, "bpf") != 0)
		source_explain(source, "needs-bpf",
			       "use the BPF feed, on a kernel with BTF and kprobes",
			       "no tracepoint tells which process is busy");
	else if (!kernel_has_event(run->kernel, "power", "gpu_work_period"))
		source_explain(
			source, "compiled-out", "build kbase r44 or later with " WORK_PERIOD_OPTION,
			"this driver does not learn from its firmware which process is busy");
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct csf_state *state = run->state;

	if (source->absent)
		return;
	if ((state && !state->is_csf) ||
	    (number == CSF_IDLENESS && !run->kernel && source->state == SOURCE_SILENT))
		driver_withdraw(source, "not-in-trace", "the trace holds none of its events");
	else if (number == CSF_ACTIVITY)
		explain_activity(run, source);
	else if (number == CSF_IDLENESS && source->state == SOURCE_ACTIVE)
		source_explain_more(
			source, "not-idle", "",
			"busy time is an estimate: the time that a process held a slot and was not known to be idle");
	else if (number == CSF_ERRORS && source->state == SOURCE_SILENT)
		source_explain(source, "silent", "", "no fault has happened");
	else if (number == CSF_GROUPS)
		source_explain_more(
			source, "csf", "",
			"firmware runs a CSF GPU's jobs, so job-slot events will not come, and holding a slot is not busy time");
	else if (number == CSF_POWER && run->kernel && source->state != SOURCE_MISSING &&
		 !kernel_has_event(run->kernel, "mali", "mali_PM_MCU_ON"))
		source_explain_more(source, "compiled-out", "",
				    "no MCU states: this release does not trace them");
}

static const struct source_def sources[CSF_SOURCES] = {
	{ "csf.groups", SYSTEM_TRACE_OPTION },
	{ "csf.power", SYSTEM_TRACE_OPTION },
	{ "csf.jobs", .rank = RANK_CSF_ACTIVITY },
	{ "csf-idle.jobs", SYSTEM_TRACE_OPTION, .auxiliary = true, .rank = RANK_CSF_IDLENESS },
	{ "csf.errors", .auxiliary = true },
};

static const struct probe_object objects[] = {
	{ contexts_bpf__elf_bytes, context_types, LIST(context_probes) },
	{ csf_bpf__elf_bytes, NULL, LIST(probes) },
};

const struct driver csf_driver = {
	"csf",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct csf_state),
	.private_size = sizeof(struct csf_activity),
	.present = present,
	.setup = setup,
	.attached = attached,
	.forget = forget,
	.poll = poll_groups,
	.explain = explain,
};
