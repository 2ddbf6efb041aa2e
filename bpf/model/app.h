/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * An app's frames, from any source. app_present() is the one way in: it counts a frame once, and
 * finds intervals, pauses and late frames. model/passage.h follows a frame on to the screen.
 */
#pragma once

#include "model/account.h"

/* Faster frames are judged as if they took this long, and nothing less than this is late. */
#define SHORTEST_BUDGET_NS (4 * NS_PER_MS)
/* Two ways into one library this close together are one call that leads to the other. */
#define NESTED_CALL_NS NS_PER_MS
/* A source that tells nothing for so long, while a worse one tells so many frames, has lapsed. */
#define LAPSE_NS NS_PER_S
#define LAPSE_FRAMES 4
#define PRESENTER_IDLE_NS (10 * NS_PER_S)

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

MODEL_FN struct apps *apps_of(struct model *m)
{
	return &side_store(m)->apps;
}

MODEL_FN struct presenter *presenter_at(struct model *m, u32 number)
{
	return in_register(&STORE_TABLE(m, apps.presenters)[bounded(number, MAX_PRESENTERS)]);
}

MODEL_FN struct surface *surface_at(struct presenter *presenter, u32 number)
{
	return in_register(&presenter->surfaces[bounded(number, MAX_SURFACES)]);
}

MODEL_FN struct followed_thread *thread_at(struct model *m, u32 tid)
{
	return in_register(&STORE_TABLE(m, apps.threads)[bounded(tid, MAX_THREADS)]);
}

MODEL_FN u8 *presenter_number(struct model *m, u32 owner)
{
	return &STORE_TABLE(m, apps.of_process)[bounded(owner, PROCESS_INDEXES)];
}

MODEL_FN struct presenter *presenter_find(struct model *m, u32 owner)
{
	struct presenter *presenter = presenter_at(m, *presenter_number(m, owner));

	return owner && presenter->owner == owner ? presenter : NULL;
}

MODEL_FN bool presenter_is_gone(struct model *m, const struct presenter *presenter)
{
	return !presenter->owner || process_at(m, presenter->owner)->owner != presenter->owner;
}

/* Gives a process a free entry, or else one that is long idle. A race costs the loser a frame. */
MODEL_FN bool presenter_open(struct model *m, u32 owner, u64 now_ns)
{
	u64 announcement[2] = { DRIVER_RECORD(NEW_PRESENTER_TAG), owner };
	struct presenter *presenter;
	u32 number;

	for (number = 0; number < 2 * MAX_PRESENTERS; number++) {
		presenter = presenter_at(m, number);
		if (number < MAX_PRESENTERS ?
			    presenter_is_gone(m, presenter) :
			    !presenter->serves && presenter->heard_ns + PRESENTER_IDLE_NS < now_ns)
			break;
	}
	if (number == 2 * MAX_PRESENTERS) {
		atomic_add(&side_store(m)->refused, 1);
		return false;
	}
	number = blurred(number, now_ns) % MAX_PRESENTERS;
	presenter = presenter_at(m, number);
	for (u32 i = 0; i < MAX_SURFACES; i++) {
		__builtin_memset(&presenter->surfaces[i], 0, sizeof(struct surface));
		compiler_barrier(); /* all four at once would be a call, which BPF lacks */
	}
	__builtin_memset(presenter, 0, offsetof(struct presenter, surfaces));
	presenter->owner = owner;
	presenter->heard_ns = now_ns;
	*presenter_number(m, owner) = number;
	if (number >= apps_of(m)->used)
		apps_of(m)->used = number + 1;
	side_store(m)->span_outputs |= SPANS_TO_HISTORY;
	side_emit(m, announcement, sizeof(announcement));
	return true;
}

#ifdef __bpf__
/* In kernel/apps.h, where the verifier reads each once. */
int open_presenter(u32 owner, u64 now_ns);
int count_cpu_state(u32 owner, u32 state, u64 ns);
#endif

MODEL_FN struct presenter *presenter_of(struct model *m, u32 pid, u64 now_ns)
{
	u32 owner = owner_of(m, pid);

	if (owner % OWNER_GENERATION < PROCESS_FIRST)
		return NULL;
	if (unlikely(!presenter_find(m, owner)))
#ifdef __bpf__
		open_presenter(owner, now_ns);
#else
		presenter_open(m, owner, now_ns);
#endif
	return presenter_find(m, owner);
}

MODEL_FN u64 presenter_key(const struct presenter *presenter, u32 metric, u32 detail)
{
	return series_key(metric, 0, presenter->owner, detail);
}

/* The better of two sources sees a frame first, so a change of source loses and doubles none. */
MODEL_FN bool presenter_hears(struct presenter *presenter, const struct present *present)
{
	if (present->rank < presenter->rank) {
		if (presenter->unheard < LAPSE_FRAMES)
			presenter->unheard++;
		else if (present->at_ns > presenter->heard_ns + LAPSE_NS)
			presenter->rank = RANK_NONE;
	}
	if (unlikely(present->rank != presenter->rank)) {
		if (!rank_prevails(&presenter->rank, present->rank))
			return false;
		/* The new source has its own name for the surface. */
		surface_at(presenter, presenter->current)->id = present->surface;
		surface_at(presenter, presenter->current)->site = present->site;
	}
	presenter->unheard = 0;
	presenter->heard_ns = present->at_ns;
	return true;
}

/* A new surface takes the place of the stalest. */
MODEL_FN struct surface *surface_of(struct presenter *presenter, const struct present *present)
{
	struct surface *surface = surface_at(presenter, presenter->current);
	u32 number = 0;

	if (likely(surface->id == present->surface))
		return surface;
	for (u32 i = 0; i < MAX_SURFACES; i++) {
		if (presenter->surfaces[i].id == present->surface) {
			number = i;
			break;
		}
		if (presenter->surfaces[i].last.at_ns < surface_at(presenter, number)->last.at_ns)
			number = i;
	}
	presenter->current = blurred(number, present->at_ns);
	surface = surface_at(presenter, presenter->current);
	if (surface->id != present->surface) {
		__builtin_memset(surface, 0, sizeof(*surface));
		surface->id = present->surface;
	}
	return surface;
}

/* The surface's last frame now waits for a screen update. */
MODEL_FN void surface_hand_over(struct surface *surface, u64 now_ns)
{
	if (surface->waiting_present_ns != surface->last.at_ns)
		surface->handed++;
	else if (surface->handed == surface->taken)
		return;
	surface->waiting_present_ns = surface->last.at_ns;
	surface->waiting_ns = now_ns;
}

/* What a total has gained, up to `most_ns`. It is then the base for the next frame. */
MODEL_FN u64 total_advance(u64 *total_ns, u64 now_total_ns, u64 most_ns)
{
	u64 gained_ns = now_total_ns - *total_ns;

	*total_ns = now_total_ns;
	return earlier_of(gained_ns, most_ns);
}

/* The kernel's run time lags by up to a tick, so the parts are cut to fit the whole. */
MODEL_FN void surface_split_time(struct model *m, struct surface *surface,
				 const struct present *present, u64 interval_ns)
{
	struct followed_thread *thread = thread_at(m, present->tid);
	struct late_present *frame = &surface->last;
	u64 *spent_ns = frame->spent_ns, *totals_ns = surface->totals_ns, left_ns = interval_ns;
	u32 compositor_tid = apps_of(m)->compositor_tid;
	u64 most_ns = surface->compositor_tid == compositor_tid ? interval_ns : 0;

	frame->split = surface->tid == present->tid ? SPLIT_COUNTERS : SPLIT_NONE;
	surface->tid = present->tid;
	surface->compositor_tid = compositor_tid;
	left_ns -= spent_ns[CPU_RUNNABLE] =
		total_advance(&totals_ns[CPU_RUNNABLE], present->thread.runnable_ns, left_ns);
	if (unlikely(apps_of(m)->follows_threads)) {
		if (thread->tid != present->tid) {
			__builtin_memset(thread, 0, sizeof(*thread));
			thread->tid = present->tid;
			frame->split = SPLIT_NONE;
		}
		frame->split *= SPLIT_FOLLOWED;
		for (u32 state = CPU_IO; state < CPU_STATES; state++)
			left_ns -= spent_ns[state] =
				total_advance(&totals_ns[state], thread->totals_ns[state], left_ns);
		frame->holder = thread->holder;
		frame->compositor_holder = thread_at(m, compositor_tid)->holder;
		thread->holder.held_ns = 0;
	}
	left_ns -= spent_ns[CPU_RUNNING] =
		total_advance(&totals_ns[CPU_RUNNING], present->thread.running_ns, left_ns);
	spent_ns[CPU_BLOCKED] = left_ns;
	frame->compositor.running_ns = total_advance(&surface->compositor_totals.running_ns,
						     present->compositor.running_ns, most_ns);
	frame->compositor.runnable_ns = total_advance(&surface->compositor_totals.runnable_ns,
						      present->compositor.runnable_ns, most_ns);
}

MODEL_FN void presenter_count_state(struct model *m, u32 owner, u32 state, u64 ns)
{
	struct presenter *presenter = presenter_at(m, *presenter_number(m, owner));
	u16 *row = &presenter->cpu_histograms[bounded(state, CPU_STATES)];

	if (unlikely(!*row))
		*row = histogram_number(
			m, presenter_key(presenter, METRIC_APP_FRAME_CPU,
					 apps_of(m)->state_names[bounded(state, CPU_STATES)]));
	histogram_count(m, *row, ns, false);
}

MODEL_FN void frame_count_states(struct model *m, const struct late_present *frame)
{
	for (u32 state = 0; state < CPU_STATES; state++) {
		if (state == CPU_IO && frame->split != SPLIT_FOLLOWED)
			break;
#ifdef __bpf__
		count_cpu_state(frame->owner, state, frame->spent_ns[state]);
#else
		presenter_count_state(m, frame->owner, state, frame->spent_ns[state]);
#endif
	}
}

/* Without a branch, for the verifier's sake. `weight` is 1 for an eighth, and 8 for the whole. */
MODEL_FN void usual_learn(u64 *usual_ns, u64 ns, u64 weight)
{
	*usual_ns = (*usual_ns * (8 - weight) + ns * weight) / 8;
}

MODEL_FN void frame_learn(struct late_present *frame)
{
	u64 weight = frame->usual_ns[CPU_RUNNING] | frame->usual_ns[CPU_BLOCKED] ? 1 : 8;

	weight = blurred(weight, frame->at_ns);
	for (u32 state = 0; state < CPU_STATES; state++)
		usual_learn(&frame->usual_ns[state], frame->spent_ns[state], weight);
	usual_learn(&frame->usual_compositor.running_ns, frame->compositor.running_ns, weight);
	usual_learn(&frame->usual_compositor.runnable_ns, frame->compositor.runnable_ns, weight);
}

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

/* Sets the frame's budget, and by how much it was late. */
MODEL_FN void surface_judge(struct model *m, struct surface *surface, u64 interval_ns)
{
	u64 target_ns = apps_of(m)->target_ns, kept_ns = surface->cadence.interval_ns;
	struct late_present *frame = &surface->last;
	bool late;

	frame->budget_ns = target_ns ? target_ns : kept_ns;
	frame->has_target = !!target_ns;
	/* A source that judges frames knows that an app with nothing to draw has not stalled. */
	frame->is_pause = interval_ns > IDLE_NS && kept_ns && !frame->judgement;
	/* The cadence stands in for the refresh period: half of it is the slack. */
	late = cadence_flip(&surface->cadence, later_of(interval_ns, SHORTEST_BUDGET_NS),
			    VBLANKS_UNKNOWN, kept_ns) &&
	       interval_ns >= kept_ns + SHORTEST_BUDGET_NS;
	if (interval_ns > IDLE_NS)
		cadence_reset(&surface->cadence);
	if (target_ns)
		late = surface_misses(surface, interval_ns, target_ns);
	else if (frame->judgement)
		late = false;
	frame->late_ns = late || frame->is_pause ? excess_of(interval_ns, frame->budget_ns) : 0;
}

MODEL_FN void surface_measure(struct model *m, struct presenter *presenter, struct surface *surface,
			      u64 interval_ns)
{
	struct late_present *frame = &surface->last;

	if (unlikely(!presenter->interval_histogram))
		presenter->interval_histogram =
			histogram_number(m, presenter_key(presenter, METRIC_APP_FRAME_INTERVAL, 0));
	histogram_count(m, presenter->interval_histogram, interval_ns, false);
	surface_judge(m, surface, interval_ns);
	if (!frame->split)
		return;
	frame_count_states(m, frame);
	if (!frame->late_ns && interval_ns <= IDLE_NS)
		frame_learn(frame);
}

/* Returns the frame's presenter, or NULL where its process can have none. */
MODEL_FN struct presenter *app_present(struct model *m, const struct present *present)
{
	struct presenter *presenter = presenter_of(m, present->pid, present->at_ns);
	u64 now_ns = present->at_ns, previous_ns;
	struct late_present *frame;
	struct surface *surface;

	if (!presenter || presenter->serves)
		return presenter;
	presenter->hands_over |= present->hands_over;
	if (!presenter_hears(presenter, present)) {
		if (present->hands_over)
			surface_hand_over(surface_at(presenter, presenter->current), now_ns);
		return presenter;
	}
	surface = surface_of(presenter, present);
	frame = &surface->last;
	previous_ns = earlier_of(frame->at_ns, now_ns);
	if (present->site != surface->site && now_ns < previous_ns + NESTED_CALL_NS)
		return presenter;
	surface->site = present->site;
	if (unlikely(!presenter->frames_cell))
		presenter->frames_cell =
			cell_number(m, presenter_key(presenter, METRIC_APP_FRAMES, 0));
	atomic_add(&cell_at(m, presenter->frames_cell)->value, 1);
	span_stream(m, presenter_key(presenter, METRIC_APP_FRAMES, 0),
		    previous_ns ? previous_ns : now_ns, now_ns, presenter->current);

	frame->owner = presenter->owner;
	frame->previous_ns = previous_ns;
	frame->at_ns = now_ns;
	frame->judgement = present->judgement;
	frame->late_ns = frame->split = frame->is_pause = 0;
	if (present->hands_over || !presenter->hands_over)
		surface_hand_over(surface, now_ns);
	if (present->has_times)
		surface_split_time(m, surface, present, now_ns - previous_ns);
	if (previous_ns)
		surface_measure(m, presenter, surface, now_ns - previous_ns);
	else
		surface->credit_ns = apps_of(m)->target_ns / 2;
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

#ifndef __bpf__
/* Frames went unseen, or time restarted: no interval reaches across that. */
static inline void apps_forget(struct model *m)
{
	for (u32 number = 0; number < MAX_PRESENTERS; number++)
		for (u32 i = 0; i < MAX_SURFACES; i++)
			presenter_at(m, number)->surfaces[i] = (struct surface){ 0 };
}
#endif
