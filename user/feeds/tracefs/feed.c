// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The tracefs feed: runs the model in this process, on the records of a kernel trace buffer. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "observer/formats.h"
#include "observer/subscribers.h"
#include "feeds/tracefs/decode.h"
#include "feeds/tracefs/feed.h"
#include "feeds/tracefs/names.h"
#include "feeds/tracefs/reload.h"
#include "util/clock.h"

#define MAX_DRIFT_NS NS_PER_MS
#define ID_BUCKETS 256

struct subscription {
	struct subscription *next;
	struct driver_run *run;
	const struct event_def *def;
	struct event_layout layout;
	char pattern_match[]; /* the event's name if `def` is a pattern, else empty */
};

struct tracefs_feed {
	struct feed feed;
	struct observer *observer;
	struct tracefs_buffer *buffer;
	struct tracefs_pages *pages;
	struct tracefs_reload reload;
	struct tracefs_names names;
	u32 served[MAX_DRIVERS]; /* a bit for each source that has had events */
	char events_folder[PATH_MAX / 2];
	u64 now_ns;
	u64 offset_ns; /* from the buffer's clock to the monotonic one; it wraps */
	bool stopped;
	struct subscription *by_id[ID_BUCKETS];
};

struct subscribing {
	struct tracefs_feed *tracefs;
	struct driver_run *run;
	const struct event_def *def;
	unsigned int count;
};

static int subscribe(void *context, const char *name)
{
	struct subscribing *request = context;
	struct tracefs_feed *tracefs = request->tracefs;
	const char *match = subscriber_is_pattern(request->def) ? name : "";
	struct subscription *new = calloc(1, sizeof(*new) + strlen(match) + 1), **last;
	int error;

	if (!new)
		return -ENOMEM;
	error = formats_read_layout(tracefs->events_folder, request->def, name, &new->layout);
	error = error ?:
			tracefs_buffer_enable(tracefs->buffer, request->def->system, name,
					      request->def->filter);
	if (error) {
		free(new);
		return error;
	}
	new->run = request->run;
	new->def = request->def;
	memcpy(new->pattern_match, match, strlen(match) + 1);
	for (last = &tracefs->by_id[new->layout.id % ID_BUCKETS]; *last; last = &(*last)->next)
		;
	*last = new;
	request->count++;
	return 0;
}

static bool is_wanted(struct tracefs_feed *tracefs, const struct driver *driver,
		      const struct event_def *def, unsigned int source)
{
	return def->source == source &&
	       driver_wants_event(driver, def, observer_kernel(tracefs->observer));
}

/* The first event that the source needs and this kernel lacks, or NULL. */
static const struct event_def *find_lack(struct tracefs_feed *tracefs, const struct driver *driver,
					 unsigned int source)
{
	const struct kernel *kernel = observer_kernel(tracefs->observer);

	for (const struct event_def *def = driver->events;
	     def < driver->events + driver->event_count; def++)
		if (is_wanted(tracefs, driver, def, source) && !def->optional &&
		    !kernel_has_event(kernel, def->system, def->name))
			return def;
	return NULL;
}

/* Returns whether it gets events. */
static bool attach_source(struct tracefs_feed *tracefs, struct driver_run *run, unsigned int source)
{
	const struct driver *driver = run->driver;
	const struct event_def *lack = find_lack(tracefs, driver, source);
	struct subscribing request = { .tracefs = tracefs, .run = run };
	const struct event_def *first = NULL;

	for (size_t i = 0; !lack && i < driver->event_count; i++) {
		const struct event_def *def = &driver->events[i];
		int error;

		if (!is_wanted(tracefs, driver, def, source))
			continue;
		first = first ?: def;
		request.def = def;
		error = subscriber_each_event(tracefs->events_folder, driver, def, subscribe,
					      &request);
		if (error && !def->optional) {
			run->sources[source].absent = false;
			source_explain(&run->sources[source], "tracefs-failed",
				       "look for the kernel's reason in dmesg",
				       "cannot turn on the event %s/%s: %s", def->system, def->name,
				       strerror(-error));
			return false;
		}
	}
	if (request.count)
		observer_source_attached(tracefs->observer, run, source);
	else if (lack || first)
		observer_source_lacks_event(run, lack ?: first);
	return request.count;
}

static int take_up_drivers(struct tracefs_feed *tracefs)
{
	struct driver_run *run;

	for (unsigned int i = 0; (run = observer_driver(tracefs->observer, i)); i++) {
		int error;

		if (!observer_driver_appeared(tracefs->observer, run))
			continue;
		error = observer_setup(tracefs->observer, run, NULL);
		if (error)
			return error;
		for (unsigned int source = 0; source < run->driver->source_count; source++)
			tracefs->served[i] |= attach_source(tracefs, run, source) << source;
	}
	return 0;
}

static void unsubscribe_all(struct tracefs_feed *tracefs)
{
	for (unsigned int i = 0; i < ID_BUCKETS; i++) {
		while (tracefs->by_id[i]) {
			struct subscription *first = tracefs->by_id[i];

			tracefs->by_id[i] = first->next;
			free(first);
		}
	}
}

/* It was watched all along, so its rates go on dividing by the whole time. */
static void attach_again(struct tracefs_feed *tracefs, struct driver_run *run, unsigned int number)
{
	struct source *source = &run->sources[number];

	if (source->state == SOURCE_MISSING)
		source->code[0] = source->why[0] = source->remedy[0] = '\0';
	source->state = SOURCE_SILENT;
	if (attach_source(tracefs, run, number))
		return;
	source->state = SOURCE_MISSING;
	source_explain(source, "unloaded", "load the driver again", "its driver was unloaded");
}

/* A module that comes back has new numbers for its events, and may be another build. */
static void mind_reload(struct tracefs_feed *tracefs)
{
	struct driver_run *run;

	if (!tracefs_reload_noticed(&tracefs->reload, tracefs->buffer,
				    observer_kernel(tracefs->observer)))
		return;
	unsubscribe_all(tracefs);
	observer_gap(tracefs->observer, tracefs->now_ns);
	for (unsigned int i = 0; (run = observer_driver(tracefs->observer, i)); i++) {
		for (unsigned int n = 0; run->state && n < run->driver->source_count; n++) {
			if (tracefs->served[i] >> n & 1)
				attach_again(tracefs, run, n);
			else if (run->sources[n].state == SOURCE_MISSING)
				tracefs->served[i] |= attach_source(tracefs, run, n) << n;
		}
	}
}

static void deliver(struct tracefs_feed *tracefs, const struct page_record *record)
{
	u16 id = record->size >= RECORD_HEADER_SIZE ? tracefs_record_id(record->bytes) : 0;

	for (const struct subscription *at = tracefs->by_id[id % ID_BUCKETS]; at; at = at->next) {
		struct event event;

		if (at->layout.id != id)
			continue;
		if (!tracefs_decode(&at->layout, record->bytes, record->size, &event)) {
			observer_anomaly(tracefs->observer, "short-record", 1);
			continue;
		}
		/* That takes a look into /proc, which every task that starts or ends is not worth. */
		if (!at->run->driver->sources[at->def->source].auxiliary)
			event.tgid = observer_tgid(tracefs->observer, event.tid);
		if (at->pattern_match[0])
			subscriber_pass_ending(at->def, at->pattern_match, &event);
		observer_event(tracefs->observer, at->run, at->def, &event, tracefs->now_ns);
	}
	tracefs_names_see(&tracefs->names, tracefs->observer, id, record);
}

static void note_loss(struct tracefs_feed *tracefs, u64 count)
{
	observer_anomaly(tracefs->observer, "lost", count);
	observer_gap(tracefs->observer, tracefs->now_ns);
	tracefs_buffer_note_overrun(tracefs->buffer);
}

/* An old kernel's trace clock starts elsewhere than the monotonic one, and drifts. */
static u64 read_clock_ns(struct tracefs_feed *tracefs)
{
	u64 theirs_ns, ours_ns = clock_monotonic_ns();

	if (tracefs_buffer_is_monotonic(tracefs->buffer))
		return ours_ns;
	theirs_ns = tracefs_buffer_now_ns(tracefs->buffer);
	if (!theirs_ns)
		return tracefs->now_ns;
	if (!tracefs->now_ns ||
	    (llabs((s64)(theirs_ns + tracefs->offset_ns - ours_ns)) > (s64)MAX_DRIFT_NS &&
	     clock_monotonic_ns() - ours_ns < MAX_DRIFT_NS / 2))
		tracefs->offset_ns = ours_ns - theirs_ns;
	return theirs_ns + tracefs->offset_ns;
}

/* Brings what has happened, up to `until_ns` at most. Returns how many records that was. */
static u64 drain(struct tracefs_feed *tracefs, u64 until_ns)
{
	u64 horizon_ns = earlier_of(read_clock_ns(tracefs), until_ns), count = 0;
	struct page_record record;

	tracefs_pages_refresh(tracefs->pages);
	for (; tracefs_pages_next(tracefs->pages, horizon_ns - tracefs->offset_ns, &record);
	     count++) {
		if (record.lost_before)
			note_loss(tracefs, record.lost_before);
		tracefs->now_ns = later_of(tracefs->now_ns, record.time_ns + tracefs->offset_ns);
		deliver(tracefs, &record);
	}
	/* The horizon lies in a stretch that was lost, and no job may run on through that. */
	if (tracefs_pages_loss_pending(tracefs->pages))
		observer_gap(tracefs->observer, tracefs->now_ns);
	tracefs->now_ns = later_of(tracefs->now_ns, horizon_ns);
	return count;
}

static int tracefs_run(struct feed *feed, u64 until_ns, int wake_fd)
{
	struct tracefs_feed *tracefs = (struct tracefs_feed *)feed;
	bool woken = false;

	while (!tracefs->stopped) {
		u64 count = drain(tracefs, until_ns);

		mind_reload(tracefs);
		if (tracefs->now_ns >= until_ns)
			return PROGRESS_REACHED;
		if (woken)
			return PROGRESS_WOKEN;
		woken = tracefs_buffer_pause(until_ns - tracefs->now_ns, count, wake_fd);
	}
	return PROGRESS_ENDED;
}

static u64 tracefs_now_ns(struct feed *feed)
{
	return ((struct tracefs_feed *)feed)->now_ns;
}

static void tracefs_rescan(struct feed *feed)
{
	take_up_drivers((struct tracefs_feed *)feed);
}

static void tracefs_stop(struct feed *feed)
{
	struct tracefs_feed *tracefs = (struct tracefs_feed *)feed;

	if (!tracefs->stopped)
		drain(tracefs, FOREVER_NS);
	tracefs->stopped = true;
}

static void tracefs_close(struct feed *feed)
{
	struct tracefs_feed *tracefs = (struct tracefs_feed *)feed;

	unsubscribe_all(tracefs);
	tracefs_reload_free(&tracefs->reload);
	tracefs_pages_close(tracefs->pages);
	tracefs_buffer_close(tracefs->buffer);
	free(tracefs);
}

static int start(struct tracefs_feed *tracefs)
{
	struct observer *observer = tracefs->observer;
	const struct kernel *kernel = observer_kernel(observer);
	int error = tracefs_buffer_open(kernel, observer_options(observer)->global_trace_buffer,
					observer_obstacle(observer), &tracefs->buffer);

	if (error)
		return error;
	error = tracefs_pages_open(tracefs->buffer, &tracefs->pages);
	if (error)
		return tracefs_buffer_explain(kernel, error, observer_obstacle(observer));
	snprintf(tracefs->events_folder, sizeof(tracefs->events_folder), "%s/events",
		 kernel->tracefs);
	error = observer_start(observer, tracefs->feed.name, NULL) ?: take_up_drivers(tracefs);
	tracefs_names_start(&tracefs->names, tracefs->buffer, tracefs->events_folder);
	tracefs->now_ns = read_clock_ns(tracefs);
	return error ?: tracefs_buffer_start(tracefs->buffer);
}

int tracefs_feed_open(struct observer *observer, struct feed **feed)
{
	static const struct feed_ops ops = {
		.run = tracefs_run,
		.now_ns = tracefs_now_ns,
		.rescan = tracefs_rescan,
		.stop = tracefs_stop,
		.close = tracefs_close,
	};
	struct tracefs_feed *tracefs = calloc(1, sizeof(*tracefs));
	int error;

	if (!tracefs)
		return -ENOMEM;
	tracefs->feed = (struct feed){ .ops = &ops, .name = "tracefs" };
	tracefs->observer = observer;
	error = start(tracefs);
	if (error)
		tracefs_close(&tracefs->feed);
	else
		*feed = &tracefs->feed;
	return error;
}
