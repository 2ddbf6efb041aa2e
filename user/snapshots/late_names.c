// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A trace may name a process only as it exits, so its earlier intervals know just its pid. */
#include <errno.h>

#include "snapshots/snapshot.h"

static bool is_nameless(const struct series *series)
{
	return series_has_owner(series) && series_label(series, "pid") &&
	       !series_label(series, "comm");
}

static struct labels identity_of(const struct series *series)
{
	struct labels identity = { 0 };

	labels_set(&identity, "pid", series_label(series, "pid"));
	labels_set(&identity, "pid_generation", series_label(series, "pid_generation"));
	return identity;
}

/* `index` has a series for each named process. Its value is 1 + where in `sum` the name is, or 0 if there are two. */
static int index_names(const struct snapshot *sum, struct snapshot *index)
{
	for (size_t i = 0; i < sum->series_count; i++) {
		const struct series *series = sum->series[i];
		struct labels identity = identity_of(series);
		size_t known = index->series_count;
		struct series *entry;

		if (!identity.count || !series_label(series, "comm"))
			continue;
		entry = snapshot_series(index, METRIC_PROCESS_BUSY, &identity);
		if (!entry)
			return -ENOMEM;
		if (index->series_count > known)
			entry->value = i + 1;
		else if (entry->value &&
			 !series_agree(series, sum->series[entry->value - 1], "comm"))
			entry->value = 0;
	}
	return 0;
}

/* Where its process's name is, as in the index. */
static u64 name_place(const struct series *series, const struct snapshot *index)
{
	struct labels identity = identity_of(series);
	const struct series *entry =
		is_nameless(series) ? snapshot_find(index, METRIC_PROCESS_BUSY, &identity) : NULL;

	return entry ? entry->value : 0;
}

static bool stays(const struct series *series, const void *index)
{
	return !name_place(series, index);
}

static int add_under_name(struct snapshot *sum, const struct series *series,
			  const struct series *named)
{
	struct labels labels = series_labels(series);

	for (const struct label *label = named->labels; label < named->labels + named->label_count;
	     label++)
		if (labels_key_is_process(label->key))
			labels_set(&labels, label->key, label->value);
	/* The gauge that has the name is the later one. */
	if (series->metric->kind == KIND_GAUGE && snapshot_find(sum, series->metric->id, &labels))
		return 0;
	return snapshot_add_series(sum, series, &labels);
}

int snapshot_spread_names(struct snapshot *sum)
{
	struct snapshot index = { 0 };
	int error;

	/* Only intervals of one watch fill a stretch exactly. Elsewhere a pid is someone else's. */
	if (sum->parts < 2 || sum->offset_ns + sum->duration_ns != sum->last_end_ns)
		return 0;
	error = index_names(sum, &index);
	for (size_t i = 0, count = sum->series_count; i < count && !error; i++) {
		u64 place = name_place(sum->series[i], &index);

		if (place)
			error = add_under_name(sum, sum->series[i], sum->series[place - 1]);
	}
	if (!error)
		snapshot_retain(sum, stays, &index);
	snapshot_clear(&index);
	return error;
}
