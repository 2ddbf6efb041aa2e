/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The model's side in a BPF program. Every *.bpf.c includes this first. The loader creates these
 * maps once and gives them to every object. DRIVER_STATE and kernel/pending.h's map are shared
 * among the objects of one driver.
 */
#pragma once

#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "model/account.h"
#include "model/event.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

/* What a program passes for the model's `m`. */
#define MODEL ((struct model *)NULL)

/* Global data is addressed directly, where a map would cost a lookup in every event. */
#define DRIVER_STATE(type, name) type name SEC(".data.driver")

/* The only variable in .bss, which the loader replaces whole: declare no other there. */
struct store store;
const volatile struct probe_config config SEC(".rodata.config");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, MAX_HISTOGRAMS);
	__uint(key_size, sizeof(u32));
	__uint(value_size, sizeof(struct histogram_cell));
} histograms SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(u32));
	__uint(value_size, sizeof(struct span));
} flight SEC(".maps");

/* From a key to the number of its entry. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(u64));
	__uint(value_size, sizeof(u32));
} numbers SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4096);
} records SEC(".maps");

#define X(table, name)                            \
	struct {                                  \
		__uint(type, BPF_MAP_TYPE_QUEUE); \
		__uint(max_entries, 1);           \
		__uint(value_size, sizeof(u32));  \
	} name SEC(".maps");
FREE_QUEUES(X)
#undef X

MODEL_FN void *free_queue(enum table wanted)
{
#define X(table, name)         \
	if (wanted == (table)) \
		return &(name);
	FREE_QUEUES(X)
#undef X
	return NULL;
}

SIDE_FN struct store *side_store(struct model *m)
{
	return &store;
}

SIDE_FN u64 side_now(struct model *m)
{
	return bpf_ktime_get_ns();
}

SIDE_FN struct histogram_cell *side_histogram(struct model *m, u32 number)
{
	return bpf_map_lookup_elem(&histograms, &number);
}

SIDE_FN struct span *side_flight(struct model *m, u32 number)
{
	return bpf_map_lookup_elem(&flight, &number);
}

SIDE_FN u32 side_find(struct model *m, u64 key)
{
	const u32 *number = bpf_map_lookup_elem(&numbers, &key);

	return number ? *number : 0;
}

SIDE_FN void side_unpublish(struct model *m, u64 key)
{
	bpf_map_delete_elem(&numbers, &key);
}

SIDE_FN bool side_publish(struct model *m, u64 key, u32 number)
{
	return !bpf_map_update_elem(&numbers, &key, &number, BPF_NOEXIST);
}

/*
 * Not knowing which map is popped, Linux 7.3's verifier takes the stack above `run` for overwritten
 * too. So nothing but scalars may be live across this.
 */
SIDE_FN u32 side_take_free(struct model *m, enum table table)
{
	void *queue = free_queue(table);
	u32 run = 0;

	return queue && !bpf_map_pop_elem(queue, &run) ? run : 0;
}

SIDE_FN void side_give_free(struct model *m, enum table table, u32 run)
{
	void *queue = free_queue(table);

	if (queue)
		bpf_map_push_elem(queue, &run, 0);
}

SIDE_FN void side_leader_name(struct model *m, u32 pid, char comm[COMM_SIZE])
{
	if (bpf_get_current_pid_tgid() == ((u64)pid << 32 | pid))
		bpf_get_current_comm(comm, COMM_SIZE);
}

/* Spans wait for the loader's next look, unless the ring is filling: a wake-up costs an IPI. */
SIDE_FN void side_emit(struct model *m, const void *record, u32 size)
{
	const struct span *span = record;
	bool urgent = size != sizeof(*span) || !KEY_METRIC(span->key) ||
		      bpf_ringbuf_query(&records, BPF_RB_AVAIL_DATA) >
			      bpf_ringbuf_query(&records, BPF_RB_RING_SIZE) / 4;

	if (bpf_ringbuf_output(&records, (void *)record, size,
			       urgent ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
		atomic_add(&store.dropped_records, 1);
}
