// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Raw arguments: most drivers leave a numbered counter's value out of its record. */
#include "kernel/side.h"
#include "counters/counters.h"

DRIVER_STATE(struct counters_state, state);

SEC("raw_tp")
int hardware_counted(const struct bpf_raw_tracepoint_args *context)
{
	counters_add_numbered(MODEL, &state, METRIC_HARDWARE_COUNTER, 'h', context->args[0],
			      (u32)context->args[1]);
	return 0;
}

SEC("raw_tp")
int software_counted(const struct bpf_raw_tracepoint_args *context)
{
	counters_add_numbered(MODEL, &state, METRIC_HARDWARE_COUNTER, 's', context->args[0],
			      (s64)context->args[1]);
	return 0;
}

SEC("raw_tp")
int utilisation_sampled(const struct bpf_raw_tracepoint_args *context)
{
	counters_add_utilisation(MODEL, &state, (s32)context->args[0], (s32)context->args[1],
				 (s32)context->args[2]);
	return 0;
}
