// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The order of a snapshot's series: by metric, then where it happened, then who, then the rest. */
#include <stdlib.h>
#include <string.h>

#include "snapshots/snapshot.h"
#include "util/text.h"

static const char *const place_keys[] = { "gpu", "card", "crtc", "engine" };

static int compare_under(const struct series *a, const struct series *b, const char *key)
{
	const char *in_a = series_label(a, key), *in_b = series_label(b, key);

	if (!in_a || !in_b)
		return !!in_a - !!in_b;
	return strcmp(in_a, in_b) ? strverscmp(in_a, in_b) : 0;
}

/* A sort compares the same two places many times in a row. */
struct last_places {
	u64 a, b;
	int order;
};

static int compare_places(const struct series *a, const struct series *b, struct last_places *last)
{
	if (a->place_hash == b->place_hash)
		return 0;
	if (a->place_hash != last->a || b->place_hash != last->b) {
		*last = (struct last_places){ a->place_hash, b->place_hash };
		for (size_t i = 0; !last->order && i < ARRAY_SIZE(place_keys); i++)
			last->order = compare_under(a, b, place_keys[i]);
	}
	return last->order;
}

static int compare_series(const void *left, const void *right, void *last)
{
	const struct series *a = *(struct series *const *)left, *b = *(struct series *const *)right;
	int order = (int)a->metric->id - (int)b->metric->id ?: compare_places(a, b, last);

	order = order ?: (a->pid_rank > b->pid_rank) - (a->pid_rank < b->pid_rank);
	order = order ?: compare_under(a, b, "pid");
	for (unsigned int i = 0; !order && i < a->label_count && i < b->label_count; i++) {
		order = strcmp(a->labels[i].key, b->labels[i].key);
		if (!order && strcmp(a->labels[i].value, b->labels[i].value) != 0)
			order = strverscmp(a->labels[i].value, b->labels[i].value);
	}
	return order ? order : (int)a->label_count - (int)b->label_count;
}

/* Numbers come behind 0, which is for no pid, and then words. */
static u32 rank_pid(const char *pid)
{
	u32 number = 0;

	for (; *pid >= '0' && *pid <= '9' && number < 100000000; pid++)
		number = 10 * number + (u32)(*pid - '0');
	return *pid ? ~0U : number + 1;
}

/* Most comparisons are between the processes of one place, and then need no label. */
static void prepare(struct series *series)
{
	series->place_hash = TEXT_HASH_START;
	for (const struct label *label = series->labels;
	     label < series->labels + series->label_count; label++) {
		if (*label->key == 'p' && !strcmp(label->key, "pid"))
			series->pid_rank = rank_pid(label->value);
		for (size_t i = 0; i < ARRAY_SIZE(place_keys); i++)
			if (label->key[0] == place_keys[i][0] &&
			    label->key[1] == place_keys[i][1] && !strcmp(label->key, place_keys[i]))
				series->place_hash =
					text_hash(series->place_hash + i, label->value);
	}
}

void snapshot_sort(struct snapshot *snapshot)
{
	snapshot->dated_count = 0;
	snapshot_for_each(series, snapshot)
		if (!series->place_hash)
			prepare(series);
	if (snapshot->series_count)
		qsort_r(snapshot->series, snapshot->series_count, sizeof(struct series *),
			compare_series, &(struct last_places){ 0 });
}
