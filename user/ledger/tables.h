/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The model's tables as the loader reaches them: in BPF maps, or in its own memory. */
#pragma once

#include "model/side.h"

struct tables;

struct tables_ops {
	u32 (*find)(struct tables *tables, u64 key);
	/* Fails if the key is there already. */
	int (*publish)(struct tables *tables, u64 key, u32 number);
	void (*unpublish)(struct tables *tables, u64 key);
	/* The queues of FREE_RUN()s. pop gives 0 when there is none. */
	u32 (*pop)(struct tables *tables, enum table table);
	void (*push)(struct tables *tables, enum table table, u32 number);
	void (*destroy)(struct tables *tables);
};

struct tables {
	const struct tables_ops *ops;
	struct store *store;
	struct histogram_cell *histograms;
	bool in_kernel;	     /* programs write while we read */
	struct span *flight; /* model/flight.h; NULL unless a recorder is armed */
};

struct tables *tables_create_local(void);

/* The numbers that a table hands out: from `first`, below `end`. */
struct table_range {
	u32 first;
	u32 end;
};

struct table_range table_range(enum table table);

/* Readies zeroed tables: the bucket table, the fixed processes and the free queues. */
void tables_prepare(struct tables *tables);

/* Zeroes an entry that nothing can reach any more, and returns it to its queue. */
void tables_release(struct tables *tables, enum table table, u32 number);

struct pending_set;

/* The loader's side of the model. Each driver has one, for its own pending table. */
struct model {
	struct tables *tables;
	struct pending_set *pending;
	const u64 *now_ns;
	void (*emit)(void *context, const void *record, size_t size);
	void *emit_context;
};

void model_drop_pending(struct model *m);
