// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Joins a late frame with what the GPU and its thread did. docs/frames.md lists the fields. */
#include "frames/record.h"

#include "frames/verdict.h"
#include "model/account.h"
#include "util/text.h"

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

static void set_verdict(struct late_frame *record, struct ledger *ledger,
			const struct verdict *verdict)
{
	SET_TEXT(record->cause, verdict->cause);
	SET_TEXT(record->reason, verdict->reason);
	if (verdict->blocker) {
		struct late_process blocker = record_process(ledger, verdict->blocker, 0);

		SET_TEXT(record->blocker, *blocker.comm ? blocker.comm : "unknown");
	}
	if (verdict->holder)
		text_to_utf8(record->blocker, sizeof(record->blocker), verdict->holder->comm,
			     sizeof(verdict->holder->comm));
	if (verdict->whose)
		record->client = record_process(ledger, verdict->whose, 0);
	record->held_ns = verdict->held_ns;
	record->estimate = verdict->estimate;
}

static void set_times(struct late_frame *record, struct ledger *ledger, struct stretch stretch,
		      u64 late_ns)
{
	record->at_ns = excess_of(stretch.to_ns, ledger_start_ns(ledger));
	record->late_ns = late_ns;
	record->interval_ns = stretch_ns(stretch);
	record->hertz = ledger_frequency_at(ledger, excess_of(stretch.to_ns, late_ns));
}

void record_flip(struct late_frame *record, struct ledger *ledger, struct model *m,
		 const struct late_flip *late)
{
	struct stretch stretch = { late->previous_ns, late->screen_ns };
	u32 committer = late->frame.owner ? owner_process(m, late->frame.owner) : PROCESS_NONE;
	struct labels labels = { 0 };
	struct activity activity;
	struct label_text text;
	struct verdict verdict;

	set_times(record, ledger, stretch, stretch_ns(stretch) - late->cadence_ns);
	*(side_store(m)->apps.target_ns ? &record->target_ns : &record->cadence_ns) =
		late->cadence_ns;
	record->period_ns = late->period_ns;
	ledger_labels(ledger, series_key(METRIC_FLIPS, late->display, PROCESS_NONE, 0), &labels,
		      &text);
	SET_TEXT(record->card, labels_get(&labels, "card"));
	SET_TEXT(record->crtc, labels_get(&labels, "crtc"));
	if (committer)
		record->process = record_process(ledger, committer, 0);
	if (!(late->frame.flags & FRAME_INFERRED))
		set_commit(record, late);
	activity_gather(&activity, ledger, stretch);
	verdict = verdict_of_flip(late, committer, &activity);
	set_verdict(record, ledger, &verdict);
	record_gpu(&record->gpu, m, &activity, stretch);
	activity_free(&activity);
}

void record_present(struct late_frame *record, struct ledger *ledger, struct model *m,
		    const struct late_present *late)
{
	struct stretch stretch = { late->previous_ns, late->at_ns };
	size_t states = late->split == SPLIT_FOLLOWED ? CPU_STATES : late->split ? CPU_IO : 0;
	struct activity activity;
	struct verdict verdict;

	record->kind = late->is_pause ? LATE_PAUSE : LATE_APP_FRAME;
	set_times(record, ledger, stretch, late->late_ns);
	*(late->has_target ? &record->target_ns : &record->cadence_ns) = late->budget_ns;
	record->process = record_process(ledger, owner_process(m, late->owner), 0);
	for (size_t state = 0; state < states; state++)
		record->cpu_ns[state] = (struct optional){ true, late->spent_ns[state] };
	if (late->is_pause)
		SET_TEXT(record->state, verdict_pause_state(late));
	activity_gather(&activity, ledger, stretch);
	verdict = verdict_of_present(m, late, &activity);
	set_verdict(record, ledger, &verdict);
	if (stretch_ns(stretch))
		record_gpu(&record->gpu, m, &activity, stretch);
	activity_free(&activity);
}
