/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Whether a GPU's clock is capped. Several things may cap it, and any one of them is enough. */
#pragma once

#include "model/account.h"
#include "model/devices.h"

#define THERMAL_ZONES 32

struct thermal_state {
	struct source_health health;
	struct devices coolers;		  /* cooling devices by their type, and kgsl's own cap */
	u8 capping[MAX_GPUS];		  /* in the order of `coolers`, as are the next two */
	u8 heard[MAX_GPUS];		  /* an event has told it, so sysfs need not */
	u8 guessed[MAX_GPUS];		  /* nothing proves that it cools the GPU */
	struct state throttled[MAX_GPUS]; /* by GPU */
	u32 writers;
	u32 named_cooler;		/* a trace has shown one that is surely the GPU's */
	u64 zone_hashes[THERMAL_ZONES]; /* of the zones that a trace has named */
	s32 zone_values[THERMAL_ZONES];
};

/* No lock covers all coolers, so a writer that meets another leaves the rest to the next poll. */
MODEL_FN void thermal_settle(struct model *m, struct thermal_state *state, u32 cooler)
{
	u32 gpu = device_gpu(&state->coolers, cooler), capping = 0;
	struct state *throttled = &state->throttled[bounded(gpu, MAX_GPUS)];
	u32 estimate = state->guessed[bounded(cooler, MAX_GPUS)] ? METRIC_ESTIMATE : 0;
	u64 key = series_key(METRIC_THROTTLED | estimate, gpu, PROCESS_NONE, 0);

	for (u32 i = 0; i < MAX_GPUS; i++)
		if (state->coolers.gpus[i] == gpu)
			capping |= state->capping[i];
	atomic_add(&state->writers, 1);
	if (*(volatile u32 *)&state->writers == 1) {
		u64 now_ns = later_of(side_now(m), state->health.last_ns);

		counter_add(m, key, 0);
		if (capping)
			state_change(m, throttled, key, now_ns);
		else
			state_forget(m, throttled, now_ns);
		state->health.last_ns = now_ns;
	}
	atomic_add(&state->writers, -1);
}

enum {
	COOLER_TYPE,
	COOLER_STATE, /* how many of the highest clocks it forbids */
};

/* It fires for every cooling device of the machine. */
MODEL_FN void thermal_on_cooler(struct model *m, struct thermal_state *state,
				const struct event *event)
{
	u32 cooler = device_find(&state->coolers, event->string[0]);

	if (cooler >= DEVICE_NONE)
		return;
	state->heard[bounded(cooler, MAX_GPUS)] = true;
	state->capping[bounded(cooler, MAX_GPUS)] = event->value[COOLER_STATE] != 0;
	thermal_settle(m, state, cooler);
}

/* The order of the driver's events. */
enum {
	THERMAL_COOLER,
	THERMAL_ZONE,
};
