// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The display driver: flips from the DRM core's tracepoints, and frames from its atomic helpers. */
#include <fnmatch.h>
#include <string.h>

#include "drivers/driver.h"
#include "drivers/drm/explain.h"
#include "drivers/drm/idle.h"
#include "drivers/drm/legacy.h"
#include "drm/drm_flips.skel.h"
#include "drm/drm_frames.skel.h"
#include "drm/flips.h"
#include "frames/late.h"
#include "kernel/kernel.h"
#include "util/files.h"
#include "util/text.h"

enum {
	FIELD_CRTC,
	FIELD_SEQUENCE,
	FIELD_TIME
};

static void handle_vblank(struct model *m, void *state, const struct event *event)
{
	if (crtc_in_range(state, event->value[FIELD_CRTC]))
		flips_vblank(m, state, (u32)event->value[FIELD_CRTC],
			     (u32)event->value[FIELD_SEQUENCE], event->value[FIELD_TIME],
			     side_now(m));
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
	{ "on_hardware_done", PROBE_KPROBE, "drm_atomic_helper_commit_hw_done", DRM_FRAMES, true,
	  "wait-flip" },
	{ "on_fences_done", PROBE_KPROBE, "drm_atomic_helper_wait_for_dependencies", DRM_FRAMES,
	  true, "wait-fence" },
	{ "on_swap_state", PROBE_KPROBE, "drm_atomic_helper_swap_state", DRM_FRAMES },
	{ "on_commit", PROBE_KPROBE, "drm_atomic_commit", DRM_FRAMES, true, "latency" },
	{ "on_nonblocking_commit", PROBE_KPROBE, "drm_atomic_nonblocking_commit", DRM_FRAMES, true,
	  "latency" },
};

static const char *const frame_types[] = {
	"drm_atomic_state|drm_atomic_commit",
	"__drm_crtcs_state",
	"__drm_planes_state",
	"drm_crtc_state",
	"drm_plane_state",
	"drm_plane",
	"drm_crtc",
	"drm_framebuffer",
	"drm_device",
	"drm_minor",
	"drm_vblank_crtc",
	"drm_pending_vblank_event",
	"drm_event",
	"task_struct",
	NULL,
};

static const struct probe flip_probes[] = {
	{ "on_send", PROBE_KPROBE, "drm_send_event_timestamp_locked", DRM_FLIPS, true },
	{ "on_send", PROBE_KPROBE, "drm_send_event_locked", DRM_FLIPS, true },
	{ "on_queued", PROBE_RAW, "drm_vblank_event_queued", DRM_FLIPS },
	{ "on_wait_end", PROBE_RAW, "dma_fence_wait_end", DRM_FLIPS, true,
	  .stands_in_for = &sources[DRM_FRAMES] },
	{ "on_wait_start", PROBE_RAW, "dma_fence_wait_start", DRM_FLIPS, true,
	  .stands_in_for = &sources[DRM_FRAMES] },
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

struct card_count {
	char first[NAME_SIZE];
	bool several;
};

static int count_card(void *context, const char *connector)
{
	struct card_count *cards = context;
	char card[NAME_SIZE];

	if (fnmatch("card*-*", connector, 0))
		return 0;
	snprintf(card, sizeof(card), "%.*s", (int)strcspn(connector, "-"), connector);
	if (!cards->first[0])
		text_copy(cards->first, sizeof(cards->first), card);
	cards->several |= strcmp(cards->first, card) != 0;
	return 0;
}

/* The tracepoints name no card, but then none need be named. */
static void find_lone_card(struct driver_run *run)
{
	struct drm_state *drm = run->state;
	struct card_count cards = { 0 };

	if (!drm->follows_commits || drm->surveyed == run->kernel->fingerprint)
		return;
	drm->surveyed = run->kernel->fingerprint;
	drm->drawing_plane = 0;
	for (size_t i = 0; i < MAX_CRTCS; i++)
		drm->crtcs[i].last_card = 0;
	files_each(count_card, &cards, "/sys/class/drm");
	drm->lone_card =
		cards.first[0] && !cards.several ? driver_name(run->model, cards.first) : 0;
}

static void drm_attached(struct driver_run *run, const struct probe *probe)
{
	struct drm_state *drm = run->state;

	if (!strcmp(probe->program, "on_send") && !strcmp(probe->target, "drm_send_event_locked"))
		drm->follows_sends = true;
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
	find_lone_card(run);
}

static void drm_forget(struct driver_run *run, u64 now_ns)
{
	struct drm_state *drm = run->state;

	memset(drm->fence_waits, 0, sizeof(drm->fence_waits));
	for (struct crtc *crtc = drm->crtcs; crtc < drm->crtcs + MAX_CRTCS; crtc++) {
		crtc->waits = 0;
		crtc->owed_ns = crtc->eventless.swap_ns = 0;
		memset(crtc->shown, 0, sizeof(crtc->shown));
		for (struct head *head = crtc->heads; head < crtc->heads + MAX_HEADS; head++) {
			head->flip_ns = 0;
			head->refresh.vblank_ns = 0;
			cadence_reset(&head->cadence);
		}
	}
}

static void drm_on_record(struct driver_run *run, const void *record, size_t size)
{
	if (size >= sizeof(struct late_flip))
		late_frames_add_flip(run->late_frames, record);
}

static void drm_poll(struct driver_run *run, u64 now_ns)
{
	struct drm_state *drm = run->state;

	drm->follows_commits = on_bpf(run) && run->sources[DRM_FRAMES].state != SOURCE_MISSING;
	drm->last_shape = 0;
	find_lone_card(run);
	/* A display that comes on later flips as it does. */
	if (on_bpf(run) && !drm->asked_cards)
		drm->displays_on = drm_find_idle_displays(run);
	drm->asked_cards = true;
}

const struct driver drm_driver = {
	"drm",
	LIST(sources),
	LIST(events),
	LIST(objects),
	.state_size = sizeof(struct drm_state),
	.record_tag = DRM_RECORD_TAG,
	.present = drm_present,
	.setup = drm_setup,
	.forget = drm_forget,
	.attached = drm_attached,
	.poll = drm_poll,
	.on_record = drm_on_record,
	.explain = drm_explain,
};
