// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The Utgard driver's two job events, by their raw arguments. */
#include "kernel/side.h"
#include "utgard/utgard.h"

DRIVER_STATE(struct utgard_state, state);

SEC("raw_tp")
int core_active(const struct bpf_raw_tracepoint_args *context)
{
	utgard_core_active(MODEL, &state, context->args[0], context->args[1], context->args[2],
			   context->args[3]);
	return 0;
}

SEC("raw_tp")
int timeline(const struct bpf_raw_tracepoint_args *context)
{
	utgard_timeline(MODEL, &state, context->args[0], context->args[1]);
	return 0;
}
