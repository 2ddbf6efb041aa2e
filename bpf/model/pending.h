/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * A driver's own table of things under way, such as queued jobs and commits. A key has its place in
 * one small set, which costs a tenth of a BPF hash map. When the set is full its least recently used
 * entry goes, so what never ends ages out. A BPF program that uses it includes kernel/pending.h.
 */
#pragma once

#include "model/side.h"

/* Room for about half of the places: fuller, some sets overflow. A program may ask for fewer. */
#ifndef PENDING_SETS
#define PENDING_SETS 256
#define PENDING_WAYS 16
#endif
#define PENDING_SIZE 96

struct pending_key {
	u64 a;
	u64 b;
};

struct pending_set {
	u32 uses;
	u32 unused;
	struct pending_entry {
		struct pending_key key;
		union {
			struct {
				u32 takers;   /* 0 while it is free */
				u32 last_use; /* odd while it can be found */
			};
			u64 ever_used; /* ways are taken in order, so a search ends at the first 0 */
		};
		u64 words[PENDING_SIZE / 8]; /* drivers lay their own struct over this */
	} ways[PENDING_WAYS];
};

/* NULL while the loader has had no need of a table. */
SIDE_FN struct pending_set *side_pending(struct model *m, u32 number, bool create);

MODEL_FN u32 pending_set_number(u64 a, u64 b)
{
	return ((a * HASH_FACTOR + b) * HASH_FACTOR >> 40) % PENDING_SETS;
}

/* A place counts the ways of all sets. */
MODEL_FN struct pending_entry *pending_at(struct model *m, int place)
{
	struct pending_set *set =
		place < 0 ? NULL : side_pending(m, (u32)place / PENDING_WAYS, false);

	return set ? in_register(&set->ways[bounded(place, PENDING_WAYS)]) : NULL;
}

MODEL_FN void pending_touch(struct pending_set *set, struct pending_entry *entry)
{
	entry->last_use = set->uses = (set->uses | 1) + 2;
}

/* The key's place, or -1. */
MODEL_FN int pending_search(struct model *m, u64 a, u64 b)
{
	u32 number = pending_set_number(a, b);
	struct pending_set *set = side_pending(m, number, false);

	for (u32 way = 0; set && way < PENDING_WAYS; way++) {
		struct pending_entry *entry = &set->ways[way];

		if (entry->key.b == b && entry->key.a == a && entry->last_use & 1) {
			pending_touch(set, entry);
			return (int)(number * PENDING_WAYS + way);
		}
		if (!entry->ever_used)
			break;
	}
	return -1;
}
VERIFIED_ONCE(pending_search, (u64 a, u64 b), a, b)

/* The same, for a key that is likely to be at the place `guess`. */
MODEL_FN int pending_search_from(struct model *m, u32 guess, u64 a, u64 b)
{
	const struct pending_entry *entry = pending_at(m, (u16)guess);

	if (likely(entry && entry->key.a == a && entry->key.b == b && entry->last_use & 1))
		return (int)guess;
	return ONCE(m, pending_search, a, b);
}

MODEL_FN int pending_evict(struct model *m, u32 number)
{
	const struct pending_set *set = side_pending(m, number, false);
	u64 oldest = 0;

	/* With no branch, the verifier walks this once. */
	for (u32 way = 0; set && way < PENDING_WAYS; way++) {
		u64 age = (u64)(u32)(set->uses - set->ways[way].last_use) * PENDING_WAYS + way;
		s64 younger_by = (s64)(oldest - age), is_older = younger_by >> 63;

		opaque(is_older);
		oldest -= younger_by & is_older;
	}
	return (int)(oldest % PENDING_WAYS);
}
VERIFIED_ONCE(pending_evict, (u32 number), number)

/* With no fetching atomic: a free way is ours if we read 1 after adding 1. */
MODEL_FN int pending_take_way(struct model *m, u32 number)
{
	struct pending_set *set = side_pending(m, number, true);

	for (u32 way = 0; set && way < PENDING_WAYS; way++) {
		u32 *takers = &set->ways[way].takers;

		if (*takers)
			continue;
		atomic_add(takers, 1);
		if (*(volatile u32 *)takers == 1)
			return (int)way;
	}
	return -1;
}
VERIFIED_ONCE(pending_take_way, (u32 number), number)

/* What is at a place that pending_search() or pending_open() gave, or NULL for -1. */
MODEL_FN void *pending_words(struct model *m, int place)
{
	struct pending_entry *entry = pending_at(m, place);

	return entry ? entry->words : NULL;
}

/* The entry, to read and change in place until the next put or delete, or NULL. */
MODEL_FN void *pending_find(struct model *m, u64 a, u64 b)
{
	return pending_words(m, ONCE(m, pending_search, a, b));
}

MODEL_FN int pending_open(struct model *m, u64 a, u64 b)
{
	int way = ONCE(m, pending_search, a, b);
	u32 number = pending_set_number(a, b);
	struct pending_entry *entry;
	struct pending_set *set;

	if (way < 0)
		way = ONCE(m, pending_take_way, number);
	if (unlikely(way < 0))
		way = ONCE(m, pending_evict, number);
	set = side_pending(m, number, false);
	if (!set)
		return -1;
	entry = in_register(&set->ways[bounded(way, PENDING_WAYS)]);
	entry->key = (struct pending_key){ a, b };
	__builtin_memset(entry->words, 0, sizeof(entry->words));
	compiler_barrier();
	pending_touch(set, entry);
	return (int)(number * PENDING_WAYS + (u32)way % PENDING_WAYS);
}
VERIFIED_ONCE(pending_open, (u64 a, u64 b), a, b)

/* A zeroed entry in place of any with this key, or NULL. */
MODEL_FN void *pending_put(struct model *m, u64 a, u64 b)
{
	return pending_words(m, ONCE(m, pending_open, a, b));
}

/* Takes what pending_find() gave, NULL too. */
MODEL_FN void pending_delete(const void *found)
{
	struct pending_entry *entry;

	if (!found)
		return;
	entry = (void *)((char *)found - offsetof(struct pending_entry, words));
	entry->last_use = 2;
	compiler_barrier();
	entry->takers = 0;
}
