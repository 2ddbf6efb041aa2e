/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Power domains that are on or off: a device under runtime PM, and Panthor's blocks. */
#pragma once

#include "model/devices.h"
#include "model/domain.h"

/* A call of runtime PM that may change the state, until it returns. */
struct runtime_call {
	u64 since_ns; /* 0 for none */
	u32 task;
};

struct runtime_calls {
	struct runtime_call resume;
	struct runtime_call suspend;
	u64 queued_until_ns; /* a worker's suspend before then is the one that was queued */
	u32 autosuspends;
};

struct power_state {
	struct source_health health;
	struct devices devices;
	u16 levels[4];			    /* the names of off and on */
	struct domain domains[MAX_GPUS][3]; /* in the order of `devices` */
	struct runtime_calls calls[MAX_GPUS];
	u64 last_gpu; /* see runtime.bpf.c */
	u32 saw_status;
};

MODEL_FN void power_settle(struct model *m, struct power_state *state, u32 device, u32 number,
			   bool on, u64 now_ns)
{
	struct domain *domain = &state->domains[bounded(device, MAX_GPUS)][number];

	domain_settle(m, domain, device_gpu(&state->devices, device),
		      on ? state->levels[1] : state->levels[0], on, now_ns);
	/* A suspend that failed ends in the state that it began in. */
	domain->asked_ns = 0;
	state->health.last_ns = now_ns;
}

/* The device's name, then the masks of the shader cores, tilers and L2 slices that are ready. */
MODEL_FN void power_on_panthor(struct model *m, struct power_state *state,
			       const struct event *event)
{
	u32 device = device_find(&state->devices, event->string[0]);
	u64 now_ns = side_now(m);

	if (device >= DEVICE_NONE)
		return;
	power_settle(m, state, device, 0, event->value[1], now_ns);
	power_settle(m, state, device, 1, event->value[2], now_ns);
	power_settle(m, state, device, 2, event->value[3], now_ns);
}
