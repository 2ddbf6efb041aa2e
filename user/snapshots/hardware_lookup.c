// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Finds the figures of hardware counters in a snapshot, and what its context says of their GPUs. */
#include <string.h>

#include "snapshots/hardware.h"

const json_t *hardware_description(const struct snapshot *snapshot, const struct series *series)
{
	json_t *gpus = json_object_get(snapshot->context, HARDWARE_CONTEXT);
	const char *gpu = series_label(series, "gpu");

	if (gpu)
		return json_object_get(gpus, gpu);
	return json_object_size(gpus) == 1 ? json_object_iter_value(json_object_iter(gpus)) : NULL;
}

const char *hardware_held_awake(const struct snapshot *snapshot)
{
	const char *name;
	json_t *gpu;

	json_object_foreach(json_object_get(snapshot->context, HARDWARE_CONTEXT), name, gpu)
		if (json_is_true(json_object_get(gpu, "holds_awake")))
			return name;
	return NULL;
}

/* Whether a series is of `owner`'s GPU. An owner that grouping has left none is on them all. */
static bool is_on(const struct series *series, const struct series *owner)
{
	const char *gpu = series_label(series, "gpu"), *wanted = series_label(owner, "gpu");

	return !wanted || (gpu && !strcmp(gpu, wanted));
}

enum metric_id hardware_metric_for(const struct series *owner, enum metric_id metric)
{
	if (!series_has_owner(owner))
		return metric;
	return metric > METRIC_HARDWARE_USE ?
		       METRIC_NONE :
		       metric - METRIC_HARDWARE_PER_SECOND + METRIC_PROCESS_PER_SECOND;
}

static bool is_figure(const struct series *series, enum hardware_figure figure)
{
	return !strcmp(series_text(series, "figure"), hardware_figures[figure].label);
}

bool hardware_is_cost(const struct series *series)
{
	return !is_figure(series, FIGURE_TILES_KILLED) &&
	       !is_figure(series, FIGURE_PRIMITIVES_CULLED);
}

bool hardware_stands_for_gpu(const struct series *series)
{
	return series->metric->id == METRIC_HARDWARE_PER_SECOND &&
	       is_figure(series, FIGURE_GPU_CYCLES);
}

size_t hardware_processes(const struct snapshot *snapshot, const struct series *gpu,
			  const struct series **processes, size_t most)
{
	size_t count = 0;

	snapshot_for_each(series, snapshot) {
		size_t at = count < most ? count : most;

		if (series->metric->id != METRIC_PROCESS_PER_SECOND ||
		    !is_figure(series, FIGURE_GPU_CYCLES) || !is_on(gpu, series))
			continue;
		for (; at && processes[at - 1]->value < series->value; at--)
			if (at < most)
				processes[at] = processes[at - 1];
		if (at < most)
			processes[at] = series;
		count++;
	}
	return count;
}

const struct series *hardware_find(const struct snapshot *snapshot, const struct series *owner,
				   enum metric_id metric, enum hardware_figure figure)
{
	struct labels labels = series_labels(owner);

	labels_set(&labels, "figure", hardware_figures[figure].label);
	return snapshot_find(snapshot, hardware_metric_for(owner, metric), &labels);
}
