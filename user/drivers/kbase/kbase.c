// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Arm's kbase driver on job-manager GPUs: its events, its probes, and what it cannot tell. */
#include <string.h>
#include <unistd.h>

#include "drivers/common/common.h"
#include "drivers/kbase/devices.h"
#include "drivers/kbase/power.h"
#include "kbase/failures.h"
#include "kbase/faults.h"
#include "kbase/power.h"
#include "kbase/sysgraph.h"

#include "kbase/fault_owner.skel.h"
#include "kbase/kbase.skel.h"

/* The old layout has no gpu_id, which then reads as 0. */
#define GPU_FIELD                \
	{                        \
		"gpu_id", "gpu=" \
	}

static void on_job_slot(struct model *m, void *state, const struct event *event)
{
	const u64 *value = event->value;
	struct kbase_state *kbase = state;
	struct kbase_slot_event arguments = { .slot = (u8)(value[1] >> 16),
					      .type = (u8)(value[1] >> 24),
					      .tgid = (u32)value[2],
					      .thread = (u32)value[3] };

	/* The oldest drivers number no jobs, so no two STARTs may be taken for one atom. */
	arguments.job = (u8)(event_has(event, 4) ? value[4] : kbase->unnumbered_jobs++);
	kbase_on_job_slot(m, kbase, &value[0], &arguments);
}

static void on_sysgraph(struct model *m, void *state, const struct event *event)
{
	kbase_on_sysgraph(m, state, event->value[0], event->value[1], (u32)event->value[2]);
}

static void on_sysgraph_gpu(struct model *m, void *state, const struct event *event)
{
	kbase_on_sysgraph_gpu(m, state, event->value[0], event->value[1], event->value[2],
			      event->value[3]);
}

static void on_power_status(struct model *m, void *state, const struct event *event)
{
	const u64 *value = event->value;

	((struct kbase_state *)state)->unnumbered_gpus = !event_has(event, 0);
	kbase_on_power_status(m, state, (u32)value[0], (u32)value[1], value[2]);
}

static void on_power_request(struct model *m, void *state, const struct event *event)
{
	kbase_on_power_request(m, state, event->value[0], event->value[1], event->tag);
}

static void on_fault(struct model *m, void *state, const struct event *event)
{
	kbase_on_fault_served(m, state, event->value[0], event->value[1], event->value[2]);
}

static void on_memory(struct model *m, void *state, const struct event *event)
{
	kbase_on_memory(m, state, event->value[0], (s64)event->value[1]);
}

static void on_job_done(struct model *m, void *state, const struct event *event)
{
	if (kbase_code_is_failure(event->value[1]))
		kbase_on_job_failed(m, state, event->value[0]);
}

static void on_reset(struct model *m, void *state, const struct event *event)
{
	kbase_on_reset(m, state);
}

static void on_firmware(struct model *m, void *state, const struct event *event)
{
	kbase_drop_core_power(m, state, 0);
}

static const struct source_def sources[] = {
	[KBASE_JOBS] = { "kbase.jobs", GATOR_OPTION, .rank = RANK_GATOR_JOBS, .outright = true },
	[KBASE_POWER] = { "kbase.power", GATOR_OPTION, .rank = RANK_GATOR_POWER, .outright = true },
	[KBASE_FAULTS] = { "kbase.faults", GATOR_OPTION },
	[KBASE_MEMORY] = { "kbase.memory", GATOR_OPTION },
};

static bool lacks_ktrace(const struct kernel *kernel)
{
	return !kernel_has_event(kernel, "mali", "mali_JM_JOB_DONE") && !kbase_find_csf(kernel);
}

static bool is_midgard(const struct kernel *kernel)
{
	const struct kernel_gpu *gpu = kernel_find_gpu(kernel, "kbase");

	return gpu && !strncmp(gpu->model, "Mali-T", 6);
}

static bool is_later(const struct kernel *kernel)
{
	return !is_midgard(kernel);
}

// clang-format off
static const struct event_def events[] = {
	{ "mali", "mali_job_slots_event", KBASE_JOBS, .handle = on_job_slot,
	  .fields = { GPU_FIELD, { "event_id", "event=" }, { "tgid", "tgid=" }, { "pid", " pid=" },
		      { "job_id", "job_id=" } } },
	{ "mali", "sysgraph", KBASE_JOBS, .optional = true, .handle = on_sysgraph,
	  .fields = { SYSGRAPH_FIELDS } },
	{ "mali", "sysgraph_gpu", KBASE_JOBS, .optional = true, .handle = on_sysgraph_gpu,
	  .fields = { SYSGRAPH_FIELDS,
		      { "js", "param2=" } } },
	{ "mali", "mali_JM_JOB_DONE", KBASE_JOBS, .optional = true, .handle = on_job_done,
	  .fields = { { "jobslot", "slot=" }, { "info_val", "info=" } } },
	{ "mali", "mali_JM_BEGIN_RESET_WORKER", KBASE_JOBS, .optional = true, .handle = on_reset },
	{ "mali", "mali_CSG_SLOT_*", KBASE_POWER, .optional = true, .handle = on_firmware,
	  .wanted = driver_only_in_traces },
	{ "mali", "mali_PM_MCU_*", KBASE_POWER, .optional = true, .handle = on_firmware,
	  .wanted = driver_only_in_traces },
	{ "mali", "mali_pm_status", KBASE_POWER, .handle = on_power_status,
	  .fields = { GPU_FIELD, { "event_id", "event " }, { "value", "= " } } },
	{ "mali", "mali_pm_power_on", KBASE_POWER, .optional = true, .tag = true,
	  .handle = on_power_request, .fields = { { "event_id", "event " }, { "value", "= " } } },
	{ "mali", "mali_pm_power_off", KBASE_POWER, .optional = true, .tag = false,
	  .handle = on_power_request, .fields = { { "event_id", "event " }, { "value", "= " } } },
	{ "mali", "mali_page_fault_insert_pages", KBASE_FAULTS, .handle = on_fault,
	  .fields = { GPU_FIELD, { "event_id", "event " }, { "value", "= " } } },
	{ "mali", "mali_total_alloc_pages_change", KBASE_MEMORY, .handle = on_memory,
	  .fields = { GPU_FIELD, { "event_id", "event=" } } },
};

static const struct probe owner_probes[] = {
	{ "fault_owner", PROBE_KPROBE, "kbase_mmu_interrupt", KBASE_FAULTS, true, "owners" },
	{ "fatal_fault_owner", PROBE_KPROBE, "kbase_mmu_report_fault_and_kill", KBASE_FAULTS, true },
	{ "fatal_fault_owner", PROBE_KPROBE, "kbase_gpu_report_bus_fault_and_kill", KBASE_FAULTS, true },
};

static const struct probe probes[] = {
	{ "job_slot", PROBE_RAW, "mali_job_slots_event", KBASE_JOBS },
	{ "sysgraph", PROBE_RAW, "sysgraph", KBASE_JOBS, true },
	{ "sysgraph_gpu", PROBE_RAW, "sysgraph_gpu", KBASE_JOBS, true },
	{ "job_done", PROBE_RAW, "mali_JM_JOB_DONE", KBASE_JOBS, true },
	{ "reset", PROBE_RAW, "mali_JM_BEGIN_RESET_WORKER", KBASE_JOBS, true },
	{ "pm_status", PROBE_RAW, "mali_pm_status", KBASE_POWER },
	{ "pm_power_on", PROBE_RAW, "mali_pm_power_on", KBASE_POWER, true },
	{ "pm_power_off", PROBE_RAW, "mali_pm_power_off", KBASE_POWER, true },
	{ "fault", PROBE_RAW, "mali_page_fault_insert_pages", KBASE_FAULTS },
	{ "fault_begin", PROBE_KPROBE, "kbase_mmu_interrupt", KBASE_FAULTS, true, "service times" },
	{ "fatal_fault", PROBE_KPROBE, "kbase_mmu_report_fault_and_kill", KBASE_FAULTS, true, "fatal faults" },
	{ "fatal_fault", PROBE_KPROBE, "kbase_gpu_report_bus_fault_and_kill", KBASE_FAULTS, true },
	{ "job_stopped", PROBE_KPROBE, "kbase_gpu_irq_evict", KBASE_JOBS, true, .wanted = lacks_ktrace },
	{ "reset_worker", PROBE_KPROBE, "kbasep_reset_timeout_worker", KBASE_JOBS, true, .wanted = lacks_ktrace },
	{ "memory", PROBE_RAW, "mali_total_alloc_pages_change", KBASE_MEMORY },
};

/* Apart, so that the verifier sees them only where those above were refused. */
static const struct probe old_probes[] = {
	{ "job_slot_old", PROBE_RAW, "mali_job_slots_event", KBASE_JOBS },
	{ "job_done_old", PROBE_RAW, "mali_JM_JOB_DONE", KBASE_JOBS, true },
	{ "pm_status_old", PROBE_RAW, "mali_pm_status", KBASE_POWER },
	{ "fault_old", PROBE_RAW, "mali_page_fault_insert_pages", KBASE_FAULTS },
	{ "memory_old", PROBE_RAW, "mali_total_alloc_pages_change", KBASE_MEMORY },
};
// clang-format on

/* Rockchip builds both drivers into one kernel, with their structs under the same names. */
static const char *const owner_types[] = { "kbase_device with id", "kbase_context", NULL };
static const char *const midgard_types[] = { "kbase_device without id", "kbase_context", NULL };

static const struct probe_object objects[] = {
	{ fault_owner_bpf__elf_bytes, owner_types, LIST(owner_probes), .wanted = is_later },
	{ fault_owner_bpf__elf_bytes, midgard_types, LIST(owner_probes), .wanted = is_midgard },
	{ kbase_bpf__elf_bytes, NULL, LIST(probes) },
	{ kbase_bpf__elf_bytes, NULL, LIST(old_probes) },
};

/* The device without its events is a driver that was built without them. */
static bool present(const struct kernel *kernel)
{
	return kernel_find_gpu(kernel, "kbase") || kbase_has_event(kernel, "mali_job_slots_event");
}

static void setup(struct driver_run *run)
{
	static const char *const gpus[] = { "mali0", "mali1", "mali2", "mali3" };
	static const char *const engines[] = { "fragment", "vertex-compute", "compute-only" };
	static const char *const domains[] = { "shader", "tiler", "l2" };
	struct kbase_state *kbase = run->state;
	unsigned int devices = 0;

	for (int i = 0; i < KBASE_GPUS; i++)
		kbase->names.gpus[i] = driver_name(run->model, gpus[i]);
	for (int i = 0; i < KBASE_SLOTS; i++)
		kbase->names.engines[i] = driver_name(run->model, engines[i]);
	for (int i = 0; i < KBASE_DOMAINS; i++)
		kbase->names.domains[i] = driver_name(run->model, domains[i]);
	kbase->names.on = driver_name(run->model, "on");
	kbase->names.off = driver_name(run->model, "off");
	kbase->names.grow = driver_name(run->model, "grow");
	kbase->names.fatal = driver_name(run->model, "fatal");
	/* A trace does not say, and nearly every Mali device has pages of 4 KiB. */
	kbase->page_size = run->kernel ? (u32)sysconf(_SC_PAGESIZE) : 4096;
	for (unsigned int i = 0; run->kernel && i < run->kernel->gpu_count; i++)
		devices += !strcmp(run->kernel->gpus[i].driver, "kbase");
	kbase->several_gpus = devices > 1;
	for (unsigned int i = 0; run->kernel && i < run->kernel->gpu_count; i++)
		for (int index = 0; index < KBASE_GPUS; index++)
			kbase->gpus[index].csf |= run->kernel->gpus[i].csf &&
						  !strcmp(run->kernel->gpus[i].name, gpus[index]);
	/* Rockchip keeps its two drivers' functions apart. */
	if (run->kernel && is_midgard(run->kernel))
		run->function_prefix = "midgard_";
}

static void attached(struct driver_run *run, const struct probe *probe)
{
	struct kbase_state *kbase = run->state;

	kbase->tells_failures |= !strcmp(probe->program, "job_stopped");
}

static void forget(struct driver_run *run, u64 now_ns)
{
	struct kbase_state *kbase = run->state;

	for (struct kbase_gpu *gpu = kbase->gpus; gpu < kbase->gpus + KBASE_GPUS; gpu++) {
		for (struct kbase_slot *slot = gpu->slots; slot < gpu->slots + KBASE_SLOTS;
		     slot++) {
			kbase_slot_clear(run->model, slot);
			*slot = (struct kbase_slot){ .engine = slot->engine };
		}
		for (int i = 0; i < KBASE_DOMAINS; i++) {
			state_forget(run->model, &gpu->domains[i].state, now_ns);
			gpu->domains[i] = (struct kbase_domain){ 0 };
		}
	}
	memset(kbase->atoms, 0, sizeof(kbase->atoms));
}

static void explain_jobs(const struct driver_run *run, struct source *source)
{
	const struct kbase_state *kbase = run->state;

	if (kbase->several_gpus)
		source_explain_more(
			source, "several-gpus", "",
			"no waits or latencies: sysgraph does not say which GPU it means");
	else if (source->state == SOURCE_ACTIVE && !kbase->inactive_message)
		source_explain_more(source, "no-sysgraph",
				    "they need kbase r25 or later, with its sysgraph events on",
				    "no waits or latencies: there are no sysgraph events");
	if (source->state == SOURCE_ACTIVE && run->kernel && !kbase->tells_failures &&
	    lacks_ktrace(run->kernel))
		source_explain_more(
			source, "no-failures",
			"use the BPF feed with kprobes, or build with " SYSTEM_TRACE_OPTION,
			"no failures or resets: a failed job ends like any other");
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct kernel_gpu *gpu = run->kernel ? kernel_find_gpu(run->kernel, "kbase") : NULL;

	if (!strcmp(source->code, "compiled-out") && gpu && gpu->csf && number <= KBASE_POWER)
		source_explain(source, "never-fires",
			       "see the csf sources for what this GPU does tell",
			       "this is a CSF GPU, which has no job slots");
	if (source->state == SOURCE_MISSING)
		return;
	if (source->state == SOURCE_SILENT && gpu && gpu->csf && number <= KBASE_POWER)
		source_explain(
			source, "never-fires", "see the csf sources for what this GPU does tell",
			"its events exist but never fire: this is a CSF GPU, which has no job slots");
	else if (number == KBASE_JOBS)
		explain_jobs(run, source);
	else if (number == KBASE_POWER)
		kbase_explain_power(run, source);
	else if (number == KBASE_FAULTS && source->state == SOURCE_ACTIVE &&
		 strcmp(run->feed, "bpf") != 0)
		source_explain_more(
			source, "needs-bpf", "use the BPF feed",
			"no owners, service times or fatal faults: no tracepoint tells them");
}

const struct driver kbase_driver = {
	"kbase",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct kbase_state),
	.private_size = sizeof(bool),
	.find_devices = kbase_find_devices,
	.present = present,
	.setup = setup,
	.attached = attached,
	.forget = forget,
	.poll = kbase_review_power,
	.explain = explain,
};
