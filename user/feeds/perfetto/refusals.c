// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/perfetto/refusals.h"

#include <stdio.h>

#include "drivers/common/common.h"

#define MAX_EVENTS 4096
#define NEEDS_DEBUG_BUILD "a retail build of Android forbids most GPU events: use a userdebug build"

enum {
	STATS_ATRACE_ERROR = 5,
	STATS_UNKNOWN = 6,
	STATS_FAILED = 7,
};

enum outcome {
	NOT_ASKED,
	GRANTED,
	UNKNOWN,
	FAILED,
};

static void note(struct refusals *refusals, struct wire event, enum outcome outcome)
{
	char name[sizeof(refusals->first)];

	refusals->events = refusals->events ?: json_object();
	wire_text(event, name, sizeof(name));
	if (json_object_size(refusals->events) < MAX_EVENTS &&
	    json_integer_value(json_object_get(refusals->events, name)) != outcome) {
		json_object_set_new(refusals->events, name, json_integer(outcome));
		refusals->explained = false;
	}
}

void refusals_note_asked(struct refusals *refusals, struct wire event)
{
	note(refusals, event, GRANTED);
}

static enum outcome outcome_of(const struct refusals *refusals, const struct event_def *def)
{
	char name[sizeof(refusals->first)];

	snprintf(name, sizeof(name), "%s/%s", def->system, def->name);
	return later_of(json_integer_value(json_object_get(refusals->events, name)),
			json_integer_value(json_object_get(refusals->events, def->name)));
}

/* Any kernel has fences, so being granted them says nothing of a driver that only listens in. */
static bool is_borrowed(const struct event_def *def)
{
	return !strcmp(def->system, "dma_fence") && def->wanted != driver_only_in_traces;
}

/* The event that decides: a required one that was refused, or else the best of the others. */
static const struct event_def *deciding_event(const struct refusals *refusals,
					      const struct driver *driver, unsigned int source)
{
	const struct event_def *best = NULL;

	for (size_t i = 0; i < driver->event_count; i++) {
		const struct event_def *def = &driver->events[i];
		enum outcome outcome = outcome_of(refusals, def);

		if (def->source != source || is_borrowed(def))
			continue;
		if (!def->optional && outcome != GRANTED)
			return outcome ? def : NULL;
		if (outcome && (!best || outcome == GRANTED))
			best = def;
	}
	return best;
}

static void explain(struct refusals *refusals, struct observer *observer, struct driver_run *run,
		    unsigned int number)
{
	const struct event_def *def = deciding_event(refusals, run->driver, number);
	enum outcome outcome = def ? outcome_of(refusals, def) : NOT_ASKED;
	struct source *source = &run->sources[number];

	if (outcome == GRANTED)
		observer_source_attached(observer, run, number);
	if (outcome <= GRANTED)
		return;
	if (!refusals->first[0] && !source->auxiliary)
		snprintf(refusals->first, sizeof(refusals->first), "%s/%s", def->system, def->name);
	/* To Perfetto, an event whose format it may not read is unknown too. */
	if (outcome == UNKNOWN && !refusals->is_user_build) {
		observer_source_lacks_event(run, def);
		return;
	}
	source->absent &= outcome == UNKNOWN;
	source_explain(source, "refused",
		       refusals->is_user_build ? NEEDS_DEBUG_BUILD : "run traced_probes as root",
		       "Perfetto %s %s/%s",
		       outcome == FAILED ? "could not turn on" : "could not find or read",
		       def->system, def->name);
}

void refusals_read(struct refusals *refusals, struct observer *observer, struct wire stats)
{
	struct wire_field field;
	struct driver_run *run;

	wire_for_each(field, stats) {
		if (field.number == STATS_UNKNOWN || field.number == STATS_FAILED)
			note(refusals, field.bytes,
			     field.number == STATS_FAILED ? FAILED : UNKNOWN);
		else if (field.number == STATS_ATRACE_ERROR && wire_length(field.bytes))
			wire_text(field.bytes, refusals->atrace_error,
				  sizeof(refusals->atrace_error));
	}
	for (unsigned int i = 0; !refusals->explained && (run = observer_driver(observer, i)); i++)
		for (unsigned int number = 0; number < run->driver->source_count; number++)
			explain(refusals, observer, run, number);
	refusals->explained = true;
}

void refusals_report(const struct refusals *refusals, const char *name)
{
	const char *error = refusals->atrace_error;

	if (*error)
		log_note("%s: markers may be missing, since atrace said: %.*s", name,
			 (int)strcspn(error, "\n"), error);
}
