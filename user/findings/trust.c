// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Whether the figures can be believed. */
#include <string.h>

#include "findings/inquiry.h"

/* Jobs that were under way when the probes were attached leave a few odd events. */
#define ODD_AT_START 16
#define MEDIUM_SHARE 0.01
#define HIGH_SHARE 0.05

/* Anomalies that mean a loss however few they are, by the start of their names. */
static const char *remedy_of_loss(const char *anomaly)
{
	static const struct {
		const char *start, *remedy;
	} losses[] = {
		{ "lost",
		  "Record with a larger buffer (GPU_TOP_BUFFER_KB) or fewer events, or use the BPF feed." },
		{ "late-cpu",
		  "Leave out the incomplete start with --delay, or record with a larger buffer." },
		{ "dropped-record", "Write to a faster disk, or give gpu-top more CPU time." },
		{ "skipped-by-kernel", "Stop other BPF tracers, or try --feed tracefs." },
		{ "table-full",
		  "Totals are right, but some work has no owner: watch fewer processes at a time." },
		{ "time-restart",
		  "The file is several traces, or its clock was set: read each part alone." },
		{ "failed-sample",
		  "Only the hardware counters are short. Nothing is counted in protected mode or across a reset." },
		{ "saturated-sample",
		  "Only the hardware counters are short: give gpu-top more CPU time." },
		{ "unread", "Record again with gpu-top record, and copy the file as it is." },
	};

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++)
		if (!strncmp(anomaly, losses[i].start, strlen(losses[i].start)))
			return losses[i].remedy;
	return NULL;
}

void test_losses(struct inquiry *inquiry, enum finding_code code)
{
	u64 events = later_of(inquiry_total(inquiry, METRIC_JOB_RUN),
			      inquiry_total(inquiry, METRIC_JOB_LATENCY)) +
		     later_of(inquiry_total(inquiry, METRIC_FLIPS), inquiry->app_frames);

	snapshot_for_metric(series, inquiry->snapshot, METRIC_ANOMALIES) {
		const char *anomaly = series_text(series, "anomaly");
		const char *remedy = remedy_of_loss(anomaly);
		double count = (double)series->value, share = count / (count + (double)events);
		struct finding finding = { code, SEVERITY_LOW };

		/* These are known for what they are, and no count is the worse for them. */
		if (!series->value || !strcmp(anomaly, "duplicate") ||
		    !strcmp(anomaly, "stretched-sample") || !strcmp(anomaly, "time-gap") ||
		    (!remedy && (series->value <= ODD_AT_START || share < MEDIUM_SHARE)))
			continue;
		finding_label(&finding, "source", series_label(series, "source"));
		finding_label(&finding, "anomaly", anomaly);
		finding_figure(&finding, "anomalies_total", count);
		finding_figure(&finding, "events_total", events ? (double)events : NAN);
		finding_say(
			&finding, "more",
			remedy ?:
				 "This driver may send events in an order that gpu-top does not know: report it, with the output of gpu-top record.");
		finding_weigh(&finding,
			      share >= HIGH_SHARE && series->value > ODD_AT_START ? SEVERITY_HIGH :
			      share >= MEDIUM_SHARE ? SEVERITY_MEDIUM :
						      SEVERITY_LOW,
			      share * (double)inquiry->snapshot->duration_ns);
		inquiry_report(inquiry, &finding);
	}
}

bool inquiry_saw_work(const struct inquiry *inquiry)
{
	static const enum metric_id signs[] = {
		METRIC_GPU_BUSY, METRIC_PROCESS_BUSY, METRIC_ENGINE_BUSY,    METRIC_JOB_RUN,
		METRIC_UID_BUSY, METRIC_JOB_LATENCY,  METRIC_GROUP_RESIDENT,
	};

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (inquiry_total(inquiry, signs[i]))
			return true;
	return false;
}

static bool is_heard(const struct source *source)
{
	return source && source->state != SOURCE_MISSING;
}

static void report_missing(struct inquiry *inquiry, const char *topic, const char *what,
			   const struct source *source, enum severity severity)
{
	struct finding finding = { FINDING_SOURCE_MISSING, severity };

	finding_label(&finding, "topic", topic);
	finding_say(&finding, "what", what);
	if (source && !source->absent) {
		finding_label(&finding, "source", source->name);
		finding_say(&finding, "why", source->why);
		finding_say(&finding, "more", source->remedy);
	}
	finding_figure(&finding, "observed_seconds", 0);
	inquiry_report(inquiry, &finding);
}

void test_sources(struct inquiry *inquiry, enum finding_code code)
{
	const struct snapshot *snapshot = inquiry->snapshot;
	const struct source *jobs = snapshot_source_of(snapshot, METRIC_JOB_RUN);
	const struct source *flips = snapshot_source_of(snapshot, METRIC_FLIPS);

	if (!inquiry_saw_work(inquiry) && !is_heard(jobs) &&
	    !is_heard(snapshot_source_of(snapshot, METRIC_UID_BUSY)) &&
	    !is_heard(snapshot_source_of(snapshot, METRIC_GROUP_RESIDENT)))
		report_missing(inquiry, "jobs", "The GPU's work", jobs,
			       jobs && !jobs->absent ? SEVERITY_MEDIUM : SEVERITY_LOW);
	if (!inquiry->stream_count && flips && !flips->absent && !is_heard(flips))
		report_missing(inquiry, "flips", "Frames", flips, SEVERITY_LOW);
}
