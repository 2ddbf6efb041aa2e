/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Jobs on a Mali-400 or 450, whose cores are each an engine. The driver's executor lock covers all.
 *
 * Two events tell of every edge, the timeline's first. mali_core_active is the better one, as its
 * text has the pid, so the timeline counts only until that one has been seen.
 */
#pragma once

#include "model/account.h"
#include "model/lone_gpu.h"

#define UTGARD_PP_CORES 8
#define UTGARD_GP UTGARD_PP_CORES
#define UTGARD_CORES (UTGARD_PP_CORES + 1)

#define TIMELINE_TYPE(event) ((event) >> 24 & 0xf)
#define TIMELINE_CHANNEL(event) ((event) >> 16 & 0xff)
#define TIMELINE_START 1
#define TIMELINE_STOP 2
#define TIMELINE_GP 1
#define TIMELINE_PP0 5

struct utgard_core {
	u32 name;
	u32 engine;
	u32 running;
	u32 by_timeline; /* its last edge came from the timeline event, or none has come */
};

struct utgard_state {
	struct source_health health;
	struct lone_gpu gpu;
	struct utgard_core cores[UTGARD_CORES];
	u32 has_core_active;
	u32 unused;
};

MODEL_FN void utgard_edge(struct model *m, struct utgard_state *state, u32 number, bool started,
			  u32 pid, bool by_timeline)
{
	struct utgard_core *core = &state->cores[bounded(number, UTGARD_CORES)];
	u64 now_ns = side_now(m);

	if (unlikely(!core->engine))
		core->engine = engine_number(m, lone_gpu_number(m, &state->gpu), core->name,
					     ENGINE_ONE_LOCK);
	if (!core->engine) {
		note_anomaly(&state->health, ANOMALY_OUT_OF_RANGE);
		return;
	}
	/* The first mali_core_active repeats the edge that the timeline has just told. */
	if (core->running == started && !core->by_timeline)
		note_anomaly(&state->health, ANOMALY_UNPAIRED);
	if (core->running && started)
		run_retract(m, core->engine);
	else if (core->running)
		run_end(m, core->engine, now_ns, 0);
	if (started)
		run_begin(m, core->engine, owner_of(m, pid), now_ns);
	core->running = started;
	core->by_timeline = by_timeline;
	state->health.last_ns = now_ns;
}

MODEL_FN void utgard_core_active(struct model *m, struct utgard_state *state, u32 pid, bool active,
				 bool is_gp, u32 core)
{
	state->has_core_active = true;
	if (core >= (is_gp ? 1 : UTGARD_PP_CORES))
		note_anomaly(&state->health, ANOMALY_OUT_OF_RANGE);
	else
		utgard_edge(m, state, is_gp ? UTGARD_GP : core, active, pid, false);
}

/* `pid` means something only in a start. */
MODEL_FN void utgard_timeline(struct model *m, struct utgard_state *state, u32 event, u32 pid)
{
	u32 type = TIMELINE_TYPE(event), channel = TIMELINE_CHANNEL(event);

	if (state->has_core_active || (type != TIMELINE_START && type != TIMELINE_STOP))
		return;
	if (channel == TIMELINE_GP || channel - TIMELINE_PP0 < UTGARD_PP_CORES)
		utgard_edge(m, state, channel == TIMELINE_GP ? UTGARD_GP : channel - TIMELINE_PP0,
			    type == TIMELINE_START, pid, true);
}
