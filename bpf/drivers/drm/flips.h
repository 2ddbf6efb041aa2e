/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* drm.flips: tells screen updates from vblank waits, counts them, and finds the late ones. */
#pragma once

#include "drm/heads.h"

/* The kprobe behind a delivery runs within microseconds, unless the kernel skipped it. */
#define OWED_GRACE_NS NS_PER_MS
#define SHORTEST_FENCE_WAIT_NS NS_PER_MS

/*
 * Without a commit to go by: a thread that waited for a fence from before the frame was due until
 * its last refresh period was probably waiting for this frame.
 */
MODEL_FN void late_infer_fence(const struct drm_state *drm, struct late_flip *late)
{
	u64 due_ns = late->previous_ns + late->cadence_ns;
	u64 period_ns = late->period_ns ? late->period_ns : late->cadence_ns;
	u64 earliest_end_ns = late->screen_ns - period_ns - period_ns / 8;

	for (u32 i = 0; i < RECENT_FENCE_WAITS; i++) {
		const struct fence_wait *wait = &drm->fence_waits[i];

		if (wait->end_ns > earliest_end_ns &&
		    wait->start_ns + late->cadence_ns / 2 < due_ns) {
			late->frame.request_ns = later_of(wait->start_ns, late->previous_ns);
			late->frame.fence_ns = wait->end_ns;
			late->frame.flags = FRAME_INFERRED;
			return;
		}
	}
}

/* No target asks more of a display than a flip at every refresh. */
MODEL_FN u64 head_budget_ns(struct model *m, const struct head *head)
{
	u64 target_ns = side_store(m)->apps.target_ns;

	return target_ns ? later_of(target_ns, head->refresh.period_ns) : head->cadence.interval_ns;
}

MODEL_FN bool flip_is_late(struct model *m, struct drm_state *drm, u32 index, u32 number,
			   u32 vblanks, u64 interval_ns)
{
	struct head *head = head_at(drm, index, number);
	u64 budget_ns = head_budget_ns(m, head), period_ns = head->refresh.period_ns;

	if (side_store(m)->apps.target_ns)
		return interval_ns >= budget_ns + cadence_slack(budget_ns, period_ns);
	return cadence_flip(&head->cadence, interval_ns, vblanks, period_ns);
}
VERIFIED_ONCE_WITH(drm_state, flip_is_late, (u32 index, u32 number, u32 vblanks, u64 interval_ns),
		   index, number, vblanks, interval_ns)

MODEL_FN void late_send(struct model *m, struct drm_state *drm, u32 index, u32 number, u64 now_ns)
{
	const struct head *head = head_at(drm, index, number);
	struct late_flip late = {
		.tag = DRIVER_RECORD(DRM_RECORD_TAG),
		.previous_ns = head->flip_ns,
		.screen_ns = now_ns,
		.cadence_ns = head_budget_ns(m, head),
		.period_ns = head->refresh.period_ns,
		.usual_commit_ns = head->usual_commit_ns,
		.usual_fence_ns = head->usual_fence_ns,
		.display = head->display,
		.frame = head->frame,
	};

	if (!late.frame.request_ns)
		late_infer_fence(drm, &late);
	side_emit(m, &late, sizeof(late));
}
VERIFIED_ONCE_WITH(drm_state, late_send, (u32 index, u32 number, u64 now_ns), index, number, now_ns)

/* Whether a flip starts afresh, so that the time since the one before says nothing of its pace. */
MODEL_FN bool flip_is_fresh(const struct head *head, const struct frame *frame, u32 vblanks,
			    u64 now_ns)
{
	u64 interval_ns = now_ns - head->flip_ns, period_ns = head->refresh.period_ns;

	/* Two flips in one refresh: one tore, or was flushed by a CRTC going off. */
	if (!vblanks || frame->flags & (FRAME_MODESET | FRAME_OFF))
		return true;
	if (frame->request_ns)
		return frame->request_ns > head->flip_ns + IDLE_NS;
	if (interval_ns > IDLE_NS)
		return true;
	/* An unseen mode set: vblanks went by unreported, and those counted do not fill the time. */
	return vblanks != VBLANKS_UNKNOWN && vblanks > 1 && vblanks > head->vblanks_seen &&
	       period_ns && distance(interval_ns, vblanks * period_ns) > period_ns / 4;
}

MODEL_FN void head_count(struct model *m, struct drm_state *drm, u32 index, u32 number, u32 vblanks,
			 u64 now_ns)
{
	struct head *head = head_at(drm, index, number);
	const struct frame *frame = &head->frame;
	u64 last_ns = head->flip_ns;

	drm->health[DRM_FLIPS].last_ns = now_ns;
	if (!head_open(m, head)) {
		note_anomaly(&drm->health[DRM_FLIPS], ANOMALY_OUT_OF_RANGE);
		return;
	}
	if (unlikely(!head->flips_cell)) {
		head->flips_cell = cell_number(m, head_key(head, METRIC_FLIPS | head->estimate));
		head->age_cell = cell_number(m, head_key(head, METRIC_LAST_FLIP_AGE));
		head->interval_histogram =
			histogram_number(m, head_key(head, METRIC_FLIP_INTERVAL | head->estimate));
		side_store(m)->span_outputs |= SPANS_TO_HISTORY;
	}
	/* Cards that cannot be named share their series, and no lock. */
	atomic_add(&cell_at(m, head->flips_cell)->value, 1);
	cell_at(m, head->age_cell)->value = now_ns;
	span_stream(m, head_key(head, METRIC_FLIPS), now_ns, now_ns, 0);

	if (last_ns && last_ns <= now_ns) {
		ONCE(m, histogram_count_shared, head->interval_histogram, now_ns - last_ns);
		if (flip_is_fresh(head, frame, vblanks, now_ns)) {
			cadence_reset(&head->cadence);
		} else if (ONCE_WITH(m, drm, flip_is_late, index, number, vblanks,
				     now_ns - last_ns)) {
			ONCE_WITH(m, drm, late_send, index, number, now_ns);
		} else if (frame->request_ns) {
			u64 request_ns = later_of(frame->request_ns, last_ns);

			head->usual_commit_ns =
				smoothed(head->usual_commit_ns, request_ns - last_ns);
			head->usual_fence_ns =
				smoothed(head->usual_fence_ns,
					 later_of(frame->fence_ns, request_ns) - request_ns);
		}
	}
	head->flip_ns = now_ns;
	head->flips++;
	head->vblanks_seen = 0;
}
VERIFIED_ONCE_WITH(drm_state, head_count, (u32 index, u32 number, u32 vblanks, u64 now_ns), index,
		   number, vblanks, now_ns)

/* `vblanks` is the count since the last flip. `frame` is NULL where no commit was followed. */
MODEL_FN void head_flip(struct model *m, struct drm_state *drm, struct head *head,
			const struct frame *frame, u32 vblanks, u64 now_ns)
{
	head->frame = frame ? *frame : (struct frame){ 0 };
	ONCE_WITH(m, drm, head_count, head->crtc, head->number, vblanks, now_ns);
}

/* Since the last flip, by the sequence number that head_find() was given. */
MODEL_FN u32 head_vblanks(const struct head *head)
{
	return head->sequence ? head->sequence - head->flip_sequence : VBLANKS_UNKNOWN;
}

/* After a flip of the DRM core. */
MODEL_FN void head_delivered(struct model *m, struct head *head, u64 now_ns)
{
	head->flip_sequence = head->sequence;
	/* A trace may hold the deliveries alone. */
	if (!head->has_vblanks && head->display)
		refresh_sample(&head->refresh, head->sequence, now_ns);
	if (!head->has_vblanks || !head->period_cell)
		head_show_period(m, head);
}

/* Counts the commit that waits on this CRTC, if it is of this head. */
MODEL_FN void eventless_deliver(struct model *m, struct drm_state *drm, struct head *head,
				u32 vblanks, u64 now_ns)
{
	struct eventless *eventless = &crtc_at(drm, head->crtc)->eventless;

	if (head->card && head->card != eventless->card)
		return;
	eventless->swap_ns = 0;
	head_set_estimate(head, true);
	head_flip(m, drm, head, &eventless->frame, vblanks, now_ns);
	head->flip_sequence = head->sequence;
}

/* drm_vblank_event. `vblank_ns` is 0 before Linux 5.5, and need not be on the events' clock. */
MODEL_FN void flips_vblank(struct model *m, struct drm_state *drm, u32 index, u32 sequence,
			   u64 vblank_ns, u64 now_ns)
{
	struct head *head = head_of_event(m, drm, index, sequence, now_ns);

	drm->health[DRM_FLIPS].last_ns = now_ns;
	crtc_at(drm, index)->fresh_wait = 0;
	crtc_at(drm, index)->vblank_sequence = sequence;
	head->has_vblanks = true;
	head->vblanks++;
	head->vblanks_seen++;
	refresh_sample(&head->refresh, sequence, vblank_ns ? vblank_ns : now_ns);
	if (unlikely(crtc_at(drm, index)->eventless.swap_ns))
		eventless_deliver(m, drm, head, sequence - head->flip_sequence, now_ns);
	/* Its first flip will name its card. */
	if ((drm->follows_commits && !head->card) || !head_open(m, head))
		return;
	head_show_period(m, head);
	span_stream(m, head_key(head, METRIC_REFRESH_PERIOD), now_ns, now_ns, sequence);
}

/* drm_vblank_event_queued: the delivery that answers this is no flip. */
MODEL_FN void flips_queued(struct drm_state *drm, u32 index, u32 target)
{
	struct crtc *crtc = crtc_at(drm, index);
	u64 slot = bounded(crtc->next_wait++, MAX_VBLANK_WAITS);

	/* Passes over a wait for a distant vblank. */
	for (u32 i = 0; i < MAX_VBLANK_WAITS && crtc->waits >> slot & 1; i++)
		slot = bounded(crtc->next_wait++, MAX_VBLANK_WAITS);
	crtc->wait_targets[slot] = target;
	crtc->fresh_wait = 1 << slot;
	crtc->waits |= crtc->fresh_wait;
}

/*
 * Whether a delivery answers a wait. The files are not compared: they can be hidden in a trace, a
 * closed one's wait is delivered with none, and a flip and a wait at one vblank count alike
 * whichever is which. A wait for a vblank that is past is answered at once.
 */
MODEL_FN bool crtc_take_wait(struct crtc *crtc, u32 sequence)
{
	u32 fresh = crtc->fresh_wait;

	crtc->fresh_wait = 0;
	for (u32 i = 0; i < MAX_VBLANK_WAITS && crtc->waits; i++) {
		s32 past = (s32)(sequence - crtc->wait_targets[i]);

		if (crtc->waits >> i & 1 && past >= 0 && (past <= 2 || fresh >> i & 1)) {
			crtc->waits &= ~(1U << i);
			return true;
		}
	}
	return false;
}

/*
 * drm_vblank_event_delivered. While commits are followed, the kprobe behind it counts the flip,
 * since it knows the card. But the kernel skips a kprobe that interrupts another BPF program, and
 * a lost flip would make the next look late. So a delivery stays owed until the kprobe takes it
 * up, and otherwise the next one counts it.
 */
MODEL_FN void flips_delivered(struct model *m, struct drm_state *drm, u32 index, u32 sequence,
			      u64 now_ns)
{
	struct crtc *crtc = crtc_at(drm, index);
	bool is_flip = !crtc_take_wait(crtc, sequence);
	bool has_kprobe = drm->follows_commits | drm->follows_sends;
	struct head *head;

	if (has_kprobe) {
		u32 owed_sequence = crtc->owed_sequence;
		u64 owed_ns = crtc->owed_ns;

		crtc->delivered = true;
		crtc->owed_sequence = sequence;
		crtc->owed_ns = is_flip ? now_ns : 0;
		if (likely(!owed_ns || now_ns < owed_ns + OWED_GRACE_NS))
			return;
		note_anomaly(&drm->health[DRM_FRAMES], ANOMALY_UNPAIRED);
		sequence = owed_sequence;
		now_ns = owed_ns;
	} else if (!is_flip) {
		return;
	}
	head = head_of_event(m, drm, index, sequence, now_ns);
	/* A wait through CRTC_QUEUE_SEQUENCE, as Xorg's is, looks the same. */
	if (!has_kprobe)
		head_set_estimate(head, true);
	head_flip(m, drm, head, NULL, head_vblanks(head), now_ns);
	head_delivered(m, head, now_ns);
}

/*
 * An event is sent, and all that is known is whether it is a flip's. One that came by no delivery
 * was sent by the driver itself, as a Pixel's is, and has no sequence number.
 */
MODEL_FN void flips_sent(struct model *m, struct drm_state *drm, u32 index, bool is_flip,
			 u64 now_ns)
{
	struct crtc *crtc = crtc_at(drm, index);
	u32 sequence = crtc->delivered ? crtc->owed_sequence : crtc->vblank_sequence;
	bool own = !crtc->delivered;
	struct head *head;

	crtc->delivered = false;
	crtc->owed_ns = 0;
	if (!is_flip)
		return;
	head = head_of_event(m, drm, index, sequence, now_ns);
	head_set_estimate(head, own);
	head_flip(m, drm, head, NULL, own ? VBLANKS_UNKNOWN : head_vblanks(head), now_ns);
	head->flip_sequence = sequence;
}

/* dma_fence_wait_start and _end stand in for the fence of a commit that is not followed. */
MODEL_FN void fence_wait_started(struct model *m, struct drm_state *drm, u32 tid)
{
	u64 *start_ns = pending_put(m, tid, PENDING_FENCE_WAIT);

	if (start_ns)
		*start_ns = side_now(m);
}

MODEL_FN void fence_wait_ended(struct model *m, struct drm_state *drm, u32 tid)
{
	const u64 *start_ns = pending_find(m, tid, PENDING_FENCE_WAIT);
	struct fence_wait wait;

	if (!start_ns)
		return;
	wait = (struct fence_wait){ *start_ns, side_now(m) };
	pending_delete(start_ns);
	if (wait.end_ns >= wait.start_ns + SHORTEST_FENCE_WAIT_NS)
		drm->fence_waits[bounded(drm->next_fence_wait++, RECENT_FENCE_WAITS)] = wait;
}
