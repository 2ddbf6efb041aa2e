/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A driver's table of things under way, in a BPF program. */
#pragma once

#include "kernel/side.h"
#include "model/pending.h"

#ifdef PENDING_IN_STATE
/* A small table may lie in the driver's state, which spares a lookup at every use. */
_Static_assert(sizeof(PENDING_IN_STATE) >= PENDING_SETS * sizeof(struct pending_set), "");

SIDE_FN struct pending_set *side_pending(struct model *m, u32 number, bool create)
{
	return in_register((struct pending_set *)PENDING_IN_STATE + bounded(number, PENDING_SETS));
}
#else
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, PENDING_SETS);
	__uint(key_size, sizeof(u32));
	__uint(value_size, sizeof(struct pending_set));
} pending SEC(".maps");

SIDE_FN struct pending_set *side_pending(struct model *m, u32 number, bool create)
{
	return bpf_map_lookup_elem(&pending, &number);
}
#endif
