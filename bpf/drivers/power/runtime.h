/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * A GPU under runtime PM. Its events fire for every device of the machine, under that device's
 * power lock. A kernel without rpm_status tells only calls and what they returned.
 */
#pragma once

#include "model/ring.h"
#include "power/power.h"

/* The kernel's enum rpm_status, and the flags of a call. */
enum {
	RUNTIME_ACTIVE,
	RUNTIME_RESUMING,
	RUNTIME_SUSPENDED,
	RUNTIME_SUSPENDING,
};

enum {
	CALL_ASYNC = 1,
	CALL_NO_WAIT = 2,
	CALL_AUTO = 8,
};

/* Each event has the device's name, and then a status, flags or a result. */
#define RUNTIME_VALUE 1

#define RUNTIME_LONGEST_RESUME_NS NS_PER_S
#define RUNTIME_WORKER_DELAY_NS (20 * NS_PER_MS)

MODEL_FN struct domain *runtime_domain(struct power_state *state, u32 device)
{
	return &state->domains[bounded(device, MAX_GPUS)][0];
}

MODEL_FN void runtime_settle(struct model *m, struct power_state *state, u32 device, bool on,
			     u64 now_ns)
{
	const struct domain *domain = runtime_domain(state, device);

	if (on && domain->asked_ns && domain->asked_on)
		rings_wake(m, device_gpu(&state->devices, device), now_ns);
	power_settle(m, state, device, 0, on, now_ns);
}

MODEL_FN void runtime_on_status(struct model *m, struct power_state *state, u32 device, u64 status)
{
	state->saw_status = true;
	if (status == RUNTIME_ACTIVE || status == RUNTIME_SUSPENDED)
		runtime_settle(m, state, device, status == RUNTIME_ACTIVE, side_now(m));
	else if (status == RUNTIME_RESUMING || status == RUNTIME_SUSPENDING)
		domain_ask(runtime_domain(state, device), status == RUNTIME_RESUMING, side_now(m));
}

/* Other tasks that want the GPU meanwhile wait for the first. */
MODEL_FN void runtime_on_resume(struct model *m, struct power_state *state, u32 device, u32 flags,
				u32 task)
{
	struct runtime_calls *calls = &state->calls[bounded(device, MAX_GPUS)];
	u64 now_ns = side_now(m);

	calls->queued_until_ns = 0;
	if (!(flags & CALL_ASYNC) && (!calls->resume.since_ns || calls->resume.task == task ||
				      now_ns - calls->resume.since_ns > RUNTIME_LONGEST_RESUME_NS))
		calls->resume = (struct runtime_call){ now_ns, task };
}

/*
 * An autosuspend returns 0 also when it has only set the timer. The one that does suspend is a
 * worker's, queued by that timer or by a call that found the delay over.
 */
MODEL_FN void runtime_on_suspend(struct model *m, struct power_state *state, u32 device, u32 flags,
				 u32 task)
{
	struct runtime_calls *calls = &state->calls[bounded(device, MAX_GPUS)];
	u64 now_ns = side_now(m);

	if (flags & CALL_ASYNC) {
		calls->autosuspends = true;
		calls->queued_until_ns = flags == (CALL_ASYNC | CALL_AUTO) ?
						 ~0ULL :
						 now_ns + RUNTIME_WORKER_DELAY_NS;
	} else if (!(flags & CALL_AUTO) ||
		   (flags & CALL_NO_WAIT &&
		    (!calls->autosuspends || now_ns < calls->queued_until_ns))) {
		calls->suspend = (struct runtime_call){ now_ns, task };
	}
}

/*
 * 0 is a change, and 1 says that the state held already: both overrule what was believed. A resume
 * calls rpm_idle as it ends, so an error in its task need not be its own.
 */
MODEL_FN void runtime_on_return(struct model *m, struct power_state *state, u32 device, s32 result,
				u32 task)
{
	struct runtime_calls *calls = &state->calls[bounded(device, MAX_GPUS)];
	bool on = calls->resume.since_ns && calls->resume.task == task;
	struct runtime_call *call = on ? &calls->resume : &calls->suspend;
	struct domain *domain = runtime_domain(state, device);
	u64 since_ns = call->since_ns, now_ns;

	if (!since_ns || call->task != task || (on && result < 0))
		return;
	call->since_ns = 0;
	if (state->saw_status || result < 0 || (result && domain->state.clock && domain->on == on))
		return;
	now_ns = side_now(m);
	if (result || domain->on == on)
		domain_forget(m, domain, now_ns);
	if (!result)
		domain_ask(domain, on, since_ns);
	runtime_settle(m, state, device, on, now_ns);
}
