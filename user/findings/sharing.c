// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Other processes that are in an app's way without making single frames late. */

#include "findings/inquiry.h"

#define LONG_WAIT_NS (4.0 * NS_PER_MS)
#define REDRAW_NS (0.5 * NS_PER_MS)

static double p99_ns(const struct series *series)
{
	return series ? (double)histogram_quantile_ns(&series->histogram, 0.99) : NAN;
}

static bool is_same_engine(const struct series *a, const struct series *b)
{
	return series_agree(a, b, "engine") && series_agree(a, b, "gpu");
}

/* Of those whose jobs on that engine are long enough, and many enough, to explain the waits. */
static const struct actor *busiest_rival(const struct inquiry *inquiry, const struct actor *actor)
{
	const struct series *waits = actor->longest_waits;
	const struct actor *most = NULL;

	inquiry_for_actors(rival, inquiry) {
		const struct series *runs = rival->longest_runs;

		if (rival != actor && runs && (!most || rival->busy_ns > most->busy_ns) &&
		    runs->histogram.sum_ns >= waits->histogram.sum_ns / 2 &&
		    is_same_engine(runs, waits) && p99_ns(runs) >= p99_ns(waits) / 2 &&
		    p99_ns(runs) > p99_ns(actor->longest_runs))
			most = rival;
	}
	return most;
}

static struct stream *stream_drawn_by(const struct inquiry *inquiry, const struct actor *actor)
{
	for (size_t i = 0;
	     !actor->stream && i < inquiry->stream_count && inquiry->streams[i].display; i++)
		if (inquiry->streams[i].actor == actor)
			return &inquiry->streams[i];
	return actor->stream;
}

/* A wait includes the process's own earlier jobs, so it must be well over their length. */
static bool waits_long(const struct actor *actor)
{
	double wait_ns = p99_ns(actor->longest_waits);

	return actor->wanted && wait_ns >= LONG_WAIT_NS &&
	       wait_ns >= 1.5 * p99_ns(actor->longest_runs) &&
	       actor->longest_waits->histogram.count >= FEWEST_FRAMES;
}

void test_queues(struct inquiry *inquiry, enum finding_code code)
{
	size_t tried = 0;

	inquiry_for_actors(actor, inquiry) {
		struct stream *stream = stream_drawn_by(inquiry, actor);
		const struct actor *rival;
		struct finding finding;

		/* Where there are frames, a wait matters only if it slows them. */
		if (!waits_long(actor) || (inquiry->stream_count && !stream) ||
		    (stream &&
		     (!stream_is_slow(stream) || stream_blame(stream, FINDING_BLOCKED))) ||
		    ++tried > FINDINGS_KEPT)
			continue;
		rival = busiest_rival(inquiry, actor);
		if (!rival)
			continue;
		finding_about_actor(&finding, code, actor);
		finding.estimate = true;
		finding_label(&finding, "blocker", actor_name(rival));
		finding_time(&finding, "wait_seconds", p99_ns(actor->longest_waits));
		finding_time(&finding, "blocker_run_seconds", p99_ns(rival->longest_runs));
		finding_weigh(&finding, SEVERITY_MEDIUM,
			      (double)actor->longest_waits->histogram.sum_ns);
		if (stream)
			finding_add_slowness(&finding, stream);
		inquiry_report(inquiry, &finding);
	}
}

/* With several apps on the screen, a compositor has to draw. */
static bool draws_alone(const struct inquiry *inquiry, const struct stream *display)
{
	inquiry_for_actors(actor, inquiry)
		if (actor != display->actor && actor->frames > display->frames / 4 &&
		    !actor_is_compositor(inquiry, actor))
			return false;
	return display->actor;
}

void test_compositor(struct inquiry *inquiry, enum finding_code code)
{
	const struct series *flips = inquiry->main_display;
	const struct stream *display = flips ? stream_of(inquiry, flips) : NULL;
	struct finding finding;

	if (!display || !display->intervals || !draws_alone(inquiry, display))
		return;
	inquiry_for_actors(actor, inquiry) {
		double cost_ns =
			stream_per_frame(inquiry, display, METRIC_PROCESS_BUSY, actor->busy_ns);

		if (!(cost_ns >= REDRAW_NS) || !actor_is_compositor(inquiry, actor) ||
		    !(finding_about_stream(&finding, code, display) || actor->wanted))
			continue;
		/* Without the app's own frames, that it is on the screen is a guess. */
		finding.estimate =
			actor->estimate || display->actor->estimate || !display->actor->frames;
		finding_label(&finding, "compositor", actor_name(actor));
		finding_time(&finding, "compositor_gpu_seconds", cost_ns);
		finding_time(&finding, "gpu_seconds", display->gpu_ns);
		finding_weigh(&finding,
			      cost_ns >= display->goal_ns / 10 ? SEVERITY_MEDIUM : SEVERITY_LOW,
			      (double)actor->busy_ns);
		inquiry_report(inquiry, &finding);
	}
}
