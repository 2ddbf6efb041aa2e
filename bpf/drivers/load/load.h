/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The load that a GPU's governor measures, as busy time where no job event gives one. */
#pragma once

#include "model/account.h"
#include "model/devices.h"

#define LOAD_USUAL_POLL_NS (50 * NS_PER_MS)

/* The order of the driver's events. */
enum {
	LOAD_DEVFREQ,
	LOAD_GED,
	LOAD_KGSL,
};

/* devfreq's fields. A record has the two times, and text their ratio. */
enum {
	LOAD_NAME,
	LOAD_POLL_MS,
	LOAD_PERCENT,
	LOAD_BUSY,
	LOAD_TOTAL,
};

struct load_state {
	struct source_health health;
	struct devices devices;
	u64 polled_ns[MAX_GPUS + 1]; /* in the order of `devices`; last, MediaTek's governor */
};

/* The time that a poll speaks for. A governor stops while its GPU sleeps, and starts afresh. */
MODEL_FN u64 load_window_ns(struct model *m, u64 *polled_ns, u64 poll_ns, u64 now_ns)
{
	u64 since_ns = later_of(*polled_ns, side_store(m)->start_ns);
	u64 window_ns = now_ns > since_ns ? now_ns - since_ns : 0;

	if (window_ns > (*polled_ns ? 2 * poll_ns : poll_ns))
		window_ns = poll_ns;
	*polled_ns = now_ns;
	return window_ns;
}

MODEL_FN void load_count(struct model *m, struct load_state *state, u32 gpu, enum rank rank,
			 u64 window_ns, u64 busy, u64 total)
{
	if (busy > total)
		note_anomaly(&state->health, ANOMALY_OUT_OF_RANGE);
	else if (busy_estimate(m, gpu, rank, window_ns * (busy * 10000 / total) / 10000))
		state->health.last_ns = side_now(m);
}

MODEL_FN void load_on_devfreq(struct model *m, struct load_state *state, const struct event *event)
{
	u32 device = device_find(&state->devices, event->string[0]);
	u64 poll_ns = (u16)event->value[LOAD_POLL_MS] * NS_PER_MS, window_ns;
	bool in_percent = event_has(event, LOAD_PERCENT);
	u64 total = in_percent ? 100 : event->value[LOAD_TOTAL];

	if (device >= DEVICE_NONE || !total)
		return;
	window_ns = load_window_ns(m, &state->polled_ns[bounded(device, MAX_GPUS)],
				   poll_ns ? poll_ns : LOAD_USUAL_POLL_NS, side_now(m));
	load_count(m, state, device_gpu(&state->devices, device), RANK_GOVERNOR_LOAD, window_ns,
		   in_percent ? event->value[LOAD_PERCENT] : event->value[LOAD_BUSY], total);
}

/* Its one number is a percentage. */
MODEL_FN void load_on_ged(struct model *m, void *context, const struct event *event)
{
	struct load_state *state = context;

	load_count(m, state, GPU_DEFAULT, RANK_VENDOR_LOAD,
		   load_window_ns(m, &state->polled_ns[MAX_GPUS], LOAD_USUAL_POLL_NS, side_now(m)),
		   event->value[0], 100);
}
