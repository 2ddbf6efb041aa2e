// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Android fixes this event's arguments for every vendor. */
#include "kernel/side.h"
#include "work_period/work_period.h"

DRIVER_STATE(struct work_period_state, state);

SEC("raw_tp")
int period_reported(const struct bpf_raw_tracepoint_args *context)
{
	work_period_report(MODEL, &state, context->args[0], context->args[1], context->args[2],
			   context->args[3], context->args[4]);
	return 0;
}
