/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Reads what an atomic commit does to each CRTC, from the kernel's types. Only for a BPF program. */
#pragma once

#include "kernel/kprobe.h"

#include <bpf/bpf_core_read.h>

#include "drm.h"
#include "drm/once.h"

#define PLANES_PER_FLIP 8
#define PLANE_SHIFT 26
#define FRAMEBUFFER_MASK ((1U << PLANE_SHIFT) - 1)

struct commit {
	u64 events[MAX_CRTCS]; /* by CRTC index */
	u64 request_ns;
	u64 task;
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
	u64 commit; /* the address */
	u16 crtc;
	u16 marks;
	u32 change_count;
	u32 changes[PLANES_PER_FLIP]; /* a plane's index, and its new framebuffer or 0 */
};

_Static_assert(sizeof(struct commit) <= PENDING_SIZE && sizeof(struct flip) <= PENDING_SIZE, "");

#define STATE_MEMBER(address, member)                                           \
	(bpf_core_type_exists(struct drm_atomic_commit) ?                       \
		 pointer_at(&((struct drm_atomic_commit *)(address))->member) : \
		 pointer_at(&((struct drm_atomic_state *)(address))->member))

#define ELEMENT(type, array, index) ((type *)((u64)(array) + (u64)(index)*bpf_core_type_size(type)))

MODEL_FN bool refreshes_itself(const struct drm_crtc_state *state)
{
	return bpf_core_field_exists(state->self_refresh_active) &&
	       u32_at(&state->self_refresh_active) & 0xff;
}

/* The bodies of loops are global functions, which the verifier reads once. */
__noinline int accept_crtc(u64 address, u64 crtcs, u32 index)
{
	struct __drm_crtcs_state *states = ELEMENT(struct __drm_crtcs_state, crtcs, index);
	struct drm_crtc_state *state = pointer_at(&states->new_state);
	u64 event = state ? (u64)pointer_at(&state->event) : 0, key = event ?: (u64)state;
	struct flip *flip = key ? pending_put(MODEL, key, PENDING_EVENT) : NULL;
	struct commit *commit = flip ? pending_find(MODEL, address, PENDING_COMMIT) : NULL;

	if (!commit)
		return 0;
	commit->events[bounded(index, MAX_CRTCS)] = key;
	commit->crtc_count = index + 1;
	commit->eventless |= !event;
	flip->commit = address;
	flip->crtc = index;
	flip->marks = event ? 0 : FLIP_EVENTLESS;
	flip->frame.request_ns = commit->request_ns;
	flip->frame.owner = commit->owner;
	if (refreshes_itself(state))
		flip->marks |= FLIP_RESTS;
	else if (!(u32_at(&state->active) & 0xff))
		flip->frame.flags = FRAME_OFF;
	else if (BPF_CORE_READ_BITFIELD_PROBED(state, mode_changed))
		flip->frame.flags = FRAME_MODESET;
	else if (BPF_CORE_READ_BITFIELD_PROBED(state, active_changed) ||
		 BPF_CORE_READ_BITFIELD_PROBED(state, connectors_changed))
		flip->frame.flags = refreshes_itself(pointer_at(&states->old_state)) ?
					    FRAME_WAKES :
					    FRAME_MODESET;
	return 0;
}

/* The flip of a commit on one CRTC, while its event has not been sent. */
MODEL_FN struct flip *flip_of(const struct commit *commit, u64 address, u32 index)
{
	u64 event = index < MAX_CRTCS ? commit->events[bounded(index, MAX_CRTCS)] : 0;
	struct flip *flip = event ? pending_find(MODEL, event, PENDING_EVENT) : NULL;

	return flip && flip->commit == address ? flip : NULL;
}

MODEL_FN void flip_add_change(struct flip *flip, u32 plane, u32 framebuffer)
{
	if (flip->change_count < PLANES_PER_FLIP)
		flip->changes[bounded(flip->change_count++, PLANES_PER_FLIP)] =
			plane << PLANE_SHIFT | (framebuffer & FRAMEBUFFER_MASK);
	else
		note_anomaly(&drm.health[DRM_FRAMES], ANOMALY_OUT_OF_RANGE);
}

MODEL_FN bool plane_is_touched(const struct drm_plane_state *old, const struct drm_plane_state *new)
{
	return pointer_at(&new->fb_damage_clips) || pointer_at(&new->fence) ||
	       u32_at(&old->crtc_x) != u32_at(&new->crtc_x) ||
	       u32_at(&old->crtc_y) != u32_at(&new->crtc_y);
}

MODEL_FN u16 plane_mark(const struct drm_plane_state *state)
{
	const struct drm_plane *plane = pointer_at(&state->plane);

	return u32_at(&plane->type) == DRM_PLANE_TYPE_CURSOR ? FLIP_MOVES_CURSOR : FLIP_DRAWS;
}

/* Neither moving the pointer nor resting is a frame, and neither disturbs the cadence. */
MODEL_FN bool flip_is_frame(const struct flip *flip)
{
	return !(flip->marks & FLIP_RESTS) &&
	       (flip->frame.flags & (FRAME_MODESET | FRAME_OFF) ||
		(flip->marks & (FLIP_MOVES_CURSOR | FLIP_DRAWS)) != FLIP_MOVES_CURSOR);
}

__noinline int accept_plane(u64 address, u64 planes, u32 plane)
{
	struct __drm_planes_state *states = ELEMENT(struct __drm_planes_state, planes, plane);
	struct drm_plane_state *new = pointer_at(&states->new_state), *old;
	struct commit *commit = new ? pending_find(MODEL, address, PENDING_COMMIT) : NULL;
	struct drm_crtc *crtc, *old_crtc;
	struct drm_framebuffer *buffer;
	struct flip *flip;
	bool swapped;
	u32 id;

	if (!commit)
		return 0;
	if (pointer_at(&new->fence))
		commit->fenced = true;
	old = pointer_at(&states->old_state);
	crtc = pointer_at(&new->crtc);
	old_crtc = pointer_at(&old->crtc);
	flip = old_crtc && old_crtc != crtc ? flip_of(commit, address, u32_at(&old_crtc->index)) :
					      NULL;
	if (flip) {
		flip_add_change(flip, plane, 0);
		flip->marks |= plane_mark(new);
	}
	flip = crtc ? flip_of(commit, address, u32_at(&crtc->index)) : NULL;
	buffer = pointer_at(&new->fb);
	if (!flip || !buffer)
		return 0;
	/* Drivers add planes to a commit that it leaves as they are. */
	swapped = old_crtc != crtc || pointer_at(&old->fb) != buffer;
	if (swapped || plane_is_touched(old, new))
		flip->marks |= plane_mark(new);
	id = u32_at(&buffer->base.id);
	if (!flip->frame.framebuffer)
		flip->frame.framebuffer = id;
	/* The same framebuffer again is an update of its damage or its properties. */
	if (flip->frame.flags & ~FRAME_WAKES || swapped)
		flip_add_change(flip, plane, id);
	return 0;
}
