// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase's ktrace events pass pointers, so these read their records. */
#include "kernel/pending.h"
#include "kernel/record.h"
#include "ktrace/ktrace.h"

DRIVER_STATE(struct ktrace_state, state);

RECORD_PROGRAM(job_submitted, KTRACE_SUBMIT, ktrace_job_event, &state)
RECORD_PROGRAM(job_done, KTRACE_DONE, ktrace_job_event, &state)
RECORD_PROGRAM(job_evicted, KTRACE_EVICTED, ktrace_job_event, &state)
RECORD_PROGRAM(gpu_reset, KTRACE_RESET, ktrace_reset, &state)
RECORD_PROGRAM(shaders_asked_on, KTRACE_SHADERS_ASKED_ON, ktrace_power_event, &state)
RECORD_PROGRAM(shaders_asked_off, KTRACE_SHADERS_ASKED_OFF, ktrace_power_event, &state)
RECORD_PROGRAM(shaders_changed, KTRACE_SHADERS, ktrace_power_event, &state)

SEC("raw_tp")
int atom_arrived(const struct bpf_raw_tracepoint_args *context)
{
	ktrace_on_sysgraph(MODEL, context->args[0], context->args[1], context->args[2]);
	return 0;
}

SEC("raw_tp")
int atom_named(const struct bpf_raw_tracepoint_args *context)
{
	ktrace_on_sysgraph_gpu(&state, context->args[1], context->args[2], context->args[3]);
	return 0;
}
