/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A GPU's clock. Several events may tell it, in several roundings: only the best one is heard. */
#pragma once

#include "model/devices.h"
#include "model/account.h"

#define CLOCK_MAX_KHZ 20000000

struct gpu_clock {
	struct state state;
	u32 told;
	u32 told_khz;
	u32 counted_khz;
	u32 writers;
	u32 devfreq_is_cap; /* MediaTek's only passes a thermal limit on to the real governor */
	u16 gauge_cell;
	u16 time_cells[2]; /* stopped, and at its last rate */
	u16 unused;
};

struct clock_state {
	struct source_health health;
	struct devices devices;
	struct gpu_clock clocks[MAX_GPUS]; /* in the order of `devices` */
	u32 unnamed; /* the device of events that name none; DEVICE_NONE if it could be several */
	u32 index;   /* which of the GPU's clocks is followed */

	/* Only for a trace, which tells late what kind of device it is from. */
	u64 shaders_since_ns;
	u32 shaders_khz;
	u32 shaders_running_khz;
	u16 shaders_moved;
	u16 is_pixel;
	u16 has_start;
	u16 by_set_rate;
};

/* A rate of 0 is a stopped clock. */
MODEL_FN void clock_count(struct model *m, struct gpu_clock *clock, u32 gpu, u32 khz, u64 now_ns)
{
	u64 key = series_key(METRIC_FREQUENCY, gpu, PROCESS_NONE, 0);

	clock->counted_khz = khz;
	cell_at(m, cell_recent(m, &clock->gauge_cell, key))->value = khz * 1000ULL;
	state_enter(m, &clock->state,
		    cell_recent(m, khz ? &clock->time_cells[1] : clock->time_cells,
				series_key(METRIC_FREQUENCY_TIME, gpu, PROCESS_NONE, khz)),
		    now_ns);
	span_of_gpu(m, HISTORY_CLOCK, key, now_ns, now_ns, khz * 1000ULL);
}

/*
 * No lock covers all who tell a clock, so a writer that meets another backs off. What it was told
 * stays in `told_khz` for the next one, at the latest the next poll.
 */
MODEL_FN void clock_settle(struct model *m, struct clock_state *state, u32 device)
{
	struct gpu_clock *clock = in_register(&state->clocks[bounded(device, MAX_GPUS)]);

	if (!clock->told || (clock->state.clock && clock->counted_khz == clock->told_khz))
		return;
	atomic_add(&clock->writers, 1);
	if (*(volatile u32 *)&clock->writers == 1) {
		u64 now_ns = later_of(side_now(m), state->health.last_ns);

		clock_count(m, clock, device_gpu(&state->devices, device), clock->told_khz, now_ns);
		state->health.last_ns = now_ns;
	}
	atomic_add(&clock->writers, -1);
}

MODEL_FN void clock_tell(struct model *m, struct clock_state *state, u32 device, enum rank rank,
			 u64 khz)
{
	struct gpu_clock *clock = in_register(&state->clocks[bounded(device, MAX_GPUS)]);

	if (device >= DEVICE_NONE)
		return;
	if (khz > CLOCK_MAX_KHZ) {
		note_anomaly(&state->health, ANOMALY_OUT_OF_RANGE);
		return;
	}
	if (!rank_claim(m, device_gpu(&state->devices, device), rank))
		return;
	clock->told_khz = khz;
	clock->told = true;
	clock_settle(m, state, device);
}

enum {
	DEVFREQ_NAME,
	DEVFREQ_HERTZ,
};

MODEL_FN void clock_on_devfreq(struct model *m, struct clock_state *state,
			       const struct event *event)
{
	u32 device = device_find(&state->devices, event->string[0]);

	if (!state->clocks[bounded(device, MAX_GPUS)].devfreq_is_cap)
		clock_tell(m, state, device, RANK_DEVFREQ_CLOCK,
			   event->value[DEVFREQ_HERTZ] / 1000);
}

/* The second argument is called gpu_id, but kbase numbers one GPU's clocks with it. */
MODEL_FN void clock_on_gpu_frequency(struct model *m, struct clock_state *state, u32 khz, u32 index)
{
	if (index == state->index)
		clock_tell(m, state, state->unnamed, RANK_GPU_FREQUENCY, khz);
}

/* The tag is how many hertz the event's one number counts. */
MODEL_FN void clock_on_vendor(struct model *m, struct clock_state *state, const struct event *event)
{
	clock_tell(m, state, state->unnamed, RANK_VENDOR_CLOCK,
		   (u64)(u32)event->value[0] * event->tag / 1000);
}

/* The order of the driver's events. */
enum {
	CLOCK_DEVFREQ_FREQUENCY,
	CLOCK_DEVFREQ_MONITOR,
	CLOCK_MALI_DVFS,
	CLOCK_MSM,
	CLOCK_KGSL_PWRLEVEL,
	CLOCK_GED,
	CLOCK_GPU_FREQUENCY,
	CLOCK_KGSL_GPU_FREQUENCY,
	CLOCK_KGSL_GPU_FREQUENCY_RENAMED,
	CLOCK_SET_RATE,
	CLOCK_PIXEL,
};
