/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Panfrost's page faults, and its messages in the kernel's log. The driver has no tracepoint. A
 * fault begins with the MMU's interrupt. It ends when that interrupt's thread has mapped more of a
 * heap, or has logged that it could not. No event names the owner, so it is whoever has a slot.
 */
#pragma once

#include "sched/resets.h"

#define PANFROST_HEAP_STEP_PAGES 512

/* With two processes on the slots it is a guess: heaps are the tiler's. */
MODEL_FN u64 fault_key(struct model *m, struct sched_state *state, u32 name)
{
	u32 fragment = panfrost_slot_owner(m, state, SLOT_FRAGMENT);
	u32 vertex = panfrost_slot_owner(m, state, SLOT_VERTEX);
	bool rivals = fragment != vertex && panfrost_slot_since_ns(m, state, SLOT_FRAGMENT);
	u32 owner = vertex;

	if (!panfrost_slot_since_ns(m, state, SLOT_VERTEX)) {
		owner = fragment;
		rivals = false;
	}
	return series_key(rivals ? METRIC_ESTIMATE : 0, panfrost_gpu(m, state),
			  owner_process(m, owner), name);
}

MODEL_FN void fault_on_interrupt(struct model *m, struct sched_state *state)
{
	state->faults.since_ns = side_now(m);
	state->faults.waiting = true;
}

/* A cheap first look: the events that end a fault fire for every device. */
MODEL_FN bool fault_may_end_in(const struct sched_state *state, u32 task)
{
	return state->faults.waiting ? task != state->job_thread :
				       task && task == state->faults.thread;
}

/* The thread goes on to the next fault with no new interrupt. */
MODEL_FN void fault_served(struct model *m, struct sched_state *state, u32 task, u64 now_ns)
{
	state->faults.since_ns = now_ns;
	state->faults.waiting = false;
	state->faults.thread = task;
	state->health[SCHED_FAULTS].last_ns = now_ns;
}

/* An interrupt's thread has mapped pages for `device`, or has flushed them to it. */
MODEL_FN void fault_on_mapped(struct model *m, struct sched_state *state, const char *device,
			      u32 task)
{
	u64 since_ns = state->faults.since_ns, now_ns, key;

	if (device_find(&state->faults.devices, device) >= DEVICE_NONE)
		return;
	now_ns = side_now(m);
	key = fault_key(m, state, state->faults.grow_name);
	counter_add(m, key | METRIC_PAGE_FAULTS, 1);
	counter_add(m, key | METRIC_PAGE_FAULT_PAGES, PANFROST_HEAP_STEP_PAGES);
	histogram_observe(m, key | METRIC_PAGE_FAULT_TIME, now_ns - since_ns);
	span_of_gpu(m, HISTORY_FAULTS, key | METRIC_PAGE_FAULTS, since_ns, now_ns,
		    PANFROST_HEAP_STEP_PAGES);
	fault_served(m, state, task, now_ns);
}

MODEL_FN void fault_count_fatal(struct model *m, struct sched_state *state, u32 process)
{
	u64 key = series_key(METRIC_PAGE_FAULTS, panfrost_gpu(m, state), process,
			     state->faults.fatal_name);

	state->faults.owed_fatal = false;
	counter_add(m, key, 1);
	span_stream(m, key, state->faults.since_ns, state->faults.since_ns, 0);
}

VERIFIED_ONCE_WITH(sched, fault_count_fatal, (u32 process), process)

/* The driver goes on to kill the job, and that tells two rivals apart. */
MODEL_FN void fault_on_fatal(struct model *m, struct sched_state *state, u32 task)
{
	u64 key = fault_key(m, state, 0);

	if (state->faults.owed_fatal)
		ONCE_WITH(m, state, fault_count_fatal, PROCESS_UNKNOWN);
	fault_served(m, state, task, side_now(m));
	if (key & METRIC_ESTIMATE)
		state->faults.owed_fatal = true;
	else
		ONCE_WITH(m, state, fault_count_fatal, KEY_PROCESS(key));
}

VERIFIED_ONCE_WITH(sched, fault_on_fatal, (u32 task), task)

/* Eight characters as they stand in a window that is shifted left for each. */
#define WINDOW(text)                                                          \
	((u64)(text)[0] << 56 | (u64)(text)[1] << 48 | (u64)(text)[2] << 40 | \
	 (u64)(text)[3] << 32 | (u64)(text)[4] << 24 | (u64)(text)[5] << 16 | \
	 (u64)(text)[6] << 8 | (u64)(text)[7])

/* The character behind `words` in a message, or 0. With no branch, the verifier walks it once. */
MODEL_COLD u8 message_after(const char *message, u64 words)
{
	u64 window = 0, found = 0;

	for (u32 i = 0; i < EVENT_MESSAGE_SIZE; i++) {
		u64 difference = window ^ words, negated = -difference;

		opaque(negated);
		found |= (u8)message[i] & (((difference | negated) >> 63) - 1);
		window = window << 8 | (u8)message[i];
	}
	return found;
}

/* `message` is zero-padded, and may begin with the time. */
MODEL_FN void panfrost_on_message(struct model *m, struct sched_state *state, const char *message,
				  u32 task)
{
	u32 slot;

	if (!message_after(message, WINDOW("anfrost ")))
		return;
	slot = message_after(message, WINDOW("out, js=")) - '0';
	if (slot < PANFROST_SLOTS) {
		ONCE_WITH(m, state, reset_begin, slot, task);
		return;
	}
	slot = message_after(message, WINDOW("ult, js=")) - '0';
	if (slot < PANFROST_SLOTS) {
		state->failing_task = task;
		if (state->faults.owed_fatal)
			ONCE_WITH(m, state, fault_count_fatal,
				  owner_process(m, panfrost_slot_owner(m, state, slot)));
	} else if (message_after(message, WINDOW("stop fai"))) {
		state->reset.stuck_ns = side_now(m);
	} else if (message_after(message, WINDOW("dled Pag"))) {
		ONCE_WITH(m, state, fault_on_fatal, task);
	}
}
