/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * All that differs between the model in a BPF program (kernel/side.h) and in the loader
 * (ledger/side.c): the time, row lookup, and output.
 */
#pragma once

#include "model/once.h"
#include "model/store.h"

/* The side's own context. The model only hands it on. */
struct model;

#ifdef __bpf__
#define SIDE_FN MODEL_FN
#else
#define SIDE_FN
#endif

SIDE_FN struct store *side_store(struct model *m);

/* A table in the store. Clang would add its offset at run time, where the loader can do it once. */
#ifdef __bpf__
#define STORE_TABLE(m, table)                                                               \
	({                                                                                  \
		typeof(&side_store(m)->table[0]) first;                                     \
		asm("%0 = store+%1 ll" : "=r"(first) : "i"(offsetof(struct store, table))); \
		first;                                                                      \
	})
#else
#define STORE_TABLE(m, table) (side_store(m)->table)
#endif

/* The event's time, never 0. In the kernel this costs half a job event: ask once, and late. */
SIDE_FN u64 side_now(struct model *m);

/* NULL only for a number out of range. */
SIDE_FN struct histogram_cell *side_histogram(struct model *m, u32 number);

/* An entry of model/flight.h. The last one is NULL unless a recorder is armed. */
SIDE_FN struct span *side_flight(struct model *m, u32 number);

/* The number of the entry with this key, or 0. */
SIDE_FN u32 side_find(struct model *m, u64 key);

/* Gives a key its number. false if it has one already. */
SIDE_FN bool side_publish(struct model *m, u64 key, u32 number);

/* Makes a key unfindable. Its entry stays until the ledger recycles it. */
SIDE_FN void side_unpublish(struct model *m, u64 key);

/* Each table's queue of FREE_RUN()s. Taking gives 0 when there is none. */
SIDE_FN u32 side_take_free(struct model *m, enum table table);
SIDE_FN void side_give_free(struct model *m, enum table table, u32 run);

/* Writes the running task's name if it is the leader of `pid`. */
SIDE_FN void side_leader_name(struct model *m, u32 pid, char comm[COMM_SIZE]);

/*
 * Sends user space a record of a constant size: a span, or a struct that starts with the u64
 * DRIVER_RECORD(tag), for the driver with that `record_tag`. A drop is counted.
 */
SIDE_FN void side_emit(struct model *m, const void *record, u32 size);

#define DRIVER_RECORD(tag) ((u64)(tag) << 8)
