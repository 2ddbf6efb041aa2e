// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The display driver: flips from the DRM core's tracepoints, and frames from its atomic helpers. */
#include <string.h>

#include "drivers/driver.h"
#include "drivers/drm/legacy.h"
#include "drm/drm_flips.skel.h"
#include "drm/drm_frames.skel.h"
#include "drm/flips.h"
#include "frames/late.h"
#include "kernel/kernel.h"
#include "util/files.h"

enum {
	FIELD_CRTC,
	FIELD_SEQUENCE,
	FIELD_TIME
};

/* So many flips make a head a display, and not the first moments of another's counter. */
#define SURELY_A_DISPLAY 8

/* A trace is polled only for a snapshot, when the history around a waiting frame is long gone. */
static void recheck_late_frames(struct model *m, const struct drm_state *drm)
{
	u64 record = DRIVER_RECORD(DRM_RECORD_TAG);

	if (drm->recheck_ns && side_now(m) >= drm->recheck_ns)
		side_emit(m, &record, sizeof(record));
}

static void handle_vblank(struct model *m, void *state, const struct event *event)
{
	if (crtc_in_range(state, event->value[FIELD_CRTC]))
		flips_vblank(m, state, (u32)event->value[FIELD_CRTC],
			     (u32)event->value[FIELD_SEQUENCE], event->value[FIELD_TIME],
			     side_now(m));
	recheck_late_frames(m, state);
}

static void handle_queued(struct model *m, void *state, const struct event *event)
{
	if (crtc_in_range(state, event->value[FIELD_CRTC]))
		flips_queued(state, (u32)event->value[FIELD_CRTC],
			     (u32)event->value[FIELD_SEQUENCE]);
}

static void handle_delivered(struct model *m, void *state, const struct event *event)
{
	u32 index = (u32)event->value[FIELD_CRTC];

	if (crtc_in_range(state, event->value[FIELD_CRTC]) &&
	    crtc_at(state, index)->teller == TELLER_DELIVERY)
		flips_delivered(m, state, index, (u32)event->value[FIELD_SEQUENCE], side_now(m));
	recheck_late_frames(m, state);
}

static void handle_wait_start(struct model *m, void *state, const struct event *event)
{
	fence_wait_started(m, state, event->tid);
}

static void handle_wait_end(struct model *m, void *state, const struct event *event)
{
	fence_wait_ended(m, state, event->tid);
}

static const struct source_def sources[] = {
	[DRM_FLIPS] = { "drm.flips", "CONFIG_DRM" },
	[DRM_FRAMES] = { "drm.frames", "CONFIG_DRM_KMS_HELPER" },
};

// clang-format off
#define CRTC_AND_SEQUENCE { "crtc", "crtc=" }, { "seq", "seq=" }
#define PLANE_AND_OBJECT { "plane", "plane=" }, { "obj", "obj=", FIELD_HEX }
#define PIPE { "pipe", "pipe=" }

static const struct event_def events[] = {
	{ "drm", "drm_vblank_event", DRM_FLIPS,
	  .fields = { CRTC_AND_SEQUENCE, { "time", "time=" } }, .handle = handle_vblank },
	{ "drm", "drm_vblank_event_queued", DRM_FLIPS,
	  .fields = { CRTC_AND_SEQUENCE }, .handle = handle_queued },
	{ "drm", "drm_vblank_event_delivered", DRM_FLIPS,
	  .fields = { CRTC_AND_SEQUENCE }, .handle = handle_delivered },
	{ "dma_fence", "dma_fence_wait_start", DRM_FLIPS, true, .handle = handle_wait_start },
	{ "dma_fence", "dma_fence_wait_end", DRM_FLIPS, true, .handle = handle_wait_end },
	{ "i915", "i915_flip_request", DRM_FRAMES, true,
	  .fields = { PLANE_AND_OBJECT }, .handle = legacy_flip_requested },
	{ "i915", "i915_flip_complete", DRM_FRAMES, true,
	  .fields = { PLANE_AND_OBJECT }, .handle = legacy_flip_completed },
	{ "exynos", "exynos_flip_request", DRM_FRAMES, true,
	  .fields = { PIPE }, .handle = legacy_flip_requested },
	{ "exynos", "exynos_flip_complete", DRM_FRAMES, true,
	  .fields = { PIPE }, .handle = legacy_flip_completed },
	{ "exynos", "exynos_fake_flip_complete", DRM_FRAMES, true,
	  .fields = { PIPE }, .handle = legacy_flip_completed },
	{ "exynos", "exynos_page_flip_state", DRM_FRAMES, true,
	  .fields = { PIPE, { "fb", "fb=" }, { "state", "state=", FIELD_STRING } },
	  .handle = legacy_flip_state },
};
// clang-format on

static const struct probe frame_probes[] = {
	{ "on_send_event", PROBE_KPROBE, "drm_send_event_timestamp_locked", DRM_FRAMES, true },
	{ "on_send_event", PROBE_KPROBE, "drm_send_event_locked", DRM_FRAMES },
	{ "on_hardware_done", PROBE_KPROBE, "drm_atomic_helper_commit_hw_done", DRM_FRAMES },
	{ "on_fences_done", PROBE_KPROBE, "drm_atomic_helper_wait_for_dependencies", DRM_FRAMES },
	{ "on_swap_state", PROBE_KPROBE, "drm_atomic_helper_swap_state", DRM_FRAMES },
	{ "on_commit", PROBE_KPROBE, "drm_atomic_commit", DRM_FRAMES },
	{ "on_nonblocking_commit", PROBE_KPROBE, "drm_atomic_nonblocking_commit", DRM_FRAMES },
};

static const char *const frame_types[] = {
	"drm_atomic_state|drm_atomic_commit",
	"__drm_crtcs_state",
	"__drm_planes_state",
	"drm_crtc_state",
	"drm_plane_state",
	"drm_crtc",
	"drm_framebuffer",
	"drm_device",
	"drm_minor",
	"drm_vblank_crtc",
	"drm_pending_vblank_event",
	"drm_event",
	NULL,
};

static const struct probe flip_probes[] = {
	{ "on_queued", PROBE_RAW, "drm_vblank_event_queued", DRM_FLIPS },
	{ "on_wait_end", PROBE_RAW, "dma_fence_wait_end", DRM_FLIPS, true },
	{ "on_wait_start", PROBE_RAW, "dma_fence_wait_start", DRM_FLIPS, true },
	{ "on_vblank", PROBE_RAW, "drm_vblank_event", DRM_FLIPS },
	{ "on_delivered", PROBE_RAW, "drm_vblank_event_delivered", DRM_FLIPS },
};

static const struct probe_object objects[] = {
	{ drm_frames_bpf__elf_bytes, frame_types, LIST(frame_probes) },
	{ drm_flips_bpf__elf_bytes, NULL, LIST(flip_probes) },
};

/*
 * A GPU driver alone loads the DRM core, whose events then exist and never fire. So look for a
 * connector, which is named after its card, as in card0-HDMI-A-1.
 */
static bool drm_present(const struct kernel *kernel)
{
	return files_match("card*-*", "/sys/class/drm");
}

static bool on_bpf(const struct driver_run *run)
{
	return run->feed && !strcmp(run->feed, "bpf");
}

static void drm_setup(struct driver_run *run)
{
	static const char *const names[FLIP_STAGES] = { "wait-fence", "wait-apply", "wait-flip",
							"on-screen" };
	struct drm_state *drm = run->state;

	for (size_t stage = 0; stage < FLIP_STAGES; stage++)
		drm->stage_names[stage] = driver_name(run->model, names[stage]);
	/* Until a poll knows better: a flip counted before then would open a display with no card. */
	drm->follows_commits = on_bpf(run);
}

static void drm_forget(struct driver_run *run, u64 now_ns)
{
	struct drm_state *drm = run->state;

	memset(drm->fence_waits, 0, sizeof(drm->fence_waits));
	for (struct crtc *crtc = drm->crtcs; crtc < drm->crtcs + MAX_CRTCS; crtc++) {
		crtc->waits = 0;
		crtc->owed_ns = 0;
		memset(crtc->shown, 0, sizeof(crtc->shown));
		for (struct head *head = crtc->heads; head < crtc->heads + MAX_HEADS; head++) {
			head->flip_ns = 0;
			head->refresh.vblank_ns = 0;
			cadence_reset(&head->cadence);
		}
	}
}

static void settle_late_frames(struct driver_run *run, u64 now_ns)
{
	struct drm_state *drm = run->state;

	drm->recheck_ns =
		late_frames_settle(run->private, run->ledger, run->stopped ? ~0ULL : now_ns);
}

/* A short record is from recheck_late_frames(). */
static void drm_on_record(struct driver_run *run, const void *record, size_t size)
{
	struct late_flip late;

	if (size < sizeof(late)) {
		settle_late_frames(run, side_now(run->model));
		return;
	}
	memcpy(&late, record, sizeof(late));
	late_frames_add(run->private, run->ledger, run->model, &late);
	settle_late_frames(run, late.screen_ns);
}

static void drm_poll(struct driver_run *run, u64 now_ns)
{
	struct drm_state *drm = run->state;

	drm->follows_commits = on_bpf(run) && run->sources[DRM_FRAMES].state != SOURCE_MISSING;
	settle_late_frames(run, now_ns);
}

/* A CRTC index under which several cards that cannot be named have flipped, or -1. */
static int shared_crtc(const struct drm_state *drm)
{
	for (int index = 0; drm && index < MAX_CRTCS; index++) {
		const struct head *heads = drm->crtcs[index].heads;
		int displays = 0;

		for (int i = 0; i < MAX_HEADS; i++)
			displays += !heads[i].card && heads[i].flips >= SURELY_A_DISPLAY;
		if (displays > 1)
			return index;
	}
	return -1;
}

static bool has_flipped(const struct drm_state *drm)
{
	for (int i = 0; drm && i < MAX_CRTCS * MAX_HEADS; i++)
		if (drm->crtcs[i / MAX_HEADS].heads[i % MAX_HEADS].flips >= SURELY_A_DISPLAY)
			return true;
	return false;
}

static void explain_bypass(struct source *source)
{
	source_explain(source, "bypassed",
		       "if /sys/kernel/debug/kprobes/enabled reads 0, write 1 to it",
		       "late frames are found from the flips alone: kprobes are switched off, or "
		       "the display's driver does not use the atomic helpers");
}

static void drm_explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	int index = shared_crtc(run->state);

	if (number == DRM_FLIPS && index >= 0)
		source_explain_more(
			source, "shared-crtc",
			"watch the live kernel with BTF and kprobes, which name the cards",
			"several cards say crtc=%d, so their flips are added up", index);
	if (number == DRM_FRAMES && source->state == SOURCE_SILENT && on_bpf(run) &&
	    has_flipped(run->state))
		explain_bypass(source);
	if (number != DRM_FRAMES || source->state != SOURCE_MISSING || source->absent)
		return;
	if (!on_bpf(run) && run->kernel)
		source_explain(source, "needs-bpf",
			       "use the BPF feed, on a kernel with BTF and kprobes",
			       "no tracepoint tells the stages of a frame");
	if (run->kernel)
		source_explain_more(source, source->code, NULL,
				    "late frames are found from the flips alone");
}

const struct driver drm_driver = {
	"drm",
	LIST(sources),
	LIST(events),
	LIST(objects),
	.state_size = sizeof(struct drm_state),
	.private_size = sizeof(struct late_frames),
	.record_tag = DRM_RECORD_TAG,
	.present = drm_present,
	.setup = drm_setup,
	.forget = drm_forget,
	.poll = drm_poll,
	.on_record = drm_on_record,
	.explain = drm_explain,
};
