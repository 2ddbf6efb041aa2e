// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Every version of Samsung's events begins (kind, tgid, pid, atom). */
#include "kernel/side.h"
#include "samsung/samsung.h"

DRIVER_STATE(struct samsung_state, state);

MODEL_FN int job_event(const struct bpf_raw_tracepoint_args *context, bool started)
{
	char kind = 0;

	bpf_probe_read_kernel(&kind, sizeof(kind), (const void *)context->args[0]);
	samsung_job(MODEL, &state, started, kind, context->args[1], context->args[3]);
	return 0;
}

SEC("raw_tp")
int job_started(const struct bpf_raw_tracepoint_args *context)
{
	return job_event(context, true);
}

SEC("raw_tp")
int job_stopped(const struct bpf_raw_tracepoint_args *context)
{
	return job_event(context, false);
}
