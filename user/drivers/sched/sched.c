// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The DRM scheduler: its events, and what is known of the drivers that use it. */
#include <fnmatch.h>
#include <string.h>

#include "drivers/common/common.h"
#include "drivers/common/devices.h"
#include "drivers/sched/panfrost.h"
#include "drivers/sched/text.h"
#include "sched/fences.skel.h"
#include "sched/panfrost.skel.h"
#include "sched/records.skel.h"
#include "sched/typed.skel.h"
#include "util/files.h"

/* In the order in which they are tried. A final * takes any ending. */
static const struct known_ring {
	const char *pattern;
	enum ring_kind kind;
	const char *engine; /* NULL for the ring's own name */
} known_rings[] = {
	/* Newer kernels name each queue after its client and group. */
	{ "panthor-queue*", RING_FIRMWARE, "panthor-queue" },
	{ "pan_js", RING_AMBIGUOUS, "pan_js" },
	{ "fragment", RING_SLOT },
	{ "vertex-tiler", RING_SLOT, "vertex-compute" },
	{ "ring?", RING_CONTESTED },
	{ "panthor-vm-bind", RING_SOFTWARE },
	{ "msm-vm-bind", RING_SOFTWARE },
	{ "v3d_cpu", RING_SOFTWARE },
	{ "nouveau_sched", RING_FIRMWARE },
	{ "pvr-queue", RING_FIRMWARE },
	/* Xe appends the queue's number. */
	{ "rcs*", RING_FIRMWARE, "rcs" },
	{ "bcs*", RING_FIRMWARE, "bcs" },
	{ "vcs*", RING_FIRMWARE, "vcs" },
	{ "vecs*", RING_FIRMWARE, "vecs" },
	{ "ccs*", RING_FIRMWARE, "ccs" },
	/* Up to Linux 5.18 a record holds only the name's address, which tracefs cannot follow. */
	{ "", RING_AMBIGUOUS, "unknown" },
	{ "*", RING_IN_ORDER },
};

_Static_assert(ARRAY_SIZE(known_rings) <= MAX_RING_RULES, "raise MAX_RING_RULES");

static void compile_rule(struct model *m, const struct known_ring *known, struct ring_rule *rule)
{
	u8 *bytes = (u8 *)rule->words, *masks = (u8 *)rule->masks;

	for (size_t i = 0; i < sizeof(rule->words) && known->pattern[i] != '*'; i++) {
		if (known->pattern[i] != '?') {
			bytes[i] = known->pattern[i];
			masks[i] = 0xff;
		}
		if (!known->pattern[i])
			break;
	}
	rule->kind = known->kind;
	rule->name = known->engine ? driver_name(m, known->engine) : 0;
}

static void on_fence(struct model *m, void *state, const struct event *event)
{
	sched_on_fence(m, state, event);
}

/* Only an old event may lack its fence, and only because the kernel hid it. */
static bool has_fence(const char *text, size_t length, struct event *event)
{
	return event_has(event, JOB_FENCE) || (event->tag && memmem(text, length, "fence=(", 7));
}

static bool has_ring(const char *text, size_t length, struct event *event)
{
	return has_fence(text, length, event) && event_has(event, JOB_RING);
}

/* Any trace may hold this event, and a line of another device is no loss. */
static bool is_any_text(const char *text, size_t length, struct event *event)
{
	return true;
}

static bool has_new_names(const struct kernel *kernel)
{
	return kernel_has_event(kernel, "gpu_scheduler", "drm_sched_job_run");
}

static bool has_old_names(const struct kernel *kernel)
{
	return kernel_has_event(kernel, "gpu_scheduler", "drm_run_job");
}

/* clang-format off */
#define SCHEDULER(event_name, handler, parser) \
	"gpu_scheduler", event_name, .optional = true, .handle = (handler), .parse_text = (parser)
#define NEW_NAME .wanted = has_new_names
#define OLD_NAME .wanted = has_old_names, .tag = SCHED_OLD
#define FENCE [JOB_CONTEXT] = { "fence_context", "fence=" }, { "fence_seqno", ":" }
#define OLD_FENCE [JOB_FENCE] = { "fence", "fence=", FIELD_HEX }
#define OLD_TEXT { NULL, "entity=", FIELD_HEX }, { NULL, " id=" }
#define RING { "name", "ring=", FIELD_STRING }, { "hw_job_count", "hw job count:" }
#define MAPPED(device, number) SCHED_FAULTS, .optional = true, .tag = (number), \
	.fields = { { device, "", FIELD_STRING } }, .filter = "comm ~ \"irq/*-panfr*\"", \
	.handle = panfrost_handle_mapped

static const struct event_def events[] = {
	[SCHED_QUEUE] = { SCHEDULER("drm_sched_job_queue", sched_text_queue, has_fence),
		NEW_NAME, .fields = { FENCE } },
	[SCHED_RUN] = { SCHEDULER("drm_sched_job_run", sched_text_run, has_ring),
		NEW_NAME, .fields = { { "dev", "dev=", FIELD_STRING }, FENCE, RING } },
	[SCHED_DONE] = { SCHEDULER("drm_sched_job_done", sched_text_done, has_fence),
		NEW_NAME, .fields = { FENCE } },
	[SCHED_OLD_QUEUE] = { SCHEDULER("drm_sched_job", sched_text_queue, has_ring),
		OLD_NAME, .fields = { OLD_TEXT, OLD_FENCE, { NULL, "ring=", FIELD_STRING } } },
	[SCHED_OLD_RUN] = { SCHEDULER("drm_run_job", sched_text_run, has_ring),
		OLD_NAME, .fields = { OLD_TEXT, OLD_FENCE, RING } },
	[SCHED_OLD_DONE] = { SCHEDULER("drm_sched_process_job", sched_text_done, has_fence),
		OLD_NAME, .fields = { OLD_FENCE } },
	[SCHED_FENCE_INIT] = { "dma_fence", "dma_fence_init", .optional = true, .handle = on_fence,
		.fields = { { "timeline", "timeline=", FIELD_STRING } }, .wanted = panfrost_may_be_here },
	[SCHED_CONSOLE] = { "printk", "console", SCHED_FAULTS, .optional = true,
		.fields = { { "msg", NULL, FIELD_MESSAGE } }, .filter = "msg ~ \"*panfrost *\"",
		.handle = panfrost_handle_message, .parse_text = panfrost_parse_message,
		.wanted = panfrost_may_be_here },
	[SCHED_IRQ] = { "irq", "irq_handler_entry", SCHED_FAULTS, .optional = true,
		.fields = { { "name", "name=", FIELD_STRING } }, .filter = "name == \"panfrost-mmu\"",
		.handle = panfrost_handle_interrupt, .parse_text = is_any_text,
		.wanted = panfrost_may_be_here },
	[SCHED_DMA_MAP] = { "dma", "dma_map_sg", MAPPED("device", SCHED_DMA_MAP),
		.wanted = panfrost_wants_dma_map },
	[SCHED_RPM_USAGE] = { "rpm", "rpm_usage", MAPPED("name", SCHED_RPM_USAGE),
		.wanted = panfrost_wants_rpm_usage },
};
/* clang-format on */

/* These come first: a job whose hand-over we saw must not lose the fence that names its slot. */
static const struct probe fence_probes[] = {
	{ "fence_made", PROBE_RAW, "dma_fence_init", .optional = true },
};

static const struct probe panfrost_probes[] = {
	{ "fence_init", PROBE_RECORD, "dma_fence_init", .optional = true },
	{ "message", PROBE_RAW, "console", SCHED_FAULTS, true, "fatal faults" },
	{ "mapped", PROBE_RAW, "dma_map_sg", SCHED_FAULTS, true, "heap faults" },
	{ "mapped", PROBE_RAW, "rpm_usage", SCHED_FAULTS, true, "heap faults" },
	{ "interrupt", PROBE_RAW, "irq_handler_entry", SCHED_FAULTS, true, "heap faults" },
};

static const struct probe typed_probes[] = {
	{ "job_done", PROBE_RAW, "drm_sched_job_done", .optional = true, .lacks = "job failures" },
	{ "job_run", PROBE_RAW, "drm_sched_job_run", .optional = true },
	{ "job_queue", PROBE_RAW, "drm_sched_job_queue", .optional = true },
	{ "job_done", PROBE_RAW, "drm_sched_process_job", .optional = true,
	  .lacks = "job failures" },
	{ "job_run", PROBE_RAW, "drm_run_job", .optional = true },
	{ "job_queue", PROBE_RAW, "drm_sched_job", .optional = true },
};

/* Ends first: a job whose beginning we saw must not lose its end. */
static const struct probe record_probes[] = {
	{ "done_new", PROBE_RAW, "drm_sched_job_done" },
	{ "run_new", PROBE_RECORD, "drm_sched_job_run" },
	{ "queue_new", PROBE_RECORD, "drm_sched_job_queue" },
	{ "done_old", PROBE_RAW, "drm_sched_process_job" },
	{ "run_old", PROBE_RECORD, "drm_run_job" },
	{ "queue_old", PROBE_RECORD, "drm_sched_job" },
};

static const char *const types[] = { "drm_sched_job", "drm_sched_fence", "drm_gpu_scheduler",
				     "dma_fence",     "device",		 NULL };
static const char *const fence_types[] = { "panfrost_fence", "drm_device", "drm_driver", NULL };
static const struct probe_object objects[] = {
	{ fences_bpf__elf_bytes, fence_types, LIST(fence_probes), .wanted = panfrost_may_be_here },
	{ panfrost_bpf__elf_bytes, NULL, LIST(panfrost_probes) },
	{ typed_bpf__elf_bytes, types, LIST(typed_probes) },
	{ records_bpf__elf_bytes, NULL, LIST(record_probes) },
};
static const struct source_def sources[] = {
	[SCHED_JOBS] = { "sched.jobs", "DRM_SCHED" },
	[SCHED_FAULTS] = { "panfrost.faults", .auxiliary = true },
};

/* Display controllers and an NPU have render nodes too. */
static void visit_card(struct kernel *kernel, const char *card, const char *driver)
{
	/* Display controllers and NPUs have render nodes too. Beside a vendor's GPU, most cards are such. */
	bool is_gpu =
		kernel_find_gpu(kernel, "kbase") || kernel_find_gpu(kernel, "kgsl") ?
			!fnmatch("@(pan*|lima|amdgpu|radeon|nouveau|xe|i915|v3d|etnaviv|powervr)",
				 driver, FNM_EXTMATCH) :
			fnmatch("@(rockchip-drm|exynos-drm|mediatek-drm|msm_drm|meson|RKNPU)",
				driver, FNM_EXTMATCH);

	if (is_gpu)
		kernel_add_gpu(kernel, "drm", card, driver);
}

static void sched_find_devices(struct kernel *kernel)
{
	devices_each_card(kernel, visit_card);
}

static bool sched_present(const struct kernel *kernel)
{
	return has_new_names(kernel) || has_old_names(kernel);
}

static int visit_accelerator(void *others, const char *name)
{
	char device[NAME_SIZE];

	if (!files_link_name(device, sizeof(device), "/sys/class/accel/%s/device", name))
		devices_add(others, device, GPU_DEFAULT);
	return 0;
}

/* Old records name no device. Their GPU is one whose driver is known to use the scheduler. */
static void survey(struct driver_run *run)
{
	static const char *const users[] = { "panthor", "panfrost", "lima",    "msm", "amdgpu",
					     "v3d",	"etnaviv",  "nouveau", "xe",  "powervr" };
	struct ring_names *names = &((struct sched_state *)run->state)->names;

	devices_survey(&names->devices, run);
	panfrost_survey(run);
	if (run->kernel)
		files_each(visit_accelerator, &names->others, "/sys/class/accel");
	for (size_t i = 0; run->kernel && !names->default_gpu && i < ARRAY_SIZE(users); i++) {
		const struct kernel_gpu *gpu = kernel_find_gpu(run->kernel, users[i]);

		if (gpu)
			names->default_gpu = devices_gpu_number(run->model, gpu);
	}
	for (size_t i = 0; i < RECENT_RINGS; i++)
		__atomic_store_n(&names->recent[i], 0, __ATOMIC_RELAXED);
}

/* Each core of Rockchip's NPU is a device with a scheduler, and none is the accelerator's own. */
static int visit_platform_device(void *others, const char *name)
{
	if (sched_names_npu(name))
		devices_add(others, name, GPU_DEFAULT);
	return 0;
}

static void sched_setup(struct driver_run *run)
{
	struct sched_state *state = run->state;

	for (size_t i = 0; i < ARRAY_SIZE(known_rings); i++)
		compile_rule(run->model, &known_rings[i], &state->names.rules[i]);
	panfrost_setup(run);
	state->names.other_name = driver_name(run->model, "other");
	if (run->kernel)
		files_each(visit_platform_device, &state->names.others,
			   "/sys/bus/platform/devices");
	survey(run);
}

static void sched_forget(struct driver_run *run, u64 now_ns)
{
	struct sched_state *state = run->state;

	for (u32 engine = 0; engine < MAX_ENGINES; engine++)
		ring_forget(run->model, &state->rings[engine], engine);
	state->guesses.hidden_count = 0;
	state->guesses.slotless_count = 0;
	state->first_ns = state->first_ns ? now_ns : 0;
	panfrost_forget(run);
}

static void sched_poll(struct driver_run *run, u64 now_ns)
{
	struct sched_state *state = run->state;

	survey(run);
	if (sched_driver_times_jobs(run->model))
		return;
	for (u32 engine = 0; engine < MAX_ENGINES; engine++)
		ring_tidy(run->model, &state->rings[engine], engine);
}

static void sched_explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	static const char slot_remedy[] = "have the event dma_fence/dma_fence_init on too";
	const struct sched_state *state = run->state;

	if (number == SCHED_FAULTS) {
		panfrost_explain_faults(run, source);
		return;
	}
	/* Panfrost's events are in many a trace of another driver. */
	if (!run->kernel && source->state == SOURCE_SILENT && !state->first_ns &&
	    !json_object_get(run->context, "driver"))
		driver_withdraw(source, "not-in-trace", "the trace holds none of its events");
	if (!state || source->state == SOURCE_MISSING)
		return;
	/* Its log tells the failures. */
	if (run->kernel && kernel_find_gpu(run->kernel, "panfrost") &&
	    !strncmp(source->why, "no job failures", 15))
		source_explain(source, "", "", "%s", "");
	if (state->guesses.guessing_slots)
		source_explain_more(source, "slots-guessed", slot_remedy,
				    "Panfrost's two slots are told apart by a guess");
	else if (state->saw_unnamed_slot && !state->saw_timeline)
		source_explain_more(
			source, "slots-unnamed", "run as root, with tracefs mounted",
			"no fence names Panfrost's slots, so they have neutral names and a job counts only once it ends");
	else if (state->saw_ambiguous && !state->saw_timeline)
		source_explain_more(
			source, "ring-unknown",
			run->kernel ? "use the BPF feed, as root" : slot_remedy,
			"the events do not say which ring a job is on, so only latency is known");
	if (state->guesses.guessed_ends)
		source_explain_more(
			source, "pointers-hidden", "record again, later after boot",
			"the trace hides pointers, so each end is taken for the oldest job's");
	if (run->kernel && kernel_find_gpu(run->kernel, "panthor"))
		source_explain_more(
			source, "firmware-schedules", "",
			"Panthor's firmware picks the jobs, so these events give latency alone; busy time comes from fdinfo.jobs");
}

const struct driver sched_driver = {
	"sched",
	LIST(sources),
	LIST(events),
	LIST(objects),
	.state_size = sizeof(struct sched_state),
	.find_devices = sched_find_devices,
	.present = sched_present,
	.setup = sched_setup,
	.forget = sched_forget,
	.poll = sched_poll,
	.explain = sched_explain,
};
