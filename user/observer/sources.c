// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The state of every source, for a snapshot and for the message when there is nothing to see. */
#include <errno.h>
#include <string.h>

#include "drivers/common/common.h"
#include "observer/state.h"

static const struct source_health *health_of(const struct hosted_driver *host, size_t source)
{
	static const struct source_health none;
	const struct source_health *health = host->run.state;

	return health && (source + 1) * sizeof(none) <= host->run.driver->state_size ?
		       &health[source] :
		       &none;
}

static void note_gain(struct observer *observer, const char *source, const char *anomaly,
		      const u64 *counter, u64 *noted)
{
	u64 count = __atomic_load_n(counter, __ATOMIC_RELAXED);

	observer_count(observer, source, anomaly, count - *noted);
	*noted = count;
}

void sources_note_anomalies(struct observer *observer)
{
	static const char *const names[ANOMALY_KINDS] = {
		"unpaired", "mispaired", "duplicate", "out-of-range", "expired", "backwards"
	};
	const struct store *store = observer->tables->store;

	for (unsigned int i = 0; i < observer->driver_count; i++) {
		struct hosted_driver *host = &observer->drivers[i];

		for (size_t source = 0; source < host->run.driver->source_count; source++)
			for (int kind = 0; kind < ANOMALY_KINDS; kind++)
				note_gain(observer, host->sources[source].name, names[kind],
					  &health_of(host, source)->anomalies[kind],
					  &host->noted[source].anomalies[kind]);
	}
	note_gain(observer, observer->feed_name, "table-full", &store->refused,
		  &observer->noted_refused);
	note_gain(observer, observer->feed_name, "dropped-record", &store->dropped_records,
		  &observer->noted_dropped);
}

static void explain_by_default(const struct observer *observer, const struct hosted_driver *host,
			       size_t number, struct source *source)
{
	const struct driver *driver = host->run.driver;

	if (source->state == SOURCE_SILENT && (observer->live || observer->options.patience_ns))
		source_explain_more(source, "silent", "",
				    "its events exist, but none has fired yet");
	else if (source->state == SOURCE_SILENT)
		source_explain_more(source, "silent", "", "the trace holds none of its events");
	else if (source->state == SOURCE_ACTIVE || source->why[0])
		return;
	else if (source->absent && !observer->live)
		source_explain(source, "not-in-trace", "gpu-top record turns on all that is needed",
			       "the trace holds none of its events");
	else if (source->absent)
		source_explain(source, "no-driver",
			       "load the driver, if this machine has such hardware",
			       "no %s driver was found", driver->name);
	else
		source_explain(source, "unavailable", "", "the %s feed cannot read it here",
			       observer->feed_name);
}

void observer_claim(struct observer *observer, struct driver_run *run, const struct event_def *def,
		    u64 now_ns)
{
	enum rank rank = run->driver->sources[def->source].rank;
	enum rank holder = *rank_best(run->model, GPU_DEFAULT, rank);

	if (!driver_event_claims(run->driver, def) || !rank_claim(run->model, GPU_DEFAULT, rank))
		return;
	for (unsigned int i = 0; holder && holder < rank && i < observer->driver_count; i++) {
		struct driver_run *beaten = &observer->drivers[i].run;

		for (unsigned int n = 0; n < beaten->driver->source_count; n++) {
			if (beaten->driver->sources[n].rank != holder)
				continue;
			if (beaten->driver->give_way)
				beaten->driver->give_way(beaten, n, now_ns);
			else
				beaten->driver->forget(beaten, now_ns);
		}
	}
}

/* It could serve, but has been beaten somewhere and has won nowhere. */
static bool is_superseded(const struct hosted_driver *host, size_t number)
{
	const struct source_def *def = &host->run.driver->sources[number];
	bool beaten = false;

	if (host->sources[number].state == SOURCE_MISSING && (host->run.kernel || !def->outright))
		return host->appeared && driver_source_is_outranked(def, host->run.kernel);
	for (u32 gpu = 1; def->rank && gpu < MAX_GPUS; gpu++) {
		if (*rank_best(host->run.model, gpu, def->rank) == def->rank)
			return false;
		beaten |= rank_is_beaten(host->run.model, gpu, def->rank);
	}
	return beaten;
}

static struct source current_source(const struct observer *observer,
				    const struct hosted_driver *host, size_t number)
{
	struct source source = host->sources[number];

	if (is_superseded(host, number)) {
		driver_withdraw(&source, "superseded", "a better source tells the same");
		return source;
	}
	if (source.state == SOURCE_SILENT && health_of(host, number)->last_ns)
		source.state = SOURCE_ACTIVE;
	/* In a trace, one event attaches all of its driver's sources, also those that were refused. */
	if (source.state == SOURCE_SILENT && !observer->live && source.code[0]) {
		source.state = SOURCE_MISSING;
		source.feed[0] = '\0';
	}
	if (source.state != SOURCE_MISSING)
		source.absent = false;
	explain_by_default(observer, host, number, &source);
	if (host->run.driver->explain)
		host->run.driver->explain(&host->run, (unsigned int)number, &source);
	return source;
}

void observer_lead_in(struct observer *observer, u64 length_ns)
{
	observer->lead_in_ns = length_ns;
}

/* An event that is not the kernel's has the feed's name for its system. */
static u64 observed_from_ns(const struct observer *observer, const struct hosted_driver *host,
			    size_t number)
{
	const struct driver *driver = host->run.driver;

	for (size_t i = 0; observer->lead_in_ns && i < driver->event_count; i++)
		if (driver->events[i].source == number &&
		    strcmp(driver->events[i].system, observer->feed_name) != 0)
			return observer->start_ns + observer->lead_in_ns;
	return host->attached_ns[number];
}

static int report_source(struct observer *observer, const struct hosted_driver *host, size_t number,
			 enum since since, struct snapshot *snapshot)
{
	u64 timed_ns = host->sources[number].observed_ns - host->timed_ns[since][number];
	u64 from_ns = later_of(observer->now_ns - snapshot->duration_ns,
			       observed_from_ns(observer, host, number));
	u64 last_ns = health_of(host, number)->last_ns;
	struct source *source = snapshot_source(snapshot, host->sources[number].name);
	struct labels labels = { 0 };

	if (!source)
		return -ENOMEM;
	*source = current_source(observer, host, number);
	if (host->run.driver->sources[number].times_itself)
		source->observed_ns = timed_ns;
	else if (source->state != SOURCE_MISSING)
		source->observed_ns = observer->now_ns > from_ns ? observer->now_ns - from_ns : 0;
	if (source->state == SOURCE_MISSING)
		return 0;
	if (!last_ns)
		return 0;
	labels_set(&labels, "source", source->name);
	return snapshot_add(snapshot, METRIC_SOURCE_AGE, &labels,
			    observer->now_ns > last_ns ? observer->now_ns - last_ns : 0);
}

int sources_report(struct observer *observer, enum since since, struct snapshot *snapshot)
{
	int error = 0;

	for (unsigned int i = 0; i < observer->driver_count; i++)
		for (size_t n = 0; !error && n < observer->drivers[i].run.driver->source_count; n++)
			error = report_source(observer, &observer->drivers[i], n, since, snapshot);
	for (unsigned int i = 0; i < observer->driver_count; i++) {
		const struct driver_run *run = &observer->drivers[i].run;

		if (run->state && run->driver->annotate)
			run->driver->annotate(run, snapshot);
	}
	return error;
}

void sources_restart(struct observer *observer, enum since since)
{
	for (struct hosted_driver *host = observer->drivers;
	     host < observer->drivers + observer->driver_count; host++)
		for (size_t n = 0; n < host->run.driver->source_count; n++)
			host->timed_ns[since][n] = host->sources[n].observed_ns;
}

bool sources_trace_jobs(const struct observer *observer, u64 *last_ns)
{
	bool any = false;

	*last_ns = 0;
	for (unsigned int i = 0; i < observer->driver_count; i++) {
		const struct hosted_driver *host = &observer->drivers[i];

		for (size_t n = 0; n < host->run.driver->source_count; n++) {
			if (host->sources[n].state == SOURCE_MISSING ||
			    strcmp(host->sources[n].feed, observer->feed_name) != 0 ||
			    strcmp(strchr(host->sources[n].name, '.'), ".jobs") != 0)
				continue;
			any = true;
			*last_ns = later_of(*last_ns, health_of(host, n)->last_ns);
		}
	}
	return any;
}

bool sources_any_attached(const struct observer *observer)
{
	for (unsigned int i = 0; i < observer->driver_count; i++) {
		const struct hosted_driver *host = &observer->drivers[i];

		/* Whoever traces nothing is glad of a clock or a temperature alone. */
		for (size_t n = 0; n < host->run.driver->source_count; n++)
			if ((!host->run.driver->sources[n].auxiliary ||
			     observer->kernel.traces_nothing) &&
			    current_source(observer, host, n).state != SOURCE_MISSING)
				return true;
	}
	return false;
}

int sources_explain_nothing(struct observer *observer)
{
	for (unsigned int i = 0; i < observer->driver_count; i++) {
		const struct hosted_driver *host = &observer->drivers[i];

		for (size_t n = 0; n < host->run.driver->source_count; n++) {
			struct source source = current_source(observer, host, n);

			if (!source.absent && !host->run.driver->sources[n].auxiliary &&
			    strcmp(source.code, "not-traced") != 0)
				return log_error(
					-ENODEV,
					"nothing to observe: %s: %s%s%s; see gpu-top doctor",
					source.name, source.why, source.remedy[0] ? "; " : "",
					source.remedy);
		}
	}
	if (observer->kernel.traces_nothing)
		return log_error(
			-ENODEV, "nothing to observe: %s; see gpu-top doctor",
			observer->kernel.gpu_count ?
				"this GPU has no files that this user may read; try --counters, or root" :
				"no supported GPU was found");
	return log_error(-ENODEV, "nothing to observe: this kernel has no GPU events, because no "
				  "supported GPU driver is loaded; see gpu-top doctor");
}
