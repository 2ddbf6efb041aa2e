// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * Flips in a trace that lacks the DRM core's events, as most from Android do: a display's fence
 * signals when its frame reaches the screen. They rank under the DRM driver's flip by flip, since
 * a Pixel sends only a few of its flips through the core.
 */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/common/common.h"
#include "drm/flips.h"

/* Several events tell one flip within this time. */
#define ECHO_NS NS_PER_MS

/* What may tell a flip, from worst to best. Only the best that a trace has shown counts. */
enum sign {
	SIGN_NONE,
	SIGN_SDE_CRTC, /* Qualcomm's release fence, which lags the flip */
	SIGN_DPU,
	SIGN_CRTC,
	SIGN_SDE_CONNECTOR,
};

struct fence_flips {
	struct drm_state drm;	      /* one head on each CRTC */
	u64 objects[MAX_CRTCS];	      /* the ids by which events name displays, plus 1 */
	u64 held_ns[MAX_CRTCS];	      /* a flip that the DRM driver may yet count; or 0 */
	u64 counted_ns[MAX_DISPLAYS]; /* the last flip that was counted here */
	enum sign best;
	bool echoed;
};

/* Whether the DRM driver has counted a flip at this time. Two displays of ours may flip together. */
static bool is_echo(struct model *m, const struct fence_flips *state, u64 flip_ns)
{
	for (u32 display = 1; display < MAX_DISPLAYS; display++) {
		u32 cell = side_find(m, series_key(METRIC_LAST_FLIP_AGE, display, PROCESS_NONE, 0));
		u64 last_ns = cell ? cell_at(m, cell)->value : 0;

		if (last_ns != state->counted_ns[display] && distance(last_ns, flip_ns) < ECHO_NS)
			return true;
	}
	return false;
}

static void settle(struct model *m, struct fence_flips *state, u32 index, bool echo)
{
	struct head *head = head_at(&state->drm, index, 0);

	head->crtc = index;
	if (echo) {
		head->flip_ns = state->held_ns[index];
		state->echoed = true;
	} else {
		head_flip(m, &state->drm, head, NULL, VBLANKS_UNKNOWN, state->held_ns[index]);
		state->counted_ns[head->display] = head->flip_ns;
	}
	state->held_ns[index] = 0;
}

static void settle_held(struct model *m, struct fence_flips *state, u64 before_ns)
{
	for (u32 index = 0; index < MAX_CRTCS; index++)
		if (state->held_ns[index] && state->held_ns[index] <= before_ns)
			settle(m, state, index, is_echo(m, state, state->held_ns[index]));
}

/* An object's id is not its CRTC's index, so displays are numbered as they appear. */
static u32 index_of(struct fence_flips *state, u64 object)
{
	u32 index = 0;

	while (index < MAX_CRTCS && state->objects[index] && state->objects[index] != object + 1)
		index++;
	if (index < MAX_CRTCS)
		state->objects[index] = object + 1;
	return index;
}

static void flipped(struct model *m, struct fence_flips *state, enum sign sign, u64 object)
{
	u64 now_ns = side_now(m);
	/* The core's event comes just before a fence, and just after the DPU's own. */
	bool echo = is_echo(m, state, now_ns);
	u32 index;

	if (sign < state->best)
		return;
	if (sign > state->best) {
		memset(state->objects, 0, sizeof(state->objects));
		memset(state->held_ns, 0, sizeof(state->held_ns));
		state->best = sign;
	}
	settle_held(m, state, now_ns - ECHO_NS);
	index = index_of(state, object);
	if (!crtc_in_range(&state->drm, index) || state->held_ns[index] ||
	    now_ns < head_at(&state->drm, index, 0)->flip_ns + ECHO_NS)
		return;
	state->held_ns[index] = now_ns;
	if (echo)
		settle(m, state, index, true);
}

static void on_signaled(struct model *m, void *state, const struct event *event)
{
	const char *driver = event->string[0], *timeline = event->string[1];
	u64 object = strtoull(timeline + strcspn(timeline, "0123456789"), NULL, 10);
	bool is_sde = !fnmatch("sde_fence*", driver, 0);

	if (!fnmatch("CRTC:[0-9]*", timeline, 0))
		flipped(m, state, SIGN_CRTC, object);
	else if (is_sde && !fnmatch("conn[0-9]*", timeline, 0))
		flipped(m, state, SIGN_SDE_CONNECTOR, object);
	else if (is_sde && !fnmatch("crtc[0-9]*", timeline, 0))
		flipped(m, state, SIGN_SDE_CRTC, object);
}

static void on_dpu_flip(struct model *m, void *state, const struct event *event)
{
	flipped(m, state, SIGN_DPU, event->value[0]);
}

/* A held flip is judged by the waits before it, not by those for the next frame. */
static void on_wait(struct model *m, void *context, const struct event *event)
{
	struct fence_flips *state = context;

	if (!event->tag) {
		fence_wait_started(m, &state->drm, event->tid);
		return;
	}
	settle_held(m, state, side_now(m));
	fence_wait_ended(m, &state->drm, event->tid);
}

// clang-format off
#define EVENT(system, name) system, name, .optional = true, .wanted = driver_only_in_traces
#define FENCE_FIELDS { { "driver", "driver=", FIELD_STRING }, { "timeline", "timeline=", FIELD_STRING } }

static const struct event_def events[] = {
	{ EVENT("dma_fence", "dma_fence_signaled"), .fields = FENCE_FIELDS, .handle = on_signaled },
	{ EVENT("fence", "fence_signaled"), .fields = FENCE_FIELDS, .handle = on_signaled },
	{ EVENT("dpu", "dpu_crtc_complete_flip"), .fields = { { "drm_id", "id=" } }, .handle = on_dpu_flip },
	{ EVENT("dma_fence", "dma_fence_wait_start"), .tag = false, .handle = on_wait },
	{ EVENT("dma_fence", "dma_fence_wait_end"), .tag = true, .handle = on_wait },
};
// clang-format on

static void poll(struct driver_run *run, u64 now_ns)
{
	settle_held(run->model, run->state, now_ns);
}

static void forget(struct driver_run *run, u64 now_ns)
{
	struct fence_flips *state = run->state;

	settle_held(run->model, state, now_ns);
	memset(state->drm.fence_waits, 0, sizeof(state->drm.fence_waits));
	for (u32 index = 0; index < MAX_CRTCS; index++) {
		head_at(&state->drm, index, 0)->flip_ns = 0;
		cadence_reset(&head_at(&state->drm, index, 0)->cadence);
	}
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct fence_flips *state = run->state;

	if (source->state == SOURCE_ACTIVE)
		source_explain(
			source, "flips-only", "",
			"no refresh period, frame latency or stages: a fence tells only when a frame was shown");
	else if (state && state->echoed)
		driver_withdraw(source, "superseded", "a better source tells the same");
	else if (run->kernel)
		driver_withdraw(source, "no-driver", "it is read only from traces");
	else
		driver_withdraw(source, "not-in-trace", "the trace holds no display's fence");
}

static const struct source_def sources[] = { [DRM_FLIPS] = { "fence.flips" } };

const struct driver fence_flips_driver = {
	"fence",
	LIST(sources),
	LIST(events),
	.state_size = sizeof(struct fence_flips),
	.present = driver_only_in_traces,
	.forget = forget,
	.poll = poll,
	.explain = explain,
};
