// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * drm.frames: follows a commit through the atomic helpers. It is known by its state's address
 * until it is accepted, and from then on by the event of each CRTC, which can outlive the state.
 * Both addresses are reused at once, so an entry is overwritten at its start.
 */
#include "kernel/side.h"
#include "kernel/kprobe.h"
#include "kernel/pending.h"

#include <bpf/bpf_core_read.h>

#include "drm.h"
#include "drm/stages.h"

DRIVER_STATE(struct drm_state, drm);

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
};

struct flip {
	struct frame frame;
	u64 commit; /* the address */
	u32 crtc;
	u32 change_count;
	u32 changes[PLANES_PER_FLIP]; /* a plane's index, and its new framebuffer or 0 */
};

_Static_assert(sizeof(struct commit) <= PENDING_SIZE && sizeof(struct flip) <= PENDING_SIZE, "");

/* A pointer in the kernel is of the kernel's size, which need not be BPF's. */
MODEL_FN void *pointer_at(const void *address)
{
	u64 value = 0;

	bpf_probe_read_kernel(&value, config.word_size == 4 ? 4 : 8, address);
	return (void *)value;
}

MODEL_FN u32 u32_at(const void *address)
{
	u32 value = 0;

	bpf_probe_read_kernel(&value, sizeof(value), address);
	return value;
}

#define STATE_MEMBER(address, member)                                           \
	(bpf_core_type_exists(struct drm_atomic_commit) ?                       \
		 pointer_at(&((struct drm_atomic_commit *)(address))->member) : \
		 pointer_at(&((struct drm_atomic_state *)(address))->member))

#define ELEMENT(type, array, index) ((type *)((u64)(array) + (u64)(index)*bpf_core_type_size(type)))

/* A commit that fails leaves its entry to be overwritten, and one that only tests never gets here. */
MODEL_FN int commit_requested(const void *registers, bool blocking)
{
	struct commit *commit = pending_put(MODEL, kprobe_argument(registers, 0), PENDING_COMMIT);

	if (commit) {
		commit->request_ns = side_now(MODEL);
		commit->task = bpf_get_current_pid_tgid();
		commit->blocking = blocking;
	}
	return 0;
}

SEC("kprobe")
int on_commit(void *registers)
{
	return commit_requested(registers, true);
}

SEC("kprobe")
int on_nonblocking_commit(void *registers)
{
	return commit_requested(registers, false);
}

/* The bodies of loops are global functions, which the verifier reads once. */
__noinline int accept_crtc(u64 address, u64 crtcs, u32 index)
{
	struct drm_crtc_state *state =
		pointer_at(&ELEMENT(struct __drm_crtcs_state, crtcs, index)->new_state);
	struct commit *commit;
	struct flip *flip;
	u64 event;

	/* A legacy cursor update has no event. */
	event = state ? (u64)pointer_at(&state->event) : 0;
	flip = event ? pending_put(MODEL, event, PENDING_EVENT) : NULL;
	commit = flip ? pending_find(MODEL, address, PENDING_COMMIT) : NULL;
	if (!commit)
		return 0;
	commit->events[bounded(index, MAX_CRTCS)] = event;
	commit->crtc_count = index + 1;
	flip->commit = address;
	flip->crtc = index;
	flip->frame.request_ns = commit->request_ns;
	flip->frame.owner = commit->owner;
	if (!(u32_at(&state->active) & 0xff))
		flip->frame.flags = FRAME_OFF;
	else if (BPF_CORE_READ_BITFIELD_PROBED(state, mode_changed) ||
		 BPF_CORE_READ_BITFIELD_PROBED(state, active_changed) ||
		 BPF_CORE_READ_BITFIELD_PROBED(state, connectors_changed))
		flip->frame.flags = FRAME_MODESET;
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

__noinline int accept_plane(u64 address, u64 planes, u32 plane)
{
	struct __drm_planes_state *states = ELEMENT(struct __drm_planes_state, planes, plane);
	struct drm_plane_state *new = pointer_at(&states->new_state), *old;
	struct commit *commit = new ? pending_find(MODEL, address, PENDING_COMMIT) : NULL;
	struct drm_crtc *crtc, *old_crtc;
	struct drm_framebuffer *buffer;
	struct flip *flip;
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
	if (flip)
		flip_add_change(flip, plane, 0);
	flip = crtc ? flip_of(commit, address, u32_at(&crtc->index)) : NULL;
	buffer = pointer_at(&new->fb);
	if (!flip || !buffer)
		return 0;
	id = u32_at(&buffer->base.id);
	if (!flip->frame.framebuffer)
		flip->frame.framebuffer = id;
	/* The same framebuffer again is an update of its damage or its properties. */
	if (flip->frame.flags || old_crtc != crtc || pointer_at(&old->fb) != buffer)
		flip_add_change(flip, plane, id);
	return 0;
}

/* drm_atomic_helper_swap_state(state, stall), in the committing task: it will not fail now. */
SEC("kprobe")
int on_swap_state(void *registers)
{
	u64 address = kprobe_argument(registers, 0), task = bpf_get_current_pid_tgid();
	struct commit *commit = pending_find(MODEL, address, PENDING_COMMIT);
	struct drm_device *device = STATE_MEMBER(address, dev);
	u64 crtcs = (u64)STATE_MEMBER(address, crtcs), planes = (u64)STATE_MEMBER(address, planes);
	u32 crtc_count = u32_at(&device->mode_config.num_crtc);
	u32 plane_count = u32_at(&device->mode_config.num_total_plane);

	/* Its request went unseen, and any entry is an earlier commit's. */
	if (!commit || commit->accepted || commit->task != task)
		commit = pending_put(MODEL, address, PENDING_COMMIT);
	if (!commit)
		return 0;
	commit->accepted = true;
	commit->owner = owner_of(MODEL, task >> 32);
	for (u32 i = 0; i < MAX_CRTCS && i < crtc_count; i++)
		accept_crtc(address, crtcs, i);
	for (u32 i = 0; i < MAX_PLANES && i < plane_count; i++)
		accept_plane(address, planes, i);
	return 0;
}

MODEL_FN int commit_passed(const void *registers, enum flip_stage stage)
{
	u64 address = kprobe_argument(registers, 0), now_ns = side_now(MODEL);
	const struct commit *commit = pending_find(MODEL, address, PENDING_COMMIT);

	for (u32 i = 0; commit && i < MAX_CRTCS && i < commit->crtc_count; i++) {
		struct flip *flip = flip_of(commit, address, i);

		if (!flip)
			continue;
		if (stage == STAGE_WAIT_APPLY) {
			flip->frame.applied_ns = now_ns;
			continue;
		}
		flip->frame.fence_ns = now_ns;
		/* A blocking commit has waited for its fences, and dropped them, before the swap. */
		if (commit->request_ns && !commit->blocking && !commit->fenced)
			flip->frame.flags |= FRAME_UNFENCED;
	}
	if (stage == STAGE_WAIT_APPLY)
		pending_delete(MODEL, address, PENDING_COMMIT);
	return 0;
}

/* drm_atomic_helper_wait_for_dependencies(state) follows the wait for fences, in i915 too. */
SEC("kprobe")
int on_fences_done(void *registers)
{
	return commit_passed(registers, STAGE_WAIT_FENCE);
}

/* drm_atomic_helper_commit_hw_done(state) */
SEC("kprobe")
int on_hardware_done(void *registers)
{
	return commit_passed(registers, STAGE_WAIT_APPLY);
}

/* Arguments are scarce: `where` is the CRTC's index and the head's number. */
#define WHERE(index, head) ((index) << 8 | (head))

__noinline int show_plane(u32 where, u32 plane, u32 framebuffer, u64 now_ns)
{
	plane_show(MODEL, &drm, where >> 8, where & 0xff, plane, framebuffer, now_ns);
	return 0;
}

__noinline int record_stage(u64 key, u32 framebuffer, u64 start_ns, u64 end_ns)
{
	stage_record(MODEL, &drm, key & 0xff, KEY_PLACE(key), KEY_DETAIL(key), framebuffer,
		     start_ns, end_ns);
	return 0;
}

#define STAGE_KEY(estimate, head, stage) \
	series_key(METRIC_FLIP_STAGE | (estimate), (head)->display, PROCESS_NONE, stage)

__noinline int record_waits(u32 where, u64 event, u32 framebuffer, u64 now_ns)
{
	const struct head *head = head_at(&drm, where >> 8, where & 0xff);
	const struct flip *flip = pending_find(MODEL, event, PENDING_EVENT);
	const struct frame *frame;

	if (!flip)
		return 0;
	frame = &flip->frame;
	record_stage(STAGE_KEY(0, head, STAGE_WAIT_FENCE), framebuffer, frame->request_ns,
		     frame->fence_ns);
	if (frame->applied_ns) {
		record_stage(STAGE_KEY(0, head, STAGE_WAIT_APPLY), framebuffer, frame->fence_ns,
			     frame->applied_ns);
		record_stage(STAGE_KEY(0, head, STAGE_WAIT_FLIP), framebuffer, frame->applied_ns,
			     now_ns);
	} else {
		/*
		 * With no vblank, a frame is on screen as it is applied. i915 and msm say "applied"
		 * only after the vblank, so there the wait for it is in this stage.
		 */
		record_stage(
			STAGE_KEY(head->sequence ? METRIC_ESTIMATE : 0, head, STAGE_WAIT_APPLY),
			framebuffer, frame->fence_ns, now_ns);
	}
	return 0;
}

__noinline int record_frame(u32 where, u64 event, u64 now_ns)
{
	const struct flip *flip = pending_find(MODEL, event, PENDING_EVENT);
	bool is_frame, recorded = false;

	if (!flip)
		return 0;
	drm.health[DRM_FRAMES].last_ns = now_ns;
	if (flip->frame.flags & FRAME_OFF) {
		for (u32 plane = 0; plane < MAX_PLANES; plane++)
			show_plane(where, plane, 0, now_ns);
		return 0;
	}
	is_frame = !(flip->frame.flags & FRAME_MODESET);
	for (u32 i = 0; i < PLANES_PER_FLIP && i < flip->change_count; i++) {
		u32 framebuffer = flip->changes[i] & FRAMEBUFFER_MASK;

		show_plane(where, flip->changes[i] >> PLANE_SHIFT, framebuffer, now_ns);
		if (framebuffer && is_frame) {
			record_waits(where, event, framebuffer, now_ns);
			recorded = true;
		}
	}
	if (!is_frame)
		return 0;
	if (!recorded)
		record_waits(where, event, flip->frame.framebuffer, now_ns);
	frame_record_latency(MODEL, head_at(&drm, where >> 8, where & 0xff), &flip->frame, now_ns);
	return 0;
}

__noinline int card_name(u32 minor)
{
	char text[NAME_SIZE] __attribute__((aligned(8))) = "card";

	if (minor >= 10) {
		text[4] = (char)('0' + minor / 10 % 10);
		text[5] = (char)('0' + minor % 10);
	} else {
		text[4] = (char)('0' + minor);
	}
	return (int)name_number(MODEL, text);
}

__noinline int find_head(u32 index, u32 card, u32 sequence, u64 now_ns)
{
	return (int)head_find(&drm, index, card, sequence, now_ns);
}

__noinline int deliver(u32 where, u64 event, u64 now_ns)
{
	const struct flip *flip = pending_find(MODEL, event, PENDING_EVENT);
	struct frame frame = { 0 };

	if (flip)
		frame = flip->frame;
	head_deliver(MODEL, &drm, head_at(&drm, where >> 8, where & 0xff), &frame, now_ns);
	return 0;
}

/* drm_send_event_timestamp_locked(device, event, time), or before 5.12 drm_send_event_locked(). */
SEC("kprobe")
int on_send_event(void *registers)
{
	struct drm_device *device = (void *)kprobe_argument(registers, 0);
	struct drm_pending_vblank_event *event = (void *)kprobe_argument(registers, 1);
	struct drm_event *message = pointer_at(&event->base.event);
	u32 type = message ? u32_at(&message->type) : DRM_EVENT_FLIP_COMPLETE;
	u32 index = u32_at(&event->pipe), sequence = 0, where;
	u64 now_ns = side_now(MODEL);
	const struct flip *flip;
	struct drm_minor *minor;

	if (!drm.follows_commits || index >= MAX_CRTCS)
		return 0;
	crtc_at(&drm, index)->owed_ns = 0;
	/* Kprobes take tens of milliseconds each to detach, which is after the watch's end. */
	if (type != DRM_EVENT_FLIP_COMPLETE || store.stopped)
		return 0;
	/* A driver that sends the event itself may have left its pipe unset. */
	flip = pending_find(MODEL, (u64)event, PENDING_EVENT);
	if (flip)
		index = flip->crtc;
	if (index < u32_at(&device->num_crtcs))
		sequence =
			u32_at(&ELEMENT(struct drm_vblank_crtc, pointer_at(&device->vblank), index)
					->count);
	minor = pointer_at(&device->primary);
	where = WHERE(index, find_head(index, card_name(u32_at(&minor->index)), sequence, now_ns));
	deliver(where, (u64)event, now_ns);
	record_frame(where, (u64)event, now_ns);
	pending_delete(MODEL, (u64)event, PENDING_EVENT);
	return 0;
}
