// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Gathers each GPU's and each process's counts, and adds the figures that are made of them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "snapshots/derived.h"
#include "snapshots/hardware_formulas.h"

struct owner {
	double counts[HW_COUNTERS];
	double exact[HW_COUNTERS];
	double estimates[HW_COUNTERS]; /* those counts again that are estimates */
	bool split;
};

struct owners {
	struct snapshot
		index; /* a series with the labels of each; its value is its place, plus 1 */
	struct owner *items;
};

/* HW_COUNTERS for a series that is none of ours. */
static enum hardware_counter counter_of(const struct series *series)
{
	const char *name = series->metric->id == METRIC_HARDWARE_COUNTER ||
					   series->metric->id == METRIC_HARDWARE_EXACT ?
				   series_label(series, "counter") :
				   NULL;
	enum hardware_counter counter = name ? 0 : HW_COUNTERS;

	while (counter < HW_COUNTERS && strcmp(hardware_counter_names[counter], name) != 0)
		counter++;
	return counter;
}

bool hardware_is_raw(const struct series *series)
{
	return counter_of(series) < HW_COUNTERS;
}

static struct owner *owner_with(struct owners *owners, const struct labels *labels)
{
	struct series *entry = snapshot_series(&owners->index, METRIC_HARDWARE_COUNTER, labels);
	size_t count = owners->index.series_count;
	struct owner *items;

	if (!entry || entry->value)
		return entry ? &owners->items[entry->value - 1] : NULL;
	items = reallocarray(owners->items, count, sizeof(*items));
	if (!items)
		return NULL;
	owners->items = items;
	entry->value = count;
	return memset(&items[count - 1], 0, sizeof(*items));
}

static int gather(struct owners *owners, const struct snapshot *snapshot, bool by_process)
{
	snapshot_for_each(series, snapshot) {
		enum hardware_counter counter = counter_of(series);
		struct labels labels;
		struct owner *owner;

		if (counter == HW_COUNTERS || (by_process && !series_has_owner(series)))
			continue;
		labels = by_process ? series_labels(series) : (struct labels){ 0 };
		labels_set(&labels, "counter", NULL);
		labels_set(&labels, "gpu", series_label(series, "gpu"));
		owner = owner_with(owners, &labels);
		if (!owner)
			return -ENOMEM;
		if (series->metric->id == METRIC_HARDWARE_EXACT) {
			owner->exact[counter] += (double)series->value;
			owner->split = true;
			continue;
		}
		owner->counts[counter] += (double)series->value;
		/* How a count was shared out changes nothing of its sum. */
		if (series->estimate && by_process == series_has_owner(series))
			owner->estimates[counter] += (double)series->value;
	}
	return 0;
}

static double described(const json_t *description, const char *key)
{
	double value = json_number_value(json_object_get(description, key));

	return value > 0 ? value : NAN;
}

static struct hardware_shape shape_of(const struct snapshot *snapshot, const struct series *owner,
				      double seconds)
{
	const json_t *gpu = hardware_description(snapshot, owner);
	const char *arithmetic = json_string_value(json_object_get(gpu, "arithmetic")) ?: "";
	double hertz = derived_clock(snapshot, series_label(owner, "gpu")).mean_hertz;
	struct hardware_shape shape = { described(gpu, "cores"), described(gpu, "slices"),
					described(gpu, "tile_side"), hertz * seconds };

	while (shape.arithmetic < ARITHMETIC_KINDS &&
	       strcmp(hardware_arithmetic_names[shape.arithmetic], arithmetic) != 0)
		shape.arithmetic++;
	return shape;
}

/* A process's own frames, or else the flips. Without flips, a GPU takes the app with most. */
static const struct series *frames_of(const struct snapshot *snapshot, const struct series *owner)
{
	const struct series *frames = snapshot_main_display(snapshot), *own;
	struct labels process = series_labels(owner);

	labels_set(&process, "gpu", NULL);
	own = process.count ? snapshot_find(snapshot, METRIC_APP_FRAMES, &process) : NULL;
	if (own && own->value)
		return own;
	if (frames || process.count)
		return frames;
	snapshot_for_metric(series, snapshot, METRIC_APP_FRAMES)
		if (series->value > (frames ? frames->value : 0))
			frames = series;
	return frames;
}

static int add_figure(struct snapshot *snapshot, enum metric_id metric, const struct labels *labels,
		      double value, bool estimate)
{
	struct series *series = isfinite(value) ? snapshot_series(snapshot, metric, labels) : NULL;

	if (!series)
		return isfinite(value) ? -ENOMEM : 0;
	series->value = (u64)fmin(value * (double)unit_scale(metrics[metric].unit) + 0.5, 0x1p63);
	series->estimate = estimate;
	return 0;
}

static int add_figures(struct snapshot *snapshot, const struct series *entry,
		       const struct owner *owner)
{
	u64 observed_ns = snapshot_observed_ns(snapshot, METRIC_HARDWARE_COUNTER);
	struct hardware_shape shape = shape_of(snapshot, entry, (double)observed_ns / NS_PER_S);
	double per_frame =
		derived_cost(snapshot, METRIC_HARDWARE_COUNTER, 1, frames_of(snapshot, entry));
	struct labels labels = series_labels(entry);
	int error = 0;

	for (enum hardware_figure figure = 0; figure < HARDWARE_FIGURES && !error; figure++) {
		double amount = hardware_amount(figure, owner->counts, shape.arithmetic);
		double exact = hardware_amount(figure, owner->exact, shape.arithmetic);
		bool estimate = hardware_amount(figure, owner->estimates, shape.arithmetic) > 0;
		const double values[] = {
			amount * derived_rate(1, observed_ns),
			amount * per_frame,
			hardware_use(figure, owner->counts, &shape),
			owner->split && amount > 0 ? fmin(1, exact / amount) : NAN,
		};

		labels_set(&labels, "figure", hardware_figures[figure].label);
		for (size_t i = 0; i < ARRAY_SIZE(values) && !error; i++)
			error = add_figure(
				snapshot,
				hardware_metric_for(entry, METRIC_HARDWARE_PER_SECOND + i), &labels,
				values[i], estimate);
	}
	return error;
}

static bool is_not_replaced(const struct series *series, const void *by_process)
{
	return !hardware_is_derived(series->metric->id) ||
	       (series->metric->id >= METRIC_PROCESS_PER_SECOND) != *(const bool *)by_process;
}

static int derive(struct snapshot *snapshot, bool by_process)
{
	struct owners owners = { 0 };
	int error = gather(&owners, snapshot, by_process);

	if (owners.items)
		snapshot_retain(snapshot, is_not_replaced, &by_process);
	snapshot_for_each(entry, &owners.index) {
		const struct owner *owner = error ? NULL : &owners.items[entry->value - 1];

		if (owner && (!by_process || owner->counts[HW_gpu_active] > 0))
			error = add_figures(snapshot, entry, owner);
	}
	if (owners.items)
		snapshot_sort(snapshot);
	snapshot_clear(&owners.index);
	free(owners.items);
	return error;
}

int hardware_derive_gpus(struct snapshot *snapshot)
{
	return derive(snapshot, false);
}

int hardware_derive_processes(struct snapshot *snapshot)
{
	return derive(snapshot, true);
}

int hardware_derive(struct snapshot *snapshot)
{
	return derive(snapshot, false) ?: derive(snapshot, true);
}

static bool is_needed(const struct series *series, const void *unused)
{
	enum metric_id id = series->metric->id;

	return id == METRIC_FLIPS || id == METRIC_FREQUENCY_TIME ||
	       (!series->exited && (id == METRIC_APP_FRAMES || hardware_is_raw(series)));
}

int hardware_carry(struct snapshot *carried, struct snapshot *interval, bool shown)
{
	int error = snapshot_merge(carried, interval);

	if (shown && !error)
		error = hardware_derive_gpus(carried);
	snapshot_for_each(series, carried)
		if (hardware_is_derived(series->metric->id) && !error)
			error = snapshot_copy_series(interval, series);
	snapshot_retain(carried, is_needed, NULL);
	if (shown)
		snapshot_clear(carried);
	return error;
}
