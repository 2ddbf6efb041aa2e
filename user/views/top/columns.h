/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The columns of the table of processes: what each is called, and what it reads in a row. */
#pragma once

#include "util/units.h"
#include "views/top/table.h"

enum column_kind {
	COLUMN_PID,
	COLUMN_NAME,
	COLUMN_GPU,
	COLUMN_SHARE, /* of the time observed */
	COLUMN_ENGINE,
	COLUMN_UID_SHARE,
	COLUMN_JOBS,
	COLUMN_P50,
	COLUMN_P99,
	COLUMN_PER_FRAME,
	COLUMN_FPS,
	COLUMN_LOW_FPS,
	COLUMN_LONGEST,
	COLUMN_RATE,
	COLUMN_COUNT,
	COLUMN_BYTES,
};

/* Columns from this rank on give way to a long name; those of dashes come after all. */
#define RANK_MINOR 12
#define RANK_UNKNOWN 100

struct column {
	char key[COLUMN_KEY_SIZE]; /* for --sort */
	const char *csv;
	const char *group; /* the heading's upper line, which neighbours may share */
	const char *label; /* its lower line; an engine's name */
	enum column_kind kind;
	enum metric_id metric;
	int rank;   /* on a narrow screen, the highest go first */
	bool usual; /* it shows its dashes where there is room */
	bool known; /* some GPU of the table can fill it */
};

/* Every column but the engines', up to one with no key. */
extern const struct column fixed_columns[];

#define ENGINE_KEY_PREFIX "engine:"
#define MAX_COLUMNS 56

struct columns {
	int count;
	int sorted;
	struct column items[MAX_COLUMNS];
};

/* The columns that this table can fill, the usual ones, and the sorted one. */
void columns_list(struct columns *columns, const struct process_table *table,
		  const struct table_options *options);

/* In base units: a ratio, seconds, bytes, or a count per second. */
struct reading {
	bool known;
	bool estimate;
	double value;
};

static inline bool column_is_text(const struct column *column)
{
	return column->kind <= COLUMN_GPU;
}

static inline bool column_is_of_apps(const struct column *column)
{
	return column->metric && metrics[column->metric].place == PLACE_NOWHERE;
}

const char *column_text(const struct column *column, const struct row *row);
struct reading column_read(const struct column *column, const struct process_table *table,
			   const struct row *row);

/* Five columns or fewer, in the heading's unit; a dash if unknown, and "~" before an estimate. */
struct quantity column_format(enum column_kind kind, struct reading reading);

/* A time as a share of what a metric's source observed, or a count per second of it. */
struct reading table_share(const struct process_table *table, enum metric_id metric, u64 ns);
struct reading table_rate(const struct process_table *table, enum metric_id metric, u64 count);

/* Whether this GPU's lack of such series means zero. */
bool table_knows(const struct process_table *table, const struct inventory_gpu *gpu,
		 enum metric_id metric);
