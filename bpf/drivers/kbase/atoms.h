/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * When each atom was submitted, by sysgraph's context id and atom number. An atom has two places
 * that it can take, which costs a few instructions where a BPF hash map costs hundreds.
 */
#pragma once

#include "kbase/state.h"

MODEL_FN u32 kbase_atom_name(u32 context, u32 number)
{
	return 1U << 31 | context << 8 | (number & 0xff);
}

/* Atoms of one context are neighbours, and contexts lie far apart. */
MODEL_FN struct kbase_atom *kbase_atom_pair(struct kbase_state *kbase, u32 atom)
{
	return in_register(&kbase->atoms[2 * bounded(atom + (atom >> 8) * 1009, KBASE_ATOMS / 2)]);
}

MODEL_FN struct kbase_atom *kbase_atom_find(struct kbase_state *kbase, u32 atom)
{
	struct kbase_atom *pair = kbase_atom_pair(kbase, atom);

	if (pair[0].atom == atom)
		return &pair[0];
	return pair[1].atom == atom ? &pair[1] : NULL;
}

/*
 * No lock covers this: two submissions that race for one place lose a wait, and no more. A free
 * place has the time 0, so the older of the two is the one to take.
 */
MODEL_FN void kbase_atom_arrive(struct kbase_state *kbase, u32 atom, u64 now_ns)
{
	struct kbase_atom *place = kbase_atom_find(kbase, atom),
			  *pair = kbase_atom_pair(kbase, atom);

	if (!place) {
		place = pair[0].arrived_ns <= pair[1].arrived_ns ? &pair[0] : &pair[1];
		if (unlikely(place->atom))
			note_anomaly(&kbase->health[KBASE_JOBS], ANOMALY_EXPIRED);
	}
	*place = (struct kbase_atom){ now_ns, atom };
}
