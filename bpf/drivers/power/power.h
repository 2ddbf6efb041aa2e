/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Power domains that are on or off: a device under runtime PM, and Panthor's blocks. */
#pragma once

#include "model/devices.h"
#include "model/account.h"

enum power_level {
	POWER_UNKNOWN,
	POWER_OFF,
	POWER_ON,
};

struct power_names {
	u16 domains[4];
	u16 levels[4]; /* by enum power_level */
};

/* One lock of the driver covers a domain. */
struct power_domain {
	struct state state;
	u32 level;
	u64 requested_ns; /* of a change under way, or 0 */
};

MODEL_FN void domain_forget(struct model *m, struct power_domain *domain, u64 now_ns)
{
	state_forget(m, &domain->state, now_ns);
	domain->level = POWER_UNKNOWN;
	domain->requested_ns = 0;
}

/* `name` and `level_name` are names' numbers. */
MODEL_FN void domain_settle(struct model *m, struct power_domain *domain, u32 gpu, u32 name,
			    u32 level, u32 level_name, u64 now_ns)
{
	u64 ups = series_key(METRIC_POWER_UPS, gpu, PROCESS_NONE, name);
	u64 requested_ns = domain->requested_ns;
	bool came_up = level == POWER_ON && domain->level == POWER_OFF;

	domain->requested_ns = 0;
	if (level == domain->level)
		return;
	domain->level = level;
	state_change(m, &domain->state,
		     series_key(METRIC_POWER_STATE, gpu, PROCESS_NONE, TWO_NAMES(name, level_name)),
		     now_ns);
	counter_add(m, ups, came_up);
	if (requested_ns)
		histogram_observe(m, series_key(METRIC_POWER_TRANSITION, gpu, PROCESS_NONE, name),
				  now_ns - requested_ns);
	if (came_up)
		span_of_gpu(m, HISTORY_POWER, ups, requested_ns ? requested_ns : now_ns, now_ns, 0);
}

struct power_state {
	struct source_health health;
	struct devices devices;
	struct power_names names;
	struct power_domain domains[MAX_GPUS][3]; /* in the order of `devices` and of `names` */
};

MODEL_FN void power_settle(struct model *m, struct power_state *state, u32 device, u32 domain,
			   bool on, u64 now_ns)
{
	u32 level = on ? POWER_ON : POWER_OFF;

	domain_settle(m, &state->domains[bounded(device, MAX_GPUS)][domain],
		      device_gpu(&state->devices, device), state->names.domains[domain], level,
		      state->names.levels[bounded(level, 4)], now_ns);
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
		state->domains[bounded(device, MAX_GPUS)][0].requested_ns = side_now(m);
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
