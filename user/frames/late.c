// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Joins a late frame with what the GPU did meanwhile. docs/frames.md lists the fields. */
#include "frames/late.h"

#include <stdio.h>
#include <string.h>

#include "frames/verdict.h"
#include "ledger/late_records.h"
#include "model/account.h"
#include "util/text.h"

/* gpu_work_period comes at least every half second. */
#define REPORT_DELAY_NS (600 * NS_PER_MS)

_Static_assert(LATE_WORD_SIZE >= NAME_SIZE, "name_number() reads a whole, padded name");

#define SET_TEXT(field, text) text_copy(field, sizeof(field), (text) ?: "")

/* To a thousandth. */
static struct optional share_of(u64 busy_ns, struct stretch stretch)
{
	u64 whole_ns = stretch.to_ns - stretch.from_ns;
	u64 thousandths = busy_ns < whole_ns ? (1000 * busy_ns + whole_ns / 2) / whole_ns : 1000;

	return (struct optional){ true, thousandths * (WHOLE_PPB / 1000) };
}

static struct late_process name_process(struct ledger *ledger, u32 process, u64 ns)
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

static struct optional stage_of(u64 start_ns, u64 end_ns)
{
	bool known = start_ns && end_ns >= start_ns;

	return (struct optional){ known, known ? end_ns - start_ns : 0 };
}

static void set_commit(struct late_frame *record, const struct late_flip *late)
{
	const struct frame *frame = &late->frame;

	record->framebuffer = frame->framebuffer;
	record->stage_ns[0] = stage_of(late->previous_ns, frame->request_ns);
	record->stage_ns[1] = stage_of(frame->request_ns, frame->fence_ns);
	record->stage_ns[2] = stage_of(frame->fence_ns, frame->applied_ns ?: late->screen_ns);
	record->stage_ns[3] = stage_of(frame->applied_ns, late->screen_ns);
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

static void describe_gpu(struct late_gpu *gpu, struct ledger *ledger, struct model *m,
			 const struct activity *activity, struct stretch stretch)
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
		gpu->processes[i] = name_process(ledger, top[i].who, top[i].ns);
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

static void settle_oldest(struct late_frames *frames, struct ledger *ledger)
{
	struct waiting_frame *oldest = frames->waiting;
	struct activity activity;

	activity_gather(&activity, ledger, oldest->stretch);
	add_reports(&oldest->frame.gpu, &activity, oldest->stretch);
	activity_free(&activity);
	snapshot_add_late_frame(ledger_notes(ledger), &oldest->frame);
	memmove(oldest, oldest + 1, --frames->waiting_count * sizeof(*oldest));
}

u64 late_frames_settle(struct late_frames *frames, struct ledger *ledger, u64 now_ns)
{
	while (frames->waiting_count &&
	       frames->waiting[0].stretch.to_ns + REPORT_DELAY_NS <= now_ns)
		settle_oldest(frames, ledger);
	return frames->waiting_count ? frames->waiting[0].stretch.to_ns + REPORT_DELAY_NS : 0;
}

/* The first MAX_BLOCKERS names become labels, and any later one is "other". */
static const char *blocker_label(struct late_frames *frames, const char *name)
{
	for (size_t i = 0; *name && i < MAX_BLOCKERS; i++) {
		if (!frames->blockers[i][0])
			text_copy(frames->blockers[i], sizeof(frames->blockers[i]), name);
		if (!strcmp(frames->blockers[i], name))
			return frames->blockers[i];
	}
	return *name ? "other" : NULL;
}

static void set_verdict(struct late_frame *record, struct ledger *ledger,
			const struct verdict *verdict)
{
	SET_TEXT(record->cause, verdict->cause);
	SET_TEXT(record->reason, verdict->reason);
	if (verdict->blocker) {
		struct late_process blocker = name_process(ledger, verdict->blocker, 0);

		SET_TEXT(record->blocker, *blocker.comm ? blocker.comm : "unknown");
	}
	record->held_ns = verdict->held_ns;
	record->estimate = verdict->estimate;
}

static void count_frame(struct late_frames *frames, struct ledger *ledger,
			const struct late_frame *record)
{
	struct labels labels = { 0 };
	struct series *series;

	labels_set(&labels, "card", *record->card ? record->card : NULL);
	labels_set(&labels, "crtc", *record->crtc ? record->crtc : NULL);
	labels_set(&labels, "cause", record->cause);
	labels_set(&labels, "reason", *record->reason ? record->reason : NULL);
	labels_set(&labels, "blocker", blocker_label(frames, record->blocker));
	series = snapshot_series(ledger_notes(ledger), METRIC_LATE_FRAMES, &labels);
	if (series) {
		series->value++;
		series->estimate |= record->estimate;
	}
}

static void stream_frame(struct ledger *ledger, struct model *m, const struct late_flip *late,
			 const struct late_frame *record)
{
	u32 metric = METRIC_LATE_FRAMES | (record->estimate ? METRIC_ESTIMATE : 0);
	u32 names = TWO_NAMES(name_number(m, record->cause),
			      *record->reason ? name_number(m, record->reason) : 0);

	span_stream(m, series_key(metric, late->display, PROCESS_NONE, names), late->previous_ns,
		    late->screen_ns, late_records_keep(ledger, record));
}

static void describe(struct late_frame *record, struct ledger *ledger, struct model *m,
		     const struct late_flip *late)
{
	struct stretch stretch = { late->previous_ns, late->screen_ns };
	u64 start_ns = ledger_start_ns(ledger), due_ns = late->previous_ns + late->cadence_ns;
	u32 committer = late->frame.owner ? owner_process(m, late->frame.owner) : PROCESS_NONE;
	struct labels labels = { 0 };
	struct activity activity;
	struct label_text text;
	struct verdict verdict;

	record->at_ns = later_of(late->screen_ns, start_ns) - start_ns;
	record->late_ns = late->screen_ns - due_ns;
	record->interval_ns = late->screen_ns - late->previous_ns;
	record->cadence_ns = late->cadence_ns;
	record->period_ns = late->period_ns;
	record->hertz = ledger_frequency_at(ledger, due_ns);
	ledger_labels(ledger, series_key(METRIC_FLIPS, late->display, PROCESS_NONE, 0), &labels,
		      &text);
	SET_TEXT(record->card, labels_get(&labels, "card"));
	SET_TEXT(record->crtc, labels_get(&labels, "crtc"));
	if (committer)
		record->process = name_process(ledger, committer, 0);
	if (!(late->frame.flags & FRAME_INFERRED))
		set_commit(record, late);
	activity_gather(&activity, ledger, stretch);
	verdict = verdict_reach(late, committer, &activity);
	set_verdict(record, ledger, &verdict);
	describe_gpu(&record->gpu, ledger, m, &activity, stretch);
	activity_free(&activity);
}

void late_frames_add(struct late_frames *frames, struct ledger *ledger, struct model *m,
		     const struct late_flip *late)
{
	struct late_frame record = { 0 };

	describe(&record, ledger, m, late);
	count_frame(frames, ledger, &record);
	if (side_store(m)->span_outputs & SPANS_TO_STREAM)
		stream_frame(ledger, m, late, &record);
	if (record.gpu.busy_ppb.known) {
		snapshot_add_late_frame(ledger_notes(ledger), &record);
		return;
	}
	if (frames->waiting_count == MAX_WAITING_FRAMES)
		settle_oldest(frames, ledger);
	frames->waiting[frames->waiting_count++] =
		(struct waiting_frame){ record, { late->previous_ns, late->screen_ns } };
}
