/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Qualcomm's driver for Adreno. A batch is queued by its process, submitted to the ring, and
 * retired; (context, timestamp) names it throughout. The dispatcher's mutex covers the last two.
 */
#pragma once

#include "model/domain.h"
#include "model/event.h"
#include "model/lone_gpu.h"
#include "model/pending.h"

enum {
	KGSL_JOBS,
	KGSL_POWER,
	KGSL_FAULTS,
	KGSL_SOURCES
};

/* In the order of the driver's list. */
enum kgsl_event {
	KGSL_QUEUED,
	KGSL_SUBMITTED,
	KGSL_RETIRED,
	KGSL_BATCH_FAULT,
	KGSL_STATE_ASKED,
	KGSL_STATE_SET,
	KGSL_PAGE_FAULT,
};

enum {
	KGSL_CONTEXT,
	KGSL_TIMESTAMP,
	KGSL_FLAGS, /* of a queued batch */
	KGSL_INFLIGHT = KGSL_FLAGS,
	KGSL_SUBMIT_TICKS,		      /* of a submitted one */
	KGSL_START_TICKS = KGSL_SUBMIT_TICKS, /* this and the rest are of a retired one */
	KGSL_RETIRE_TICKS,
	KGSL_ACTIVE_TICKS,
};

#define KGSL_FLAG_SYNC 0x400

/* A power state is one bit. Those past the ninth are ours, for names that only text can tell. */
#define KGSL_STATES 13
#define KGSL_STATE_ACTIVE 2
#define KGSL_STATE_NAP 4

/* A pending entry. A time is 0 if that step came before we looked. */
struct kgsl_batch {
	u64 queued_ns;
	u64 submitted_ns;
	u64 submitted_ticks;
	u32 owner;
	u32 submitter; /* in a trace, for want of an owner */
};

#define KGSL_RING_SIZE 64
#define KGSL_MOST_OVERTAKEN 8

/* The submitted batches in order, from a moment when the ring was empty. */
struct kgsl_ring {
	struct pending_key batches[KGSL_RING_SIZE];
	u32 front;
	u32 back;
};

struct kgsl_state {
	struct source_health health[KGSL_SOURCES];
	struct lone_gpu gpu;
	struct domain power;
	struct kgsl_ring ring;
	u64 retired_ns;
	u32 engine_name;
	u32 engine;
	u32 fatal_name;
	u32 drained; /* the ring has been seen empty, so all that is on it now is known */
	u32 timed;   /* some batch had ticks */
	u16 counts;  /* `inflight` is a count. With firmware scheduling it is 0 or -1 */
	u8 recorded; /* in a trace, where some of a batch's events may be turned off */
	u8 any_queued;
	u32 state_names[KGSL_STATES];
	u32 unused;
};

/* The GPU's counter runs at 19.2 MHz. */
MODEL_FN u64 kgsl_ticks_ns(u64 ticks)
{
	return ticks * 625 / 12;
}

MODEL_FN struct kgsl_batch *kgsl_find(struct model *m, const struct event *event)
{
	return pending_find(m, event->value[KGSL_CONTEXT], event->value[KGSL_TIMESTAMP]);
}

MODEL_FN struct kgsl_batch *kgsl_add(struct model *m, const struct event *event, u32 owner)
{
	struct kgsl_batch *batch =
		pending_put(m, event->value[KGSL_CONTEXT], event->value[KGSL_TIMESTAMP]);

	if (batch)
		batch->owner = owner;
	return batch;
}

MODEL_FN u32 kgsl_engine(struct model *m, struct kgsl_state *state)
{
	if (unlikely(!state->engine))
		state->engine =
			engine_number(m, lone_gpu_number(m, &state->gpu), state->engine_name, 0);
	return state->engine;
}

MODEL_FN void kgsl_ring_clear(struct model *m, struct kgsl_state *state)
{
	run_hide(m, state->engine);
	state->ring.front = state->ring.back;
}

/* The oldest batch counts as running until its ticks come, so that a long one is seen at once. */
MODEL_FN void kgsl_ring_show(struct model *m, struct kgsl_state *state, u64 now_ns)
{
	struct kgsl_ring *ring = &state->ring;

	for (u32 i = 0; i < KGSL_MOST_OVERTAKEN && ring->front != ring->back; i++, ring->front++) {
		const struct pending_key *key =
			&ring->batches[bounded(ring->front, KGSL_RING_SIZE)];
		const struct kgsl_batch *batch = pending_find(m, key->a, key->b);

		if (!batch)
			continue;
		if (state->timed)
			run_show(m, state->engine, batch->owner, now_ns);
		return;
	}
	kgsl_ring_clear(m, state);
}

MODEL_FN void kgsl_ring_add(struct model *m, struct kgsl_state *state, const struct event *event,
			    u64 now_ns)
{
	struct kgsl_ring *ring = &state->ring;
	s32 inflight = (s32)event->value[KGSL_INFLIGHT];
	bool first = inflight == 1 || (inflight <= 0 && ring->front == ring->back);

	if (first || ring->back - ring->front == KGSL_RING_SIZE)
		kgsl_ring_clear(m, state);
	if (!first && ring->front == ring->back)
		return;
	ring->batches[bounded(ring->back++, KGSL_RING_SIZE)] =
		(struct pending_key){ event->value[KGSL_CONTEXT], event->value[KGSL_TIMESTAMP] };
	if (first)
		kgsl_ring_show(m, state, now_ns);
}

/* Only here is the running task the owner. A SYNC entry is a dependency, and never runs. */
MODEL_FN void kgsl_queued(struct model *m, void *opaque_state, const struct event *event)
{
	struct kgsl_state *state = opaque_state;
	struct kgsl_batch *batch;

	if (event->value[KGSL_FLAGS] & KGSL_FLAG_SYNC)
		return;
	state->any_queued = true;
	batch = kgsl_add(m, event, owner_of(m, event_pid(event)));
	if (batch)
		state->health[KGSL_JOBS].last_ns = batch->queued_ns = side_now(m);
}

MODEL_FN void kgsl_submitted(struct model *m, void *opaque_state, const struct event *event)
{
	struct kgsl_state *state = opaque_state;
	struct kgsl_batch *batch = kgsl_find(m, event);

	if (!batch)
		batch = kgsl_add(m, event, OWNER_UNKNOWN);
	if (!batch)
		return;
	if (state->recorded && !state->any_queued)
		batch->submitter = event_pid(event);
	state->health[KGSL_JOBS].last_ns = batch->submitted_ns = side_now(m);
	batch->submitted_ticks = event->value[KGSL_SUBMIT_TICKS];
	kgsl_ring_add(m, state, event, batch->submitted_ns);
}

/* How long the GPU says that it worked on the batch, or 0. `active` leaves pre-emption out. */
MODEL_FN u64 kgsl_run_ns(const struct event *event)
{
	u64 start = event->value[KGSL_START_TICKS], retire = event->value[KGSL_RETIRE_TICKS];

	if (event->value[KGSL_ACTIVE_TICKS])
		return kgsl_ticks_ns(event->value[KGSL_ACTIVE_TICKS]);
	return start && retire > start ? kgsl_ticks_ns(retire - start) : 0;
}

/* Ticks drift against our clock, so each batch's are laid against its own submission. */
MODEL_FN u64 kgsl_start_ns(const struct kgsl_batch *batch, u64 start_ticks, u64 latest_ns)
{
	u64 start_ns = batch->submitted_ns + kgsl_ticks_ns(start_ticks - batch->submitted_ticks);

	if (!batch->submitted_ticks || start_ticks < batch->submitted_ticks || start_ns > latest_ns)
		return later_of(latest_ns, batch->submitted_ns);
	return start_ns;
}

/*
 * Without ticks a run cannot be told: batches retire in bursts, microseconds apart. The ring was
 * busy all the same, and that time goes to the batch that was at its front.
 */
MODEL_FN void kgsl_count_busy(struct model *m, struct kgsl_state *state,
			      const struct kgsl_batch *batch, u64 now_ns)
{
	u64 since_ns = later_of(batch->submitted_ns, state->retired_ns);
	u64 key = series_key(METRIC_ENGINE_BUSY | METRIC_ESTIMATE, state->engine,
			     owner_process(m, batch->owner), 0);

	clock_add(m, key, now_ns - since_ns);
	if (spans_wanted(m))
		span_of_engine(m, key, since_ns, now_ns, 0);
}

MODEL_FN void kgsl_account(struct model *m, struct kgsl_state *state,
			   const struct kgsl_batch *batch, const struct event *event, u64 now_ns)
{
	u64 run_ns = kgsl_run_ns(event), start_ns = batch->submitted_ns;

	/* The ticks come through memory that the GPU writes, and may be stale. */
	if (run_ns > now_ns - batch->submitted_ns + NS_PER_MS || run_ns >= now_ns) {
		note_anomaly(&state->health[KGSL_JOBS], ANOMALY_OUT_OF_RANGE);
		run_ns = 0;
	}
	if (run_ns) {
		start_ns = kgsl_start_ns(batch, event->value[KGSL_START_TICKS], now_ns - run_ns);
		run_record(m, state->engine, batch->owner, start_ns, start_ns + run_ns, 0);
		state->timed = true;
	} else if (batch->submitted_ns) {
		kgsl_count_busy(m, state, batch, now_ns);
	} else {
		return;
	}
	if (!batch->queued_ns)
		return;
	job_waited(m, state->engine, batch->owner, batch->queued_ns, start_ns);
	job_completed(m, state->engine, batch->owner, batch->queued_ns, now_ns);
}

MODEL_FN void kgsl_retired(struct model *m, void *opaque_state, const struct event *event)
{
	struct kgsl_state *state = opaque_state;
	struct source_health *health = &state->health[KGSL_JOBS];
	const struct kgsl_batch *batch = kgsl_find(m, event);
	bool is_marker = (s32)event->value[KGSL_INFLIGHT] < 0;
	u64 now_ns = side_now(m);

	if (!is_marker)
		run_hide(m, state->engine);
	if (batch && (batch->submitted_ns || state->recorded) && kgsl_engine(m, state))
		kgsl_account(m, state, batch, event, now_ns);
	else if (!batch && !is_marker && state->drained)
		note_anomaly(health, ANOMALY_UNPAIRED);
	pending_delete(batch);
	/* A marker retires without ever having been on the ring. */
	if (is_marker)
		return;
	health->last_ns = state->retired_ns = now_ns;
	state->counts |= event->value[KGSL_INFLIGHT] != 0;
	if (event->value[KGSL_INFLIGHT] || !state->counts)
		kgsl_ring_show(m, state, now_ns);
	else
		kgsl_ring_clear(m, state);
	state->drained |=
		!event->value[KGSL_INFLIGHT] && batch && state->ring.front == state->ring.back;
}

MODEL_FN void kgsl_batch_fault(struct model *m, void *opaque_state, const struct event *event)
{
	const struct kgsl_batch *batch = kgsl_find(m, event);
	u32 engine = kgsl_engine(m, opaque_state);

	if (engine)
		job_count(m, METRIC_JOB_FAILURES, engine, batch ? batch->owner : OWNER_UNKNOWN, 1);
}

MODEL_FN void kgsl_state_asked(struct model *m, void *opaque_state, const struct event *event)
{
	struct kgsl_state *state = opaque_state;

	if (event->value[0] == KGSL_STATE_ACTIVE && domain_is_off(&state->power))
		domain_ask(&state->power, true, side_now(m));
}

/* A nap only gates the clock, so leaving one is no power-up. */
MODEL_FN void kgsl_state_set(struct model *m, void *opaque_state, const struct event *event)
{
	struct kgsl_state *state = opaque_state;
	u64 bits = event->value[0], now_ns = side_now(m);
	u32 name = 0;

	for (u32 bit = 0; bit < KGSL_STATES; bit++)
		name |= state->state_names[bit] * (u32)(bits >> bit & 1);
	if (!name || bits & (bits - 1)) {
		note_anomaly(&state->health[KGSL_POWER], ANOMALY_OUT_OF_RANGE);
		domain_forget(m, &state->power, now_ns);
		return;
	}
	/* The batches of a context that was killed after a fault never retire. */
	if (bits != KGSL_STATE_ACTIVE)
		kgsl_ring_clear(m, state);
	state->health[KGSL_POWER].last_ns = now_ns;
	domain_settle(m, &state->power, lone_gpu_number(m, &state->gpu), name,
		      bits & (KGSL_STATE_ACTIVE | KGSL_STATE_NAP), now_ns);
}

/* A process's page table is named after its pid. kgsl never grows memory on a fault. */
MODEL_FN void kgsl_page_fault(struct model *m, void *opaque_state, const struct event *event)
{
	struct kgsl_state *state = opaque_state;
	u64 key = series_key(METRIC_PAGE_FAULTS, lone_gpu_number(m, &state->gpu),
			     process_of(m, event->value[0]), state->fatal_name);
	u64 now_ns = side_now(m);

	state->health[KGSL_FAULTS].last_ns = now_ns;
	counter_add(m, key, 1);
	span_of_gpu(m, HISTORY_FAULTS, key, now_ns, now_ns, 0);
}
