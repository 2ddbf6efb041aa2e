// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What the GPU did during a late frame, for its record. */
#include <stdio.h>

#include "frames/record.h"
#include "model/account.h"
#include "util/text.h"

/* To a thousandth. */
static struct optional share_of(u64 busy_ns, struct stretch stretch)
{
	u64 whole_ns = stretch.to_ns - stretch.from_ns;
	u64 thousandths = busy_ns < whole_ns ? (1000 * busy_ns + whole_ns / 2) / whole_ns : 1000;

	return (struct optional){ true, thousandths * (WHOLE_PPB / 1000) };
}

struct late_process record_process(struct ledger *ledger, u32 process, u64 ns)
{
	struct late_process named = { .ns = ns };
	struct labels labels = { 0 };
	struct label_text text;

	ledger_labels(ledger, series_key(METRIC_PROCESS_BUSY, GPU_DEFAULT, process, 0), &labels,
		      &text);
	SET_TEXT(named.pid, labels_get(&labels, "pid"));
	SET_TEXT(named.comm, labels_get(&labels, "comm"));
	return named;
}

/* Spans that overlap are one happening, as when several domains power up together. */
static u64 count_happenings(const struct activity *activity, struct stretch stretch,
			    enum metric_id metric, u64 *covered_ns)
{
	u64 until_ns = 0, count = 0;

	*covered_ns = activity_covered_ns(
		activity, (struct span_choice){ METRIC_BIT(metric), ALL_PLACES }, stretch);
	for (size_t i = 0; i < activity->count; i++) {
		const struct span *span = &activity->spans[i];

		if (KEY_METRIC(span->key) == metric) {
			count += span->start_ns > until_ns;
			until_ns = later_of(until_ns, span->end_ns);
		}
	}
	return count;
}

/* Whether no run in a stretch means that the GPU was idle. */
static bool runs_are_timed(struct model *m)
{
	for (u32 engine = 1; engine < MAX_ENGINES; engine++)
		if (engine_at(m, engine)->timed)
			return true;
	return false;
}

void record_gpu(struct late_gpu *gpu, struct model *m, const struct activity *activity,
		struct stretch stretch)
{
	static const char *const bases[BASIS_NONE + 1] = { "running", "in-flight", "resident" };
	struct span_choice busy = { METRIC_BIT(METRIC_JOB_RUN) | METRIC_BIT(METRIC_ENGINE_BUSY),
				    ALL_PLACES };
	u64 busy_ns = activity_covered_ns(activity, busy, stretch);
	struct share top[LATE_LISTED];
	size_t count = activity_rank(activity, ALL_PLACES, stretch, top, LATE_LISTED);

	gpu->incomplete = !activity->complete;
	if (activity->complete && (busy_ns || (activity->basis == BASIS_NONE && runs_are_timed(m))))
		gpu->busy_ppb = share_of(busy_ns, stretch);
	for (size_t i = 0; i < count; i++)
		gpu->processes[i] = record_process(activity->ledger, top[i].who, top[i].ns);
	if (count)
		SET_TEXT(gpu->basis, bases[activity->basis]);
	gpu->power_ups = count_happenings(activity, stretch, METRIC_POWER_UPS, &gpu->power_up_ns);
	gpu->page_faults =
		count_happenings(activity, stretch, METRIC_PAGE_FAULTS, &gpu->page_fault_ns);
}

/* A report's busy time, as if it were spread evenly over its period. */
static u64 reported_busy_ns(const struct span *report, struct stretch stretch)
{
	u64 overlap_ns = span_overlap_ns(report, stretch);

	if (KEY_METRIC(report->key) != METRIC_UID_BUSY || !overlap_ns)
		return 0;
	return (u64)((double)report->value * (double)overlap_ns /
		     (double)(report->end_ns - report->start_ns));
}

static void add_reports(struct late_gpu *gpu, struct activity *activity, struct stretch stretch)
{
	struct stretch reported = stretch;
	struct share top[LATE_LISTED];
	size_t count = 0;
	u64 busy_ns = 0;

	for (size_t i = 0; i < activity->count; i++) {
		struct share share = { KEY_DETAIL(activity->spans[i].key) };

		if (!reported_busy_ns(&activity->spans[i], stretch))
			continue;
		for (struct span *span = &activity->spans[i];
		     span < activity->spans + activity->count; span++) {
			if (KEY_DETAIL(span->key) != share.who || !reported_busy_ns(span, stretch))
				continue;
			share.ns += reported_busy_ns(span, stretch);
			span->value = 0; /* counted */
			if (span->start_ns < reported.from_ns)
				reported.from_ns = span->start_ns;
			reported.to_ns = later_of(reported.to_ns, span->end_ns);
		}
		busy_ns += share.ns;
		count = shares_insert(top, count, LATE_LISTED, share);
	}
	for (size_t i = 0; i < count; i++) {
		snprintf(gpu->uids[i].uid, sizeof(gpu->uids[i].uid), "%u", top[i].who);
		gpu->uids[i].busy_ppb = share_of(top[i].ns, stretch);
	}
	if (count) {
		gpu->busy_ppb = share_of(busy_ns, stretch);
		gpu->busy_over_ns = reported.to_ns - reported.from_ns;
	}
}

void record_gpu_reports(struct late_gpu *gpu, struct ledger *ledger, struct stretch stretch)
{
	struct activity activity;

	activity_gather(&activity, ledger, stretch);
	add_reports(gpu, &activity, stretch);
	activity_free(&activity);
}
