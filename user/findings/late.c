// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Sorts late frames under the findings that answer for them. */
#include <string.h>

#include "findings/inquiry.h"

/* One in so many frames: at 60 fps a hitch every 8 s, and one every 80 s. */
#define HIGH_ONE_IN 500
#define MEDIUM_ONE_IN 5000
/* Fewer may be an accident. */
#define FEWEST_FOR_HIGH 3

static bool same(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

static enum finding_code code_of(const char *cause, const char *reason)
{
	static const struct {
		const char *cause, *reason; /* NULL for any */
		enum finding_code code;
	} causes[] = {
		{ "gpu", "other-process", FINDING_BLOCKED },
		{ "gpu", "own-work", FINDING_GPU_SPIKES },
		{ "gpu", "clock", FINDING_GOVERNOR },
		{ "gpu", "throttled", FINDING_THROTTLED },
		{ "gpu", "power-up", FINDING_POWER_UPS },
		{ "gpu", "page-fault", FINDING_HEAP },
		{ "gpu", "reset", FINDING_RESETS },
		{ "cpu", "running", FINDING_CPU_SPIKES },
		{ "cpu", "runnable", FINDING_WAITS_FOR_CPU },
		{ "cpu", NULL, FINDING_APP_STALLS },
		{ "app", NULL, FINDING_APP_STALLS },
		{ "compositor", NULL, FINDING_COMPOSITOR_LATE },
		{ "no-commit", NULL, FINDING_COMPOSITOR_LATE },
		{ "display", NULL, FINDING_DISPLAY_LATE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (same(causes[i].cause, cause) &&
		    (!causes[i].reason || same(causes[i].reason, reason)))
			return causes[i].code;
	return FINDING_UNEXPLAINED;
}

static bool is_record_of(const struct late_frame *frame, const struct series *series)
{
	const char *pid = series_label(series, "pid"), *comm = series_label(series, "comm");

	if (!same(frame->cause, series_label(series, "cause")) ||
	    !same(frame->reason, series_label(series, "reason")) ||
	    !same(frame->blocker, series_label(series, "blocker")))
		return false;
	if (series->metric->id == METRIC_LATE_FRAMES)
		return frame->kind == LATE_FLIP &&
		       same(frame->crtc, series_label(series, "crtc")) &&
		       same(frame->card, series_label(series, "card"));
	return frame->kind == LATE_APP_FRAME &&
	       (pid ? same(frame->process.pid, pid) : !comm || same(frame->process.comm, comm));
}

/* The records kept are the worst, so a frame with none counts as the least of them. */
static void add_records(struct blame *blame, const struct stream *stream,
			const struct snapshot *snapshot, const struct series *series)
{
	double least_ns = NAN;
	u64 left = series->value;

	late_list_for_each(frame, &snapshot->late_frames) {
		if (!left || !is_record_of(frame, series))
			continue;
		left--;
		least_ns = fmin(least_ns, (double)frame->late_ns);
		blame->lost_ns += (double)frame->late_ns;
		if (frame->late_ns > blame->worst_ns) {
			blame->worst_ns = frame->late_ns;
			blame->hertz = frame->hertz;
		}
	}
	blame->lost_ns += (double)left * (isnan(least_ns) ? stream->goal_ns : least_ns);
}

static struct blame *find_blame(struct stream *stream, const struct blame *like)
{
	stream_for_blames(blame, stream)
		if (blame->code == like->code && same(blame->blocker, like->blocker) &&
		    same(blame->state, like->state) && blame->held == like->held)
			return blame;
	return NULL;
}

/* When all are taken, the least gives way to a greater one. */
static struct blame *make_room(struct stream *stream, u64 count)
{
	struct blame *least = stream->blames;

	if (stream->blame_count < STREAM_BLAMES)
		return &stream->blames[stream->blame_count++];
	stream_for_blames(blame, stream)
		least = blame->count < least->count ? blame : least;
	return least->count < count ? least : NULL;
}

static void add_series(const struct inquiry *inquiry, const struct series *series)
{
	const char *cause = series_label(series, "cause"), *reason = series_label(series, "reason");
	struct blame like = { code_of(cause, reason), series_label(series, "blocker"),
			      late_word_find("state", reason ?: "") ? reason : NULL };
	struct stream *stream = stream_of(inquiry, series);
	struct blame *blame;

	if (!stream || !series->value)
		return;
	if (like.code == FINDING_UNEXPLAINED && late_word_find("reason", reason ?: ""))
		like.held = late_word_find("reason", reason)->phrase;
	else if (like.code == FINDING_UNEXPLAINED && same(cause, "gpu"))
		like.held = "a wait for the GPU";
	if (like.code == FINDING_GOVERNOR && inquiry->throttled_share >= THROTTLED_MUCH)
		like.code = FINDING_THROTTLED;
	stream->late += series->value;
	blame = find_blame(stream, &like);
	if (!blame && (blame = make_room(stream, series->value)))
		*blame = like;
	if (!blame)
		return;
	blame->count += series->value;
	/* A compositor that commits nothing may have been given nothing. */
	blame->estimate |= series->estimate || same(cause, "no-commit");
	add_records(blame, stream, inquiry->snapshot, series);
}

static bool is_vague(const struct blame *blame)
{
	return blame->code == FINDING_UNEXPLAINED ||
	       (!blame->state &&
		(blame->code == FINDING_APP_STALLS || blame->code == FINDING_COMPOSITOR_LATE));
}

/* Takes up to `*count` frames from a blame. */
static void strike(struct blame *blame, u64 *count)
{
	u64 struck = earlier_of(blame->count, *count);

	if (struck)
		blame->lost_ns *= 1 - (double)struck / (double)blame->count;
	blame->count -= struck;
	*count -= struck;
}

/* One stutter is often both a late frame of an app and a late flip. The one that says more stays. */
static void strike_echoes(struct stream *display, struct stream *app)
{
	u64 unmatched = app->late, explained = 0;

	stream_for_blames(blame, display) {
		struct blame *twin = find_blame(app, blame);

		if (!twin)
			continue;
		unmatched -= earlier_of(unmatched, twin->count);
		twin->estimate &= blame->estimate;
		if (blame->count > twin->count && display->actor == app->actor) {
			twin->count = blame->count;
			twin->lost_ns = blame->lost_ns;
		}
		blame->count = 0;
	}
	stream_for_blames(blame, display) {
		if (is_vague(blame))
			strike(blame, &unmatched);
		else if (display->actor == app->actor)
			explained += blame->count;
	}
	stream_for_blames(blame, app)
		if (is_vague(blame) || (blame->code == FINDING_APP_STALLS &&
					!same(blame->state, "io") && !same(blame->state, "sleep")))
			strike(blame, &explained);
}

void blames_gather(struct inquiry *inquiry)
{
	inquiry->throttled_share = inquiry_throttled_share(inquiry);
	snapshot_for_each(series, inquiry->snapshot)
		if (series->metric->id == METRIC_LATE_FRAMES ||
		    series->metric->id == METRIC_APP_LATE_FRAMES)
			add_series(inquiry, series);
	inquiry_for_streams(display, inquiry)
		for (size_t i = 0; display->display && i < inquiry->stream_count; i++)
			if (!inquiry->streams[i].display)
				strike_echoes(display, &inquiry->streams[i]);
}

static enum severity severity_of(const struct stream *stream, const struct blame *blame)
{
	if (blame->count >= FEWEST_FOR_HIGH && blame->count > (stream->frames - 1) / HIGH_ONE_IN)
		return SEVERITY_HIGH;
	if (blame->lost_ns < stream->goal_ns / 4)
		return SEVERITY_LOW;
	return blame->count > (stream->frames - 1) / MEDIUM_ONE_IN ? SEVERITY_MEDIUM : SEVERITY_LOW;
}

void finding_add_blame(struct finding *finding, const struct stream *stream,
		       const struct blame *blame)
{
	finding_label(finding, "blocker", blame->blocker);
	finding_figure(finding, "late_frames_total", (double)blame->count);
	finding_figure(finding, "frames_total", (double)stream->frames);
	finding_time(finding, "worst_late_seconds", (double)blame->worst_ns);
	finding_weigh(finding, severity_of(stream, blame), blame->lost_ns);
	finding->estimate |= blame->estimate;
}

const struct blame *stream_blame(struct stream *stream, enum finding_code code)
{
	const struct blame *most = NULL;

	stream_for_blames(blame, stream)
		if (blame->code == code && blame->count > (most ? most->count : 0))
			most = blame;
	return most;
}

void finding_add_state(struct finding *finding, const char *state)
{
	const struct late_word *word = late_word_find("state", state ?: "");

	finding_label(finding, "state", word ? state : NULL);
	finding_say(finding, "doing", word ? word->phrase : NULL);
	if (!word || same(state, "blocked"))
		finding_say(finding, "more", "--cpu-detail tells what the thread waits for.");
}

static void describe_blocker(struct finding *finding, const struct inquiry *inquiry,
			     const char *name)
{
	const struct actor *blocker = actor_named(inquiry, name);

	if (!name || same(name, "other") || same(name, "unknown"))
		finding_say(finding, "blocker", "another process");
	if (blocker && blocker->busy_ns)
		finding_figure(
			finding, "blocker_busy_share",
			derived_share(blocker->busy_ns, snapshot_observed_ns(inquiry->snapshot,
									     METRIC_PROCESS_BUSY)));
	if (blocker && blocker->longest_runs)
		finding_time(finding, "blocker_run_seconds",
			     (double)blocker->longest_runs->histogram.max_ns);
}

/* Frames that are late because every frame is too heavy belong to the limit that says so. */
static bool is_steady(const struct stream *stream, enum finding_code code)
{
	enum finding_code limit = stream->limit;

	if (!stream_is_slow(stream) || limit <= FINDING_LIMIT_ITSELF)
		return false;
	if (code == FINDING_CPU_SPIKES)
		return limit <= FINDING_WAITS_FOR_CPU || limit == FINDING_TAKING_TURNS;
	return code == FINDING_UNEXPLAINED ||
	       (code == FINDING_GPU_SPIKES && limit > FINDING_WAITS_FOR_CPU);
}

void test_late_frames(struct inquiry *inquiry, enum finding_code code)
{
	struct finding finding;

	inquiry_for_streams(stream, inquiry) {
		const struct stream *judged =
			stream->actor && stream->actor->stream ? stream->actor->stream : stream;

		stream_for_blames(blame, stream) {
			if (blame->code != code || !blame->count || is_steady(judged, code) ||
			    !finding_about_stream(&finding, code, stream))
				continue;
			finding_add_blame(&finding, stream, blame);
			if (code == FINDING_BLOCKED)
				describe_blocker(&finding, inquiry, blame->blocker);
			if (code == FINDING_GPU_SPIKES && !stream->gpu_is_estimate)
				finding_time(&finding, "gpu_seconds", stream->gpu_ns);
			finding_say(&finding, "held", blame->held);
			if (code == FINDING_APP_STALLS || code == FINDING_COMPOSITOR_LATE)
				finding_add_state(&finding, blame->state);
			inquiry_report(inquiry, &finding);
		}
	}
}
