// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Turns the ledger's entries into the series of a snapshot. */
#include <errno.h>

#include "ledger/state.h"
#include "model/places.h"
#include "model/ranks.h"

struct reporter {
	struct ledger *ledger;
	const struct report *report;
	struct tracked_process *tracked;
	const struct tracked_process *as;
};

static struct series *open_series(const struct reporter *reporter, u64 key)
{
	struct label_text text;
	struct labels labels;
	struct series *series;

	tracked_labels(reporter->ledger, reporter->as, key, &labels, &text);
	series = snapshot_series(reporter->report->snapshot, KEY_METRIC(key), &labels);
	if (series) {
		series->estimate |= !!(key & METRIC_ESTIMATE);
		series->exited = reporter->as && reporter->as->exited;
	}
	return series;
}

static u64 key_with_metric(u64 key, u32 metric)
{
	return (key & ~(u64)(METRIC_ESTIMATE - 1)) | metric;
}

/*
 * What a counter has gained. What was published stands, even if a run was retracted since. A
 * share of time never passes 100%: time that was learnt late waits for the next interval.
 */
static u64 gain(const struct reporter *reporter, struct entry *entry, bool is_share)
{
	const struct report *report = reporter->report;
	u64 *checkpoint = &entry->value[report->since], now = entry->value[CHECKPOINT_NOW], gained;
	u64 elapsed_ns = report->now_ns - reporter->ledger->checkpoint_ns[report->since];

	gained = (s64)(now - *checkpoint) > 0 ? now - *checkpoint : 0;
	if (is_share && !report->final && gained > elapsed_ns)
		gained = elapsed_ns;
	if (report->advance)
		*checkpoint += gained;
	else if (!report->final && gained < entry->published)
		gained = entry->published;
	if (report->since == CHECKPOINT_RESET)
		entry->published = gained;
	return gained;
}

/* A process that is over says nothing where it did nothing. */
static bool is_worth_a_zero(const struct reporter *reporter)
{
	return !reporter->tracked->exited;
}

static int report_counter(const struct reporter *reporter, u64 key, u64 gained)
{
	struct series *series;

	if (!gained && !is_worth_a_zero(reporter))
		return 0;
	/* A count that was once shared out, or saturated, may be exact in this interval. */
	if (!gained && metric_may_be_split(KEY_METRIC(key)))
		key &= ~(u64)METRIC_ESTIMATE;
	series = open_series(reporter, key);
	if (!series)
		return -ENOMEM;
	series->value += gained;
	return 0;
}

/* A total keeps the peak of a process that is over, and so does the interval in which it rose. */
static int report_peak(const struct reporter *reporter, struct entry *entry, u32 metric)
{
	const struct report *report = reporter->report;
	bool rose = entry->peak > entry->published;

	if (report->advance)
		entry->published = entry->peak;
	if (reporter->tracked->exited && report->since == CHECKPOINT_TAKEN && !rose)
		return 0;
	return entry->peak ?
		       report_counter(reporter, key_with_metric(entry->key, metric), entry->peak) :
		       0;
}

static int report_gauge(const struct reporter *reporter, const struct entry *entry)
{
	u64 value = entry->value[CHECKPOINT_NOW], now_ns = reporter->report->now_ns;

	if (reporter->tracked->exited)
		return 0;
	if (metrics[KEY_METRIC(entry->key)].storage != STORAGE_AGE)
		return report_counter(reporter, entry->key, value);
	return value ? report_counter(reporter, entry->key, now_ns > value ? now_ns - value : 0) :
		       0;
}

static int report_histogram(const struct reporter *reporter, struct entry *entry)
{
	const struct histogram *now = &entry->histograms[CHECKPOINT_NOW];
	struct histogram *checkpoint = &entry->histograms[reporter->report->since];
	struct series *series;

	if (now->count == checkpoint->count)
		return 0;
	series = open_series(reporter, entry->key);
	if (!series || histogram_merge_gain(&series->histogram, now, checkpoint))
		return -ENOMEM;
	if (!reporter->report->advance)
		return 0;
	histogram_free(checkpoint);
	return histogram_merge(checkpoint, now);
}

/* What was taken back, or bettered by another source, must not leave a series behind. */
static bool is_void(const struct reporter *reporter, const struct entry *entry)
{
	const struct cell *cell = &reporter->ledger->store->cells[entry->number];

	if (entry->histograms)
		return reporter->tracked->number == PROCESS_UNKNOWN &&
		       !entry->value[CHECKPOINT_NOW] && !entry->histograms[CHECKPOINT_NOW].count;
	if (cell->hidden || (cell->retracted && !entry->value[CHECKPOINT_NOW]))
		return true;
	return metrics[KEY_METRIC(entry->key)].kind == KIND_COUNTER && cell->best_rank &&
	       rank_is_beaten(reporter->ledger->model, KEY_PLACE(entry->key), cell->best_rank);
}

static int report_entry(const struct reporter *reporter, struct entry *entry)
{
	const struct metric *metric = &metrics[KEY_METRIC(entry->key)];
	int error;

	if (is_void(reporter, entry) ||
	    (reporter->tracked->serves && metric->place == PLACE_NOWHERE))
		return 0;
	if (metric->id == METRIC_GPU_MEMORY || metric->id == METRIC_PROCESS_MEMORY)
		return report_gauge(reporter, entry) ?:
						       report_peak(reporter, entry,
					   metric->id == METRIC_GPU_MEMORY ?
									   METRIC_GPU_MEMORY_PEAK :
									   METRIC_PROCESS_MEMORY_PEAK);
	if (metric->kind == KIND_GAUGE)
		return report_gauge(reporter, entry);
	if (metric->kind == KIND_COUNTER)
		return report_counter(
			reporter, entry->key,
			gain(reporter, entry,
			     metric->storage == STORAGE_CLOCK || metric->id == METRIC_UID_BUSY));
	error = entry->histograms ? report_histogram(reporter, entry) : 0;
	if (error || metric->id != METRIC_JOB_RUN)
		return error;
	return report_counter(reporter, key_with_metric(entry->key, METRIC_ENGINE_BUSY),
			      gain(reporter, entry, true));
}

int report_process(struct ledger *ledger, const struct report *report,
		   struct tracked_process *tracked, const struct tracked_process *as)
{
	struct reporter reporter = { ledger, report, tracked, as };
	int error = 0;

	for (struct entry *entry = tracked->entries; entry && !error; entry = entry->next)
		error = report_entry(&reporter, entry);
	return error;
}

int report_engines(struct ledger *ledger, const struct report *report)
{
	struct reporter reporter = { ledger, report };

	for (u32 number = 1; number < MAX_ENGINES; number++) {
		const struct engine *engine = &ledger->store->engines[number];
		u64 since_ns = __atomic_load_n(&engine->since_ns, __ATOMIC_RELAXED);
		struct series *series;

		if (!engine->timed)
			continue;
		series =
			open_series(&reporter, series_key(METRIC_JOB_OLDEST_RUNNING, number, 0, 0));
		if (!series)
			return -ENOMEM;
		series->value =
			since_ns && since_ns < report->now_ns ? report->now_ns - since_ns : 0;
	}
	return 0;
}
