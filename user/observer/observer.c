// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Drivers come to life, and events reach the model. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "ledger/flight.h"
#include "model/app.h"
#include "observer/state.h"
#include "util/text.h"

const struct observer_options *observer_options(const struct observer *observer)
{
	return &observer->options;
}

struct kernel *observer_kernel(struct observer *observer)
{
	return observer->live ? &observer->kernel : NULL;
}

struct source *observer_obstacle(struct observer *observer)
{
	return &observer->obstacle;
}

struct driver_run *observer_driver(struct observer *observer, unsigned int number)
{
	return number < observer->driver_count ? &observer->drivers[number].run : NULL;
}

static struct hosted_driver *hosted(struct driver_run *run)
{
	return (struct hosted_driver *)run;
}

void observer_send_span(void *context, const struct span *span)
{
	struct observer *observer = context;
	struct span rebased = *span;

	if (observer->options.on_span && span_history_rebase(observer->ledger, &rebased))
		observer->options.on_span(observer->options.span_context, observer->ledger,
					  &rebased);
}

void observer_tell_recorder(struct observer *observer)
{
	if (observer->options.on_flight && observer->start_ns)
		observer->options.on_flight(observer->options.span_context, observer->ledger,
					    observer->now_ns - observer->start_ns);
}

void observer_record(struct observer *observer, const void *record, size_t size)
{
	u64 key;

	if (size < sizeof(key))
		return;
	if (observer->tables->in_kernel && observer->feed)
		observer->now_ns = observer->feed->ops->now_ns(observer->feed);
	memcpy(&key, record, sizeof(key));
	if (KEY_METRIC(key)) {
		if (size >= sizeof(struct span) && KEY_METRIC(key) < METRIC_COUNT)
			observer_send_span(observer, record);
		return;
	}
	if (key == DRIVER_RECORD(LATE_PRESENT_TAG) && size >= sizeof(struct late_present))
		late_frames_add_present(observer->late_frames, record);
	for (unsigned int i = 0; i < observer->driver_count; i++) {
		struct driver_run *run = &observer->drivers[i].run;

		if (run->state && run->driver->on_record &&
		    key == DRIVER_RECORD(run->driver->record_tag))
			run->driver->on_record(run, record, size);
	}
	observer_tell_recorder(observer);
}

static void emit(void *observer, const void *record, size_t size)
{
	observer_record(observer, record, size);
}

static int host_driver(struct observer *observer, const struct driver *driver)
{
	struct hosted_driver *host = &observer->drivers[observer->driver_count++];

	*host = (struct hosted_driver){ .model = observer->model,
					.sources = calloc(driver->source_count,
							  sizeof(struct source)) };
	if (!host->sources)
		return -ENOMEM;
	host->run = (struct driver_run){ driver,
					 &host->model,
					 .sources = host->sources,
					 .ledger = observer->ledger,
					 .late_frames = observer->late_frames,
					 .kernel = observer_kernel(observer),
					 .context = observer->context,
					 .feed = observer->feed_name };
	for (size_t i = 0; i < driver->source_count && i < MAX_DRIVER_SOURCES; i++) {
		text_copy(host->sources[i].name, sizeof(host->sources[i].name),
			  driver->sources[i].name);
		host->sources[i].absent = true;
		host->sources[i].auxiliary = driver->sources[i].auxiliary;
	}
	return 0;
}

int observer_start(struct observer *observer, const char *feed_name, struct tables *tables)
{
	struct ledger_options options = { &observer->names, observer->options.keep_exited };

	observer->feed_name = feed_name;
	observer->tables = tables ? tables : tables_create_local();
	if (!observer->tables)
		return -ENOMEM;
	observer->model =
		(struct model){ observer->tables, NULL, &observer->now_ns, emit, observer };
	observer->ledger = ledger_create(&observer->model, &options, observer->now_ns);
	if (!observer->ledger)
		return -ENOMEM;
	observer->late_frames =
		late_frames_create(observer->ledger, &observer->model, observer->options.target_ns);
	if (!observer->late_frames)
		return -ENOMEM;
	apps_of(&observer->model)->wants_threads = observer->options.cpu_detail;
	if (observer->options.on_span)
		span_history_stream(observer->ledger);
	if (observer->options.on_flight && flight_arm(observer->ledger))
		return -ENOMEM;
	for (size_t i = 0; i < driver_count; i++)
		if (host_driver(observer, drivers[i]))
			return -ENOMEM;
	return 0;
}

void observer_close_drivers(struct observer *observer)
{
	for (unsigned int i = 0; i < observer->driver_count; i++) {
		struct hosted_driver *host = &observer->drivers[i];

		if (host->run.state && host->run.driver->close)
			host->run.driver->close(&host->run);
		if (host->owns_state)
			free(host->run.state);
		free(host->run.private);
		free(host->sources);
		model_drop_pending(&host->model);
	}
	observer->driver_count = 0;
}

void observer_unstart(struct observer *observer)
{
	observer_close_drivers(observer);
	free(observer->late_frames);
	observer->late_frames = NULL;
	ledger_destroy(observer->ledger);
	observer->ledger = NULL;
	if (observer->tables)
		observer->tables->ops->destroy(observer->tables);
	observer->tables = NULL;
}

bool observer_driver_appeared(struct observer *observer, struct driver_run *run)
{
	const struct driver *driver = run->driver;

	if (hosted(run)->appeared ||
	    (observer->now_ns < observer->next_search_ns && !driver->waits_for_gpu) ||
	    !driver_is_present(driver, &observer->kernel))
		return false;
	hosted(run)->appeared = true;
	for (size_t i = 0; i < driver->source_count; i++)
		run->sources[i].absent = false;
	return true;
}

int observer_setup(struct observer *observer, struct driver_run *run, void *state)
{
	const struct driver *driver = run->driver;

	hosted(run)->owns_state = !state;
	run->private = calloc(1, driver->private_size + 1);
	if (!run->private)
		return -ENOMEM;
	run->state = state ? state :
			     calloc(1, driver->state_size +
					       MAX_DRIVER_SOURCES * sizeof(struct source_health));
	if (!run->state)
		return -ENOMEM;
	if (driver->setup)
		driver->setup(run);
	return 0;
}

void observer_source_attached(struct observer *observer, struct driver_run *run,
			      unsigned int source)
{
	struct source *attached = &run->sources[source];

	if (attached->state != SOURCE_MISSING)
		return;
	attached->state = SOURCE_SILENT;
	attached->absent = false;
	text_copy(attached->feed, sizeof(attached->feed), observer->feed_name);
	/* A trace was watching all along, whenever the first event comes. */
	hosted(run)->attached_ns[source] = observer->live && observer->feed ? observer->now_ns : 0;
}

void observer_source_lacks_event(struct driver_run *run, const struct event_def *def)
{
	const char *option = run->driver->sources[def->source].option;
	struct source *source = &run->sources[def->source];
	char remedy[SOURCE_TEXT_SIZE] = "";

	if (option)
		snprintf(remedy, sizeof(remedy), "build the driver or the kernel with %s", option);
	source_explain(source, "compiled-out", remedy, "this kernel has no tracepoint %s/%s",
		       def->system, def->name);
}

void observer_tick(struct observer *observer)
{
	u64 heard_ns = (observer->feed ? observer->feed->heard_ns : 0) ?: observer->now_ns;

	late_frames_settle(observer->late_frames, observer->now_ns);
	observer->next_tick_ns =
		observer->now_ns + ledger_tick(observer->ledger, observer->now_ns, heard_ns);
	observer_tell_recorder(observer);
}

void observer_trace_nothing(struct observer *observer)
{
	observer->kernel.traces_nothing = observer->kernel.initial_pid_namespace = true;
	observer->names.use_proc = true;
}

void observer_event(struct observer *observer, struct driver_run *run, const struct event_def *def,
		    const struct event *event, u64 now_ns)
{
	observer->now_ns = now_ns;
	if (unlikely(now_ns >= observer->next_tick_ns))
		observer_tick(observer);
	if (unlikely(def->takes_pid))
		ledger_pid_taken(observer->ledger, (u32)event->value[0], now_ns);
	def->handle(run->model, run->state, event);
}

void observer_task(struct observer *observer, u32 tid, u32 tgid, const char *comm, size_t length)
{
	task_names_see(&observer->names, tid, tgid, comm, length);
}

u32 observer_tgid(struct observer *observer, u32 tid)
{
	return task_names_tgid(&observer->names, tid);
}

void observer_describe(struct observer *observer, u32 pid, const char *app, u32 uid)
{
	task_names_describe(&observer->names, pid, app, uid);
}

void observer_name_user(struct observer *observer, u32 uid, const char *package)
{
	task_names_name_user(&observer->names, uid, package);
}

void observer_gap(struct observer *observer, u64 now_ns)
{
	observer->now_ns = now_ns;
	apps_forget(&observer->model);
	for (unsigned int i = 0; i < observer->driver_count; i++) {
		struct driver_run *run = &observer->drivers[i].run;

		if (run->state && run->driver->forget)
			run->driver->forget(run, now_ns);
		if (!run->driver->keeps_pending)
			model_drop_pending(run->model);
	}
}

bool observer_has_figures(const struct observer *observer)
{
	const struct cell *cells = observer->tables->store->cells;

	for (u32 number = 1; number < MAX_CELLS; number++)
		if (cells[number].key && cells[number].value)
			return true;
	return false;
}

bool observer_work_in_flight(const struct observer *observer)
{
	return ledger_work_in_flight(observer->ledger);
}

void observer_count(struct observer *observer, const char *source, const char *anomaly, u64 count)
{
	struct labels labels = { 0 };

	if (!count)
		return;
	labels_set(&labels, "source", source);
	labels_set(&labels, "anomaly", anomaly);
	snapshot_add(ledger_notes(observer->ledger), METRIC_ANOMALIES, &labels, count);
}

void observer_anomaly(struct observer *observer, const char *anomaly, u64 count)
{
	observer_count(observer, observer->feed_name, anomaly, count);
}

void observer_context(struct observer *observer, const char *key, json_t *value)
{
	json_object_set_new(observer->context, key, value);
}
