/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Failures and resets on a CSF GPU. */
#pragma once

#include "csf/state.h"

/* One fault is told in several ways, and in each of them once for every group that it kills. */
MODEL_FN void csf_count_fault(struct model *m, struct csf_state *state, u32 pid, u32 way)
{
	struct csf_fault *fault = &state->faults[bounded(pid, ARRAY_SIZE(state->faults))];
	u64 now_ns = side_now(m), age_ns = now_ns - fault->told_ns;
	bool is_sequel = way & (CSF_TOLD_BY_EVICTION | CSF_TOLD_TO_CLIENT);
	u64 same_ns = fault->ways & way ? CSF_ECHO_NS : is_sequel ? CSF_FAULT_HANDLING_NS : 0;
	u32 engine = csf_engine(m, state);

	if (fault->pid == pid && age_ns < same_ns) {
		fault->ways |= way;
		fault->told_ns = now_ns;
		return;
	}
	*fault = (struct csf_fault){ now_ns, pid, way };
	if (engine)
		job_count(m, METRIC_JOB_FAILURES, engine, owner_of(m, pid), 1);
}

/* A queue faulted, or a group made no progress or was killed. No event says on which engine. */
MODEL_FN void csf_failure(struct model *m, void *opaque_state, const struct event *event)
{
	struct csf_state *state = opaque_state;

	state->is_csf = true;
	state->health[CSF_GROUPS].last_ns = side_now(m);
	csf_count_fault(m, state, event->value[CSF_TGID],
			event->tag == CSF_EVICTED ? CSF_TOLD_BY_EVICTION :
			event->tag >= CSF_TIMEOUT ? CSF_TOLD_BY_TIMER :
						    CSF_TOLD_BY_QUEUE);
}

MODEL_FN void csf_reset(struct model *m, void *opaque_state, const struct event *event)
{
	struct csf_state *state = opaque_state;

	state->is_csf = true;
	gpu_was_reset(m, lone_gpu_number(m, &state->gpu), side_now(m));
}
