/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* GPU counters that a driver sends as trace events. Each event carries one sample's count. */
#pragma once

#include "model/account.h"
#include "model/event.h"

enum {
	UTILISATION,
	NORMALISED_UTILISATION,
	NORMALISED_CLOCK,
	SAMPLES,
	UTILISATION_COUNTERS
};

#define COUNTER_IDS 1000

struct counters_state {
	struct source_health health;
	u32 utilisation_names[UTILISATION_COUNTERS];
};

/* `metric` is HARDWARE_COUNTER, perhaps as an estimate. */
MODEL_FN void counters_add(struct model *m, struct counters_state *state, u32 metric, u32 name,
			   s64 count)
{
	u64 key = series_key(metric, GPU_DEFAULT, PROCESS_NONE, name), now_ns = side_now(m);

	if (!name || count < 0) {
		note_anomaly(&state->health, ANOMALY_OUT_OF_RANGE);
		return;
	}
	state->health.last_ns = now_ns;
	counter_add(m, key, count);
	span_stream(m, key, now_ns, now_ns, count);
}

/* These have only numbers, which user space gave meanings: hw_009, sw_017. `kind` is h or s. */
MODEL_FN void counters_add_numbered(struct model *m, struct counters_state *state, u32 metric,
				    char kind, u32 id, s64 count)
{
	char name[NAME_SIZE] __attribute__((aligned(8))) = { kind,
							     'w',
							     '_',
							     (char)('0' + id / 100),
							     (char)('0' + id / 10 % 10),
							     (char)('0' + id % 10) };

	counters_add(m, state, metric, id < COUNTER_IDS ? name_number(m, name) : 0, count);
}

/* Percentages do not add up, so their samples are counted too: a mean is the quotient. */
MODEL_FN void counters_add_utilisation(struct model *m, struct counters_state *state, s32 percent,
				       s32 normalised, s32 clock)
{
	const u32 *names = state->utilisation_names;

	counters_add(m, state, METRIC_HARDWARE_COUNTER, names[UTILISATION], percent);
	counters_add(m, state, METRIC_HARDWARE_COUNTER, names[NORMALISED_UTILISATION], normalised);
	counters_add(m, state, METRIC_HARDWARE_COUNTER, names[NORMALISED_CLOCK], clock);
	counters_add(m, state, METRIC_HARDWARE_COUNTER, names[SAMPLES], 1);
}
