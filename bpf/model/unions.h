/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The busy time of a GPU and of a process over engines that share no lock: those with ENGINE_RING.
 *
 * Only ends write. A clock's stamp says how far it has counted. No job ended since then, so what
 * ran since then runs still, and an end adds the time from the earliest start among those jobs.
 * The ledger adds the same for the present. Two ends that meet on two CPUs may count a stretch twice.
 */
#pragma once

#include "model/account.h"

/* From when on a clock has yet to count, at the latest `start_ns`. Engines are numbered in order. */
MODEL_FN u64 union_open_since_ns(struct model *m, u32 clock, u64 start_ns)
{
	for (u32 number = 1; number < MAX_ENGINES; number++) {
		const volatile struct engine *engine = engine_at(m, number);
		u64 since_ns = engine->since_ns;

		if (!engine->key)
			break;
		if (since_ns && since_ns < start_ns && engine->flags & ENGINE_RING &&
		    (engine->gpu_busy == clock || engine->process_busy == clock))
			start_ns = since_ns;
	}
	return later_of(start_ns, cell_at(m, clock)->stamp_ns);
}

MODEL_FN int union_add(struct model *m, u32 clock, u64 start_ns, u64 end_ns)
{
	struct cell *cell = cell_at(m, clock);

	start_ns = union_open_since_ns(m, clock, start_ns);
	if (!clock || start_ns >= end_ns)
		return 0;
	cell->stamp_ns = end_ns;
	compiler_barrier();
	atomic_add(&cell->value, (end_ns - start_ns) << CLOCK_SHIFT);
	return 0;
}
VERIFIED_ONCE(union_add, (u32 clock, u64 start_ns, u64 end_ns), clock, start_ns, end_ns)

/* run_record(), for an engine with ENGINE_RING. */
MODEL_FN void run_record_united(struct model *m, u32 engine, u32 owner, u64 start_ns, u64 end_ns,
				u64 how)
{
	run_record(m, engine, owner, start_ns, end_ns, how);
	ONCE(m, union_add, engine_at(m, engine)->gpu_busy, start_ns, end_ns);
	ONCE(m, union_add, lane_at(m, engine, owner_process(m, owner))->process_busy, start_ns,
	     end_ns);
}
