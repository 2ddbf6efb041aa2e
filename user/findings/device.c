// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The GPU itself: heat, power and faults. */
#include "findings/inquiry.h"

#define THROTTLED_AT_ALL 0.01
#define POWER_UPS_PER_FRAME 1.5
#define UNTIMED_POWER_UPS_PER_FRAME 2.5
#define POWER_UP_SHARE 0.05
#define FAULT_SHARE 0.01
#define MANY_FAULTS 100
#define FAULTS_PER_SECOND 5
#define FAILURES_FOR_HIGH 3

/* The greatest of a metric's values or sums. May be NULL. */
static const struct series *greatest(const struct inquiry *inquiry, enum metric_id metric)
{
	const struct series *most = NULL;

	snapshot_for_metric(series, inquiry->snapshot, metric)
		if (inquiry_is_on_gpu(inquiry, series) &&
		    series->value + series->histogram.sum_ns >
			    (most ? most->value + most->histogram.sum_ns : 0))
			most = series;
	return most;
}

double inquiry_throttled_share(const struct inquiry *inquiry)
{
	const struct series *capped = greatest(inquiry, METRIC_THROTTLED);

	return capped ? derived_series_rate(inquiry->snapshot, capped) : NAN;
}

static void add_worst_blame(struct finding *finding, const struct inquiry *inquiry)
{
	const struct stream *whose = NULL;
	const struct blame *most = NULL;

	inquiry_for_streams(stream, inquiry) {
		const struct blame *blame = stream_blame(stream, finding->code);

		if (blame && (!most || blame->count > most->count)) {
			most = blame;
			whose = stream;
		}
	}
	if (most)
		finding_add_blame(finding, whose, most);
}

void test_throttling(struct inquiry *inquiry, enum finding_code code)
{
	const struct series *capped = greatest(inquiry, METRIC_THROTTLED);
	const struct series *hottest = greatest(inquiry, METRIC_TEMPERATURE);
	const struct stream *stream = stream_foremost(inquiry);
	double share = inquiry->throttled_share;
	struct finding finding = { code, SEVERITY_INFO };

	if (!capped)
		return;
	finding_label(&finding, "gpu", series_label(capped, "gpu"));
	finding_figure(&finding, "throttled_share", share);
	if (hottest)
		finding_figure(&finding, "temperature_celsius", series_in_units(hottest));
	add_worst_blame(&finding, inquiry);
	if (share >= THROTTLED_MUCH && stream && stream_is_slow(stream) &&
	    stream->limit > FINDING_WAITS_FOR_CPU) {
		finding_say(&finding, "who", actor_name(stream->actor));
		finding_add_slowness(&finding, stream);
	}
	if (share >= THROTTLED_AT_ALL)
		finding_weigh(&finding, share >= THROTTLED_MUCH ? SEVERITY_MEDIUM : SEVERITY_LOW,
			      (double)capped->value);
	finding.estimate |= capped->estimate;
	if (finding.severity != SEVERITY_INFO)
		inquiry_report(inquiry, &finding);
}

static void add_steady_power_ups(struct finding *finding, const struct inquiry *inquiry,
				 const struct stream *stream)
{
	const struct series *times = greatest(inquiry, METRIC_POWER_UP_TIME);
	const struct series *ups = times ?: greatest(inquiry, METRIC_POWER_UPS);
	double count, ns;

	if (!ups || !stream->intervals)
		return;
	count = stream_per_frame(inquiry, stream, METRIC_POWER_UPS, series_amount(ups));
	ns = stream_per_frame(inquiry, stream, METRIC_POWER_UPS, ups->histogram.sum_ns);
	if (times ? !(count >= POWER_UPS_PER_FRAME && ns >= POWER_UP_SHARE * stream->interval_ns) :
		    !(count >= UNTIMED_POWER_UPS_PER_FRAME))
		return;
	finding_figure(finding, "power_ups_per_frame", count);
	finding_time(finding, "power_up_seconds_per_frame", ns);
	finding_weigh(finding, times ? SEVERITY_MEDIUM : SEVERITY_LOW,
		      (double)ups->histogram.sum_ns);
	finding->estimate |= ups->estimate;
}

void test_power_ups(struct inquiry *inquiry, enum finding_code code)
{
	const struct stream *foremost = stream_foremost(inquiry);
	struct finding finding;

	inquiry_for_streams(stream, inquiry) {
		const struct blame *blame = stream_blame(stream, code);

		if ((!blame && stream != foremost) || !finding_about_stream(&finding, code, stream))
			continue;
		if (blame)
			finding_add_blame(&finding, stream, blame);
		if (stream == foremost)
			add_steady_power_ups(&finding, inquiry, stream);
		if (finding.severity != SEVERITY_INFO)
			inquiry_report(inquiry, &finding);
	}
}

static void add_faults(struct finding *finding, const struct inquiry *inquiry,
		       const struct actor *actor)
{
	u64 observed_ns = snapshot_observed_ns(inquiry->snapshot, METRIC_PAGE_FAULTS);

	if (!actor || !actor->grow_faults)
		return;
	finding_figure(finding, "page_faults_total", (double)actor->grow_faults);
	finding_time(finding, "page_fault_seconds", (double)actor->grow_ns);
	if (actor->grow_faults >= FEWEST_FRAMES &&
	    derived_share(actor->grow_ns, observed_ns) >= FAULT_SHARE)
		finding_weigh(finding, SEVERITY_MEDIUM, (double)actor->grow_ns);
	if (actor->grow_faults >= MANY_FAULTS &&
	    derived_rate(actor->grow_faults, observed_ns) >= FAULTS_PER_SECOND)
		finding_weigh(finding, SEVERITY_LOW, (double)actor->grow_ns);
}

void test_heaps(struct inquiry *inquiry, enum finding_code code)
{
	struct finding finding;

	inquiry_for_streams(stream, inquiry) {
		const struct blame *blame = stream_blame(stream, code);

		if (!blame || !finding_about_stream(&finding, code, stream))
			continue;
		finding_add_blame(&finding, stream, blame);
		add_faults(&finding, inquiry, stream->actor);
		inquiry_report(inquiry, &finding);
		if (stream->actor)
			stream->actor->grow_faults = 0;
	}
	inquiry_for_actors(actor, inquiry) {
		if (!actor->grow_faults || !finding_about_actor(&finding, code, actor))
			continue;
		add_faults(&finding, inquiry, actor);
		if (finding.severity != SEVERITY_INFO)
			inquiry_report(inquiry, &finding);
	}
}

void test_failures(struct inquiry *inquiry, enum finding_code code)
{
	struct finding finding;

	inquiry_for_actors(actor, inquiry) {
		if (!(actor->failures || actor->fatal_faults) ||
		    !finding_about_actor(&finding, code, actor))
			continue;
		if (actor->failures)
			finding_figure(&finding, "job_failures_total", (double)actor->failures);
		if (actor->fatal_faults)
			finding_figure(&finding, "fatal_faults_total", (double)actor->fatal_faults);
		/* Each spoils a frame. */
		finding_weigh(&finding,
			      actor->fatal_faults || actor->failures >= FAILURES_FOR_HIGH ?
				      SEVERITY_HIGH :
				      SEVERITY_MEDIUM,
			      (double)later_of(actor->failures, actor->fatal_faults) *
				      USUAL_PERIOD_NS);
		inquiry_report(inquiry, &finding);
	}
}

void test_resets(struct inquiry *inquiry, enum finding_code code)
{
	const struct series *resets = greatest(inquiry, METRIC_GPU_RESETS);
	struct finding finding = { code, SEVERITY_INFO };

	if (!resets)
		return;
	finding_label(&finding, "gpu", series_label(resets, "gpu"));
	finding_figure(&finding, "gpu_resets_total", (double)resets->value);
	add_worst_blame(&finding, inquiry);
	finding.estimate = resets->estimate;
	/* Contexts may be lost for good, so the whole run is at stake. */
	finding_weigh(&finding, SEVERITY_HIGH, (double)inquiry->snapshot->duration_ns);
	inquiry_report(inquiry, &finding);
}
