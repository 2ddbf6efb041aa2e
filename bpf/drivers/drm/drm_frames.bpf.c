// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * drm.frames: follows a commit through the atomic helpers. It is known by its state's address
 * until it is accepted, and from then on by the event of each CRTC, which can outlive the state.
 * Both addresses are reused at once, so an entry is overwritten at its start.
 */
#include "drm/commit.h"
#include "drm/apps.h"

/* A commit that fails leaves its entry to be overwritten, and one that only tests never gets here. */
MODEL_FN int commit_requested(const void *registers, bool blocking)
{
	int place = ONCE(MODEL, pending_open, kprobe_argument(registers, 0), PENDING_COMMIT);
	struct commit *commit = pending_words(MODEL, place);

	if (commit) {
		drm_state.last_commit = place;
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

__noinline int card_name(u64 device)
{
	const struct drm_minor *primary = pointer_at(&((struct drm_device *)device)->primary);
	char text[NAME_SIZE] __attribute__((aligned(8))) = "card";
	u32 minor = u32_at(&primary->index);

	if (minor >= 10) {
		text[4] = (char)('0' + minor / 10 % 10);
		text[5] = (char)('0' + minor % 10);
	} else {
		text[4] = (char)('0' + minor);
	}
	return (int)name_number(MODEL, text);
}

/* The loader drops what a CRTC remembers of its card whenever devices have come or gone. */
MODEL_FN u32 card_of(const struct drm_device *device, u32 index)
{
	u64 *last = &crtc_at(&drm_state, index)->last_card, card = *last ^ (u64)device * MAX_NAMES;

	if (unlikely(card >= MAX_NAMES)) {
		card = (u32)card_name((u64)device);
		*last = (u64)device * MAX_NAMES | card;
	}
	return card;
}

/* No vblank came for the commit before, as none does while nobody waits for one. */
__noinline int flush_eventless(u32 index)
{
	const struct crtc *crtc = crtc_at(&drm_state, index);
	u64 swap_ns = crtc->eventless.swap_ns;
	u32 head = head_find_once(index, crtc->eventless.card, crtc->vblank_sequence, swap_ns);

	eventless_deliver(MODEL, &drm_state, head_at(&drm_state, index, head), VBLANKS_UNKNOWN,
			  swap_ns);
	return 0;
}

/* Qualcomm's and MediaTek's drivers make no event unless asked, and their composers do not ask. */
__noinline int accept_eventless(int place, u32 card, u32 index)
{
	const struct commit *commit = pending_words(MODEL, place);
	const struct flip *flip = commit ? flip_of(commit, index) : NULL;
	struct eventless *eventless = &crtc_at(&drm_state, index)->eventless;

	if (!flip || !(flip->marks & FLIP_EVENTLESS))
		return 0;
	if (flip->marks & FLIP_DRAWS && flip_is_frame(flip) && !(flip->frame.flags & FRAME_OFF)) {
		if (eventless->swap_ns)
			flush_eventless(index);
		eventless->frame = flip->frame;
		eventless->card = card;
		compiler_barrier();
		drm_state.health[DRM_FRAMES].last_ns = eventless->swap_ns = side_now(MODEL);
		drm_state.eventless_swaps++;
	}
	pending_delete(flip);
	return 0;
}

/* A card's CRTCs times 256, and its planes. The loader drops what is remembered at each poll. */
MODEL_FN u32 shape_of(const struct drm_device *device)
{
	u64 shape = drm_state.last_shape ^ (u64)device << 16;

	if (unlikely(shape >> 16)) {
		shape = earlier_of(u32_at(&device->mode_config.num_crtc), MAX_CRTCS) << 8 |
			earlier_of(u32_at(&device->mode_config.num_total_plane), MAX_PLANES);
		drm_state.last_shape = (u64)device << 16 | shape;
	}
	return shape;
}

/* A commit is one frame, however many CRTCs it has, and a mode set is none. Returns its CRTC, or -1. */
__noinline int find_frame(int place)
{
	const struct commit *commit = pending_words(MODEL, place);

	for (u32 i = 0; commit && i < MAX_CRTCS && i < commit->crtc_count; i++) {
		const struct flip *flip = flip_of(commit, i);

		if (flip && flip_is_frame(flip) &&
		    !(flip->frame.flags & (FRAME_MODESET | FRAME_OFF)))
			return (int)i;
	}
	return -1;
}

__noinline int accept_all(int place, u32 shape, u64 crtcs, u64 planes)
{
	for (u32 i = 0; i < MAX_CRTCS && i < shape >> 8; i++)
		accept_crtc(place, crtcs, i);
	for (u32 i = 0; i < MAX_PLANES && i < (u8)shape; i++)
		accept_plane(place, planes, i);
	return 0;
}

/* drm_atomic_helper_swap_state(state, stall), in the committing task: it will not fail now. */
SEC("kprobe")
int on_swap_state(void *registers)
{
	u64 address = kprobe_argument(registers, 0), task = bpf_get_current_pid_tgid();
	int place = pending_search_from(MODEL, drm_state.last_commit, address, PENDING_COMMIT);
	struct commit *commit = pending_words(MODEL, place);
	struct drm_device *device;
	struct start start;
	u32 card;

	/* Its request went unseen, and any entry is an earlier commit's. */
	if (!commit || commit->accepted || commit->task != task) {
		place = ONCE(MODEL, pending_open, address, PENDING_COMMIT);
		commit = pending_words(MODEL, place);
		drm_state.unrequested_swaps++;
	}
	if (!commit)
		return 0;
	commit->number = ++drm_state.swaps;
	commit->accepted = true;
	commit->owner = owner_of(MODEL, task >> 32);
	start_read(&start, (void *)address);
	device = STATE_MEMBER(&start, address, dev);
	accept_all(place, shape_of(device), (u64)STATE_MEMBER(&start, address, crtcs),
		   (u64)STATE_MEMBER(&start, address, planes));
	commit_presents(commit->owner, find_frame(place), commit->request_ns);
	if (!commit->eventless)
		return 0;
	card = card_of(device, 0);
	for (u32 i = 0; i < MAX_CRTCS; i++)
		accept_eventless(place, card, i);
	return 0;
}

MODEL_FN int commit_passed(const void *registers, enum flip_stage stage)
{
	u64 address = kprobe_argument(registers, 0), now_ns = side_now(MODEL);
	const struct commit *commit = pending_words(
		MODEL, pending_search_from(MODEL, drm_state.last_commit, address, PENDING_COMMIT));

	for (u32 i = 0; commit && i < MAX_CRTCS && i < commit->crtc_count; i++) {
		struct flip *flip = flip_of(commit, i);

		if (!flip)
			continue;
		if (stage == STAGE_WAIT_APPLY) {
			flip->frame.applied_ns = now_ns;
			continue;
		}
		flip->frame.fence_ns = now_ns;
		flip->frame.fenced = commit->fenced;
		/* A blocking commit has waited for its fences, and dropped them, before the swap. */
		if (commit->request_ns && !commit->blocking && !commit->fenced)
			flip->frame.flags |= FRAME_UNFENCED;
	}
	if (stage == STAGE_WAIT_APPLY)
		pending_delete(commit);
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
	plane_show(MODEL, &drm_state, where >> 8, where & 0xff, plane, framebuffer, now_ns);
	return 0;
}

/* `place` is the flip's, here and below. */
__noinline int record_waits(u32 where, int place, u32 framebuffer, u64 now_ns)
{
	struct head *head = head_at(&drm_state, where >> 8, where & 0xff);
	const struct flip *flip = pending_words(MODEL, place);

	if (flip)
		frame_record_waits(MODEL, &drm_state, head, &flip->frame, framebuffer, now_ns);
	return 0;
}

__noinline int record_frame(u32 where, int place, u64 now_ns)
{
	const struct flip *flip = pending_words(MODEL, place);
	bool is_frame, recorded = false;

	if (!flip)
		return 0;
	drm_state.health[DRM_FRAMES].last_ns = now_ns;
	if (flip->frame.flags & FRAME_OFF) {
		for (u32 plane = 0; plane < MAX_PLANES; plane++)
			show_plane(where, plane, 0, now_ns);
		return 0;
	}
	is_frame = !(flip->frame.flags & FRAME_MODESET) && flip_is_frame(flip);
	for (u32 i = 0; i < PLANES_PER_FLIP && i < flip->change_count; i++) {
		u32 framebuffer = flip->changes[i] & FRAMEBUFFER_MASK;

		show_plane(where, flip->changes[i] >> PLANE_SHIFT, framebuffer, now_ns);
		if (framebuffer && is_frame) {
			record_waits(where, place, framebuffer, now_ns);
			recorded = true;
		}
	}
	if (!is_frame)
		return 0;
	if (!recorded)
		record_waits(where, place, flip->frame.framebuffer, now_ns);
	frame_record_latency(MODEL, head_at(&drm_state, where >> 8, where & 0xff), &flip->frame,
			     now_ns);
	commit_shown(flip->frame.owner, flip->frame.request_ns, flip->frame.fence_ns, now_ns,
		     flip->frame.fenced);
	return 0;
}

__noinline int deliver(u32 where, int place, u64 now_ns)
{
	const struct flip *flip = pending_words(MODEL, place);
	struct head *head = head_at(&drm_state, where >> 8, where & 0xff);

	if (flip && !flip_is_frame(flip))
		return 0;
	head_set_estimate(head, false);
	/* A panel that refreshes itself counts no vblanks meanwhile. */
	head_flip(MODEL, &drm_state, head, flip ? &flip->frame : NULL,
		  flip && flip->frame.flags & FRAME_WAKES ? VBLANKS_UNKNOWN : head_vblanks(head),
		  now_ns);
	head_delivered(MODEL, head, now_ns);
	return 0;
}

MODEL_FN bool event_is_flip(const struct drm_pending_vblank_event *event)
{
	const struct drm_event *message = pointer_at(&event->base.event);

	return !message || u32_at(&message->type) == DRM_EVENT_FLIP_COMPLETE;
}

MODEL_FN u32 sequence_of(const struct drm_device *device, u32 index)
{
	if (index >= u32_at(&device->num_crtcs))
		return 0;
	return u32_at(&ELEMENT(struct drm_vblank_crtc, pointer_at(&device->vblank), index)->count);
}

/* drm_send_event_timestamp_locked(device, event, time), or before 5.12 drm_send_event_locked(). */
SEC("kprobe")
int on_send_event(void *registers)
{
	struct drm_device *device = (void *)kprobe_argument(registers, 0);
	struct drm_pending_vblank_event *event = (void *)kprobe_argument(registers, 1);
	int place = pending_search_from(MODEL, drm_state.last_flip, (u64)event, PENDING_EVENT);
	const struct flip *flip = pending_words(MODEL, place);
	u32 index = flip ? flip->crtc : 0, sequence = crtc_at(&drm_state, index)->owed_sequence,
	    where;
	u64 now_ns = side_now(MODEL);
	/* As a rule the tracepoint has just told of it, and no other card can have come between. */
	bool told = flip && drm_state.lone_card &&
		    now_ns < crtc_at(&drm_state, index)->owed_ns + OWED_GRACE_NS;
	u32 pipe = told ? index : u32_at(&event->pipe);

	if (!drm_state.follows_commits || pipe >= MAX_CRTCS)
		return 0;
	drm_state.sends++;
	crtc_at(&drm_state, pipe)->owed_ns = 0;
	/* Kprobes take tens of milliseconds each to detach, which is after the watch's end. */
	if (store.stopped || !(told || event_is_flip(event)))
		return 0;
	/* A driver that sends the event itself may have left its pipe unset. */
	if (!flip)
		index = pipe;
	if (!told)
		sequence = sequence_of(device, index);
	where = WHERE(index, head_find_once(index, card_of(device, index), sequence, now_ns));
	deliver(where, place, now_ns);
	record_frame(where, place, now_ns);
	pending_delete(flip);
	return 0;
}
