/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Single happenings, for the causes of late frames and for a timeline. A span's metric says what
 * it is, and what its value means:
 *
 *   JOB_RUN         a run; SPAN_PREEMPTED, SPAN_UNFINISHED
 *   JOB_WAIT        the wait before a first run
 *   JOB_LATENCY     submission to completion, where runs are not known
 *   ENGINE_BUSY     a busy stretch, where runs are not known
 *   GROUP_RESIDENT  a stay in a firmware slot; the slot
 *   UID_BUSY        a period that the driver reported; the busy nanoseconds in it
 *   POWER_STATE     a stay in a state; FREQUENCY_TIME and THROTTLED likewise
 *   GPU_RESETS      a reset, from the start of the job that hung if that is known
 *   POWER_UPS       a power-up, from request to settled
 *   PAGE_FAULTS     the service of a fault, or an instant; the pages added
 *   FREQUENCY, TEMPERATURE, GPU_MEMORY, PROCESS_MEMORY, HARDWARE_COUNTER    an instant; the value
 *   REFRESH_PERIOD  a vblank, an instant; its sequence number
 *   FLIPS           a screen update, an instant
 *   FLIP_STAGE      a framebuffer's stay in a stage; the framebuffer's id
 *   LATE_FRAMES     from the flip before a late one to the late one; see ledger/late_records.h
 *   APP_FRAMES      from a surface's frame before to this one; the surface's number
 *   APP_FRAME_GPU, APP_FRAME_LATENCY    as their metrics
 *   APP_LATE_FRAMES, APP_PAUSES         from the frame before; likewise a record
 */
#pragma once

#include "model/flight.h"

#define SPAN_PREEMPTED 1
#define SPAN_UNFINISHED 2

MODEL_FN bool spans_wanted(struct model *m)
{
	return unlikely(side_store(m)->span_outputs);
}

/* While a recorder is armed, a span goes to the flight ring instead of to user space. */
MODEL_FN int span_send(struct model *m, u64 key, u64 start_ns, u64 end_ns, u64 value)
{
	if (!flight_keep(m, key, start_ns, end_ns, value))
		side_emit(m, &(struct span){ key, start_ns, end_ns, value }, sizeof(struct span));
	return 0;
}
VERIFIED_ONCE(span_send, (u64 key, u64 start_ns, u64 end_ns, u64 value), key, start_ns, end_ns,
	      value)

/* To a timeline only. */
MODEL_FN void span_stream(struct model *m, u64 key, u64 start_ns, u64 end_ns, u64 value)
{
	if (unlikely(side_store(m)->span_outputs & SPANS_TO_STREAM))
		ONCE(m, span_send, key, start_ns, end_ns, value);
}

MODEL_FN u64 span_seal(u64 key, u64 start_ns, u64 end_ns, u64 value)
{
	return key + start_ns + end_ns + value;
}

/*
 * Arm may show a reader the count before the span, and BPF has no barrier against that. The driver's
 * lock orders all earlier spans, so only the newest is in doubt, and its seal tells if it is whole.
 */
MODEL_FN void history_append(struct span_ring *ring, u64 key, u64 start_ns, u64 end_ns, u64 value)
{
	u64 written = ring->written;

	*in_register(&ring->spans[bounded(written, SPAN_RING_LENGTH)]) =
		(struct span){ key, start_ns, end_ns, value };
	ring->seal = span_seal(key, start_ns, end_ns, value);
	compiler_barrier();
	ring->written = written + 1;
}

/* To a timeline and to the history of the engine that is the key's place. */
MODEL_FN void span_of_engine(struct model *m, u64 key, u64 start_ns, u64 end_ns, u64 value)
{
	if (side_store(m)->span_outputs & SPANS_TO_HISTORY)
		history_append(in_register(&STORE_TABLE(
				       m, engine_history)[bounded(key >> 8, MAX_ENGINES)]),
			       key, start_ns, end_ns, value);
	span_stream(m, key, start_ns, end_ns, value);
}

/* To a timeline and to one history of the GPU that is the key's place. */
MODEL_FN void span_of_gpu(struct model *m, enum gpu_history kind, u64 key, u64 start_ns, u64 end_ns,
			  u64 value)
{
	/* The clock that holds during a late frame may have been set before frames were followed. */
	if (kind == HISTORY_CLOCK || side_store(m)->span_outputs & SPANS_TO_HISTORY)
		history_append(in_register(&STORE_TABLE(
				       m, gpu_history)[bounded(key >> 8, MAX_GPUS)][kind]),
			       key, start_ns, end_ns, value);
	span_stream(m, key, start_ns, end_ns, value);
}
