/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A driver's table of things under way, in a BPF program. */
#pragma once

#include "kernel/side.h"
#include "model/pending.h"

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, MAX_PENDING);
	__uint(key_size, sizeof(struct pending_key));
	__uint(value_size, sizeof(struct pending));
} pending SEC(".maps");

/* Not on the stack, which has only 512 bytes. */
static const struct pending pending_blank;

SIDE_FN void *pending_find(struct model *m, u64 a, u64 b)
{
	struct pending_key key = { a, b };

	return bpf_map_lookup_elem(&pending, &key);
}

SIDE_FN void *pending_put(struct model *m, u64 a, u64 b)
{
	struct pending_key key = { a, b };

	bpf_map_update_elem(&pending, &key, &pending_blank, BPF_ANY);
	return bpf_map_lookup_elem(&pending, &key);
}

SIDE_FN void pending_delete(struct model *m, u64 a, u64 b)
{
	struct pending_key key = { a, b };

	bpf_map_delete_elem(&pending, &key);
}
