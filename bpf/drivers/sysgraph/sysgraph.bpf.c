// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase's sysgraph events, where it has no others for its jobs. */
#include "kernel/side.h"
#include "kernel/pending.h"

#include "sysgraph/sysgraph.h"

DRIVER_STATE(struct sysgraph_state, state);

SEC("raw_tp")
int on_atom(u64 *argument)
{
	sysgraph_on_atom(MODEL, &state, argument[0], argument[1], argument[2],
			 bpf_get_current_pid_tgid() >> 32);
	return 0;
}

SEC("raw_tp")
int on_slot(u64 *argument)
{
	sysgraph_on_slot(MODEL, &state, argument[0], argument[1], argument[2], argument[3]);
	return 0;
}
