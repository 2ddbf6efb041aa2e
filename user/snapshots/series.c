// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A snapshot's set of series: lookup by metric and labels. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "snapshots/snapshot.h"
#include "util/text.h"

const char *series_label(const struct series *series, const char *key)
{
	for (unsigned int i = 0; i < series->label_count; i++)
		if (*series->labels[i].key == *key && !strcmp(series->labels[i].key, key))
			return series->labels[i].value;
	return NULL;
}

const char *series_text(const struct series *series, const char *key)
{
	return series_label(series, key) ?: "";
}

bool series_agree(const struct series *a, const struct series *b, const char *key)
{
	return !strcmp(series_text(a, key), series_text(b, key));
}

struct labels series_labels(const struct series *series)
{
	struct labels labels = { .count = series->label_count };

	memcpy(labels.items, series->labels, series->label_count * sizeof(struct label));
	return labels;
}

json_t *series_labels_json(const struct series *series)
{
	json_t *labels = json_object();

	for (unsigned int i = 0; i < series->label_count; i++) {
		if (json_object_set_new(labels, series->labels[i].key,
					json_string(series->labels[i].value))) {
			json_decref(labels);
			return NULL;
		}
	}
	return labels;
}

bool series_has_labels(const struct series *series, const struct labels *labels)
{
	if (series->label_count != labels->count)
		return false;
	for (unsigned int i = 0; i < labels->count; i++)
		if (strcmp(series->labels[i].value, labels->items[i].value) != 0 ||
		    strcmp(series->labels[i].key, labels->items[i].key) != 0)
			return false;
	return true;
}

static u64 hash_series(enum metric_id metric, const struct labels *labels)
{
	u64 hash = TEXT_HASH_START + metric;

	for (unsigned int i = 0; i < labels->count; i++)
		hash = text_hash(text_hash(hash, labels->items[i].key), labels->items[i].value);
	return hash ^ hash >> 32;
}

static struct series *find(const struct snapshot *snapshot, enum metric_id metric,
			   const struct labels *labels, u64 hash)
{
	size_t mask = snapshot->slot_count - 1;

	if (!snapshot->slot_count)
		return NULL;
	for (size_t at = hash & mask; snapshot->slots[at]; at = (at + 1) & mask)
		if (snapshot->slots[at]->hash == hash &&
		    snapshot->slots[at]->metric->id == metric &&
		    series_has_labels(snapshot->slots[at], labels))
			return snapshot->slots[at];
	return NULL;
}

struct series *snapshot_find(const struct snapshot *snapshot, enum metric_id metric,
			     const struct labels *labels)
{
	return find(snapshot, metric, labels, hash_series(metric, labels));
}

struct series *snapshot_find_like(const struct snapshot *snapshot, enum metric_id metric,
				  const struct series *like)
{
	struct labels labels = series_labels(like);

	return snapshot_find(snapshot, metric, &labels);
}

bool snapshot_has(const struct snapshot *snapshot, enum metric_id metric)
{
	snapshot_for_metric(series, snapshot, metric)
		return true;
	return false;
}

u64 snapshot_total(const struct snapshot *snapshot, enum metric_id metric,
		   const struct label *labels, size_t count)
{
	u64 total = 0;

	snapshot_for_metric(series, snapshot, metric) {
		bool fits = true;

		for (size_t i = 0; fits && i < count; i++)
			fits = !strcmp(series_text(series, labels[i].key), labels[i].value);
		if (fits)
			total += series_amount(series);
	}
	return total;
}

static void index_one(struct snapshot *snapshot, struct series *series)
{
	size_t mask = snapshot->slot_count - 1, at = series->hash & mask;

	while (snapshot->slots[at])
		at = (at + 1) & mask;
	snapshot->slots[at] = series;
}

static void index_all(struct snapshot *snapshot)
{
	memset(snapshot->slots, 0, snapshot->slot_count * sizeof(struct series *));
	for (size_t i = 0; i < snapshot->series_count; i++)
		index_one(snapshot, snapshot->series[i]);
}

/* The list holds half as many series as the hash table has slots. */
static int make_room(struct snapshot *snapshot)
{
	size_t count = snapshot->slot_count ? 2 * snapshot->slot_count : 64;
	struct series **grown;

	if (2 * snapshot->series_count < snapshot->slot_count)
		return 0;
	grown = reallocarray(snapshot->series, count / 2, sizeof(struct series *));
	if (!grown)
		return -ENOMEM;
	snapshot->series = grown;
	grown = reallocarray(snapshot->slots, count, sizeof(struct series *));
	if (!grown)
		return -ENOMEM;
	snapshot->slots = grown;
	snapshot->slot_count = count;
	index_all(snapshot);
	return 0;
}

/* One allocation holds the series, its labels and their text. */
static struct series *series_create(enum metric_id metric, const struct labels *labels, u64 hash)
{
	size_t head = sizeof(struct series) + labels->count * sizeof(struct label), size = head;
	struct series *series;
	char *text;

	for (unsigned int i = 0; i < labels->count; i++)
		size += strlen(labels->items[i].key) + strlen(labels->items[i].value) + 2;
	series = malloc(size);
	if (!series)
		return NULL;
	*series = (struct series){ &metrics[metric], .hash = hash, .label_count = labels->count };
	text = (char *)series + head;
	for (unsigned int i = 0; i < labels->count; i++) {
		series->labels[i].key = text;
		text = stpcpy(text, labels->items[i].key) + 1;
		series->labels[i].value = text;
		text = stpcpy(text, labels->items[i].value) + 1;
	}
	return series;
}

static struct series *add(struct snapshot *snapshot, enum metric_id metric,
			  const struct labels *labels, u64 hash)
{
	struct series *series = make_room(snapshot) ? NULL : series_create(metric, labels, hash);

	if (series) {
		snapshot->series[snapshot->series_count++] = series;
		index_one(snapshot, series);
	}
	return series;
}

struct series *snapshot_series(struct snapshot *snapshot, enum metric_id metric,
			       const struct labels *labels)
{
	u64 hash = hash_series(metric, labels);

	return find(snapshot, metric, labels, hash) ?: add(snapshot, metric, labels, hash);
}

int snapshot_add(struct snapshot *snapshot, enum metric_id metric, const struct labels *labels,
		 u64 value)
{
	struct series *series = snapshot_series(snapshot, metric, labels);

	if (!series)
		return -ENOMEM;
	series->value += value;
	return 0;
}

/* Of its labels' text, which begins with the first key. */
static size_t text_length(const struct series *series)
{
	return (size_t)(strchr(series->labels[series->label_count - 1].value, '\0') -
			series->labels->key);
}

static bool are_twins(const struct series *a, const struct series *b)
{
	if (a->hash != b->hash || a->metric != b->metric || a->label_count != b->label_count)
		return false;
	return !a->label_count || (text_length(a) == text_length(b) &&
				   !memcmp(a->labels->key, b->labels->key, text_length(a)));
}

struct series *snapshot_twin(struct snapshot *snapshot, const struct series *of)
{
	size_t mask = snapshot->slot_count - 1;
	struct labels labels;

	for (size_t at = of->hash & mask; snapshot->slot_count && snapshot->slots[at];
	     at = (at + 1) & mask)
		if (are_twins(snapshot->slots[at], of))
			return snapshot->slots[at];
	labels = series_labels(of);
	return add(snapshot, of->metric->id, &labels, of->hash);
}

static int add_to(struct series *series, const struct series *from)
{
	if (!series)
		return -ENOMEM;
	series->estimate |= from->estimate;
	series->exited |= from->exited;
	series->value += from->value;
	return histogram_merge(&series->histogram, &from->histogram);
}

int snapshot_add_series(struct snapshot *snapshot, const struct series *from,
			const struct labels *labels)
{
	return add_to(snapshot_series(snapshot, from->metric->id, labels), from);
}

int snapshot_copy_series(struct snapshot *snapshot, const struct series *from)
{
	return add_to(snapshot_twin(snapshot, from), from);
}

void snapshot_retain(struct snapshot *snapshot, bool (*keep)(const struct series *, const void *),
		     const void *context)
{
	size_t kept = 0;

	for (size_t i = 0; i < snapshot->series_count; i++) {
		struct series *series = snapshot->series[i];

		if (keep && keep(series, context)) {
			snapshot->series[kept++] = series;
		} else {
			histogram_free(&series->histogram);
			free(series);
		}
	}
	snapshot->series_count = kept;
	snapshot->dated_count = 0;
	if (snapshot->slot_count)
		index_all(snapshot);
}

bool series_has_owner(const struct series *series)
{
	if (!metric_may_be_split(series->metric->id))
		return series->metric->per_process;
	for (unsigned int i = 0; i < series->label_count; i++)
		if (labels_key_is_process(series->labels[i].key))
			return true;
	return false;
}
