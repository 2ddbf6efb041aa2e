/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Where the time of a surface's last frame went, from the totals that the kernel keeps for a thread. */
#pragma once

#include "model/presenter.h"

MODEL_FN u64 frame_interval_ns(const struct late_present *frame)
{
	return frame->at_ns - frame->previous_ns;
}

/* What a total has gained, up to `most_ns`. It is then the base for the next frame. */
MODEL_FN u64 total_advance(u64 *total_ns, u64 now_total_ns, u64 most_ns)
{
	u64 gained_ns = now_total_ns - *total_ns;

	*total_ns = now_total_ns;
	return earlier_of(gained_ns, most_ns);
}

/* Takes one kind of being blocked out of the rest. */
MODEL_FN int frame_split_wait(struct model *m, u32 place, u32 state)
{
	struct surface *surface = surface_in(m, place);
	u64 *spent_ns = surface->last.spent_ns, at = bounded(state, CPU_STATES);

	spent_ns[at] =
		total_advance(&surface->totals_ns[at], thread_at(m, surface->tid)->totals_ns[at],
			      spent_ns[CPU_BLOCKED]);
	spent_ns[CPU_BLOCKED] -= spent_ns[at];
	return 0;
}
VERIFIED_ONCE(frame_split_wait, (u32 place, u32 state), place, state)

/* With --cpu-detail. A thread is followed from its first frame on. */
MODEL_FN int frame_split_waits(struct model *m, u32 place)
{
	struct surface *surface = surface_in(m, place);
	struct followed_thread *thread = thread_at(m, surface->tid);
	struct late_present *frame = &surface->last;

	if (frame->split && thread->tid == surface->tid)
		frame->split = SPLIT_FOLLOWED;
	if (thread->tid != surface->tid) {
		__builtin_memset(thread, 0, sizeof(*thread));
		thread->tid = surface->tid;
	}
	for (u32 state = CPU_IO; state < CPU_STATES; state++)
		ONCE(m, frame_split_wait, place, state);
	frame->holder = thread->holder;
	frame->compositor_holder = thread_at(m, apps_of(m)->compositor_tid)->holder;
	thread->holder.held_ns = 0;
	return 0;
}
VERIFIED_ONCE(frame_split_waits, (u32 place), place)

/* The kernel's run time lags by up to a tick, so it gets what room the exact parts leave. */
MODEL_FN int frame_split(struct model *m, u32 place, u32 tid, u64 running_ns, u64 runnable_ns)
{
	struct surface *surface = surface_in(m, place);
	struct late_present *frame = &surface->last;
	u64 *spent_ns = frame->spent_ns, *totals_ns = surface->totals_ns;

	frame->split = surface->tid == tid && frame->previous_ns ? SPLIT_COUNTERS : SPLIT_NONE;
	surface->tid = tid;
	spent_ns[CPU_RUNNABLE] =
		total_advance(&totals_ns[CPU_RUNNABLE], runnable_ns, frame_interval_ns(frame));
	spent_ns[CPU_BLOCKED] = frame_interval_ns(frame) - spent_ns[CPU_RUNNABLE];
	if (unlikely(apps_of(m)->follows_threads))
		ONCE(m, frame_split_waits, place);
	spent_ns[CPU_RUNNING] =
		total_advance(&totals_ns[CPU_RUNNING], running_ns, spent_ns[CPU_BLOCKED]);
	spent_ns[CPU_BLOCKED] -= spent_ns[CPU_RUNNING];
	return 0;
}
VERIFIED_ONCE(frame_split, (u32 place, u32 tid, u64 running_ns, u64 runnable_ns), place, tid,
	      running_ns, runnable_ns)

MODEL_FN int frame_split_compositor(struct model *m, u32 place, u64 running_ns, u64 runnable_ns)
{
	struct surface *surface = surface_in(m, place);
	struct thread_times *totals = &surface->compositor_totals;
	struct late_present *frame = &surface->last;
	u32 tid = apps_of(m)->compositor_tid;
	u64 most_ns = surface->compositor_tid == tid ? frame_interval_ns(frame) : 0;

	surface->compositor_tid = tid;
	frame->compositor.running_ns = total_advance(&totals->running_ns, running_ns, most_ns);
	frame->compositor.runnable_ns = total_advance(&totals->runnable_ns, runnable_ns, most_ns);
	return 0;
}
VERIFIED_ONCE(frame_split_compositor, (u32 place, u64 running_ns, u64 runnable_ns), place,
	      running_ns, runnable_ns)

/* `weight` is 0 to learn nothing, 1 for an eighth, and 8 for the whole. */
MODEL_FN void usual_learn(u64 *usual_ns, u64 ns, u64 weight)
{
	*usual_ns = (*usual_ns * (8 - weight) + ns * weight) / 8;
}

MODEL_FN void frame_count_state(struct model *m, struct presenter *presenter,
				struct late_present *frame, u64 state, u32 weight)
{
	usual_learn(&frame->usual_ns[state], frame->spent_ns[state], weight);
	ONCE(m, histogram_count_shared,
	     histogram_kept(m, &presenter->cpu_histograms[state],
			    presenter_key(presenter, METRIC_APP_FRAME_CPU,
					  apps_of(m)->state_names[state])),
	     frame->spent_ns[state]);
}

/* Counts the parts. Those of a frame that was on time also teach what is usual. */
MODEL_FN int frame_count_states(struct model *m, u32 place)
{
	struct presenter *presenter = presenter_at(m, place / MAX_SURFACES);
	struct late_present *frame = &surface_at(presenter, place)->last;
	u32 weight = frame->usual_ns[CPU_RUNNING] | frame->usual_ns[CPU_BLOCKED] ? 1 : 8;

	if (frame->late_ns || frame_interval_ns(frame) > IDLE_NS)
		weight = 0;
	usual_learn(&frame->usual_compositor.running_ns, frame->compositor.running_ns, weight);
	usual_learn(&frame->usual_compositor.runnable_ns, frame->compositor.runnable_ns, weight);
	for (u64 state = 0; state < (frame->split == SPLIT_FOLLOWED ? CPU_STATES : CPU_IO); state++)
		frame_count_state(m, presenter, frame, state, weight);
	return 0;
}
VERIFIED_ONCE(frame_count_states, (u32 place), place)
