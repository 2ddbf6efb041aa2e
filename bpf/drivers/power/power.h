/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Power domains that are on or off: a device under runtime PM, and Panthor's blocks. */
#pragma once

#include "model/devices.h"
#include "model/domain.h"

struct power_state {
	struct source_health health;
	struct devices devices;
	u16 levels[4];			    /* the names of off and on */
	struct domain domains[MAX_GPUS][3]; /* in the order of `devices` */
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

/* The kernel's enum rpm_status. */
enum {
	RUNTIME_ACTIVE,
	RUNTIME_RESUMING,
	RUNTIME_SUSPENDED,
	RUNTIME_SUSPENDING,
};

enum {
	RUNTIME_DEVICE,
	RUNTIME_STATUS,
};

/* It fires for every device of the machine, under that device's power lock. */
MODEL_FN void power_on_runtime(struct model *m, struct power_state *state,
			       const struct event *event)
{
	u32 device = device_find(&state->devices, event->string[0]);
	u64 status = event->value[RUNTIME_STATUS];

	if (device >= DEVICE_NONE || status > RUNTIME_SUSPENDING)
		return;
	if (status == RUNTIME_ACTIVE || status == RUNTIME_SUSPENDED)
		power_settle(m, state, device, 0, status == RUNTIME_ACTIVE, side_now(m));
	else
		domain_ask(&state->domains[bounded(device, MAX_GPUS)][0],
			   status == RUNTIME_RESUMING, side_now(m));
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
