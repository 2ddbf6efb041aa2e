// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "frames/late.h"

#include <stdlib.h>
#include <string.h>

#include "frames/backlog.h"
#include "frames/record.h"
#include "ledger/late_records.h"
#include "model/app.h"
#include "snapshots/compositors.h"
#include "util/progress.h"
#include "util/text.h"

#define MAX_BLOCKERS 32
#define MAX_WAITING 32
#define MAX_RECENT 8

/* kgsl's gpu_work_period comes every 900 ms, and kbase's every 500. */
#define REPORT_DELAY_NS (1100 * NS_PER_MS)

struct hitch {
	struct late_frame record;
	struct stretch stretch;
	u32 display;
	u32 process;
};

/* The latest few. A used one is zeroed. */
struct recent {
	struct hitch hitches[MAX_RECENT];
	unsigned int next;
};

struct late_frames {
	struct ledger *ledger;
	struct model *model;
	u64 since_ns;
	char blockers[MAX_BLOCKERS][3 * COMM_SIZE + 1];
	struct hitch waiting[MAX_WAITING]; /* for their GPU's report, oldest first */
	size_t waiting_count;
	/* A compositor's flip is late only with a client's frame, and either may be told first. */
	struct recent flips, presents;
	struct backlog backlog;
};

static u32 number_of(struct model *m, const char *name)
{
	char padded[NAME_SIZE] = "";

	text_copy(padded, sizeof(padded), name ?: "");
	return *padded ? name_number(m, padded) : 0;
}

struct late_frames *late_frames_create(struct ledger *ledger, struct model *m, u64 target_ns)
{
	struct late_frames *frames = calloc(1, sizeof(*frames));

	if (!frames)
		return NULL;
	frames->ledger = ledger;
	frames->model = m;
	apps_of(m)->target_ns = target_ns;
	for (enum cpu_state state = CPU_RUNNING; state < CPU_STATES; state++)
		apps_of(m)->state_names[state] = number_of(m, late_state_name(state));
	return frames;
}

static void settle_oldest(struct late_frames *frames)
{
	struct hitch *oldest = frames->waiting;

	record_gpu_reports(&oldest->record.gpu, frames->ledger, oldest->stretch);
	snapshot_add_late_frame(ledger_notes(frames->ledger), &oldest->record);
	memmove(oldest, oldest + 1, --frames->waiting_count * sizeof(*oldest));
}

void late_frames_reset(struct late_frames *frames, u64 now_ns)
{
	frames->since_ns = now_ns;
	frames->waiting_count = 0;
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

static void count_flip(struct late_frames *frames, const struct late_frame *record)
{
	struct labels labels = { 0 };
	struct series *series;

	labels_set(&labels, "card", *record->card ? record->card : NULL);
	labels_set(&labels, "crtc", *record->crtc ? record->crtc : NULL);
	labels_set(&labels, "cause", record->cause);
	labels_set(&labels, "reason", *record->reason ? record->reason : NULL);
	labels_set(&labels, "blocker", blocker_label(frames, record->blocker));
	series = snapshot_series(ledger_notes(frames->ledger), METRIC_LATE_FRAMES, &labels);
	if (series) {
		series->value++;
		series->estimate |= record->estimate;
	}
}

static u64 key_of(struct late_frames *frames, const struct hitch *hitch)
{
	const struct late_frame *record = &hitch->record;
	u32 metric = record->kind == LATE_FLIP ? METRIC_LATE_FRAMES : METRIC_APP_LATE_FRAMES;
	struct model *m = frames->model;

	if (record->kind == LATE_PAUSE)
		return series_key(METRIC_APP_PAUSES, 0, hitch->process,
				  number_of(m, record->state));
	return series_key(metric | (record->estimate ? METRIC_ESTIMATE : 0), hitch->display,
			  hitch->process,
			  THREE_NAMES(number_of(m, record->cause), number_of(m, record->reason),
				      number_of(m, blocker_label(frames, record->blocker))));
}

/* A count, a span for whoever follows them, and a record in the next snapshot. */
static void announce(struct late_frames *frames, const struct hitch *hitch)
{
	const struct late_frame *record = &hitch->record;
	struct model *m = frames->model;

	/* Our own start can make a frame late, but makes no pause. */
	if ((record->kind == LATE_PAUSE ? hitch->stretch.to_ns : hitch->stretch.from_ns) <
	    frames->since_ns)
		return;
	if (record->kind == LATE_FLIP)
		count_flip(frames, record);
	else
		counter_add(m, key_of(frames, hitch), 1);
	if (side_store(m)->span_outputs & SPANS_TO_STREAM)
		span_stream(m, key_of(frames, hitch), hitch->stretch.from_ns, hitch->stretch.to_ns,
			    late_records_keep(frames->ledger, record));
	if (record->gpu.busy_ppb.known) {
		snapshot_add_late_frame(ledger_notes(frames->ledger), record);
		return;
	}
	if (frames->waiting_count == MAX_WAITING)
		settle_oldest(frames);
	frames->waiting[frames->waiting_count++] = *hitch;
}

/* Announces a compositor's flip with the cause of a client's frame, if the two go together. */
static bool announce_with(struct late_frames *frames, struct hitch *flip,
			  const struct hitch *present)
{
	const struct late_frame *theirs = &present->record;
	struct late_frame *record = &flip->record;

	if (present->stretch.from_ns >= flip->stretch.to_ns ||
	    present->stretch.to_ns + 2 * (record->interval_ns - record->late_ns) <=
		    flip->stretch.from_ns)
		return false;
	record->client = theirs->process;
	SET_TEXT(record->cause, "app");
	if (strcmp(theirs->cause, "cpu") != 0 && strcmp(theirs->cause, "unknown") != 0) {
		memcpy(record->cause, theirs->cause, sizeof(record->cause));
		memcpy(record->reason, theirs->reason, sizeof(record->reason));
		memcpy(record->blocker, theirs->blocker, sizeof(record->blocker));
		record->held_ns = theirs->held_ns;
		record->estimate = true;
	}
	announce(frames, flip);
	flip->stretch = (struct stretch){ 0 };
	return true;
}

static bool is_under_compositor(struct model *m, const struct late_flip *late,
				const struct late_frame *record)
{
	const struct presenter *committer = presenter_find(m, late->frame.owner);

	if (late->frame.owner)
		return (committer && committer->serves) ||
		       compositor_is_known(record->process.comm);
	return apps_have_compositor(m);
}

static void judge_flip(struct late_frames *frames, const struct late_flip *late)
{
	struct hitch flip = { .stretch = { late->previous_ns, late->screen_ns },
			      .display = (u32)late->display };
	struct late_frame *record = &flip.record;
	bool commit_was_late;

	record_flip(record, frames->ledger, frames->model, late);
	commit_was_late = !strcmp(record->cause, "app");
	if ((!commit_was_late && strcmp(record->cause, "unknown") != 0) ||
	    !is_under_compositor(frames->model, late, record)) {
		announce(frames, &flip);
		return;
	}
	for (unsigned int age = 1; age <= MAX_RECENT; age++)
		if (announce_with(
			    frames, &flip,
			    &frames->presents.hitches[(frames->presents.next - age) % MAX_RECENT]))
			return;
	if (apps_of(frames->model)->sees_clients) {
		frames->flips.hitches[frames->flips.next++ % MAX_RECENT] = flip;
		return;
	}
	if (commit_was_late)
		SET_TEXT(record->cause, "no-commit");
	announce(frames, &flip);
}

static void judge_present(struct late_frames *frames, const struct late_present *late)
{
	const struct presenter *presenter = presenter_find(frames->model, late->owner);
	struct hitch present = { .stretch = { late->previous_ns, late->at_ns },
				 .process = owner_process(frames->model, late->owner) };

	if (presenter && presenter->serves)
		return;
	record_present(&present.record, frames->ledger, frames->model, late);
	announce(frames, &present);
	if (late->is_pause)
		return;
	frames->presents.hitches[frames->presents.next++ % MAX_RECENT] = present;
	for (size_t i = 0; i < MAX_RECENT; i++)
		announce_with(frames, &frames->flips.hitches[i], &present);
}

void late_frames_add_flip(struct late_frames *frames, const struct late_flip *late)
{
	if (!backlog_add(&frames->backlog, side_store(frames->model),
			 &(struct unjudged){ late->screen_ns, true, .flip = *late }))
		judge_flip(frames, late);
}

void late_frames_add_present(struct late_frames *frames, const struct late_present *late)
{
	if (!backlog_add(&frames->backlog, side_store(frames->model),
			 &(struct unjudged){ late->at_ns, false, .present = *late }))
		judge_present(frames, late);
}

bool late_frames_wait(const struct late_frames *frames)
{
	return frames->waiting_count || frames->backlog.front != frames->backlog.back;
}

void late_frames_settle(struct late_frames *frames, u64 now_ns)
{
	u64 known_ns = now_ns == FOREVER_NS ? now_ns : side_store(frames->model)->spans_known_ns;

	for (const struct unjudged *next; (next = backlog_take(&frames->backlog, known_ns));)
		if (next->is_flip)
			judge_flip(frames, &next->flip);
		else
			judge_present(frames, &next->present);
	while (frames->waiting_count &&
	       frames->waiting[0].stretch.to_ns + REPORT_DELAY_NS <= now_ns)
		settle_oldest(frames);
}
