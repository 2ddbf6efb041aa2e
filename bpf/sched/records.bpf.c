// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The DRM scheduler on a kernel without BTF, from its events' records. */
#include "kernel/side.h"

#include "kernel/pending.h"
#include "kernel/record.h"
#include "sched/jobs.h"

DRIVER_STATE(struct sched_state, state);

MODEL_FN void on_queue(struct model *m, struct sched_state *jobs, const struct event *event)
{
	sched_on_queue(m, jobs, sched_key(event), event->tgid);
}

MODEL_FN void on_run(struct model *m, struct sched_state *jobs, const struct event *event)
{
	sched_on_run(m, jobs, sched_key(event), sched_event_ring(m, jobs, event),
		     event->value[JOB_IN_FLIGHT], event->tid);
}

MODEL_FN void on_done(struct model *m, struct sched_state *jobs, const struct event *event)
{
	sched_on_done(m, jobs, sched_key(event), event->tid, false);
}

RECORD_PROGRAM(queue_new, SCHED_QUEUE, on_queue, &state)
RECORD_PROGRAM(run_new, SCHED_RUN, on_run, &state)
RECORD_PROGRAM(done_new, SCHED_DONE, on_done, &state)
RECORD_PROGRAM(queue_old, SCHED_OLD_QUEUE, on_queue, &state)
RECORD_PROGRAM(run_old, SCHED_OLD_RUN, on_run, &state)
RECORD_PROGRAM(done_old, SCHED_OLD_DONE, on_done, &state)
RECORD_PROGRAM(fence_init, SCHED_FENCE_INIT, sched_on_fence, &state)
