// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/counters/sampler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/common/devices.h"
#include "ledger/ledger.h"
#include "model/account.h"
#include "util/clock.h"
#include "util/progress.h"

#define SPLIT_PERIOD_NS NS_PER_MS
#define TIMELINE_STEP_NS (4 * NS_PER_MS)
/* The history is searched once for this many samples. */
#define BATCH 16
/* An exited process keeps its rows for longer. */
#define PUBLISH_NS (250 * NS_PER_MS)
/* A count of 32 bits lasts four seconds at 1 GHz. Polls come about once a second. */
#define NARROW_NS (900 * NS_PER_MS)
/* A sample may end before ours begin, if we were held up on opening. Any earlier time is nonsense. */
#define EARLIEST_NS NS_PER_S

int sampler_open(struct sampler *sampler, struct driver_run *run, const struct kernel_gpu *gpu,
		 struct source *why)
{
	struct reader *reader = &sampler->reader;
	bool splits = run->counters == COUNTERS_BY_PROCESS && !gpu->csf;
	int error;

	sampler->has_timeline = run->counters >= COUNTERS_WHOLE &&
				side_store(run->model)->span_outputs & SPANS_TO_STREAM;
	sampler->period_ns = splits		   ? SPLIT_PERIOD_NS :
			     sampler->has_timeline ? TIMELINE_STEP_NS :
						     0;
	sampler->gpu = gpu_meant(devices_gpu_number(run->model, gpu));
	error = (strcmp(gpu->driver, "kbase") ? panfrost_reader_open : kbase_reader_open)(
		reader, gpu, sampler->period_ns, why);
	if (error) {
		reader_close(reader);
		return error;
	}
	if (splits && !reader->csf)
		sampler->split = split_create(run->model, sampler->gpu, reader->family);
	for (size_t i = 0; i < HW_COUNTERS; i++)
		if (reader->family->cells[i] || i >= HW_pixels)
			sampler->counter_names[i] =
				driver_name(run->model, hardware_counter_names[i]);
	for (size_t i = 0; i < HARDWARE_FIGURES && sampler->has_timeline; i++) {
		sampler->figure_names[i] = driver_name(run->model, hardware_figures[i].label);
		sampler->shown[i] = ~0ULL;
	}
	sampler->sampled_ns = sampler->last_end_ns = sampler->published_ns = clock_monotonic_ns();
	sampler->step.start_ns = sampler->sampled_ns;
	return 0;
}

u64 sampler_poll_period_ns(const struct sampler *sampler)
{
	return (u64)sampler->period_ns * ((sampler->reader.capacity + 1) / 2);
}

/* `estimated` has a bit for each set of slots. */
static void publish_counts(const struct sampler *sampler, struct model *m, u32 metric, u32 process,
			   u64 *counts, u32 estimated)
{
	reader_scale(&sampler->reader, counts);
	for (size_t i = 0; i < HW_COUNTERS; i++) {
		u32 estimate = estimated >> split_counter_sets[i] & 1 ? METRIC_ESTIMATE : 0;

		/* A zero that was measured is told once, and not for every process. */
		if (sampler->counter_names[i] && (counts[i] || process <= PROCESS_UNKNOWN))
			counter_add(m,
				    series_key(metric | estimate, sampler->gpu, process,
					       sampler->counter_names[i]),
				    counts[i]);
	}
}

static void publish(struct sampler *sampler, struct model *m)
{
	struct split *split = sampler->split;
	u32 too_low = sampler->saturated ? ~0U : 0;

	sampler->published_ns = sampler->sampled_ns;
	sampler->saturated = false;
	if (!split) {
		publish_counts(sampler, m, METRIC_HARDWARE_COUNTER, PROCESS_NONE, sampler->counts,
			       too_low);
		memset(sampler->counts, 0, sizeof(sampler->counts));
		return;
	}
	for (struct split_owner *at = split->owners; at < split->owners + SPLIT_OWNERS; at++)
		if (at->has_run || at->owner == OWNER_UNKNOWN)
			publish_counts(sampler, m, METRIC_HARDWARE_COUNTER,
				       at->owner < PROCESS_FIRST ? at->owner :
								   owner_process(m, at->owner),
				       at->counts, at->estimated | too_low);
	publish_counts(sampler, m, METRIC_HARDWARE_EXACT, PROCESS_NONE, split->exact, 0);
	split_turn_over(split);
}

/* Puts the step's rates on the timeline, and begins the next. */
static void end_step(struct sampler *sampler, struct model *m, u64 end_ns)
{
	struct sample *step = &sampler->step;
	double scale = (double)unit_scale(metrics[METRIC_HARDWARE_PER_SECOND].unit) * NS_PER_S /
		       (double)later_of(end_ns - step->start_ns, 1);
	double counts[HW_COUNTERS];

	reader_scale(&sampler->reader, step->counts);
	for (size_t i = 0; i < HW_COUNTERS; i++)
		counts[i] = (double)step->counts[i];
	for (enum hardware_figure figure = 0; figure < HARDWARE_FIGURES; figure++) {
		double rate =
			scale * hardware_amount(figure, counts, sampler->reader.family->arithmetic);
		u64 value = rate < 0x1p63 ? (u64)rate : 0;

		if (value != sampler->shown[figure])
			span_stream(m,
				    series_key(METRIC_HARDWARE_PER_SECOND, sampler->gpu,
					       PROCESS_NONE, sampler->figure_names[figure]),
				    step->start_ns, step->start_ns, value);
		sampler->shown[figure] = value;
	}
	*step = (struct sample){ end_ns };
}

static void add_to_timeline(struct sampler *sampler, struct model *m, const struct sample *sample)
{
	for (size_t i = 0; i < HW_COUNTERS; i++)
		sampler->step.counts[i] += sample->counts[i];
	if (sample->end_ns - sampler->step.start_ns >= TIMELINE_STEP_NS - SPLIT_PERIOD_NS / 2)
		end_step(sampler, m, sample->end_ns);
}

static void note(const struct sampler *sampler, struct driver_run *run, const char *anomaly)
{
	struct labels labels = { 0 };

	labels_set(&labels, "source", sampler->source->name);
	labels_set(&labels, "anomaly", anomaly);
	snapshot_add(ledger_notes(run->ledger), METRIC_ANOMALIES, &labels, 1);
}

/* Splits the samples that end by `events_ns`. */
static void work_off(struct sampler *sampler, struct driver_run *run, u64 events_ns)
{
	size_t count = sampler->queued;

	while (count && sampler->queue[count - 1].end_ns > events_ns)
		count--;
	if (!count)
		return;
	split_samples(sampler->split, run->ledger, sampler->queue, count);
	sampler->queued -= count;
	memmove(sampler->queue, sampler->queue + count, sampler->queued * sizeof(*sampler->queue));
}

/* Each sample begins where the last ended, and ends by now, whatever the driver says. */
static void take(struct sampler *sampler, struct driver_run *run, struct sample *sample,
		 u64 offset_ns, u64 now_ns)
{
	u64 end_ns = sample->end_ns + offset_ns;

	sample->start_ns = sampler->last_end_ns;
	sample->end_ns = end_ns + EARLIEST_NS >= sample->start_ns && end_ns < now_ns ?
				 later_of(end_ns, sample->start_ns) :
				 now_ns;
	sampler->last_end_ns = sample->end_ns;
	if (unlikely(sample->flags & SAMPLE_FAILED)) {
		note(sampler, run, "failed-sample");
		return;
	}
	if (unlikely(sample->flags & SAMPLE_STRETCHED) ||
	    (sampler->split && sample->end_ns - sample->start_ns > 4 * SPLIT_LONGEST_NS))
		note(sampler, run, "stretched-sample");
	if (unlikely(sample->flags & SAMPLE_SATURATED)) {
		note(sampler, run, "saturated-sample");
		sampler->saturated = true;
	}
	sampler->covered_ns += sample->end_ns - sample->start_ns;
	sampler->sample_count++;
	if (sampler->has_timeline)
		add_to_timeline(sampler, run->model, sample);
	if (sampler->split)
		sampler->queued++;
	for (size_t i = 0; !sampler->split && i < HW_COUNTERS; i++)
		sampler->counts[i] += sample->counts[i];
}

static int drain(struct sampler *sampler, struct driver_run *run)
{
	struct reader *reader = &sampler->reader;
	u64 raw_ns = clock_read_ns(CLOCK_MONOTONIC_RAW), now_ns = clock_monotonic_ns();
	int got = 1;

	sampler->sampled_ns = now_ns;
	/* One more may come meanwhile, but a driver that never runs dry must not hold us. */
	for (u32 i = 0; got > 0 && i <= reader->capacity; i++) {
		struct sample *sample;

		if (sampler->queued == SAMPLER_QUEUE)
			work_off(sampler, run, FOREVER_NS);
		sample = memset(&sampler->queue[sampler->queued], 0, sizeof(*sample));
		got = reader->ops->next(reader, sample);
		if (got > 0)
			take(sampler, run, sample, now_ns - raw_ns,
			     later_of(now_ns + sampler->period_ns, sampler->last_end_ns));
	}
	return got < 0 && got != -EINTR ? got : 0;
}

static bool is_sample_due(const struct sampler *sampler, bool now)
{
	const struct reader_ops *ops = sampler->reader.ops;

	if (sampler->period_ns)
		return !ops->has_timer;
	return now || (ops->narrow && clock_monotonic_ns() - sampler->sampled_ns > NARROW_NS);
}

/* What a sample that did not come would have held is in the next. */
static bool is_passing(int error)
{
	return error == -EBUSY || error == -EINTR || error == -EAGAIN || error == -ETIMEDOUT;
}

int sampler_poll(struct sampler *sampler, struct driver_run *run, u64 events_ns, bool now)
{
	int error = 0;

	if (is_sample_due(sampler, now))
		error = sampler->reader.ops->request(&sampler->reader);
	else if (!sampler->period_ns)
		return 0;
	if (!error || is_passing(error))
		error = drain(sampler, run);
	if (sampler->split && (now || sampler->queued >= BATCH - 2))
		work_off(sampler, run, events_ns);
	if (sampler->sample_count &&
	    (now || sampler->sampled_ns - sampler->published_ns >= PUBLISH_NS))
		publish(sampler, run->model);
	return error;
}

void sampler_close(struct sampler *sampler, struct driver_run *run)
{
	struct reader *reader = &sampler->reader;

	if (sampler->period_ns && !reader->ops->request_last(reader))
		drain(sampler, run);
	/* The second step is empty: a viewer would hold the last rates for ever. */
	for (int i = 0; i < 2 && sampler->has_timeline; i++)
		end_step(sampler, run->model, sampler->last_end_ns);
	if (sampler->split)
		work_off(sampler, run, FOREVER_NS);
	if (sampler->sample_count)
		publish(sampler, run->model);
	reader_close(reader);
	free(sampler->split);
	sampler->split = NULL;
}
