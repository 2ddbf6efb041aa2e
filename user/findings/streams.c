// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Finds the frames that a user watches, who draws them, and what the usual one costs. */
#include <errno.h>
#include <stdlib.h>

#include "findings/inquiry.h"
#include "snapshots/figure.h"

/* As many as the model follows. */
#define MOST_DISPLAYS 16

static bool is_on_display(const struct series *series, const struct series *display)
{
	return series_agree(series, display, "card") && series_agree(series, display, "crtc");
}

struct stream *stream_of(const struct inquiry *inquiry, const struct series *series)
{
	const struct actor *actor = actor_of(inquiry, series);

	if (series->metric->place != PLACE_DISPLAY)
		return actor ? actor->stream : NULL;
	inquiry_for_streams(stream, inquiry)
		if (stream->display && is_on_display(series, stream->display))
			return stream;
	return NULL;
}

struct stream *stream_foremost(const struct inquiry *inquiry)
{
	struct stream *most = NULL;

	inquiry_for_streams(stream, inquiry)
		if (!stream->is_echo && (!stream->actor || stream->actor->wanted) &&
		    (!most || stream->frames > most->frames))
			most = stream;
	return most;
}

double stream_per_frame(const struct inquiry *inquiry, const struct stream *stream,
			enum metric_id metric, u64 amount)
{
	const struct snapshot *snapshot = inquiry->snapshot;

	return derived_per_frame(
		amount, snapshot_observed_ns(snapshot, metric), stream->frames,
		snapshot_observed_ns(snapshot, stream->display ? METRIC_FLIPS : METRIC_APP_FRAMES));
}

bool stream_is_slow(const struct stream *stream)
{
	return stream->interval_ns > stream->goal_ns * SAME_WITHIN;
}

static const struct series *of_display(const struct inquiry *inquiry, enum metric_id metric,
				       const struct series *display)
{
	struct labels labels = display ? series_labels(display) : (struct labels){ 0 };

	return snapshot_find(inquiry->snapshot, metric, &labels);
}

/*
 * The process that commits most, unless it shows the frames of others or is not known. Then it is
 * the one that does most of the work of those with about a job for each flip.
 */
static struct actor *drawer_of(const struct inquiry *inquiry, struct stream *stream)
{
	struct actor *committer = NULL, *busiest = NULL;
	u64 commits = 0, all_ns = 0;

	snapshot_for_metric(series, inquiry->snapshot, METRIC_FRAME_LATENCY) {
		if (series->histogram.count > commits && is_on_display(series, stream->display)) {
			commits = series->histogram.count;
			committer = actor_of(inquiry, series);
		}
	}
	if (committer && !actor_is_compositor(inquiry, committer))
		return committer;
	inquiry_for_actors(actor, inquiry) {
		if (later_of(actor->jobs, actor->frames) < stream->frames - stream->frames / 4 ||
		    actor_is_compositor(inquiry, actor))
			continue;
		all_ns += actor->busy_ns;
		busiest = !busiest || actor->busy_ns > busiest->busy_ns ? actor : busiest;
	}
	stream->gpu_is_estimate = true;
	return busiest && busiest->busy_ns >= all_ns - all_ns / 4 ? busiest : NULL;
}

/* The busy time of its user stands in for its own, and last the time until its fences. */
static void find_gpu_time(const struct inquiry *inquiry, struct stream *stream)
{
	const struct actor *actor = stream->actor;
	const char *uid = actor_label(actor, "uid");
	u64 uid_ns = 0;

	stream->gpu_is_estimate |= !actor->busy_ns || actor->estimate;
	if (actor->busy_ns) {
		stream->gpu_ns =
			stream_per_frame(inquiry, stream, METRIC_PROCESS_BUSY, actor->busy_ns);
		return;
	}
	if (uid)
		uid_ns = snapshot_total(inquiry->snapshot, METRIC_UID_BUSY,
					&(struct label){ "uid", uid }, 1);
	if (uid_ns)
		stream->gpu_ns = stream_per_frame(inquiry, stream, METRIC_UID_BUSY, uid_ns);
	else if (actor->fence_time && actor->fence_time->histogram.count)
		stream->gpu_ns = (double)histogram_quantile_ns(&actor->fence_time->histogram, 0.5);
}

static double target_ns(const struct snapshot *snapshot)
{
	double fps = json_number_value(json_object_get(snapshot->context, "target_fps"));

	if (fps > 0)
		return NS_PER_S / fps;
	late_list_for_each(frame, &snapshot->late_frames)
		if (frame->target_ns)
			return (double)frame->target_ns;
	return NAN;
}

static void measure(const struct inquiry *inquiry, struct stream *stream,
		    const struct histogram *intervals, const struct series *display)
{
	const struct series *period = of_display(inquiry, METRIC_REFRESH_PERIOD, display);

	stream->interval_ns = stream->fps = NAN;
	stream->gpu_ns = stream->running_ns = stream->runnable_ns = NAN;
	stream->period_ns = period && period->value ? (double)period->value : NAN;
	stream->goal_ns = fmax(target_ns(inquiry->snapshot), stream->period_ns);
	if (isnan(stream->goal_ns))
		stream->goal_ns = USUAL_PERIOD_NS;
	if (intervals && intervals->count >= FEWEST_FRAMES && intervals->sum_ns) {
		stream->intervals = intervals;
		stream->interval_ns = figure_quantile_ns(intervals, 0.5);
		stream->fps = derived_fps(intervals, stream->frames);
		/* A limit is that of the usual frame, whatever pauses there were. */
		if (stream->fps * stream->interval_ns < NS_PER_S / SAME_WITHIN)
			stream->fps = NS_PER_S / stream->interval_ns;
	}
	if (!stream->actor)
		return;
	find_gpu_time(inquiry, stream);
	stream->running_ns = derived_mean_ns(&stream->actor->cpu[CPU_RUNNING]);
	stream->runnable_ns = derived_mean_ns(&stream->actor->cpu[CPU_RUNNABLE]);
}

static void add_display(struct inquiry *inquiry, const struct series *flips)
{
	const struct series *intervals = of_display(inquiry, METRIC_FLIP_INTERVAL, flips);
	struct stream *stream = &inquiry->streams[inquiry->stream_count++];

	*stream = (struct stream){ .display = flips, .frames = flips->value };
	stream->actor = drawer_of(inquiry, stream);
	stream->is_echo = inquiry->app_frames > flips->value / 2;
	measure(inquiry, stream, intervals ? &intervals->histogram : NULL, flips);
}

int streams_gather(struct inquiry *inquiry)
{
	size_t count = 0;

	inquiry->main_display = snapshot_main_display(inquiry->snapshot);
	snapshot_for_each(series, inquiry->snapshot)
		count += series->value && (series->metric->id == METRIC_FLIPS ||
					   series->metric->id == METRIC_APP_FRAMES);
	inquiry->streams = calloc(count + 1, sizeof(struct stream));
	if (!inquiry->streams)
		return -ENOMEM;
	snapshot_for_metric(flips, inquiry->snapshot, METRIC_FLIPS)
		if (flips->value && inquiry->stream_count < MOST_DISPLAYS)
			add_display(inquiry, flips);
	inquiry_for_actors(actor, inquiry) {
		if (!actor->frames)
			continue;
		actor->stream = &inquiry->streams[inquiry->stream_count++];
		*actor->stream = (struct stream){ actor, .frames = actor->frames };
		measure(inquiry, actor->stream, &actor->intervals, inquiry->main_display);
	}
	return 0;
}
