/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The figures that people reason with, from hardware counters. They are gauges with the label
 * `figure`, worked out when a result is shown and never read from a dump: HARDWARE_PER_SECOND,
 * HARDWARE_PER_FRAME, HARDWARE_USE and HARDWARE_EXACT_SHARE for a GPU, and the first three
 * as PROCESS_* for a process.
 */
#pragma once

#include "snapshots/hardware_counters.h"
#include "snapshots/snapshot.h"

enum hardware_figure {
	FIGURE_GPU_CYCLES,
	FIGURE_FRAGMENT_CYCLES,
	FIGURE_VERTEX_CYCLES,
	FIGURE_COMPUTE_CYCLES,
	FIGURE_SHADER_CYCLES,
	FIGURE_ARITHMETIC_CYCLES,
	FIGURE_TEXTURE_CYCLES,
	FIGURE_LOAD_STORE_CYCLES,
	FIGURE_READ_BYTES,
	FIGURE_WRITE_BYTES,
	FIGURE_READ_STALL_CYCLES,
	FIGURE_WRITE_STALL_CYCLES,
	FIGURE_TILES,
	FIGURE_TILES_KILLED,
	FIGURE_PIXELS,
	FIGURE_PRIMITIVES,
	FIGURE_PRIMITIVES_CULLED,
	HARDWARE_FIGURES
};

extern const struct hardware_figure_name {
	const char *label;
	const char *title;
} hardware_figures[HARDWARE_FIGURES];

/* NAN where `arithmetic` is needed and is ARITHMETIC_KINDS, which stands for unknown. */
double hardware_amount(enum hardware_figure figure, const double counts[HW_COUNTERS],
		       enum hardware_arithmetic arithmetic);

/*
 * Each replaces its own series. The GPUs' figures need every process's counts, so they come before
 * a filter; those of processes do not add up, so they come after grouping.
 */
int hardware_derive_gpus(struct snapshot *snapshot);
int hardware_derive_processes(struct snapshot *snapshot);
int hardware_derive(struct snapshot *snapshot);

/*
 * For a reader that takes intervals more often than it shows figures. `carried` keeps what they
 * need of each interval. With `shown`, the interval gets the GPUs' figures over all of that.
 */
int hardware_carry(struct snapshot *carried, struct snapshot *interval, bool shown);

static inline bool hardware_is_derived(enum metric_id metric)
{
	return metric >= METRIC_HARDWARE_PER_SECOND && metric <= METRIC_PROCESS_USE;
}

/* Whether it is a count that the figures are made of, which a summary leaves to them. */
bool hardware_is_raw(const struct series *series);

/* Those, and the figures themselves, which have tables of their own. */
static inline bool hardware_is_detail(const struct series *series)
{
	return hardware_is_derived(series->metric->id) || hardware_is_raw(series);
}

/* Whether more of this figure for a frame is worse. Work that is killed or culled is spared. */
bool hardware_is_cost(const struct series *series);

/* One series stands for each GPU or process that has figures. This tells those for a GPU. */
bool hardware_stands_for_gpu(const struct series *series);

/* Lists those for a GPU's processes, the busiest first. Returns how many there are in all. */
size_t hardware_processes(const struct snapshot *snapshot, const struct series *gpu,
			  const struct series **processes, size_t most);

/*
 * A figure of the GPU or process that `owner` belongs to, which is any of its figures. `metric`
 * is the GPU's for both. NULL if it is not known.
 */
const struct series *hardware_find(const struct snapshot *snapshot, const struct series *owner,
				   enum metric_id metric, enum hardware_figure figure);

/* The metric that holds for `owner` what `metric` holds for a GPU, or METRIC_NONE. */
enum metric_id hardware_metric_for(const struct series *owner, enum metric_id metric);

/* The context's object for the GPU of a series, or NULL. */
const json_t *hardware_description(const struct snapshot *snapshot, const struct series *series);

/* The name of a GPU that was held awake by the reading of its counters, or NULL. */
const char *hardware_held_awake(const struct snapshot *snapshot);
