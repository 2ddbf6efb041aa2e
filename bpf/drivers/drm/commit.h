/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Reads what an atomic commit does to each CRTC, from the kernel's types. Only for a BPF program. */
#pragma once

#include "kernel/kprobe.h"

#include "drm.h"
#include "drm/stages.h"
#include "kernel/pending.h"

#define PLANES_PER_FLIP 8
#define PLANE_SHIFT 26
#define FRAMEBUFFER_MASK ((1U << PLANE_SHIFT) - 1)

struct commit {
	u16 flips[MAX_CRTCS]; /* by CRTC index: 1 + its place in the pending table */
	u64 number;	      /* among the swaps */
	u64 request_ns;
	u64 task;
	u64 last_crtc; /* its address */
	u32 owner;
	u8 blocking;
	u8 accepted;
	u8 fenced;
	u8 crtc_count;
	u8 eventless; /* on some CRTC */
};

#define FLIP_EVENTLESS 1 /* so its key is the address of the CRTC's state */
#define FLIP_RESTS 2	 /* the panel goes on refreshing itself, with the CRTC off */
#define FLIP_MOVES_CURSOR 4
#define FLIP_DRAWS 8 /* it changes another plane */

struct flip {
	struct frame frame;
	u64 commit; /* its number */
	u16 crtc;
	u16 marks;
	u32 change_count;
	u32 changes[PLANES_PER_FLIP]; /* a plane's index, and its new framebuffer or 0 */
};

_Static_assert(sizeof(struct commit) <= PENDING_SIZE && sizeof(struct flip) <= PENDING_SIZE, "");

#define STATE_MEMBER(start, address, member)                                           \
	(bpf_core_type_exists(struct drm_atomic_commit) ?                              \
		 start_pointer(start, (struct drm_atomic_commit *)(address), member) : \
		 start_pointer(start, (struct drm_atomic_state *)(address), member))

#define ELEMENT(type, array, index) ((type *)((u64)(array) + (u64)(index)*bpf_core_type_size(type)))

MODEL_FN bool refreshes_itself(const struct drm_crtc_state *state)
{
	return bpf_core_field_exists(state->self_refresh_active) &&
	       u32_at(&state->self_refresh_active) & 0xff;
}

/* The bodies of loops are global functions, which the verifier reads once. `place` is the commit's. */
__noinline int accept_crtc(int place, u64 crtcs, u32 index)
{
	struct __drm_crtcs_state *states = ELEMENT(struct __drm_crtcs_state, crtcs, index);
	struct drm_crtc_state *state = pointer_at(&states->new_state);
	u64 event = state ? (u64)pointer_at(&state->event) : 0;
	int own = state ? ONCE(MODEL, pending_open, event ?: (u64)state, PENDING_EVENT) : -1;
	struct flip *flip = pending_words(MODEL, own);
	struct commit *commit = flip ? pending_words(MODEL, place) : NULL;
	struct start start;

	if (!commit)
		return 0;
	commit->flips[bounded(index, MAX_CRTCS)] = own + 1;
	drm_state.last_flip = own;
	commit->crtc_count = index + 1;
	commit->eventless |= !event;
	flip->commit = commit->number;
	flip->crtc = index;
	flip->marks = event ? 0 : FLIP_EVENTLESS;
	flip->frame.request_ns = commit->request_ns;
	flip->frame.owner = commit->owner;
	start_read(&start, state);
	commit->last_crtc = (u64)start_pointer(&start, state, crtc);
	if (!start_flag(&start, state, active)) {
		if (refreshes_itself(state))
			flip->marks |= FLIP_RESTS;
		else
			flip->frame.flags = FRAME_OFF;
	} else if (start_flag(&start, state, mode_changed)) {
		flip->frame.flags = FRAME_MODESET;
	} else if (start_flag(&start, state, active_changed) ||
		   start_flag(&start, state, connectors_changed)) {
		flip->frame.flags = refreshes_itself(pointer_at(&states->old_state)) ?
					    FRAME_WAKES :
					    FRAME_MODESET;
	}
	return 0;
}

/* The flip of a commit on one CRTC, while its event has not been sent. */
MODEL_FN struct flip *flip_of(const struct commit *commit, u32 index)
{
	struct pending_entry *entry =
		index < MAX_CRTCS ?
			pending_at(MODEL, commit->flips[bounded(index, MAX_CRTCS)] - 1) :
			NULL;
	struct flip *flip = entry ? (struct flip *)entry->words : NULL;

	return flip && entry->last_use & 1 && entry->key.b == PENDING_EVENT &&
			       flip->commit == commit->number ?
		       flip :
		       NULL;
}

MODEL_FN struct flip *flip_on(const struct commit *commit, const struct drm_crtc *crtc)
{
	return flip_of(commit, (u64)crtc == commit->last_crtc ? commit->crtc_count - 1U :
								u32_at(&crtc->index));
}

MODEL_FN void flip_add_change(struct flip *flip, u32 plane, u32 framebuffer)
{
	if (flip->change_count < PLANES_PER_FLIP)
		flip->changes[bounded(flip->change_count++, PLANES_PER_FLIP)] =
			plane << PLANE_SHIFT | (framebuffer & FRAMEBUFFER_MASK);
	else
		note_anomaly(&drm_state.health[DRM_FRAMES], ANOMALY_OUT_OF_RANGE);
}

MODEL_FN bool plane_is_touched(const struct drm_plane_state *old, const struct drm_plane_state *new)
{
	return pointer_at(&new->fb_damage_clips) || pointer_at(&new->fence) ||
	       u32_at(&old->crtc_x) != u32_at(&new->crtc_x) ||
	       u32_at(&old->crtc_y) != u32_at(&new->crtc_y);
}

MODEL_FN u16 plane_mark(const struct drm_plane *plane)
{
	if ((u64)plane != drm_state.drawing_plane && u32_at(&plane->type) == DRM_PLANE_TYPE_CURSOR)
		return FLIP_MOVES_CURSOR;
	drm_state.drawing_plane = (u64)plane;
	return FLIP_DRAWS;
}

/* Neither moving the pointer nor resting is a frame, and neither disturbs the cadence. */
MODEL_FN bool flip_is_frame(const struct flip *flip)
{
	return !(flip->marks & FLIP_RESTS) &&
	       (flip->frame.flags & (FRAME_MODESET | FRAME_OFF) ||
		(flip->marks & (FLIP_MOVES_CURSOR | FLIP_DRAWS)) != FLIP_MOVES_CURSOR);
}

/* A plane has left the CRTC at this address. */
__noinline int accept_departure(int place, u64 crtc, u64 plane, u32 number)
{
	const struct commit *commit = pending_words(MODEL, place);
	struct flip *flip = commit ? flip_on(commit, (struct drm_crtc *)crtc) : NULL;

	if (flip) {
		flip_add_change(flip, number, 0);
		flip->marks |= plane_mark((struct drm_plane *)plane);
	}
	return 0;
}

__noinline int accept_plane(int place, u64 planes, u32 plane)
{
	struct __drm_planes_state *states = ELEMENT(struct __drm_planes_state, planes, plane);
	struct drm_plane_state *new, *old;
	struct commit *commit;
	struct drm_framebuffer *buffer;
	struct drm_crtc *crtc, *old_crtc;
	struct start start;
	struct flip *flip;
	bool swapped;
	void *old_buffer;
	u32 id;

	start_read(&start, states);
	new = start_pointer(&start, states, new_state);
	old = start_pointer(&start, states, old_state);
	commit = new ? pending_words(MODEL, place) : NULL;
	if (!commit)
		return 0;
	start_read(&start, old);
	old_crtc = start_pointer(&start, old, crtc);
	old_buffer = start_pointer(&start, old, fb);
	start_read(&start, new);
	crtc = start_pointer(&start, new, crtc);
	buffer = start_pointer(&start, new, fb);
	/* Drivers add planes to a commit that it leaves as they are. */
	swapped = old_crtc != crtc || old_buffer != buffer;
	if (start_pointer(&start, new, fence))
		commit->fenced = true;
	if (old_crtc && old_crtc != crtc)
		accept_departure(place, (u64)old_crtc, (u64)start_pointer(&start, new, plane),
				 plane);
	flip = crtc && buffer ? flip_on(commit, crtc) : NULL;
	if (!flip)
		return 0;
	if (swapped || plane_is_touched(old, new))
		flip->marks |= plane_mark(start_pointer(&start, new, plane));
	id = u32_at(&buffer->base.id);
	if (!flip->frame.framebuffer)
		flip->frame.framebuffer = id;
	/* The same framebuffer again is an update of its damage or its properties. */
	if (flip->frame.flags & ~FRAME_WAKES || swapped)
		flip_add_change(flip, plane, id);
	return 0;
}
