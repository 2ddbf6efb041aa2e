/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A driver's table of things under way, in a BPF program. */
#pragma once

#include "kernel/side.h"
#include "model/pending.h"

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
