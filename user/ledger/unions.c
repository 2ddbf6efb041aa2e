// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Where the model keeps no union of a GPU's engines, the busiest one stands in for it. */
#include <errno.h>

#include "ledger/state.h"

static struct labels only(const struct series *series, const char *key, const char *second_key)
{
	struct labels labels = { 0 };

	labels_set(&labels, key, series_label(series, key));
	labels_set(&labels, second_key, series_label(series, second_key));
	return labels;
}

/* With a second engine, or from an estimate, it is an estimate. */
static int raise_to(struct snapshot *unions, enum metric_id metric, const struct labels *labels,
		    const struct series *engine)
{
	bool second = snapshot_find(unions, metric, labels);
	struct series *series = snapshot_series(unions, metric, labels);

	if (!series)
		return -ENOMEM;
	series->estimate |= second || engine->estimate;
	series->exited = engine->exited && metric == METRIC_PROCESS_BUSY;
	if (engine->value > series->value)
		series->value = engine->value;
	return 0;
}

static int gather(const struct snapshot *snapshot, struct snapshot *engines,
		  struct snapshot *unions)
{
	snapshot_for_metric(series, snapshot, METRIC_ENGINE_BUSY) {
		struct labels gpu = only(series, "gpu", "gpu"), engine, process;
		const struct series *whole = snapshot_find(snapshot, METRIC_GPU_BUSY, &gpu);

		/* A load from sysfs is an estimate, and tells nothing of processes. */
		if (whole && !whole->estimate)
			continue;
		engine = only(series, "gpu", "engine");
		process = series_labels(series);
		labels_set(&process, "engine", NULL);
		if ((!whole && snapshot_add_series(engines, series, &engine)) ||
		    (!snapshot_find(snapshot, METRIC_PROCESS_BUSY, &process) &&
		     raise_to(unions, METRIC_PROCESS_BUSY, &process, series)))
			return -ENOMEM;
	}
	snapshot_for_each(series, engines) {
		struct labels gpu = only(series, "gpu", "gpu");

		if (raise_to(unions, METRIC_GPU_BUSY, &gpu, series))
			return -ENOMEM;
	}
	return 0;
}

int unions_estimate(struct snapshot *snapshot)
{
	struct snapshot engines = { 0 }, unions = { 0 };
	int error = gather(snapshot, &engines, &unions);

	/* Engines that firmware shares out can add up to more than the time that passed. */
	snapshot_for_each(series, &unions)
		if (snapshot->duration_ns && series->value > snapshot->duration_ns)
			series->value = snapshot->duration_ns;
	if (!error)
		error = snapshot_merge_series(snapshot, &unions);
	snapshot_clear(&engines);
	snapshot_clear(&unions);
	return error;
}
