/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * A ring that runs its jobs in the order of their hand-over, each from the end of the one before.
 *
 * One task hands jobs over and an interrupt finishes them, with no lock in common. So each field
 * has one writer, and a finished job is accounted from its own times and `last_done_ns` alone.
 * The slots serve only to show the job in flight. When the two sides miss each other, that job is
 * not shown, and its time appears when it ends.
 */
#pragma once

#include "model/unions.h"

#define RING_SLOTS 16

struct ring {
	u64 last_done_ns; /* the finishing side's */
	u32 finished;	  /* likewise: the ticket that is to finish next */
	u32 handed;	  /* the handing side's: the next ticket */
	/* Ticket and owner in one word, so that a reader needs no barrier to trust it. */
	u64 slots[RING_SLOTS];
};

#define ring_read(field) (*(const volatile typeof(field) *)&(field))

MODEL_FN u64 *ring_slot(struct ring *ring, u32 ticket)
{
	return &ring->slots[bounded(ticket, RING_SLOTS)];
}

/* Returns the job's ticket. */
MODEL_FN u32 ring_append(struct ring *ring, u32 owner)
{
	u32 ticket = ring->handed;

	*ring_slot(ring, ticket) = (u64)ticket << 32 | owner;
	/* On x86 this is also the barrier between our store and our look at `finished`. */
	atomic_add(&ring->handed, 1);
	return ticket;
}

MODEL_FN bool ring_is_next(struct ring *ring, u32 ticket)
{
	return ring_read(ring->finished) == ticket;
}

/* When a job that was handed over at `handed_ns` began, if it is the next to finish. */
MODEL_FN u64 ring_start_ns(struct model *m, struct ring *ring, u32 engine, u64 handed_ns)
{
	u32 gpu = gpu_meant(ENGINE_GPU(engine_at(m, engine)));

	return later_of(later_of(handed_ns, ring_read(ring->last_done_ns)),
			side_store(m)->awake_ns[bounded(gpu, MAX_GPUS)]);
}

/* A GPU has powered up, so the jobs that it was handed meanwhile begin only now. */
MODEL_FN void rings_wake(struct model *m, u32 gpu, u64 now_ns)
{
	side_store(m)->awake_ns[bounded(gpu_meant(gpu), MAX_GPUS)] = now_ns;
	for (u32 number = 1; number < MAX_ENGINES; number++) {
		struct engine *engine = engine_at(m, number);

		if (!engine->key)
			break;
		if (engine->since_ns && engine->flags & ENGINE_RING &&
		    gpu_meant(ENGINE_GPU(engine)) == gpu_meant(gpu))
			engine->since_ns = now_ns;
	}
}

/* Whose job is to finish next. */
MODEL_FN u32 ring_head_owner(struct ring *ring)
{
	u32 ticket = ring_read(ring->finished);
	u64 slot = ring_read(*ring_slot(ring, ticket));

	return slot >> 32 == ticket && (u32)slot ? (u32)slot : OWNER_UNKNOWN;
}

/* The job with this ticket is over, and so is any before it. Shows the one behind it. */
MODEL_FN void ring_advance(struct model *m, struct ring *ring, u32 engine, u32 ticket, u64 end_ns)
{
	u32 next = ticket + 1;
	u64 slot;

	ring->last_done_ns = end_ns;
	compiler_barrier();
	atomic_add(&ring->finished, next - ring->finished);
	slot = ring_read(*ring_slot(ring, next));
	if (slot >> 32 == next && (u32)slot)
		run_show(m, engine, slot, end_ns);
}

/* The handing side takes back its last job. */
MODEL_FN void ring_withdraw(struct model *m, struct ring *ring, u32 engine, u32 ticket)
{
	*ring_slot(ring, ticket) = 0;
	atomic_add(&ring->handed, -1);
	if (ring_is_next(ring, ticket))
		run_hide(m, engine);
}

#ifndef __bpf__
/* Hides a job that a race left showing on an empty ring. It may run beside both sides. */
static inline void ring_tidy(struct model *m, struct ring *ring, u32 engine)
{
	u64 *since_ns = &engine_at(m, engine)->since_ns;
	u64 shown_ns = __atomic_load_n(since_ns, __ATOMIC_SEQ_CST);

	if (shown_ns && ring->last_done_ns && ring_is_next(ring, ring_read(ring->handed)))
		__sync_bool_compare_and_swap(since_ns, shown_ns, 0);
}

static inline void ring_forget(struct model *m, struct ring *ring, u32 engine)
{
	if (ring->handed || ring->last_done_ns)
		run_hide(m, engine);
	*ring = (struct ring){ 0 };
}
#endif
