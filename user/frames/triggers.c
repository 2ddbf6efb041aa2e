// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "frames/triggers.h"

#include "ledger/flight.h"
#include "ledger/late_records.h"
#include "util/text.h"

const char *const trigger_names[TRIGGERS] = { "signal",	   "late-frame", "pause",
					      "stuck-job", "failed-job", "reset" };

struct poll {
	struct triggers *triggers;
	struct ledger *ledger;
	u64 now_ns;
	void (*visit)(void *context, const struct incident *incident);
	void *context;
};

static void report(const struct poll *poll, const struct incident *incident)
{
	unsigned int wanted = poll->triggers->options.wanted;

	if (!wanted || wanted & 1U << incident->trigger)
		poll->visit(poll->context, incident);
}

static void poll_frames(const struct poll *poll)
{
	struct triggers *triggers = poll->triggers;

	while (triggers->records < late_records_latest(poll->ledger)) {
		const struct late_frame *record =
			late_records_find(poll->ledger, ++triggers->records);
		bool pause = record && record->kind == LATE_PAUSE;

		if (record && (pause || record->late_ns >= triggers->options.late_ns))
			report(poll,
			       &(struct incident){ pause ? TRIGGER_PAUSE : TRIGGER_LATE_FRAME,
						   later_of(record->at_ns, record->interval_ns) -
							   record->interval_ns,
						   record->at_ns,
						   pause ? record->interval_ns : record->late_ns,
						   *record });
	}
}

/* A counter tells only that it happened since the last look. */
static void poll_counter(const struct poll *poll, enum trigger trigger, enum metric_id metric)
{
	struct triggers *triggers = poll->triggers;
	u64 count = flight_count(poll->ledger, metric);

	if (count > triggers->counts[trigger])
		report(poll, &(struct incident){ trigger, triggers->counted_ns, poll->now_ns });
	triggers->counts[trigger] = count;
}

static void report_stuck(const struct poll *poll, const struct span *run)
{
	struct incident incident = { TRIGGER_STUCK_JOB, run->start_ns, run->end_ns,
				     run->end_ns - run->start_ns };
	struct late_process *owner = &incident.record.process;
	struct label_text text;
	struct labels labels;

	span_history_labels(poll->ledger, run, &labels, &text);
	text_copy(owner->comm, sizeof(owner->comm), labels_get(&labels, "comm") ?: "");
	report(poll, &incident);
}

static void poll_engines(const struct poll *poll)
{
	struct triggers *triggers = poll->triggers;
	u64 stuck_ns = triggers->options.stuck_ns ?: TRIGGER_DEFAULT_STUCK_NS;
	struct span run;

	for (u32 engine = 1; engine < MAX_ENGINES; engine++) {
		if (!flight_running(poll->ledger, engine, poll->now_ns, &run) ||
		    run.end_ns - run.start_ns < stuck_ns ||
		    triggers->stuck_since_ns[engine] == run.start_ns + 1)
			continue;
		triggers->stuck_since_ns[engine] = run.start_ns + 1;
		report_stuck(poll, &run);
	}
}

void triggers_poll(struct triggers *triggers, struct ledger *ledger, u64 now_ns,
		   void (*visit)(void *context, const struct incident *incident), void *context)
{
	const struct poll poll = { triggers, ledger, now_ns, visit, context };

	poll_counter(&poll, TRIGGER_RESET, METRIC_GPU_RESETS);
	poll_counter(&poll, TRIGGER_FAILED_JOB, METRIC_JOB_FAILURES);
	triggers->counted_ns = now_ns;
	poll_engines(&poll);
	poll_frames(&poll);
}

bool incident_is_worse(const struct incident *incident, const struct incident *than)
{
	if (incident->trigger != than->trigger)
		return incident->trigger > than->trigger;
	/* One stall is both an app's late frame and a late flip, and only one may know its blocker. */
	if (incident->from_ns < than->to_ns && !*incident->record.blocker != !*than->record.blocker)
		return *incident->record.blocker;
	return incident->size_ns > than->size_ns;
}
