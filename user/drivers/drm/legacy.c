// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Pairs the old drivers' flip events by pipe and buffer, since their flips overlap. */
#include "drivers/drm/legacy.h"

#include <string.h>

#include "drm/stages.h"

enum {
	FIELD_PIPE,
	FIELD_BUFFER
};

/* Two kinds of event tell one flip within this time. */
#define ECHO_NS NS_PER_MS

struct legacy_flip {
	struct frame frame;
	u64 stage_ns; /* when `stage` began */
	enum flip_stage stage;
	unsigned int requests; /* not completed yet */
	bool overlapped;
};

_Static_assert(sizeof(struct legacy_flip) <= PENDING_SIZE, "");

static u64 key_of(const struct event *event, enum teller teller)
{
	return (event->value[FIELD_PIPE] * 4 + teller) << 32 | PENDING_LEGACY_FLIP;
}

static struct legacy_flip *flip_find(struct model *m, const struct event *event, enum teller teller)
{
	return pending_find(m, event->value[FIELD_BUFFER], key_of(event, teller));
}

static struct legacy_flip *flip_begin(struct model *m, const struct event *event,
				      enum teller teller)
{
	struct legacy_flip *flip =
		pending_put(m, event->value[FIELD_BUFFER], key_of(event, teller));

	if (flip)
		flip->frame.owner = owner_of(m, event_pid(event));
	return flip;
}

/* These kernels have one card, whose vblanks tell the period. NULL if the event is to be ignored. */
static struct head *head_of(struct model *m, struct drm_state *drm, const struct event *event,
			    enum teller teller)
{
	u32 pipe = (u32)event->value[FIELD_PIPE];
	struct head *head;

	if (!crtc_in_range(drm, event->value[FIELD_PIPE]) || crtc_at(drm, pipe)->teller > teller)
		return NULL;
	head = head_at(drm, pipe, 0);
	head->crtc = pipe;
	drm->health[DRM_FRAMES].last_ns = side_now(m);
	return head_open(m, head) ? head : NULL;
}

static void flip_end(struct model *m, struct drm_state *drm, struct head *head,
		     const struct event *event, enum teller teller, const struct frame *frame)
{
	struct crtc *crtc = crtc_at(drm, head->crtc);
	u64 now_ns = side_now(m);
	bool echo = crtc->teller < teller && head->flip_ns && now_ns < head->flip_ns + ECHO_NS;

	crtc->teller = teller;
	if (!echo)
		head_flip(m, drm, head, frame, VBLANKS_UNKNOWN, now_ns);
	if (frame)
		frame_record_latency(m, head, frame, now_ns);
	/* i915 names a buffer by its address. */
	if (event_has(event, FIELD_BUFFER))
		plane_show(m, drm, head->crtc, 0, 0, (u32)event->value[FIELD_BUFFER], now_ns);
}

void legacy_flip_requested(struct model *m, void *state, const struct event *event)
{
	struct drm_state *drm = state;
	struct legacy_flip *flip;

	if (!head_of(m, drm, event, TELLER_PAIR))
		return;
	crtc_at(drm, (u32)event->value[FIELD_PIPE])->teller = TELLER_PAIR;
	flip = flip_find(m, event, TELLER_PAIR);
	if (flip && side_now(m) < flip->frame.request_ns + IDLE_NS) {
		/* Nothing says which of the two the next completion ends, so neither is timed. */
		note_anomaly(&drm->health[DRM_FRAMES], ANOMALY_DUPLICATE);
		flip->overlapped = true;
		flip->requests++;
		return;
	}
	flip = flip_begin(m, event, TELLER_PAIR);
	if (flip) {
		flip->frame.request_ns = side_now(m);
		flip->requests = 1;
	}
}

void legacy_flip_completed(struct model *m, void *state, const struct event *event)
{
	struct head *head = head_of(m, state, event, TELLER_PAIR);
	struct legacy_flip *flip = head ? flip_find(m, event, TELLER_PAIR) : NULL;

	if (!head)
		return;
	flip_end(m, state, head, event, TELLER_PAIR,
		 flip && !flip->overlapped ? &flip->frame : NULL);
	if (flip && !--flip->requests)
		pending_delete(flip);
}

/* The stage that a state begins, in the words of 2013 and of later kernels; FLIP_STAGES if none. */
static enum flip_stage stage_of(const char *state)
{
	static const char *const names[FLIP_STAGES][2] = {
		[STAGE_WAIT_FENCE] = { "wait_kds", "wait_kds" },
		[STAGE_WAIT_APPLY] = { "wait_apply", "rendered" },
		[STAGE_WAIT_FLIP] = { "wait_flip", "prepared" },
		[STAGE_ON_SCREEN] = { "flipped", "flipped" },
	};
	enum flip_stage stage = STAGE_WAIT_FENCE;

	while (stage < FLIP_STAGES && strcmp(state, names[stage][0]) != 0 &&
	       strcmp(state, names[stage][1]) != 0)
		stage++;
	return stage;
}

/* The framebuffer's flip, once it has entered `stage`. NULL if there is no room. */
static struct legacy_flip *flip_advance(struct model *m, struct drm_state *drm, struct head *head,
					const struct event *event, enum flip_stage stage)
{
	struct legacy_flip *flip = flip_find(m, event, TELLER_STATES);
	u32 framebuffer = (u32)event->value[FIELD_BUFFER];
	u64 now_ns = side_now(m);

	if (flip && flip->stage < stage) {
		stage_record(m, drm, head, 0, flip->stage, framebuffer, flip->stage_ns, now_ns);
		return flip;
	}
	if (flip)
		note_anomaly(&drm->health[DRM_FRAMES], ANOMALY_UNPAIRED);
	flip = flip_begin(m, event, TELLER_STATES);
	if (!flip)
		return NULL;
	flip->frame.framebuffer = framebuffer;
	/* A buffer that is no dma-buf skips the first stage; so does the start of a trace. */
	if (stage == STAGE_WAIT_FENCE || (stage == STAGE_WAIT_APPLY && head->flip_ns))
		flip->frame.request_ns = now_ns;
	else
		flip->frame.owner = 0;
	return flip;
}

void legacy_flip_state(struct model *m, void *state, const struct event *event)
{
	enum flip_stage stage = stage_of(event->string[0]);
	struct drm_state *drm = state;
	struct legacy_flip *flip;
	struct head *head;

	if (stage == FLIP_STAGES) {
		note_anomaly(&drm->health[DRM_FRAMES], ANOMALY_OUT_OF_RANGE);
		return;
	}
	head = head_of(m, drm, event, TELLER_STATES);
	flip = head ? flip_advance(m, drm, head, event, stage) : NULL;
	if (!flip)
		return;
	if (stage == STAGE_ON_SCREEN) {
		flip_end(m, drm, head, event, TELLER_STATES, &flip->frame);
		pending_delete(flip);
		return;
	}
	crtc_at(drm, head->crtc)->teller = TELLER_STATES;
	flip->stage = stage;
	flip->stage_ns = side_now(m);
	if (stage == STAGE_WAIT_APPLY)
		flip->frame.fence_ns = flip->stage_ns;
	else if (stage == STAGE_WAIT_FLIP)
		flip->frame.applied_ns = flip->stage_ns;
}
