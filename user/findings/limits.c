// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What holds each stream of frames to the rate that it has. */

#include "findings/inquiry.h"
#include "snapshots/figure.h"
#include "snapshots/hardware.h"

/* Work fills a frame from this share on: no pipeline is without gaps. */
#define FULL 0.8
/* A part that is smaller cannot win a step in frame rate. */
#define TELLING 0.25
/* Under this share of its goal, a rate has lost a step of vsync or comes near it. */
#define FAR_SHORT 0.75

/* Under vsync a frame takes whole refreshes, so work that just misses one step fills the next. */
static double room_ns(const struct stream *stream)
{
	double steps = round(stream->interval_ns / stream->period_ns);
	bool is_synced = steps >= 2 && fabs(stream->interval_ns - steps * stream->period_ns) <
					       stream->interval_ns * (SAME_WITHIN - 1);

	return fmin(FULL * stream->interval_ns,
		    is_synced ? (steps - 1) * stream->period_ns / SAME_WITHIN : INFINITY);
}

static enum finding_code gpu_limit(const struct inquiry *inquiry, const struct stream *stream)
{
	double clock_share = inquiry->clock.mean_hertz / (double)inquiry->clock.top_hertz;
	const struct actor *actor = stream->actor;

	if (stream_is_slow(stream) && clock_share < FULL &&
	    stream->gpu_ns * clock_share < room_ns(stream))
		return inquiry->throttled_share >= THROTTLED_MUCH ? FINDING_THROTTLED :
								    FINDING_GOVERNOR;
	if (inquiry->stall_share >= TELLING)
		return FINDING_LIMIT_BANDWIDTH;
	if (later_of(actor->fragment_ns, actor->vertex_ns) <= actor->busy_ns / 2)
		return FINDING_LIMIT_GPU;
	return actor->fragment_ns >= actor->vertex_ns ? FINDING_LIMIT_FRAGMENT :
							FINDING_LIMIT_VERTEX;
}

/* Comparisons with NAN are false, so a figure that is not known decides nothing. */
static enum finding_code limit_of(const struct inquiry *inquiry, struct stream *stream)
{
	double room = room_ns(stream), gpu_ns = stream->gpu_ns, running_ns = stream->running_ns;
	double thread_ns = running_ns + fmax(stream->runnable_ns, 0);

	if (stream->interval_ns < stream->period_ns * SAME_WITHIN &&
	    stream->interval_ns > stream->period_ns / SAME_WITHIN)
		return figure_quantile_ns(stream->intervals, 0.75) < 1.5 * stream->period_ns ?
			       FINDING_LIMIT_DISPLAY :
			       FINDING_NONE;
	if (gpu_ns >= room && !(thread_ns > gpu_ns))
		return gpu_limit(inquiry, stream);
	if (thread_ns >= room)
		return stream->runnable_ns > TELLING * thread_ns ? FINDING_WAITS_FOR_CPU :
								   FINDING_LIMIT_CPU;
	if (running_ns + gpu_ns >= room &&
	    fmin(running_ns, gpu_ns) >= TELLING * (running_ns + gpu_ns))
		return FINDING_TAKING_TURNS;
	if (isnan(running_ns + gpu_ns) || stream->interval_ns > IDLING_NS ||
	    stream->late > stream->frames / 2)
		return FINDING_NONE;
	return FINDING_LIMIT_ITSELF;
}

static double figure_of_gpu(const struct snapshot *figures, const struct series *gpu,
			    enum metric_id metric, enum hardware_figure figure)
{
	const struct series *series = hardware_find(figures, gpu, metric, figure);

	return series ? series_in_units(series) : NAN;
}

/* The snapshot may not have its counters' figures yet, and is not ours to change. */
static int gather_stalls(struct inquiry *inquiry)
{
	struct snapshot figures = { 0 };
	int error = 0;

	inquiry->stall_share = inquiry->bytes_per_second = NAN;
	snapshot_for_metric(series, inquiry->snapshot, METRIC_HARDWARE_COUNTER) {

		if (!error && !figures.series_count)
			error = snapshot_copy_header(&figures, inquiry->snapshot);
		if (!error && inquiry_is_on_gpu(inquiry, series))
			error = snapshot_copy_series(&figures, series);
	}
	error = error ?: hardware_derive_gpus(&figures);
	snapshot_for_each(gpu, &figures) {
		double share;

		if (!hardware_stands_for_gpu(gpu))
			continue;
		share = fmax(
			figure_of_gpu(&figures, gpu, METRIC_HARDWARE_USE, FIGURE_READ_STALL_CYCLES),
			figure_of_gpu(&figures, gpu, METRIC_HARDWARE_USE,
				      FIGURE_WRITE_STALL_CYCLES));
		if (isnan(share) || share <= inquiry->stall_share)
			continue;
		inquiry->stall_share = share;
		inquiry->bytes_per_second = figure_of_gpu(&figures, gpu, METRIC_HARDWARE_PER_SECOND,
							  FIGURE_READ_BYTES) +
					    figure_of_gpu(&figures, gpu, METRIC_HARDWARE_PER_SECOND,
							  FIGURE_WRITE_BYTES);
	}
	snapshot_clear(&figures);
	return error;
}

void limits_gather(struct inquiry *inquiry)
{
	inquiry->clock = derived_clock(inquiry->snapshot, inquiry->filter.gpu);
	inquiry->error = gather_stalls(inquiry);
	inquiry_for_streams(stream, inquiry)
		if (stream->intervals && !stream->is_echo)
			stream->limit = limit_of(inquiry, stream);
}

void finding_add_slowness(struct finding *finding, const struct stream *stream)
{
	bool is_far_short = stream->goal_ns < FAR_SHORT * stream->interval_ns;

	finding_figure(finding, "fps", stream->fps);
	if (stream_is_slow(stream) && finding->code != FINDING_LIMIT_ITSELF)
		finding_weigh(finding, is_far_short ? SEVERITY_HIGH : SEVERITY_MEDIUM,
			      (stream->interval_ns - stream->goal_ns) * (double)stream->frames);
}

static void add_limit(struct finding *finding, const struct inquiry *inquiry,
		      const struct stream *stream)
{
	enum finding_code code = finding->code;
	bool rests_on_gpu = code == FINDING_LIMIT_ITSELF || code > FINDING_WAITS_FOR_CPU;

	finding_add_slowness(finding, stream);
	if (rests_on_gpu || !stream->gpu_is_estimate)
		finding_time(finding, "gpu_seconds", stream->gpu_ns);
	finding_time(finding, "running_seconds", stream->running_ns);
	/* Sums do not show that the two never overlap. */
	finding->estimate |=
		code == FINDING_TAKING_TURNS || (rests_on_gpu && stream->gpu_is_estimate);
	/* With neither commits nor frames, it was taken for the one who draws by its jobs alone. */
	finding->estimate |= stream->actor && !stream->actor->commits && !stream->actor->frames;
	if (code == FINDING_WAITS_FOR_CPU)
		finding_time(finding, "runnable_seconds", stream->runnable_ns);
	if (code == FINDING_GOVERNOR)
		finding_figure(finding, "frequency_hertz", round(inquiry->clock.mean_hertz));
	if (code == FINDING_LIMIT_BANDWIDTH) {
		finding_figure(finding, "stall_share", inquiry->stall_share);
		finding_figure(finding, "bytes_per_second", round(inquiry->bytes_per_second));
	}
	if (!stream->actor || (code != FINDING_LIMIT_FRAGMENT && code != FINDING_LIMIT_VERTEX))
		return;
	finding_time(
		finding, "engine_seconds",
		stream_per_frame(inquiry, stream, METRIC_ENGINE_BUSY,
				 later_of(stream->actor->fragment_ns, stream->actor->vertex_ns)));
	if (isnan(inquiry->stall_share))
		finding_say(finding, "more", "--counters tells whether memory is what holds it.");
}

/* Waiting for a CPU and a low clock show as a steady limit, as late frames, or as both. */
void test_limits(struct inquiry *inquiry, enum finding_code code)
{
	struct finding finding;

	inquiry_for_streams(stream, inquiry) {
		const struct blame *blame = stream_blame(stream, code);

		if ((!blame && stream->limit != code) ||
		    !finding_about_stream(&finding, code, stream))
			continue;
		if (blame)
			finding_add_blame(&finding, stream, blame);
		if (blame && blame->hertz && code == FINDING_GOVERNOR)
			finding_figure(&finding, "frequency_hertz", (double)blame->hertz);
		if (stream->limit == code)
			add_limit(&finding, inquiry, stream);
		if (code == FINDING_GOVERNOR && inquiry->clock.top_hertz)
			finding_figure(&finding, "top_frequency_hertz",
				       (double)inquiry->clock.top_hertz);
		if (code == FINDING_WAITS_FOR_CPU && !finding_word(&finding, "blocker"))
			finding_say(&finding, "more", "--cpu-detail names who has the CPU.");
		inquiry_report(inquiry, &finding);
	}
}
