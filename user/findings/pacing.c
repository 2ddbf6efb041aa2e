// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Pauses and uneven frames. */
#include <string.h>

#include "findings/inquiry.h"

#define PAUSE_NS (500 * NS_PER_MS)
#define UNEVEN_RATIO 1.75

/* A thread that waits for an event is idle, and one that sleeps or is just blocked may be. */
static enum severity severity_of_pause(const char *state)
{
	if (!strcmp(state, "poll"))
		return SEVERITY_LOW;
	return !strcmp(state, "blocked") || !strcmp(state, "sleep") || !strcmp(state, "unknown") ?
		       SEVERITY_MEDIUM :
		       SEVERITY_HIGH;
}

static void report_pauses(struct inquiry *inquiry, const struct actor *actor, const char *state,
			  u64 count)
{
	u64 longest_ns = 0, extra_ns = 0;
	struct finding finding;

	if (!finding_about_actor(&finding, FINDING_PAUSES, actor))
		return;
	late_list_for_each(frame, &inquiry->snapshot->late_frames) {
		if (frame->kind != LATE_PAUSE || strcmp(frame->state, state) != 0 ||
		    strcmp(frame->process.comm, actor_label(actor, "comm") ?: "") != 0)
			continue;
		longest_ns = later_of(longest_ns, frame->interval_ns);
		extra_ns += excess_of(frame->interval_ns, PAUSE_NS);
	}
	finding_add_state(&finding, state);
	finding_figure(&finding, "pauses_total", (double)count);
	finding_time(&finding, "longest_seconds", (double)longest_ns);
	finding_weigh(&finding, severity_of_pause(state),
		      (double)count * PAUSE_NS + (double)extra_ns);
	inquiry_report(inquiry, &finding);
}

/* Flips alone cannot tell a pause from an idle screen, unless nearly all the others were steady. */
static void report_gaps(struct inquiry *inquiry, const struct stream *stream)
{
	const struct histogram *intervals = stream->intervals;
	struct finding finding;
	u64 count = 0;

	for (int index = histogram_index_of(PAUSE_NS) + 1; index <= BUCKET_LAST; index++)
		count += histogram_bucket(intervals, index);
	if (!count || histogram_quantile_ns(intervals, 0.98) > IDLING_NS ||
	    !finding_about_stream(&finding, FINDING_PAUSES, stream))
		return;
	finding.estimate = true;
	finding_figure(&finding, "pauses_total", (double)count);
	finding_time(&finding, "longest_seconds", (double)intervals->max_ns);
	finding_weigh(&finding, SEVERITY_LOW,
		      (double)(count - 1) * PAUSE_NS + (double)intervals->max_ns);
	inquiry_report(inquiry, &finding);
}

void test_pauses(struct inquiry *inquiry, enum finding_code code)
{
	inquiry_for_actors(actor, inquiry)
		for (enum cpu_state state = CPU_RUNNING; state <= CPU_STATES; state++)
			if (actor->pauses[state])
				report_pauses(inquiry, actor,
					      state < CPU_STATES ? late_state_name(state) :
								   "unknown",
					      actor->pauses[state]);
	inquiry_for_streams(stream, inquiry)
		if (stream->display && !stream->is_echo && stream->intervals)
			report_gaps(inquiry, stream);
}

static bool is_uneven(const struct stream *stream)
{
	double p90_ns =
		stream->intervals ? (double)histogram_quantile_ns(stream->intervals, 0.9) : 0;

	return p90_ns > stream->goal_ns * 1.25 && p90_ns < IDLING_NS &&
	       p90_ns >= UNEVEN_RATIO * (double)histogram_quantile_ns(stream->intervals, 0.1);
}

/* A queue of buffers evens out what an app presents. */
static bool is_evened_out(const struct inquiry *inquiry, const struct stream *app)
{
	const struct series *flips = inquiry->main_display;
	const struct stream *display = flips ? stream_of(inquiry, flips) : NULL;

	return display && display->is_echo && display->intervals && !is_uneven(display) &&
	       (double)display->frames < (double)app->frames * SAME_WITHIN;
}

void test_pacing(struct inquiry *inquiry, enum finding_code code)
{
	struct finding finding;

	inquiry_for_streams(stream, inquiry) {
		double p10_ns, p90_ns;

		/* Late frames that make up that tenth have a finding which says why. */
		if (stream->is_echo || !is_uneven(stream) || stream->late >= stream->frames / 10 ||
		    is_evened_out(inquiry, stream) || !finding_about_stream(&finding, code, stream))
			continue;
		p10_ns = (double)histogram_quantile_ns(stream->intervals, 0.1);
		p90_ns = (double)histogram_quantile_ns(stream->intervals, 0.9);
		finding_time(&finding, "p10_seconds", p10_ns);
		finding_time(&finding, "p90_seconds", p90_ns);
		finding_weigh(&finding, SEVERITY_MEDIUM,
			      (p90_ns - p10_ns) * (double)stream->frames / 10);
		inquiry_report(inquiry, &finding);
	}
}
