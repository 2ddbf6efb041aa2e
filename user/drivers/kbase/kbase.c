// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Arm's kbase driver on job-manager GPUs: its events, its probes, and what it cannot tell. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "drivers/driver.h"
#include "kernel/kernel.h"
#include "kbase/faults.h"
#include "kbase/power.h"
#include "kbase/sysgraph.h"
#include "util/files.h"

#include "kbase/fault_owner.skel.h"
#include "kbase/kbase.skel.h"

/* The old layout has no gpu_id, which then reads as 0. */
#define GPU_FIELD                \
	{                        \
		"gpu_id", "gpu=" \
	}
#define GATOR_OPTION "CONFIG_MALI_GATOR_SUPPORT (on Rockchip, CONFIG_MALI_BIFROST_GATOR_SUPPORT)"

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
	kbase_on_sysgraph(m, state, event->value[0], event->value[1], event->value[2]);
}

static void on_sysgraph_gpu(struct model *m, void *state, const struct event *event)
{
	kbase_on_sysgraph_gpu(m, state, event->value[0], event->value[1], event->value[2],
			      event->value[3]);
}

static void on_power_status(struct model *m, void *state, const struct event *event)
{
	const u64 *value = event->value;

	if (kbase_power_is_news(state, value[0], value[1], value[2]))
		kbase_power_report(m, state, value[0], kbase_domain_number(value[1]), value[2]);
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

static const struct source_def sources[] = {
	[KBASE_JOBS] = { "kbase.jobs", GATOR_OPTION, .rank = RANK_GATOR_JOBS, .outright = true },
	[KBASE_POWER] = { "kbase.power", GATOR_OPTION, .rank = RANK_GATOR_POWER, .outright = true },
	[KBASE_FAULTS] = { "kbase.faults", GATOR_OPTION },
	[KBASE_MEMORY] = { "kbase.memory", GATOR_OPTION },
};

// clang-format off
static const struct event_def events[] = {
	{ "mali", "mali_job_slots_event", KBASE_JOBS, .handle = on_job_slot,
	  .fields = { GPU_FIELD, { "event_id", "event=" }, { "tgid", "tgid=" }, { "pid", " pid=" },
		      { "job_id", "job_id=" } } },
	{ "mali", "sysgraph", KBASE_JOBS, .optional = true, .handle = on_sysgraph,
	  .fields = { { "message", "msg=" }, { "proc_id", "proc_id=" }, { "atom_id", "param1=" } } },
	{ "mali", "sysgraph_gpu", KBASE_JOBS, .optional = true, .handle = on_sysgraph_gpu,
	  .fields = { { "message", "msg=" }, { "proc_id", "proc_id=" }, { "atom_id", "param1=" },
		      { "js", "param2=" } } },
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
};

static const struct probe probes[] = {
	{ "job_slot", PROBE_RAW, "mali_job_slots_event", KBASE_JOBS },
	{ "sysgraph", PROBE_RAW, "sysgraph", KBASE_JOBS, true },
	{ "sysgraph_gpu", PROBE_RAW, "sysgraph_gpu", KBASE_JOBS, true },
	{ "pm_status", PROBE_RAW, "mali_pm_status", KBASE_POWER },
	{ "pm_power_on", PROBE_RAW, "mali_pm_power_on", KBASE_POWER, true },
	{ "pm_power_off", PROBE_RAW, "mali_pm_power_off", KBASE_POWER, true },
	{ "fault", PROBE_RAW, "mali_page_fault_insert_pages", KBASE_FAULTS },
	{ "fault_begin", PROBE_KPROBE, "kbase_mmu_interrupt", KBASE_FAULTS, true, "service times" },
	{ "memory", PROBE_RAW, "mali_total_alloc_pages_change", KBASE_MEMORY },
};

/* Apart, so that the verifier sees them only where those above were refused. */
static const struct probe old_probes[] = {
	{ "job_slot_old", PROBE_RAW, "mali_job_slots_event", KBASE_JOBS },
	{ "pm_status_old", PROBE_RAW, "mali_pm_status", KBASE_POWER },
	{ "fault_old", PROBE_RAW, "mali_page_fault_insert_pages", KBASE_FAULTS },
	{ "memory_old", PROBE_RAW, "mali_total_alloc_pages_change", KBASE_MEMORY },
};
// clang-format on

static const char *const owner_types[] = { "kbase_device", "kbase_context", NULL };

static const struct probe_object objects[] = {
	{ fault_owner_bpf__elf_bytes, owner_types, LIST(owner_probes) },
	{ kbase_bpf__elf_bytes, NULL, LIST(probes) },
	{ kbase_bpf__elf_bytes, NULL, LIST(old_probes) },
};

/* "Mali-G610 4 cores r0p0 0xA867". The architecture is the id's top digit, and CSF starts at 10. */
static bool is_csf(const char *gpuinfo)
{
	const char *hex = strstr(gpuinfo, " 0x");
	unsigned long id = hex ? strtoul(hex + 1, NULL, 16) : 0;

	return (id > 0xffff ? id >> 24 : id >> 12) >= 10;
}

/* Utgard's device has no number, and no gpuinfo. */
static int visit_misc(void *kernel, const char *name)
{
	struct kernel_gpu *gpu = NULL;

	if (!fnmatch("mali+([0-9])", name, FNM_EXTMATCH) ||
	    (!strcmp(name, "mali") && files_exist("/sys/class/misc/mali/device/gpuinfo")))
		gpu = kernel_add_gpu(kernel, "misc", name, "kbase");
	if (gpu && files_read(gpu->model, sizeof(gpu->model), "%s/gpuinfo", gpu->device) > 0)
		gpu->csf = is_csf(gpu->model);
	return 0;
}

static void find_devices(struct kernel *kernel)
{
	files_each(visit_misc, kernel, "/sys/class/misc");
}

/* The device without its events is a driver that was built without them. */
static bool present(const struct kernel *kernel)
{
	return kernel_find_gpu(kernel, "kbase") ||
	       kernel_has_event(kernel, "mali", "mali_job_slots_event");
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
	/* A trace does not say, and nearly every Mali device has pages of 4 KiB. */
	kbase->page_size = run->kernel ? (u32)sysconf(_SC_PAGESIZE) : 4096;
	for (unsigned int i = 0; run->kernel && i < run->kernel->gpu_count; i++)
		devices += !strcmp(run->kernel->gpus[i].driver, "kbase");
	kbase->several_gpus = devices > 1;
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
	else if (number == KBASE_FAULTS && source->state == SOURCE_ACTIVE &&
		 strcmp(run->feed, "bpf") != 0)
		source_explain_more(source, "needs-bpf", "use the BPF feed",
				    "no owners or service times: no tracepoint tells them");
}

const struct driver kbase_driver = {
	"kbase",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct kbase_state),
	.find_devices = find_devices,
	.present = present,
	.setup = setup,
	.forget = forget,
	.explain = explain,
};
