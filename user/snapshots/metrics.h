/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The table in model/metrics.h, as the views see it. */
#pragma once

#include "model/metrics.h"
#include "model/types.h"

enum metric_kind {
	KIND_COUNTER,
	KIND_GAUGE,
	KIND_HISTOGRAM,
};

/* How the model stores it. Only the ledger cares. */
enum metric_storage {
	STORAGE_COUNTER,
	STORAGE_GAUGE,
	STORAGE_HISTOGRAM,
	STORAGE_CLOCK,
	STORAGE_AGE,
};

/* Values are integers. Seconds are held as nanoseconds, and degrees as thousandths. */
enum metric_unit {
	UNIT_COUNT,
	UNIT_SECONDS,
	UNIT_BYTES,
	UNIT_HERTZ,
	UNIT_CELSIUS,
	UNIT_MEAN,   /* millionths of any unit; such a gauge merges by weight of time */
	UNIT_AMOUNT, /* thousandths of a count */
	UNIT_RATIO,  /* millionths of a whole */
	UNIT_KINDS
};

/* How many decimals of its unit a value holds. */
static inline int unit_decimals(enum metric_unit unit)
{
	static const u8 decimals[UNIT_KINDS] = { [UNIT_SECONDS] = 9,
						 [UNIT_CELSIUS] = 3,
						 [UNIT_AMOUNT] = 3,
						 [UNIT_RATIO] = 6,
						 [UNIT_MEAN] = 6 };

	return decimals[unit];
}

/* What a value is divided by, to give the unit that the metric's name says. */
static inline u64 unit_scale(enum metric_unit unit)
{
	u64 scale = 1;

	for (int i = unit_decimals(unit); i; i--)
		scale *= 10;
	return scale;
}

enum metric_place {
	PLACE_NOWHERE,
	PLACE_GPU,
	PLACE_ENGINE,
	PLACE_DISPLAY,
};

struct metric {
	const char *name;
	enum metric_id id;
	enum metric_kind kind;
	enum metric_storage storage;
	enum metric_unit unit;
	enum metric_place place;
	bool per_process;
	const char *detail; /* its further labels, as model/metrics.h spells them */
	const char *topic;
	const char *help;
};

/* By enum metric_id. The first entry is empty. */
extern const struct metric metrics[METRIC_COUNT];

/* Its series are a whole GPU's, or else each a process's part. */
static inline bool metric_may_be_split(enum metric_id id)
{
	return id >= METRIC_HARDWARE_COUNTER && id <= METRIC_PROCESS_USE;
}

/* What went wrong on the GPU. Not every driver that tells of jobs tells of these. */
static inline bool metric_is_mishap(enum metric_id id)
{
	return id == METRIC_JOB_FAILURES || id == METRIC_JOB_CANCELLATIONS ||
	       id == METRIC_GPU_RESETS;
}

const struct metric *metric_find(const char *name);
const char *metric_kind_name(enum metric_kind kind);

/* A set of metrics is one word. */
#define METRIC_BIT(id) (1ULL << (id))
_Static_assert(METRIC_COUNT <= 64, "a set of metrics is one word");
