// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * The driver drains the firmware's records from a timer, so a call can come half a second after
 * what it tells. Time is therefore counted by the stamps, and only up to where all is known.
 */
#include "drivers/csf/activity.h"

#include <stdlib.h>
#include <time.h>

#include "util/clock.h"
#include "util/files.h"

#define USUAL_DRAIN_NS (500 * NS_PER_MS)
#define LONGEST_DRAIN_NS (2 * NS_PER_S)
#define DRAIN_SLACK_NS (30 * NS_PER_MS)

static int read_drain_period(void *period_ns, const char *module)
{
	char text[24];

	if (files_read(text, sizeof(text),
		       "/sys/module/%s/parameters/gpu_metrics_tp_emit_interval_ns", module) <= 0)
		return 0;
	*(u64 *)period_ns = strtoull(text, NULL, 10);
	return 1;
}

void csf_activity_start(struct driver_run *run)
{
	struct csf_activity *activity = run->private;
	struct csf_state *state = run->state;
	u32 gpu = lone_gpu_number(run->model, &state->gpu);
	u64 period_ns = USUAL_DRAIN_NS;

	files_each(read_drain_period, &period_ns, "/sys/module");
	run->late_ns = activity->delay_ns =
		earlier_of(period_ns, LONGEST_DRAIN_NS) + DRAIN_SLACK_NS;
	rank_claim(run->model, gpu, RANK_CSF_ACTIVITY);
	rank_claim(run->model, gpu, RANK_TIMED_BUSY);
}

/* Groups run side by side, so processes' times overlap, and the GPU's is their union. */
static void count_until(struct driver_run *run, u64 until_ns)
{
	struct csf_activity *activity = run->private;
	struct csf_state *state = run->state;
	u64 since_ns = later_of(activity->counted_ns, side_store(run->model)->start_ns);

	if (until_ns <= since_ns)
		return;
	if (activity->count)
		clock_add(run->model,
			  series_key(METRIC_GPU_BUSY, state->gpu.number, PROCESS_NONE, 0),
			  until_ns - since_ns);
	activity->counted_ns = until_ns;
}

/* Counts a burst as far as time is counted. `how` is 0 or SPAN_UNFINISHED. */
static void count_burst(struct driver_run *run, struct csf_burst *burst, u64 how)
{
	const struct csf_activity *activity = run->private;
	struct csf_state *state = run->state;
	struct model *m = run->model;
	u32 process = owner_process(m, burst->owner), engine = csf_engine(m, state);
	u64 since_ns = later_of(burst->since_ns, side_store(m)->start_ns);
	u64 key = series_key(METRIC_ENGINE_BUSY, engine, process, 0);

	if (activity->counted_ns <= since_ns || !engine)
		return;
	clock_add(m, key, activity->counted_ns - since_ns);
	clock_add(m, series_key(METRIC_PROCESS_BUSY, state->gpu.number, process, 0),
		  activity->counted_ns - since_ns);
	span_of_engine(m, key, since_ns, activity->counted_ns, how);
	burst->since_ns = activity->counted_ns;
}

static void take_edge(struct driver_run *run, const struct csf_edge *edge)
{
	struct csf_activity *activity = run->private;
	struct csf_state *state = run->state;
	struct csf_burst *burst = activity->bursts, *end = burst + activity->count;

	while (burst < end && burst->owner != edge->owner)
		burst++;
	if (burst < end && edge->starts) {
		burst->groups++;
	} else if (burst < end && !--burst->groups) {
		count_burst(run, burst, 0);
		*burst = activity->bursts[--activity->count];
	} else if (edge->starts && activity->count == CSF_ACTIVE_PROCESSES) {
		note_anomaly(&state->health[CSF_ACTIVITY], ANOMALY_OUT_OF_RANGE);
	} else if (edge->starts) {
		activity->bursts[activity->count++] =
			(struct csf_burst){ activity->counted_ns, edge->owner, 1 };
	}
}

void csf_activity_poll(struct driver_run *run, u64 now_ns)
{
	struct csf_activity *activity = run->private;
	struct csf_state *state = run->state;
	u64 written = __atomic_load_n(&state->edges_written, __ATOMIC_ACQUIRE);
	u64 known_ns = run->stopped ? now_ns : now_ns - activity->delay_ns, offset_ns;

	if (!activity->delay_ns)
		return;
	offset_ns = clock_monotonic_ns() - clock_read_ns(CLOCK_MONOTONIC_RAW);
	if (written - activity->edges_read > CSF_EDGES) {
		note_anomaly(&state->health[CSF_ACTIVITY], ANOMALY_EXPIRED);
		activity->edges_read = written - CSF_EDGES / 2;
		activity->count = 0;
	}
	if (written != activity->edges_read)
		state->health[CSF_ACTIVITY].last_ns = now_ns;
	for (; activity->edges_read != written; activity->edges_read++) {
		struct csf_edge edge = state->edges[activity->edges_read % CSF_EDGES];
		u64 at_ns = edge.raw_ns + offset_ns;

		if (at_ns > now_ns + activity->delay_ns + NS_PER_S)
			note_anomaly(&state->health[CSF_ACTIVITY], ANOMALY_OUT_OF_RANGE);
		else if (at_ns > known_ns)
			break;
		else
			count_until(run, at_ns);
		take_edge(run, &edge);
	}
	count_until(run, known_ns);
	for (unsigned int i = 0; i < activity->count; i++)
		count_burst(run, &activity->bursts[i], SPAN_UNFINISHED);
	side_store(run->model)->spans_known_ns = known_ns;
	/* A late frame's verdict needs the spans soon after they are known. */
	run->poll_period_ns =
		activity->count || state->health[CSF_ACTIVITY].last_ns + NS_PER_S > now_ns ?
			NS_PER_S / 4 :
			0;
}
