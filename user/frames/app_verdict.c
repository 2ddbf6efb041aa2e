// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Says why an app's frame was late: its own thread, the GPU, the compositor or the display. */
#include "frames/verdict.h"
#include "model/app.h"

struct inquiry {
	const struct late_present *late;
	const struct activity *activity;
	struct stretch stretch;
	u32 process;
	u32 committer;	/* of the screen update that took its frame before; or PROCESS_NONE */
	u64 telling_ns; /* a delay of this length explains the frame */
};

/* The part of a stretch that lies in the frame. Nothing if either end is not known. */
static struct stretch within(const struct inquiry *inquiry, u64 from_ns, u64 to_ns)
{
	if (!from_ns || !to_ns)
		return (struct stretch){ 0 };
	return (struct stretch){ later_of(from_ns, inquiry->stretch.from_ns),
				 earlier_of(to_ns, inquiry->stretch.to_ns) };
}

static u64 overrun_ns(const struct late_present *late, enum cpu_state state)
{
	return excess_of(late->spent_ns[state], late->is_pause ? 0 : late->usual_ns[state]);
}

static enum cpu_state worst_state(const struct late_present *late)
{
	enum cpu_state worst = CPU_RUNNING;

	for (enum cpu_state state = CPU_RUNNABLE; state < CPU_STATES; state++)
		if (overrun_ns(late, state) > overrun_ns(late, worst))
			worst = state;
	return worst;
}

static const struct holder *holder_in(const struct inquiry *inquiry, const struct holder *holder,
				      u64 waited_ns)
{
	return holder->until_ns > inquiry->stretch.from_ns && holder->held_ns > waited_ns / 4 ?
		       holder :
		       NULL;
}

static struct verdict blame_thread(const struct inquiry *inquiry, enum cpu_state state)
{
	const struct late_present *late = inquiry->late;
	struct verdict verdict = { "cpu", late_state_name(state),
				   .held_ns = overrun_ns(late, state) };

	if (state == CPU_RUNNABLE)
		verdict.holder = holder_in(inquiry, &late->holder, verdict.held_ns);
	return verdict;
}

/* A fence that the frame before had to wait for, of the app's own or of its compositor. */
static bool blame_fence(const struct inquiry *inquiry, struct verdict *verdict)
{
	const struct passage *passage = &inquiry->late->passage;
	struct stretch waiting = within(inquiry, passage->commit_ns, passage->fence_ns);
	struct stretch drawing = { inquiry->stretch.from_ns, waiting.to_ns };
	u64 missed_by_ns = excess_of(stretch_ns(drawing), inquiry->late->budget_ns);

	if (!missed_by_ns || stretch_ns(waiting) < inquiry->telling_ns ||
	    stretch_ns(waiting) < stretch_ns(drawing) / 2)
		return false;
	*verdict = verdict_blame_gpu(inquiry->activity,
				     (struct gpu_wait){ waiting, missed_by_ns, inquiry->process,
							inquiry->committer != inquiry->process });
	return true;
}

/*
 * A driver that waits on its own threads or descriptors reads as a lock or a poll. So the jobs
 * decide: the app's last one ended past the budget, and the GPU was busy while the app waited.
 */
static bool blame_jobs(const struct inquiry *inquiry, struct verdict *verdict)
{
	const struct late_present *late = inquiry->late;
	const struct span *job =
		activity_last_finished(inquiry->activity, inquiry->process, inquiry->stretch);
	struct stretch waiting = { inquiry->stretch.from_ns, job ? job->end_ns : 0 };
	u64 missed_by_ns = excess_of(stretch_ns(waiting), late->budget_ns);
	u64 awake_ns = late->split ? late->spent_ns[CPU_RUNNING] + late->spent_ns[CPU_RUNNABLE] : 0;
	u64 busy_ns = activity_busy_ns(inquiry->activity, waiting);

	if (!missed_by_ns || busy_ns < awake_ns || busy_ns < missed_by_ns ||
	    busy_ns < excess_of(stretch_ns(waiting), awake_ns) / 2)
		return false;
	*verdict =
		verdict_blame_gpu(inquiry->activity, (struct gpu_wait){ waiting, missed_by_ns,
									inquiry->process, true });
	return true;
}

/* Its thread ran or waited for a CPU for much longer than usual, or it left a frame lying. */
static bool blame_compositor(const struct inquiry *inquiry, struct verdict *verdict)
{
	const struct late_present *late = inquiry->late;
	const struct passage *passage = &late->passage;
	u64 running_ns = excess_of(late->compositor.running_ns, late->usual_compositor.running_ns);
	u64 runnable_ns =
		excess_of(late->compositor.runnable_ns, late->usual_compositor.runnable_ns);
	u64 lay_ns = excess_of(stretch_ns(within(inquiry, passage->handed_ns, passage->commit_ns)),
			       late->budget_ns);

	if (!inquiry->committer || inquiry->committer == inquiry->process)
		return false;
	*verdict = (struct verdict){ "compositor", .held_ns = lay_ns, .estimate = true };
	/* Over a long stall, a compositor's usual work for others adds up too. */
	running_ns = excess_of(running_ns, late->usual_compositor.running_ns * late->late_ns /
						   later_of(late->budget_ns, 1));
	if (late->split && later_of(running_ns, runnable_ns) >= inquiry->telling_ns) {
		verdict->reason =
			late_state_name(running_ns > runnable_ns ? CPU_RUNNING : CPU_RUNNABLE);
		verdict->held_ns = later_of(running_ns, runnable_ns);
		if (runnable_ns >= running_ns)
			verdict->holder = holder_in(inquiry, &late->compositor_holder, runnable_ns);
	} else if (late->split) {
		verdict->reason = late_state_name(CPU_BLOCKED);
	}
	return verdict->held_ns >= inquiry->telling_ns;
}

static bool blame_display(const struct inquiry *inquiry, struct verdict *verdict)
{
	const struct passage *passage = &inquiry->late->passage;
	u64 waited_ns = stretch_ns(within(inquiry, passage->fence_ns, passage->screen_ns));

	*verdict = (struct verdict){ "display",
				     .held_ns = excess_of(waited_ns, inquiry->late->budget_ns),
				     .estimate = inquiry->committer != inquiry->process };
	return verdict->held_ns >= inquiry->telling_ns;
}

struct verdict verdict_of_present(struct model *m, const struct late_present *late,
				  const struct activity *activity)
{
	u32 committer = late->passage.committer;
	struct inquiry inquiry = { late,
				   activity,
				   { late->previous_ns, late->at_ns },
				   owner_process(m, late->owner),
				   committer ? owner_process(m, committer) : PROCESS_NONE,
				   late->late_ns / 2 + 1 };
	enum cpu_state state = late->split ? worst_state(late) : CPU_BLOCKED;
	struct verdict verdict;

	if (late->judgement == JUDGED_COMPOSITOR)
		return (struct verdict){ "compositor" };
	if (late->judgement == JUDGED_DISPLAY)
		return (struct verdict){ "display" };
	if (state == CPU_RUNNING || state == CPU_RUNNABLE || state == CPU_IO || state == CPU_SLEEP)
		return blame_thread(&inquiry, state);
	if (blame_fence(&inquiry, &verdict) || blame_jobs(&inquiry, &verdict) ||
	    blame_compositor(&inquiry, &verdict) || blame_display(&inquiry, &verdict))
		return verdict;
	if (late->split)
		return blame_thread(&inquiry, state);
	/* The app missed its deadline, and its GPU work was seen to end in time. */
	if (late->judgement == JUDGED_APP &&
	    (late->passage.fence_ns || activity->basis < BASIS_RESIDENT))
		return (struct verdict){ "cpu", .estimate = true };
	return (struct verdict){ "unknown", late->judgement == JUDGED_APP ? "app-deadline" : NULL };
}

const char *verdict_pause_state(const struct late_present *late)
{
	return late->split ? late_state_name(worst_state(late)) : "unknown";
}
