/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * kbase on a CSF GPU. Firmware runs the jobs unseen; the driver only says which group of queues
 * holds which firmware slot. Its scheduler's mutex covers the groups, and hwaccess_lock the power.
 */
#pragma once

#include "csf/faults.h"

/*
 * Counts the time for which a resident group was not known to be idle. That is too much where it
 * only waited, and too little where a doorbell woke it unseen.
 */
MODEL_FN void csf_count_active(struct model *m, struct csf_state *state, struct csg_slot *slot,
			       u64 now_ns)
{
	u64 since_ns = later_of(slot->active_ns, slot->active_counted_ns), key;
	u32 gpu = state->gpu.number, process = owner_process(m, slot->owner);

	if (!slot->active_ns || !state->tells_idleness || now_ns <= since_ns ||
	    !rank_claim(m, gpu, RANK_CSF_IDLENESS))
		return;
	state->health[CSF_IDLENESS].last_ns = slot->active_counted_ns = now_ns;
	key = series_key(METRIC_PROCESS_BUSY | METRIC_ESTIMATE, gpu, process, 0);
	clock_add(m, key, now_ns - since_ns);
	/* For a late frame, the driver's own sums are the better word. */
	if (spans_wanted(m) &&
	    !side_store(m)->gpu_history[bounded(gpu, MAX_GPUS)][HISTORY_WORK].written) {
		u32 engine = csf_engine(m, state);

		span_of_engine(m,
			       series_key(METRIC_ENGINE_BUSY | METRIC_ESTIMATE, engine, process, 0),
			       since_ns, now_ns, 0);
	}
}

MODEL_FN void csf_vacate(struct model *m, struct csf_state *state, u32 number, u64 now_ns)
{
	struct csg_slot *slot = &state->slots[bounded(number, CSG_SLOTS)];
	struct cell *clock = cell_at(m, slot->clock);

	slot->told = true;
	if (!slot->clock)
		return;
	csf_count_active(m, state, slot, now_ns);
	slot->active_ns = 0;
	span_of_gpu(m, HISTORY_GROUPS, clock->key, slot->since_ns, now_ns, number);
	clock_leave(clock, now_ns);
	slot->clock = 0;
}

MODEL_FN void csf_occupy(struct model *m, struct csf_state *state, struct csg_slot *slot,
			 const struct event *event, u64 now_ns)
{
	u64 key = series_key(METRIC_GROUP_RESIDENT, lone_gpu_number(m, &state->gpu),
			     process_of(m, event->value[CSF_TGID]), 0);
	struct cell *clock;

	slot->told = true;
	slot->since_ns = slot->active_ns = now_ns;
	slot->owner = owner_of(m, event->value[CSF_TGID]);
	slot->clock = cell_number(m, key);
	if (!slot->clock)
		return;
	clock = cell_at(m, slot->clock);
	/* From this a late frame learns of a stay that is still going on. */
	if (!(clock->value & CLOCK_INSIDE))
		clock->stamp_ns = now_ns;
	clock_enter(clock, now_ns);
}

MODEL_FN u64 csf_context(const struct event *event)
{
	return event->value[CSF_TGID] << 32 | (u32)event->value[CSF_CONTEXT];
}

MODEL_FN void csf_begin_wait(struct model *m, const struct event *event, u64 now_ns)
{
	struct csf_wait *wait;

	if (pending_find(m, csf_context(event), event->value[CSF_HANDLE]))
		return;
	wait = pending_put(m, csf_context(event), event->value[CSF_HANDLE]);
	if (wait)
		wait->since_ns = now_ns;
}

MODEL_FN void csf_end_wait(struct model *m, struct csf_state *state, const struct event *event,
			   u64 now_ns)
{
	const struct csf_wait *wait = pending_find(m, csf_context(event), event->value[CSF_HANDLE]);
	u64 since_ns, key;

	if (!wait)
		return;
	since_ns = wait->since_ns;
	pending_delete(wait);
	key = series_key(METRIC_GROUP_WAIT, lone_gpu_number(m, &state->gpu),
			 process_of(m, event->value[CSF_TGID]), 0);
	histogram_observe(m, key, now_ns - since_ns);
}

MODEL_FN void csf_slot_event(struct model *m, void *opaque_state, const struct event *event)
{
	struct csf_state *state = opaque_state;
	struct source_health *health = &state->health[CSF_GROUPS];
	u64 number = event->value[CSF_SLOT], now_ns = side_now(m);
	struct csg_slot *slot = &state->slots[bounded(number, CSG_SLOTS)];

	state->is_csf = true;
	health->last_ns = now_ns;
	if (number >= CSG_SLOTS) {
		note_anomaly(health, ANOMALY_OUT_OF_RANGE);
		return;
	}
	if (event->tag > CSF_SLOT_STARTED) {
		csf_vacate(m, state, number, now_ns);
		return;
	}
	if (slot->clock)
		note_anomaly(health, ANOMALY_UNPAIRED);
	csf_vacate(m, state, number, now_ns);
	csf_occupy(m, state, slot, event, now_ns);
	csf_end_wait(m, state, event, now_ns);
}

/* After a reset or a timeout this comes without STOPPED. Its group has no slot any more. */
MODEL_FN void csf_cleaned(struct model *m, void *opaque_state, const struct event *event)
{
	u64 number = event->value[CSF_SLOT];

	if (number < CSG_SLOTS)
		csf_vacate(m, opaque_state, number, side_now(m));
}

MODEL_FN void csf_group_event(struct model *m, void *opaque_state, const struct event *event)
{
	struct csf_state *state = opaque_state;
	u64 number = event->value[CSF_SLOT], now_ns = side_now(m);
	struct csg_slot *slot = &state->slots[bounded(number, CSG_SLOTS)];

	state->is_csf = true;
	state->health[CSF_GROUPS].last_ns = now_ns;
	if (event->tag == CSF_DESCHEDULED) {
		pending_delete(pending_find(m, csf_context(event), event->value[CSF_HANDLE]));
	} else if (event->tag == CSF_SUSPENDED || number >= CSG_SLOTS) {
		/* A suspended group has work left, and still names the slot that it lost. */
		if (event->tag != CSF_STILL_RUNNABLE)
			csf_begin_wait(m, event, now_ns);
	} else if (!slot->told) {
		/* A group can hold its slot for hours, so most were there before we looked. */
		csf_occupy(m, state, slot, event, now_ns);
	} else if (event->tag == CSF_KICKED && slot->clock && !slot->active_ns) {
		slot->active_ns = now_ns;
	}
}

/*
 * Its start came before we looked, or in an interrupt of another BPF program, for which the kernel
 * skips ours. It has had work since it asked for a slot.
 */
MODEL_FN void csf_occupy_late(struct model *m, struct csf_state *state, struct csg_slot *slot,
			      const struct event *event, u64 now_ns)
{
	const struct csf_wait *wait = pending_find(m, csf_context(event), event->value[CSF_HANDLE]);

	if (slot->told)
		note_anomaly(&state->health[CSF_GROUPS], ANOMALY_UNPAIRED);
	csf_occupy(m, state, slot, event, now_ns);
	if (wait)
		slot->active_ns = wait->since_ns;
	pending_delete(wait);
}

MODEL_FN void csf_idle_event(struct model *m, void *opaque_state, const struct event *event)
{
	struct csf_state *state = opaque_state;
	u64 number = event->value[CSF_SLOT], now_ns = side_now(m);
	struct csg_slot *slot = &state->slots[bounded(number, CSG_SLOTS)];

	if (number >= CSG_SLOTS)
		return;
	if (!slot->clock && event->tag == CSF_IDLE_SET)
		csf_occupy_late(m, state, slot, event, now_ns);
	if (event->tag == CSF_IDLE_SET) {
		state->tells_idleness = true;
		csf_count_active(m, state, slot, now_ns);
		slot->active_ns = 0;
	} else if (slot->clock && !slot->active_ns) {
		slot->active_ns = now_ns;
	}
}

MODEL_FN void csf_power_event(struct model *m, void *opaque_state, const struct event *event)
{
	struct csf_state *state = opaque_state;
	u32 tag = event->tag, name = state->off_name;
	bool on = tag == CSF_GPU_ON || tag == CSF_MCU_ON;
	u64 now_ns = side_now(m);

	if (tag > CSF_GPU_OFF)
		state->is_csf = true;
	if (!state->is_csf)
		return;
	state->health[CSF_POWER].last_ns = now_ns;
	/* Nothing else marks the start of a wake from sleep. */
	if (tag == CSF_GPU_ON && domain_is_off(&state->mcu))
		domain_ask(&state->mcu, true, now_ns);
	/* A client's exit powers the GPU for a moment, with the MCU left off. */
	if (tag == CSF_GPU_OFF)
		state->mcu.asked_ns = 0;
	if (tag == CSF_MCU_BOOTING || tag == CSF_MCU_HALTING || tag == CSF_MCU_FALLING_ASLEEP) {
		domain_ask(&state->mcu, tag == CSF_MCU_BOOTING, now_ns);
		return;
	}
	if (on || tag == CSF_MCU_ASLEEP)
		name = on ? state->on_name : state->sleep_name;
	domain_settle(m, tag > CSF_GPU_OFF ? &state->mcu : &state->whole,
		      lone_gpu_number(m, &state->gpu), name, on, now_ns);
}
