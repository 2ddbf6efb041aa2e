/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * An app's frames, from any source. app_present() is the one way in: it counts a frame once, and
 * finds intervals, pauses and late frames. model/passage.h follows a frame on to the screen.
 */
#pragma once

#include "model/frame_time.h"

/* Faster frames are judged as if they took this long, and nothing less than this is late. */
#define SHORTEST_BUDGET_NS (4 * NS_PER_MS)

/* A process presented a frame. Beyond the time, the pid and the rank, what is not known is 0. */
struct present {
	u64 at_ns;
	u32 pid;
	u32 tid;
	u64 surface; /* tells a process's windows apart */
	u64 site;    /* tells apart the ways in that one source watches */
	u8 rank;
	u8 hands_over; /* this is the moment at which the frame leaves the process */
	u8 has_times;
	u8 judgement;
	struct thread_times thread, compositor; /* totals so far, with `has_times` */
	u64 began_ns, late_ns;			/* of a frame that was judged late */
};

/*
 * A frame may overrun its budget by 2%, and by what the frames before it left over, up to half a
 * budget. So jitter is no miss, and a steady shortfall is one in every frame.
 */
MODEL_FN bool surface_misses(struct surface *surface, u64 interval_ns, u64 budget_ns)
{
	u64 allowed_ns = budget_ns + budget_ns / 50 + surface->credit_ns;

	surface->credit_ns = earlier_of(excess_of(allowed_ns, interval_ns), budget_ns / 2);
	return interval_ns > allowed_ns;
}

/* Whether the interval breaks the surface's cadence, half of which is the slack. */
MODEL_FN int surface_breaks_cadence(struct model *m, u32 place, u64 interval_ns)
{
	struct cadence *cadence = &surface_in(m, place)->cadence;

	if (interval_ns <= IDLE_NS)
		return cadence_flip(cadence, interval_ns, VBLANKS_UNKNOWN, cadence->interval_ns);
	cadence_reset(cadence);
	return false;
}
VERIFIED_ONCE(surface_breaks_cadence, (u32 place, u64 interval_ns), place, interval_ns)

/* Counts the frame's interval, and sets its budget, and by how much it was late. */
MODEL_FN int frame_judge(struct model *m, u32 place)
{
	struct presenter *presenter = presenter_at(m, place / MAX_SURFACES);
	struct surface *surface = surface_at(presenter, place);
	u64 target_ns, kept_ns = surface->cadence.interval_ns;
	struct late_present *frame = &surface->last;
	u64 interval_ns = frame_interval_ns(frame);
	bool late;

	ONCE(m, histogram_count_shared,
	     histogram_kept(m, &presenter->interval_histogram,
			    presenter_key(presenter, METRIC_APP_FRAME_INTERVAL, 0)),
	     interval_ns);
	late = ONCE(m, surface_breaks_cadence, place, later_of(interval_ns, SHORTEST_BUDGET_NS));
	target_ns = apps_of(m)->target_ns;
	frame->budget_ns = target_ns ? target_ns : kept_ns;
	frame->has_target = !!target_ns;
	/* A source that judges frames knows that an app with nothing to draw has not stalled. */
	frame->is_pause = interval_ns > IDLE_NS && kept_ns && !frame->judgement;
	if (target_ns)
		late = surface_misses(surface, interval_ns, target_ns);
	else if (frame->judgement || interval_ns < kept_ns + SHORTEST_BUDGET_NS)
		late = false;
	if (late || frame->is_pause)
		frame->late_ns = excess_of(interval_ns, frame->budget_ns);
	return 0;
}
VERIFIED_ONCE(frame_judge, (u32 place), place)

/* Returns the frame's presenter, or NULL where its process can have none. */
MODEL_FN struct presenter *app_present(struct model *m, const struct present *present)
{
	u64 now_ns = present->at_ns;
	int number = ONCE(m, presenter_number_of, present->pid, now_ns);
	struct presenter *presenter = presenter_at(m, number);
	struct late_present *frame;
	u32 place;

	if (number < 0 || presenter->serves)
		return number < 0 ? NULL : presenter;
	presenter->hands_over |= present->hands_over;
	if (!ONCE(m, presenter_hears, number, present->rank, present->surface, present->site,
		  now_ns)) {
		if (present->hands_over)
			ONCE(m, surface_hand_over, number * MAX_SURFACES + presenter->current,
			     now_ns);
		return presenter;
	}
	place = ONCE(m, surface_find, number, present->surface);
	if (!ONCE(m, surface_count, place, present->site, now_ns))
		return presenter;
	frame = &surface_at(presenter, place)->last;
	frame->judgement = present->judgement;
	if (present->hands_over || !presenter->hands_over)
		ONCE(m, surface_hand_over, place, now_ns);
	if (present->has_times)
		ONCE(m, frame_split, place, present->tid, present->thread.running_ns,
		     present->thread.runnable_ns);
	if (present->compositor.running_ns)
		ONCE(m, frame_split_compositor, place, present->compositor.running_ns,
		     present->compositor.runnable_ns);
	if (frame->previous_ns)
		ONCE(m, frame_judge, place);
	if (frame->split)
		ONCE(m, frame_count_states, place);
	if (present->judgement > JUDGED_ON_TIME) {
		frame->previous_ns = earlier_of(present->began_ns, now_ns);
		frame->late_ns = later_of(present->late_ns, 1);
		frame->is_pause = false;
	}
	if (unlikely(frame->late_ns)) {
		frame->tag = DRIVER_RECORD(LATE_PRESENT_TAG);
		side_emit(m, frame, sizeof(*frame));
	}
	return presenter;
}
