// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What a CSF driver tells of a context only in its own calls. Their task is never the owner. */
#include "kernel/kprobe.h"
#include "kernel/pending.h"

#include "csf/faults.h"
#include "kbase.h"

DRIVER_STATE(struct csf_state, state);

MODEL_FN u32 context_pid(const void *registers)
{
	const struct kbase_context *context = (void *)kprobe_argument(registers, 0);

	return u32_at(&context->tgid);
}

/* (context, timestamp). One lock of the driver covers both calls. */
MODEL_FN int note_edge(const void *registers, bool starts)
{
	u64 written = state.edges_written, raw_ns = kprobe_argument(registers, 1);

	/* A 32-bit kernel passes 64 bits in an even pair of registers. */
	if (config.word_size == 4)
		raw_ns = kprobe_argument(registers, 3) << 32 | kprobe_argument(registers, 2);
	state.edges[bounded(written, CSF_EDGES)] =
		(struct csf_edge){ raw_ns, owner_of(MODEL, context_pid(registers)), starts };
	compiler_barrier();
	state.edges_written = written + 1;
	return 0;
}

SEC("kprobe")
int activity_started(void *registers)
{
	return note_edge(registers, true);
}

SEC("kprobe")
int activity_ended(void *registers)
{
	return note_edge(registers, false);
}

/* kbase_csf_event_add_error(context, ...): every error that is sent to a client. */
SEC("kprobe")
int error_sent(void *registers)
{
	if (store.stopped)
		return 0;
	state.health[CSF_ERRORS].last_ns = side_now(MODEL);
	csf_count_fault(MODEL, &state, context_pid(registers), CSF_TOLD_TO_CLIENT);
	return 0;
}
