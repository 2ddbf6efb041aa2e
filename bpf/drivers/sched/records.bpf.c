// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The DRM scheduler on a kernel without BTF, from its events' records. */
#include "kernel/side.h"

#include "kernel/pending.h"
#include "kernel/record.h"
#include "sched/jobs.h"

MODEL_FN void on_queue(struct model *m, struct sched_state *jobs, const struct event *event)
{
	sched_on_queue(m, jobs, sched_key(event), event->tgid);
}

MODEL_FN void on_run(struct model *m, struct sched_state *jobs, const struct event *event)
{
	sched_on_run(m, jobs, sched_key(event), sched_event_ring(m, jobs, event),
		     event->value[JOB_IN_FLIGHT], event->tid);
}

/*
 * An end may come in an interrupt, and the kernel skips a classic tracepoint's program that would
 * interrupt another. So ends are read raw, from a struct that begins with two fences: `scheduled`
 * and `finished`. An old key is the second's address. A new one is its context and number, which
 * are the first's context plus 1, and its number.
 */
MODEL_FN struct pending_key key_at(u64 fences, u64 offset, bool old)
{
	struct pending_key key = { KEY_FENCE_ADDRESS, fences + offset };

	if (!old) {
		bpf_probe_read_kernel(&key, sizeof(key), (const void *)(fences + offset));
		key.a++;
	}
	return key;
}

#define MAX_KEY_OFFSET 128

/* With no types, the offset is whichever gives the key of a job that we know. */
MODEL_FN void on_done(u64 fences, bool old)
{
	struct pending_key key = key_at(fences, sched.key_offset, old);
	bool known = pending_find(MODEL, key.a, key.b);

	for (u64 offset = 16; !known && offset <= MAX_KEY_OFFSET; offset += 8) {
		key = key_at(fences, offset, old);
		known = pending_find(MODEL, key.a, key.b);
		if (known)
			sched.key_offset = offset;
	}
	sched_on_done_once(key.a, key.b, bpf_get_current_pid_tgid(), ENDING_PLAIN);
}

SEC("raw_tp")
int done_new(u64 *arguments)
{
	on_done(arguments[0], false);
	return 0;
}

SEC("raw_tp")
int done_old(u64 *arguments)
{
	on_done(arguments[0], true);
	return 0;
}

RECORD_PROGRAM(queue_new, SCHED_QUEUE, on_queue, &sched)
RECORD_PROGRAM(run_new, SCHED_RUN, on_run, &sched)
RECORD_PROGRAM(queue_old, SCHED_OLD_QUEUE, on_queue, &sched)
RECORD_PROGRAM(run_old, SCHED_OLD_RUN, on_run, &sched)
