// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/timeline/recorder.h"

#include "ledger/flight.h"
#include "util/progress.h"
#include "util/text.h"

/* A span is written as it ends, so an episode waits for those that began in it. */
#define SLACK_NS (250 * NS_PER_MS)
/* A record ends after this many times `around`, unless a worse kind of trigger comes. */
#define LONGEST_AROUNDS 3
#define SPAN_BYTES 100 /* about, in Perfetto's format */

static bool touches(struct stretch_of_time stretch, const struct span *span)
{
	return span->end_ns >= stretch.from_ns && span->start_ns < stretch.until_ns;
}

static bool is_written_unfinished(const struct span *span)
{
	u32 metric = KEY_METRIC(span->key);

	return metric == METRIC_JOB_RUN || metrics[metric].storage == STORAGE_CLOCK;
}

static void write_span(void *context, const struct span *whole)
{
	struct recorder *recorder = context;
	struct span span = *whole;

	if (!touches(recorder->wanted, &span))
		return;
	if (recorder->most_bytes &&
	    (u64)ftello(recorder->follower->writer->file) > recorder->most_bytes) {
		recorder->lacks_spans = true;
		return;
	}
	/* A state may have held for hours. */
	if (KEY_METRIC(span.key) != METRIC_JOB_RUN && is_written_unfinished(&span) &&
	    recorder->admit)
		span.start_ns = later_of(span.start_ns, recorder->wanted.from_ns);
	/* The episode before has the start of it. */
	if (is_written_unfinished(&span) && touches(recorder->closed, &span) &&
	    span.end_ns > recorder->closed_ns)
		span.start_ns = recorder->closed_ns;
	span_follower_take(recorder->follower, recorder->ledger, &span);
}

/* The first span to look at. Says so if the episode needs earlier ones. */
static u64 first_in_reach(struct recorder *recorder, u64 first, u64 end)
{
	u64 reach = FLIGHT_SPANS;
	struct span span;

	/* The lead-up must leave room for the hitch itself. */
	if (recorder->most_bytes && recorder->most_bytes / 2 / SPAN_BYTES < reach)
		reach = recorder->most_bytes / 2 / SPAN_BYTES;
	if (end - first <= reach)
		return first;
	recorder->lacks_spans |= !flight_span(recorder->ledger, end - reach, &span) ||
				 span.end_ns > later_of(recorder->wanted.from_ns,
							first ? 0 : recorder->copied.until_ns);
	return end - reach;
}

static void copy(struct recorder *recorder)
{
	struct stretch_of_time before = recorder->copied, now = recorder->wanted;
	bool look_again = now.from_ns < before.from_ns || (now.until_ns > before.until_ns &&
							   before.until_ns <= recorder->copied_ns);
	u64 end = flight_written(recorder->ledger);

	for (u64 number = first_in_reach(recorder, look_again ? 0 : recorder->next, end);
	     number < end; number++) {
		struct span span;

		if (!flight_span(recorder->ledger, number, &span) ||
		    (number < recorder->next && touches(before, &span)))
			continue;
		write_span(recorder, &span);
	}
	recorder->next = end;
	recorder->copied_ns = recorder->now_ns;
	recorder->copied.until_ns = now.until_ns;
	if (now.from_ns < before.from_ns)
		recorder->copied.from_ns = now.from_ns;
}

/* A late frame or a pause has a span of its own. */
static void write_trigger(struct recorder *recorder, const struct incident *incident)
{
	struct mark mark = { MARK_INSTANT,
			     incident->trigger >= TRIGGER_FAILED_JOB,
			     .category = "trigger",
			     .group = "gpu-top",
			     .track = "triggers",
			     .start_ns = incident->to_ns,
			     .end_ns = incident->to_ns };
	struct timeline_writer *writer = recorder->follower->writer;

	if (incident->trigger == TRIGGER_LATE_FRAME || incident->trigger == TRIGGER_PAUSE)
		return;
	text_copy(mark.name, sizeof(mark.name), trigger_names[incident->trigger]);
	writer->origin_ns = ledger_start_ns(recorder->ledger) + recorder->follower->slept_ns;
	timeline_write(writer, &mark);
}

static void admit(struct recorder *recorder, const struct incident *incident)
{
	recorder->admitted = !recorder->admit || recorder->admit(recorder->context, incident);
	if (recorder->admit) {
		recorder->copied = (struct stretch_of_time){ FOREVER_NS };
		recorder->closed = recorder->copied;
		recorder->next = 0;
	}
}

static void join(void *context, const struct incident *incident)
{
	struct recorder *recorder = context;
	u64 around_ns = recorder->around_ns;
	struct stretch_of_time own = { excess_of(incident->from_ns, around_ns),
				       incident->to_ns + around_ns };
	bool first = !recorder->open;

	if (incident->to_ns < recorder->follower->from_ns)
		return;
	if (first) {
		recorder->open = true;
		recorder->admitted = recorder->lacks_spans = false;
		recorder->incidents = 0;
		recorder->opened_ns = incident->to_ns;
		recorder->wanted = own;
	}
	if (own.from_ns < recorder->wanted.from_ns)
		recorder->wanted.from_ns = own.from_ns;
	if (!recorder->admit || incident->trigger > recorder->worst.trigger ||
	    own.until_ns <= recorder->opened_ns + LONGEST_AROUNDS * around_ns)
		recorder->wanted.until_ns = later_of(recorder->wanted.until_ns, own.until_ns);
	else if (incident->to_ns >= recorder->wanted.until_ns &&
		 !incident_is_worse(incident, &recorder->worst))
		return;
	else
		recorder->wanted.until_ns =
			later_of(recorder->wanted.until_ns, incident->to_ns + 1);
	recorder->incidents++;
	recorder->late_frames +=
		incident->trigger == TRIGGER_LATE_FRAME || incident->trigger == TRIGGER_PAUSE;
	if (first || incident_is_worse(incident, &recorder->worst))
		recorder->worst = *incident;
	if (!recorder->admitted)
		admit(recorder, incident);
	if (recorder->admitted)
		write_trigger(recorder, incident);
}

void recorder_look(void *context, struct ledger *ledger, u64 now_ns)
{
	struct recorder *recorder = context;

	recorder->ledger = ledger;
	recorder->now_ns = now_ns;
	if (!recorder->admit && now_ns >= recorder_due_ns(recorder))
		recorder_close(recorder, now_ns);
	triggers_poll(&recorder->triggers, ledger, now_ns, join, recorder);
	if (recorder->open && recorder->admitted)
		copy(recorder);
}

void recorder_signal(struct recorder *recorder, u64 now_ns)
{
	recorder->now_ns = now_ns;
	join(recorder, &(struct incident){ TRIGGER_SIGNAL, now_ns, now_ns });
	if (recorder->admitted)
		copy(recorder);
}

u64 recorder_due_ns(const struct recorder *recorder)
{
	return recorder->open ? recorder->wanted.until_ns + SLACK_NS : FOREVER_NS;
}

void recorder_close(struct recorder *recorder, u64 now_ns)
{
	if (recorder->open && recorder->admitted) {
		recorder->now_ns = now_ns;
		copy(recorder);
		flight_open_spans(recorder->ledger, now_ns, write_span, recorder);
		recorder->closed = recorder->wanted;
		recorder->closed_ns = now_ns;
		recorder->cut_short += recorder->lacks_spans;
	}
	recorder->open = false;
}

void recorder_init(struct recorder *recorder, const struct recorder_options *options,
		   struct span_follower *follower)
{
	*recorder = (struct recorder){ follower, options->around_ns ?: RECORDER_DEFAULT_AROUND_NS,
				       .triggers = { options->triggers } };
}
