// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Keeps a feed running, and makes snapshots. */
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "observer/state.h"
#include "util/clock.h"

#define RESCAN_NS (2 * NS_PER_S)
/* For what comes with no uevent, such as a mount of debugfs. */
#define SEARCH_NS (60 * NS_PER_S)
/* While the GPU sleeps, a tick mostly just looks whether it still does. */
#define SLEEPING_TICK_NS (2500 * NS_PER_MS)
#define SLEEPING_TICKS_A_POLL 4

static u64 read_time(struct observer *observer)
{
	observer->now_ns = later_of(observer->now_ns, observer->feed->ops->now_ns(observer->feed));
	return observer->now_ns;
}

u64 observer_elapsed_ns(struct observer *observer)
{
	return read_time(observer) - observer->start_ns;
}

static void survey(struct observer *observer)
{
	json_t *context;

	drivers_survey(&observer->kernel);
	context = kernel_context(&observer->kernel);
	json_object_update(observer->context, context);
	json_decref(context);
}

static void rescan(struct observer *observer)
{
	observer->next_rescan_ns = observer->now_ns + RESCAN_NS;
	/* A driver registers its events and its devices one after another, so look twice. */
	if (kernel_changed(&observer->kernel))
		observer->surveys_left = 2;
	if (observer->surveys_left) {
		observer->surveys_left--;
		observer->next_search_ns = 0;
		survey(observer);
	}
	if (observer->feed->ops->rescan)
		observer->feed->ops->rescan(observer->feed);
	if (observer->tables->in_kernel && observer->now_ns >= observer->next_search_ns)
		observer->next_search_ns = observer->now_ns + SEARCH_NS;
}

static bool needs_ticks(const struct observer *observer)
{
	return observer->surveys_left || observer_polls_often(observer) ||
	       late_frames_wait(observer->late_frames);
}

/* Whether a source of jobs vouches that there was none since the tick before. */
static bool gpu_has_slept(struct observer *observer)
{
	u64 earlier_job_ns = observer->last_job_ns;

	return sources_trace_jobs(observer, &observer->last_job_ns) &&
	       observer->last_job_ns == earlier_job_ns;
}

/* With the model in the kernel and nothing unsettled, only the polls need a tick. */
static void doze(struct observer *observer, u64 length_ns)
{
	observer->dozes = !observer->options.on_span && !observer->options.on_flight &&
			  !needs_ticks(observer) && ledger_doze(observer->ledger, observer->now_ns);
	if (observer->dozes)
		observer->next_tick_ns = observer->now_ns + length_ns;
}

bool observer_is_roused(const struct observer *observer)
{
	return observer->dozes && (!observer->tables->store->dozing || needs_ticks(observer));
}

static void tick(struct observer *observer)
{
	bool in_kernel = observer->tables->in_kernel, slept = in_kernel && gpu_has_slept(observer);

	observer->sleeping_ticks = slept && observer->dozes && !observer_is_roused(observer) ?
					   observer->sleeping_ticks + 1 :
					   0;
	observer->dozes = false;
	observer->tables->store->dozing = false;
	observer_tick(observer);
	if (observer->now_ns >= observer->next_rescan_ns)
		rescan(observer);
	if (observer->sleeping_ticks % SLEEPING_TICKS_A_POLL == 0 || observer->surveys_left)
		observer_poll_due(observer);
	if (in_kernel)
		doze(observer, slept ? SLEEPING_TICK_NS : USUAL_PERIOD_NS);
}

static void upkeep(struct observer *observer)
{
	if (read_time(observer) >= observer->next_tick_ns || observer_is_roused(observer))
		tick(observer);
	else if (observer->now_ns >= observer->next_poll_ns)
		observer_poll_due(observer);
}

int observer_run(struct observer *observer, u64 until_ns, int wake_fd)
{
	struct feed *feed = observer->feed;
	u64 end_ns = until_ns > FOREVER_NS - observer->start_ns ? FOREVER_NS :
								  observer->start_ns + until_ns;
	int progress;

	if (observer->stopped)
		return PROGRESS_ENDED;
	observer->just_taken = false;
	if (!observer->live)
		return feed->ops->run(feed, end_ns, wake_fd);
	/* A snapshot may have taken the record that roused us, or have started a driver's polls. */
	if (observer_is_roused(observer))
		upkeep(observer);
	do {
		progress = feed->ops->run(
			feed, MIN(end_ns, MIN(observer->next_tick_ns, observer->next_poll_ns)),
			wake_fd);
		upkeep(observer);
		if (progress >= 0 && progress != PROGRESS_ENDED &&
		    observer->options.wakes_to_take && ledger_wants_take(observer->ledger))
			progress = PROGRESS_CROWDED;
		/* When upkeep takes longer than a tick, the feed never gets to wait and be woken. */
		if (progress == PROGRESS_REACHED && observer->now_ns < end_ns &&
		    poll(&(struct pollfd){ wake_fd, POLLIN }, 1, 0))
			progress = PROGRESS_WOKEN;
	} while (progress == PROGRESS_REACHED && observer->now_ns < end_ns);
	return progress;
}

static void catch_up(struct observer *observer)
{
	if (observer->feed->ops->account)
		observer->feed->ops->account(observer->feed);
	read_time(observer);
	observer_poll(observer);
	sources_note_anomalies(observer);
	read_time(observer);
}

static int make_snapshot(struct observer *observer, enum since since, struct snapshot *snapshot)
{
	int error;

	snapshot_clear(snapshot);
	/* The live view asks for a total right after an interval. One round of polls serves both. */
	if (since == SINCE_RESET && observer->just_taken && !observer->stopped)
		read_time(observer);
	else
		catch_up(observer);
	observer->just_taken = since == SINCE_TAKEN;
	error = (since == SINCE_TAKEN ? ledger_take : ledger_total)(
		observer->ledger, observer->now_ns, observer->stopped, snapshot);
	if (observer->live)
		snapshot->start_unix_ns = observer->start_unix_ns + snapshot->offset_ns;
	snapshot->context = json_deep_copy(observer->context);
	if (!error)
		error = sources_report(observer, since, snapshot);
	if (since == SINCE_RESET || !observer->options.unsorted)
		snapshot_sort(snapshot);
	return error;
}

int observer_take(struct observer *observer, struct snapshot *interval)
{
	int error = make_snapshot(observer, SINCE_TAKEN, interval);

	sources_restart(observer, SINCE_TAKEN);
	/* The watch's own time stands still in suspend, and the wall clock may be set after boot. */
	if (observer->live && !observer->stopped)
		interval->start_unix_ns = clock_unix_ns() - interval->duration_ns;
	return error;
}

int observer_total(struct observer *observer, struct snapshot *total)
{
	return make_snapshot(observer, SINCE_RESET, total);
}

int observer_reset(struct observer *observer)
{
	catch_up(observer);
	sources_restart(observer, SINCE_TAKEN);
	sources_restart(observer, SINCE_RESET);
	late_frames_reset(observer->late_frames, observer->now_ns);
	return ledger_reset(observer->ledger, observer->now_ns);
}

void observer_use_counters(struct observer *observer, enum counters_use use)
{
	bool switches = !observer->options.counters != !use;

	observer->options.counters = use;
	if (switches && observer->live && !observer->stopped) {
		read_time(observer);
		observer_poll(observer);
	}
}

void observer_stop(struct observer *observer)
{
	if (observer->stopped)
		return;
	observer->stopping = true;
	/* Detaching takes its time, in which they would go on counting. */
	if (observer->options.counters) {
		read_time(observer);
		observer_poll(observer);
	}
	if (observer->feed->ops->stop)
		observer->feed->ops->stop(observer->feed);
	observer->stopped = true;
	read_time(observer);
	observer_poll(observer);
	if (observer->options.on_span)
		span_history_open_spans(observer->ledger, observer->now_ns, observer_send_span,
					observer);
}

void observer_close(struct observer *observer)
{
	if (observer->feed)
		observer->feed->ops->close(observer->feed);
	observer_unstart(observer);
	task_names_free(&observer->names);
	json_decref(observer->context);
	free(observer);
}

int observer_try_feed(struct observer *observer, int (*open)(struct observer *, struct feed **),
		      struct source *obstacle)
{
	struct feed *feed;
	int error;

	observer->obstacle = (struct source){ 0 };
	error = open(observer, &feed);
	*obstacle = observer->obstacle;
	if (!error) {
		observer->feed = feed;
		return 0;
	}
	observer_unstart(observer);
	json_object_del(observer->context, "bpf_map_bytes");
	json_object_del(observer->context, "programs");
	if (!obstacle->why[0])
		source_explain(obstacle, "failed", "", "%s", strerror(-error));
	return error;
}

void observer_use_feed(struct observer *observer, struct feed *feed)
{
	observer->feed = feed;
}

struct observer *observer_create(const struct observer_options *options, bool live)
{
	struct observer *observer = calloc(1, sizeof(*observer));

	if (!observer)
		return NULL;
	observer->options = *options;
	observer->live = live;
	observer->context = json_pack("{ss}", "version", GPU_TOP_VERSION);
	if (options->target_ns)
		json_object_set_new(observer->context, "target_fps",
				    json_real(round(1e12 / (double)options->target_ns) / 1000));
	observer->now_ns = live ? clock_monotonic_ns() : 1;
	if (live)
		survey(observer);
	task_names_init(&observer->names, observer->kernel.initial_pid_namespace,
			options->with_cgroup);
	return observer;
}

int observer_begin(struct observer *observer)
{
	observer->now_ns = observer->start_ns = observer->feed->ops->now_ns(observer->feed);
	observer->start_unix_ns = clock_unix_ns();
	observer->next_rescan_ns = observer->start_ns + RESCAN_NS;
	ledger_begin(observer->ledger, observer->start_ns);
	/* What the programs saw while the rest were being attached is before the start. */
	if (observer->live)
		observer_reset(observer);
	else
		observer_poll(observer);
	/* A polled source has shown only now whether it works. */
	if (observer->live && !observer->options.wait_for_driver && !sources_any_attached(observer))
		return sources_explain_nothing(observer);
	observer_tick(observer);
	return 0;
}
