// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Says what held a frame that was waiting for the GPU. */
#include "frames/verdict.h"

#include <string.h>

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

/* A hang holds other engines only once the GPU is reset, so the wait must have lasted until then. */
static u64 held_by_reset_ns(const struct activity *activity, struct stretch waiting)
{
	u64 held_ns = 0;

	for (size_t i = 0; i < activity->count; i++) {
		const struct span *span = &activity->spans[i];

		if (KEY_METRIC(span->key) == METRIC_GPU_RESETS &&
		    span->end_ns <= waiting.to_ns + NS_PER_MS)
			held_ns += span_overlap_ns(span, waiting);
	}
	return held_ns;
}

/* The frame's own work was long. At the GPU's best clock, it may have been short enough. */
static struct verdict blame_own_work(const struct activity *activity, struct gpu_wait wait,
				     const struct span *job, u64 own_ns)
{
	u64 middle_ns = job->start_ns + (job->end_ns - job->start_ns) / 2;
	double clock_share = ledger_clock_share_at(activity->ledger, middle_ns);
	u64 lost_ns = (u64)((double)own_ns * (1 - clock_share));

	if (lost_ns >= wait.missed_by_ns && lost_ns > own_ns / 8)
		return (struct verdict){ "gpu", "clock", PROCESS_NONE, lost_ns, wait.estimate };
	return (struct verdict){ "gpu", "own-work", PROCESS_NONE, own_ns, wait.estimate };
}

static struct verdict blame_work(const struct activity *activity, struct gpu_wait wait)
{
	struct verdict verdict = { "gpu", .estimate = wait.estimate };
	struct verdict unexplained = { "gpu", "unknown", .estimate = wait.estimate };
	struct stretch waiting = wait.stretch;
	const struct span *job = NULL;
	u64 faults_ns, others_ns, own_ns;
	u32 owner;

	if (!activity->complete)
		return unexplained;
	consider(&verdict, "reset", PROCESS_NONE, held_by_reset_ns(activity, waiting));
	if (verdict.held_ns > stretch_ns(waiting) / 2)
		return verdict;
	/* A compositor that scans out a client's buffer hands on the client's fence. */
	if (activity->basis < BASIS_RESIDENT)
		job = activity_last_finished(activity, wait.process, waiting) ?:
			      activity_last_finished(activity, PROCESS_NONE, waiting);
	owner = job ? KEY_PROCESS(job->key) : wait.process;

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
		return verdict.held_ns > stretch_ns(waiting) / 2 ? verdict : unexplained;

	others_ns = consider_others(&verdict, activity, owner, waiting);
	own_ns = activity_covered_ns(
		activity, (struct span_choice){ activity->work_metrics, ALL_PLACES, owner },
		waiting);
	/* A run includes its faults, and a job in flight all that it waited for. */
	if (activity->basis == BASIS_RUNNING) {
		own_ns = excess_of(own_ns, faults_ns);
	} else {
		own_ns = excess_of(own_ns, verdict.held_ns);
		verdict.estimate |= others_ns > 0;
	}
	/* Something smaller than the frame's own work is to blame if it alone made it miss. */
	if (verdict.held_ns > own_ns ||
	    (verdict.held_ns >= wait.missed_by_ns && verdict.held_ns > own_ns / 4))
		return verdict;
	if (own_ns + verdict.held_ns < stretch_ns(waiting) / 2)
		return unexplained;
	wait.estimate = verdict.estimate;
	return blame_own_work(activity, wait, job, own_ns);
}

/* A cap explains what a low clock would, and also a clock that was never seen higher. */
struct verdict verdict_blame_gpu(const struct activity *activity, struct gpu_wait wait)
{
	struct verdict verdict = blame_work(activity, wait);
	bool guessed;

	if ((!strcmp(verdict.reason, "own-work") || !strcmp(verdict.reason, "clock") ||
	     !strcmp(verdict.reason, "unknown")) &&
	    ledger_was_throttled(activity->ledger, wait.stretch.from_ns, wait.stretch.to_ns,
				 &guessed)) {
		verdict.reason = "throttled";
		verdict.estimate |= guessed;
	}
	return verdict;
}
