// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/gain.h"

#include <errno.h>
#include <string.h>

/* The labels that a series keeps for life. */
static struct labels lasting_labels(const struct series *series)
{
	struct labels labels = series_labels(series);

	for (unsigned int i = 0; labels_get(&labels, "pid") && i < series->label_count; i++) {
		const char *key = series->labels[i].key;

		if (labels_key_is_process(key) && strncmp(key, "pid", 3) != 0)
			labels_set(&labels, key, NULL);
	}
	return labels;
}

/* Puts `before` under the lasting labels of the series of `now` that hold its amounts today. */
static int find_baseline(struct snapshot *baseline, const struct snapshot *now,
			 const struct snapshot *before)
{
	snapshot_for_each(series, now) {
		struct labels labels = lasting_labels(series);

		if (!snapshot_series(baseline, series->metric->id, &labels))
			return -ENOMEM;
	}
	snapshot_for_each(series, before) {
		struct labels labels = lasting_labels(series);

		if (labels_get(&labels, "pid") &&
		    !snapshot_find(baseline, series->metric->id, &labels)) {
			labels_set(&labels, "pid", "other");
			labels_set(&labels, "pid_generation", NULL);
		}
		if (snapshot_add_series(baseline, series, &labels))
			return -ENOMEM;
	}
	return 0;
}

static int add_gain(struct snapshot *gain, const struct series *now, const struct series *before)
{
	struct series gained = *now;
	struct labels labels = series_labels(now);
	int error = 0;

	gained.histogram = (struct histogram){ 0 };
	if (now->metric->kind == KIND_COUNTER)
		gained.value = excess_of(now->value, before->value);
	if (now->histogram.count > before->histogram.count)
		error = histogram_merge_gain(&gained.histogram, &now->histogram,
					     &before->histogram);
	/* As in a local interval: only what is still there is worth a zero. */
	if (!error && (gained.value || gained.histogram.count ||
		       (now->metric->kind != KIND_HISTOGRAM && !now->exited)))
		error = snapshot_add_series(gain, &gained, &labels);
	histogram_free(&gained.histogram);
	return error;
}

int snapshot_gain(struct snapshot *gain, const struct snapshot *now, const struct snapshot *before)
{
	struct snapshot baseline = { 0 };
	int error = snapshot_copy_header(gain, now);

	gain->duration_ns = excess_of(now->duration_ns, before->duration_ns);
	for (size_t i = 0; !error && i < gain->source_count; i++)
		for (size_t n = 0; n < before->source_count; n++)
			if (!strcmp(gain->sources[i].name, before->sources[n].name))
				gain->sources[i].observed_ns =
					excess_of(now->sources[i].observed_ns,
						  before->sources[n].observed_ns);
	error = error ? error : find_baseline(&baseline, now, before);
	snapshot_for_each(series, now) {
		struct labels labels = lasting_labels(series);

		if (!error)
			error = add_gain(gain, series,
					 snapshot_find(&baseline, series->metric->id, &labels));
	}
	late_list_for_each(frame, &now->late_frames)
		if (!error && !late_list_has(&before->late_frames, frame))
			error = snapshot_add_late_frame(gain, frame);
	snapshot_clear(&baseline);
	return error;
}
