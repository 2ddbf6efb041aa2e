// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Picks the stage that made a frame late and, for the GPU, what held it. */
#include "frames/verdict.h"

#include "model/spans.h"

/* A driver may log a job's end just after it has signalled the job's fence. */
#define SIGNAL_SLACK_NS (200 * NS_PER_US)
/* A commit this soon after its process's job ended was probably waiting for it. */
#define PROMPT_COMMIT_NS (2 * NS_PER_MS)

static u64 excess_ns(u64 ns, u64 allowed_ns)
{
	return ns > allowed_ns ? ns - allowed_ns : 0;
}

static u64 length_ns(struct stretch stretch)
{
	return excess_ns(stretch.to_ns, stretch.from_ns);
}

/* The work that ended last within `stretch`, of one process or of any. NULL if none did. */
static const struct span *last_finished(const struct activity *activity, u32 process,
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

/* The engines on which a process worked. */
static u64 engines_of(const struct activity *activity, u32 process)
{
	u64 engines = 0;

	for (size_t i = 0; i < activity->count; i++) {
		u64 key = activity->spans[i].key;

		if (activity->work_metrics >> KEY_METRIC(key) & 1 && KEY_PROCESS(key) == process)
			engines |= 1ULL << (KEY_PLACE(key) & 63);
	}
	return engines;
}

static void consider(struct verdict *verdict, const char *reason, u32 blocker, u64 held_ns)
{
	if (held_ns > verdict->held_ns) {
		verdict->reason = reason;
		verdict->blocker = blocker;
		verdict->held_ns = held_ns;
	}
}

/* Returns the time of the other process that had the owner's engines longest. */
static u64 consider_others(struct verdict *verdict, const struct activity *activity, u32 owner,
			   struct stretch waiting)
{
	/* Where firmware arbitrates, a ring says nothing of the hardware behind it. */
	u64 engines = activity->basis == BASIS_RUNNING ? engines_of(activity, owner) : ALL_PLACES;
	struct share top[2];
	size_t count = activity_rank(activity, engines, waiting, top, ARRAY_SIZE(top));

	for (size_t i = 0; i < count; i++) {
		if (top[i].who != owner) {
			consider(verdict, "other-process", top[i].who, top[i].ns);
			return top[i].ns;
		}
	}
	return 0;
}

/* The frame was waiting for the GPU during `waiting`. */
static struct verdict blame_gpu(const struct late_flip *late, u32 committer,
				const struct activity *activity, struct stretch waiting,
				bool estimate)
{
	struct verdict verdict = { "gpu", .estimate = estimate };
	struct verdict unexplained = { "gpu", "unknown", .estimate = estimate };
	u64 missed_by_ns = excess_ns(waiting.to_ns, late->previous_ns + late->cadence_ns);
	const struct span *job = NULL;
	u64 faults_ns, others_ns, own_ns;
	u32 owner;

	if (!activity->complete)
		return unexplained;
	/* A compositor that scans out a client's buffer hands on the client's fence. */
	if (activity->basis < BASIS_RESIDENT)
		job = last_finished(activity, committer, waiting) ?:
			      last_finished(activity, PROCESS_NONE, waiting);
	owner = job ? KEY_PROCESS(job->key) : committer;

	/* Another process's fault stalls only that process. */
	faults_ns =
		later_of(activity_covered_ns(activity,
					     (struct span_choice){ METRIC_BIT(METRIC_PAGE_FAULTS),
								   ALL_PLACES, owner },
					     waiting),
			 activity_covered_ns(activity,
					     (struct span_choice){ METRIC_BIT(METRIC_PAGE_FAULTS),
								   ALL_PLACES, PROCESS_UNKNOWN },
					     waiting));
	consider(&verdict, "page-fault", PROCESS_NONE, faults_ns);
	consider(&verdict, "power-up", PROCESS_NONE,
		 activity_covered_ns(
			 activity, (struct span_choice){ METRIC_BIT(METRIC_POWER_UPS), ALL_PLACES },
			 waiting));
	if (!job)
		return verdict.held_ns > length_ns(waiting) / 2 ? verdict : unexplained;

	others_ns = consider_others(&verdict, activity, owner, waiting);
	own_ns = activity_covered_ns(
		activity, (struct span_choice){ activity->work_metrics, ALL_PLACES, owner },
		waiting);
	/* A run includes its faults, and a job in flight all that it waited for. */
	if (activity->basis == BASIS_RUNNING) {
		own_ns = excess_ns(own_ns, faults_ns);
	} else {
		own_ns = excess_ns(own_ns, verdict.held_ns);
		verdict.estimate |= others_ns > 0;
	}
	/* Something smaller than the frame's own work is to blame if it alone made it miss. */
	if (verdict.held_ns > own_ns ||
	    (verdict.held_ns >= missed_by_ns && verdict.held_ns > own_ns / 4))
		return verdict;
	if (own_ns + verdict.held_ns < length_ns(waiting) / 2)
		return unexplained;
	return (struct verdict){ "gpu", "own-work", PROCESS_NONE, own_ns, verdict.estimate };
}

static bool mostly_busy(const struct activity *activity, struct stretch stretch)
{
	struct span_choice work = { activity->work_metrics | METRIC_BIT(METRIC_POWER_UPS),
				    ALL_PLACES };

	return activity->basis < BASIS_RESIDENT &&
	       activity_covered_ns(activity, work, stretch) > length_ns(stretch) * 3 / 4;
}

/* A client without explicit fences waits for the GPU itself, and only then commits. */
static bool waited_before_commit(const struct activity *activity, u32 committer,
				 struct stretch before)
{
	const struct span *job = committer ? last_finished(activity, committer, before) : NULL;

	return job && job->end_ns + PROMPT_COMMIT_NS > before.to_ns &&
	       mostly_busy(activity, before) &&
	       activity_covered_ns(
		       activity,
		       (struct span_choice){ activity->work_metrics, ALL_PLACES, committer },
		       before) > length_ns(before) / 2;
}

struct verdict verdict_reach(const struct late_flip *late, u32 committer,
			     const struct activity *activity)
{
	const struct frame *frame = &late->frame;
	struct stretch before = { late->previous_ns,
				  later_of(frame->request_ns, late->previous_ns) };
	struct stretch waiting = { before.to_ns, later_of(frame->fence_ns, before.to_ns) };
	u64 app_ns = excess_ns(length_ns(before), late->usual_commit_ns);
	u64 gpu_ns = excess_ns(length_ns(waiting), late->usual_fence_ns);
	/* A frame that is ready waits up to one period for its vblank. */
	u64 display_ns = excess_ns(excess_ns(late->screen_ns, waiting.to_ns), late->period_ns);

	if (frame->flags & FRAME_INFERRED)
		return blame_gpu(late, committer, activity, waiting, true);
	if (!frame->request_ns || !(app_ns || gpu_ns || display_ns))
		return (struct verdict){ "unknown" };
	if (app_ns >= gpu_ns && app_ns >= display_ns) {
		if (waited_before_commit(activity, committer, before))
			return blame_gpu(late, committer, activity, before, true);
		return (struct verdict){ "app" };
	}
	/* Only the request and the flip are known, so the GPU and the display look alike. */
	if (!frame->fence_ns)
		return (struct verdict){ "unknown" };
	if (display_ns > gpu_ns)
		return (struct verdict){ "display" };
	if (!(frame->flags & FRAME_UNFENCED))
		return blame_gpu(late, committer, activity, waiting, false);
	/* Either the commit's worker got no CPU, or the driver waited for fences in its own way. */
	if (mostly_busy(activity, waiting))
		return blame_gpu(late, committer, activity, waiting, true);
	return (struct verdict){ activity->basis < BASIS_RESIDENT ? "display" : "unknown",
				 .estimate = activity->basis < BASIS_RESIDENT };
}
