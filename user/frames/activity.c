// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Collects spans from the ledger's history, and measures them. */
#include "frames/activity.h"

#include <stdlib.h>

#include "model/spans.h"

/* A driver may log a job's end just after it has signalled the job's fence. */
#define SIGNAL_SLACK_NS (200 * NS_PER_US)

static const u64 basis_metrics[BASIS_NONE] = {
	[BASIS_RUNNING] = METRIC_BIT(METRIC_JOB_RUN),
	[BASIS_IN_FLIGHT] = METRIC_BIT(METRIC_ENGINE_BUSY) | METRIC_BIT(METRIC_JOB_LATENCY),
	[BASIS_RESIDENT] = METRIC_BIT(METRIC_GROUP_RESIDENT),
};

static void collect(void *context, const struct span *span)
{
	struct activity *activity = context;

	if (activity->count == activity->room) {
		size_t room = activity->room ? 2 * activity->room : 64;
		struct span *spans = realloc(activity->spans, room * sizeof(*spans));

		if (!spans) {
			activity->complete = false;
			return;
		}
		activity->spans = spans;
		activity->room = room;
	}
	activity->spans[activity->count++] = *span;
	for (enum basis basis = BASIS_RUNNING; basis < BASIS_NONE; basis++) {
		if (basis < activity->basis && basis_metrics[basis] >> KEY_METRIC(span->key) & 1) {
			activity->basis = basis;
			activity->work_metrics = basis_metrics[basis];
		}
	}
}

static int by_start(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void activity_gather(struct activity *activity, struct ledger *ledger, struct stretch stretch)
{
	*activity = (struct activity){ ledger, .complete = true, .basis = BASIS_NONE };
	if (!ledger_history(ledger, stretch.from_ns, stretch.to_ns, collect, activity))
		activity->complete = false;
	if (activity->count)
		qsort(activity->spans, activity->count, sizeof(struct span), by_start);
}

void activity_free(struct activity *activity)
{
	free(activity->spans);
	*activity = (struct activity){ 0 };
}

u64 span_overlap_ns(const struct span *span, struct stretch stretch)
{
	u64 from_ns = later_of(span->start_ns, stretch.from_ns);
	u64 to_ns = span->end_ns < stretch.to_ns ? span->end_ns : stretch.to_ns;

	return to_ns > from_ns ? to_ns - from_ns : 0;
}

static bool is_chosen(const struct span *span, struct span_choice choice)
{
	return choice.metrics >> KEY_METRIC(span->key) & 1 &&
	       choice.places >> (KEY_PLACE(span->key) & 63) & 1 &&
	       (choice.process == PROCESS_NONE || choice.process == KEY_PROCESS(span->key));
}

u64 activity_covered_ns(const struct activity *activity, struct span_choice choice,
			struct stretch stretch)
{
	u64 covered_ns = 0;

	for (size_t i = 0; i < activity->count; i++) {
		const struct span *span = &activity->spans[i];

		if (is_chosen(span, choice)) {
			covered_ns += span_overlap_ns(span, stretch);
			stretch.from_ns = later_of(stretch.from_ns, span->end_ns);
		}
	}
	return covered_ns;
}

size_t shares_insert(struct share *top, size_t count, size_t room, struct share share)
{
	size_t place = count;

	if (!share.ns)
		return count;
	for (; place && top[place - 1].ns < share.ns; place--)
		if (place < room)
			top[place] = top[place - 1];
	if (place < room)
		top[place] = share;
	return count < room ? count + 1 : room;
}

size_t activity_rank(const struct activity *activity, u64 places, struct stretch stretch,
		     struct share *top, size_t room)
{
	struct span_choice any = { activity->work_metrics, places, PROCESS_NONE };
	bool ranked[MAX_PROCESSES] = { [PROCESS_NONE] = true };
	size_t count = 0;

	for (size_t i = 0; i < activity->count; i++) {
		u32 process = KEY_PROCESS(activity->spans[i].key);
		struct span_choice its = { activity->work_metrics, places, process };

		if (process >= MAX_PROCESSES || ranked[process] ||
		    !is_chosen(&activity->spans[i], any))
			continue;
		ranked[process] = true;
		count = shares_insert(
			top, count, room,
			(struct share){ process, activity_covered_ns(activity, its, stretch) });
	}
	return count;
}

const struct span *activity_last_finished(const struct activity *activity, u32 process,
					  struct stretch stretch)
{
	const struct span *last = NULL;

	for (size_t i = 0; i < activity->count; i++) {
		const struct span *span = &activity->spans[i];

		if (activity->work_metrics >> KEY_METRIC(span->key) & 1 &&
		    (process == PROCESS_NONE || process == KEY_PROCESS(span->key)) &&
		    !(span->value & (SPAN_PREEMPTED | SPAN_UNFINISHED)) &&
		    span->end_ns > stretch.from_ns &&
		    span->end_ns <= stretch.to_ns + SIGNAL_SLACK_NS &&
		    (!last || span->end_ns > last->end_ns))
			last = span;
	}
	return last;
}

u64 activity_busy_ns(const struct activity *activity, struct stretch stretch)
{
	struct span_choice work = { activity->work_metrics | METRIC_BIT(METRIC_POWER_UPS),
				    ALL_PLACES };

	return activity->basis < BASIS_RESIDENT ? activity_covered_ns(activity, work, stretch) : 0;
}
