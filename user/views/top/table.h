/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The table of processes: a snapshot's series gathered into rows, filtered, sorted and cut. */
#pragma once

#include "snapshots/apps.h"
#include "snapshots/filter.h"
#include "views/top/inventory.h"

/* The histograms that a process has on a GPU. */
enum measure {
	MEASURE_RUN,
	MEASURE_WAIT,
	MEASURE_LATENCY,
	MEASURE_SLOT_WAIT,
	MEASURE_FAULT,
	MEASURE_COUNT,
};

extern const enum metric_id measure_metrics[MEASURE_COUNT];

/* -1 for another metric. */
int measure_of(enum metric_id metric);

/* In the order in which rows come. */
enum row_kind {
	ROW_PROCESS,
	ROW_UNKNOWN, /* work with no known owner */
	ROW_OTHER,   /* processes long gone, or past a limit */
	ROW_HIDDEN,  /* what the filter or the row limit leaves out */
	ROW_TOTAL,
};

/* It borrows its strings from the snapshot or the inventory. */
struct row {
	enum row_kind kind;
	u64 id;
	const struct inventory_gpu *gpu;
	const char *pid;
	const char *comm;
	const char *app;
	const char *uid;
	bool exited;
	bool shown;
	unsigned int members; /* how many rows a hidden or total row adds up */
	u64 present;	      /* METRIC_BITs */
	u64 estimated;
	u64 values[METRIC_COUNT];
	u64 engine_ns[INVENTORY_ENGINES];
	struct histogram times[MEASURE_COUNT];
	const struct app_figures *figures; /* of its frames in this snapshot, or NULL */
	double sort_value;
};

#define COLUMN_KEY_SIZE (INVENTORY_NAME_SIZE + 8)

struct table_options {
	struct filter filter;
	char sort[COLUMN_KEY_SIZE]; /* a column's key; empty for the first that tells of load */
	bool reverse;
	unsigned int limit; /* of processes; 0 for none */
};

struct process_table {
	const struct snapshot *snapshot;
	const struct inventory *inventory;
	const struct series *display; /* the flips that "per frame" is against, or NULL */
	u64 observed_ns[METRIC_COUNT];
	struct app_list apps;
	struct row **rows; /* those to show, with the totals last */
	int count;
	int total_count;

	struct row **all; /* a hash table, which owns the rows */
	size_t slot_count;
};

/* `inventory` has noted the snapshot. Free the table on failure too. */
int table_build(struct process_table *table, const struct snapshot *snapshot,
		const struct inventory *inventory, const struct table_options *options);
void table_free(struct process_table *table);

/* The place of a row in `rows`, or -1. */
int table_find(const struct process_table *table, u64 id);

/* Whether a series of a process is in one of the rows shown. */
bool table_shows(const struct process_table *table, const struct series *series);

/* What a row is called: "game", "(unknown owner)", "all processes". Returns `out`. */
const char *row_name(char *out, size_t size, const struct row *row);
