// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Picks the stage that made a display's flip late. */
#include "frames/verdict.h"

/* A commit this soon after a job ended was probably waiting for it. */
#define PROMPT_COMMIT_NS (2 * NS_PER_MS)

static struct verdict blame_gpu(const struct late_flip *late, u32 process,
				const struct activity *activity, struct stretch waiting,
				bool estimate)
{
	u64 missed_by_ns = excess_of(waiting.to_ns, late->previous_ns + late->cadence_ns);

	return verdict_blame_gpu(activity,
				 (struct gpu_wait){ waiting, missed_by_ns, process, estimate });
}

static bool mostly_busy(const struct activity *activity, struct stretch stretch)
{
	return activity_busy_ns(activity, stretch) > stretch_ns(stretch) * 3 / 4;
}

static u64 work_ns(const struct activity *activity, u32 process, struct stretch stretch)
{
	return activity_covered_ns(
		activity, (struct span_choice){ activity->work_metrics, ALL_PLACES, process },
		stretch);
}

static bool drew_the_frame_before(const struct late_flip *late, struct ledger *ledger, u32 process)
{
	struct stretch earlier = { excess_of(late->previous_ns, late->cadence_ns),
				   late->previous_ns };
	struct activity activity;
	bool drew;

	activity_gather(&activity, ledger, earlier);
	drew = activity_last_finished(&activity, process, earlier);
	activity_free(&activity);
	return drew;
}

/*
 * Without explicit fences, a client or its compositor waits for the GPU, and only then commits.
 * Returns the process whose job that was. If it is not the committer, it must have drawn for the
 * frame before too: a bystander's job can end at any time.
 */
static u32 awaited_before_commit(const struct late_flip *late, const struct activity *activity,
				 u32 committer, struct stretch before)
{
	const u32 candidates[] = { committer, PROCESS_NONE };

	for (size_t i = 0; committer && i < ARRAY_SIZE(candidates); i++) {
		const struct span *job = activity_last_finished(activity, candidates[i], before);
		u32 process = job ? KEY_PROCESS(job->key) : PROCESS_NONE;

		if (job && job->end_ns + PROMPT_COMMIT_NS > before.to_ns &&
		    mostly_busy(activity, before) &&
		    work_ns(activity, process, before) > stretch_ns(before) / 2 &&
		    (process == committer ||
		     drew_the_frame_before(late, activity->ledger, process)))
			return process;
	}
	return PROCESS_NONE;
}

static struct verdict blame_commit(const struct late_flip *late, u32 committer,
				   const struct activity *activity, struct stretch before)
{
	u32 awaited = awaited_before_commit(late, activity, committer, before);
	u64 faults_ns = activity_covered_ns(
		activity,
		(struct span_choice){ METRIC_BIT(METRIC_PAGE_FAULTS), ALL_PLACES, committer },
		before);
	struct verdict verdict;

	/* A real-time thread may serve the faults, and keep the app off its CPU until they are over. */
	if (!awaited && committer && faults_ns > stretch_ns(before) / 2)
		return (struct verdict){ "gpu", "page-fault", PROCESS_NONE, faults_ns, true };
	if (!awaited)
		return (struct verdict){ "app" };
	verdict = blame_gpu(late, awaited, activity, before, true);
	verdict.whose = awaited == committer ? PROCESS_NONE : awaited;
	return verdict;
}

struct verdict verdict_of_flip(const struct late_flip *late, u32 committer,
			       const struct activity *activity)
{
	const struct frame *frame = &late->frame;
	struct stretch before = { late->previous_ns,
				  later_of(frame->request_ns, late->previous_ns) };
	struct stretch waiting = { before.to_ns, later_of(frame->fence_ns, before.to_ns) };
	u64 app_ns = excess_of(stretch_ns(before), late->usual_commit_ns);
	u64 gpu_ns = excess_of(stretch_ns(waiting), late->usual_fence_ns);
	/* A frame that is ready waits up to one period for its vblank. */
	u64 display_ns = excess_of(excess_of(late->screen_ns, waiting.to_ns), late->period_ns);

	if (frame->flags & FRAME_INFERRED)
		return blame_gpu(late, committer, activity, waiting, true);
	if (!frame->request_ns || !(app_ns || gpu_ns || display_ns))
		return (struct verdict){ "unknown" };
	if (app_ns >= gpu_ns && app_ns >= display_ns)
		return blame_commit(late, committer, activity, before);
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
