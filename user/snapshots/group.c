// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/group.h"

#include <errno.h>
#include <string.h>

int group_parse(const char *text, unsigned int *keys)
{
	static const struct {
		const char *word;
		enum group_key key;
	} words[] = {
		{ "process", GROUP_PROCESS }, { "name", GROUP_NAME },	 { "engine", GROUP_ENGINE },
		{ "gpu", GROUP_GPU },	      { "none", GROUP_NOTHING }, { "cgroup", GROUP_CGROUP },
	};

	do {
		size_t length = strcspn(text, ","), i = 0;

		while (strlen(words[i].word) != length || strncasecmp(text, words[i].word, length))
			if (++i == ARRAY_SIZE(words))
				return -EINVAL;
		*keys |= words[i].key;
		text += length;
	} while (*text++);
	return 0;
}

static void bound_union(struct snapshot *snapshot, struct series *sum)
{
	struct labels gpu = { 0 };
	const struct series *whole;

	labels_set(&gpu, "gpu", series_label(sum, "gpu"));
	whole = snapshot_find(snapshot, METRIC_GPU_BUSY, &gpu);
	if (sum->estimate && whole && !whole->estimate && sum->value > whole->value)
		sum->value = whole->value;
}

static int add_regrouped(struct snapshot *into, const struct series *series,
			 const struct labels *labels)
{
	struct series *met = series->metric->id == METRIC_PROCESS_BUSY ?
				     snapshot_find(into, METRIC_PROCESS_BUSY, labels) :
				     NULL;

	if (met && met->value && series->value)
		met->estimate = true;
	return snapshot_add_series(into, series, labels);
}

typedef bool relabel_fn(const struct series *series, struct labels *labels, const void *context);

static int copy_relabelled(struct snapshot *into, const struct snapshot *from, relabel_fn *relabel,
			   const void *context)
{
	int error = snapshot_copy_header(into, from);

	snapshot_for_each(series, from) {
		struct labels labels = series_labels(series);

		if (!error && relabel(series, &labels, context))
			error = add_regrouped(into, series, &labels);
	}
	late_list_for_each(frame, &from->late_frames)
		error = error ?: snapshot_add_late_frame(into, frame);
	snapshot_for_metric(series, into, METRIC_PROCESS_BUSY)
		bound_union(into, series);
	snapshot_sort(into);
	return error;
}

int group_relabel(struct snapshot *snapshot, relabel_fn *relabel, const void *context)
{
	struct snapshot grouped = { 0 };
	int error = copy_relabelled(&grouped, snapshot, relabel, context);

	if (!error)
		snapshot_move(snapshot, &grouped);
	snapshot_clear(&grouped);
	return error;
}

static void keep_name(const struct series *series, struct labels *labels)
{
	const char *app = series_label(series, "app"), *comm = series_label(series, "comm");
	const char *pid = series_label(series, "pid");

	if (app || comm)
		labels_set(labels, app ? "app" : "comm", app ? app : comm);
	else if (pid)
		labels_set(labels, "pid", strcmp(pid, "other") ? "unknown" : pid);
}

static bool keep_keys(const struct series *series, struct labels *labels, const void *context)
{
	unsigned int keys = *(const unsigned int *)context;
	bool is_union = series->metric->id == METRIC_PROCESS_BUSY;

	if (!series_has_owner(series))
		return true;
	if (!(keys & GROUP_PROCESS)) {
		for (unsigned int i = 0; i < series->label_count; i++)
			if (labels_key_is_process(series->labels[i].key))
				labels_set(labels, series->labels[i].key, NULL);
		if (keys & GROUP_CGROUP)
			labels_set(labels, "cgroup", series_label(series, "cgroup"));
		if (keys & GROUP_NAME)
			keep_name(series, labels);
		else if (is_union && !labels_get(labels, "cgroup"))
			return false; /* gpu_busy_seconds_total is the union of all processes */
	}
	if (!(keys & GROUP_ENGINE))
		labels_set(labels, "engine", NULL);
	if (!(keys & GROUP_GPU) && !is_union)
		labels_set(labels, "gpu", NULL);
	return true;
}

int group_by(struct snapshot *snapshot, unsigned int keys)
{
	return keys ? group_relabel(snapshot, keep_keys, &keys) : 0;
}

int group_copy(struct snapshot *into, const struct snapshot *from, unsigned int keys)
{
	return keys ? copy_relabelled(into, from, keep_keys, &keys) : snapshot_merge(into, from);
}
