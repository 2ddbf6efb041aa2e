/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* From a scheduler's name and device to an engine, and to what can be known of its jobs. */
#pragma once

#include "model/devices.h"
#include "model/places.h"

enum ring_kind {
	RING_IN_ORDER,
	RING_SLOT, /* one of Panfrost's, where a job that runs gets a fence: see sched_on_fence() */
	RING_CONTESTED, /* in order, but its driver's own events may time it */
	RING_AMBIGUOUS, /* the name is several rings', and that fence tells which */
	RING_FIRMWARE,	/* firmware picks among many queues, so only latency is known */
	RING_SOFTWARE,	/* its jobs do not run on the GPU */
	RING_IGNORED,
};

#define MAX_RING_RULES 18
#define RECENT_RINGS 64
/* Rings past this many share the engine "other", which leaves other drivers some room. */
#define MAX_OWN_RINGS (MAX_ENGINES - 8)

/* Matches the first 16 bytes of a name, under a mask. The last rule matches all. */
struct ring_rule {
	u64 words[2];
	u64 masks[2];
	u32 kind;
	u32 name; /* of the engine; 0 for the ring's own */
};

struct ring_names {
	struct devices devices;
	struct devices others; /* they use the scheduler, and are no GPUs */
	struct ring_rule rules[MAX_RING_RULES];
	u64 known[MAX_ENGINES];	  /* by engine: a hash of its name and GPU, and its number below */
	u64 recent[RECENT_RINGS]; /* see typed.bpf.c; the loader empties it at each poll */
	u32 known_count;
	u16 default_gpu; /* for events that name no device */
	u16 other_name;
};

struct ring_identity {
	u32 engine; /* 0 when the table is full, or the ring is ignored */
	u32 kind;
	u32 neutral_name; /* of an ambiguous ring whose scheduler's address is known; or 0 */
};

MODEL_FN u32 ring_gpu(struct model *m, struct ring_names *names, const char *device)
{
	u32 place;

	if (!device || !device[0])
		return names->default_gpu;
	place = device_find(&names->devices, device);
	if (place < DEVICE_NONE)
		return device_gpu(&names->devices, place);
	return gpu_number(m, name_number(m, device));
}

MODEL_FN u32 ring_find_known(const struct ring_names *names, u64 hash)
{
	for (u32 i = 0; i < MAX_ENGINES; i++) {
		u64 known = names->known[i];

		if ((known ^ hash) >> 8 == 0)
			return known & 0xff;
	}
	return 0;
}

MODEL_FN const struct ring_rule *ring_find_rule(const struct ring_names *names, const char *ring)
{
	u64 words[2];
	u32 i;

	__builtin_memcpy(words, __builtin_assume_aligned(ring, 8), sizeof(words));
	for (i = 0; i < MAX_RING_RULES - 1; i++) {
		const struct ring_rule *rule = &names->rules[i];

		if (!(((words[0] & rule->masks[0]) ^ rule->words[0]) |
		      ((words[1] & rule->masks[1]) ^ rule->words[1])))
			break;
	}
	return &names->rules[bounded(i, MAX_RING_RULES)];
}

/* Both are zero-padded strings of an event. `device` is NULL or empty where none is named. */
MODEL_FN struct ring_identity ring_identify(struct model *m, struct ring_names *names,
					    const char *ring, const char *device)
{
	const struct ring_rule *rule = ring_find_rule(names, ring);
	struct ring_identity found = { .kind = rule->kind };
	u32 gpu, name;
	u64 hash;

	if (unlikely(names->others.count) && device &&
	    device_find(&names->others, device) < DEVICE_NONE)
		return (struct ring_identity){ .kind = RING_IGNORED };
	gpu = ring_gpu(m, names, device);
	name = rule->name;
	hash = (name ? (u64)name << 16 : string_hash(ring)) ^ (u64)gpu << 8;
	found.engine = ring_find_known(names, hash);
	if (likely(found.engine))
		return found;

	if (!name && names->known_count >= MAX_OWN_RINGS)
		return (struct ring_identity){ engine_number(m, gpu, names->other_name, 0),
					       RING_FIRMWARE };
	found.engine = engine_number(m, gpu, name ? name : name_number(m, ring), ENGINE_RING);
	names->known[bounded(found.engine, MAX_ENGINES)] = (hash & ~0xffULL) | found.engine;
	atomic_add(&names->known_count, 1);
	return found;
}
