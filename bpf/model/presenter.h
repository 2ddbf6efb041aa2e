/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Which process and surface a frame belongs to, and which of the sources that saw it counts it. */
#pragma once

#include "model/account.h"

/* Two ways into one library this close together are one call that leads to the other. */
#define NESTED_CALL_NS NS_PER_MS
/* A source that tells nothing for so long, while a worse one tells so many frames, has lapsed. */
#define LAPSE_NS NS_PER_S
#define LAPSE_FRAMES 4
#define PRESENTER_IDLE_NS (10 * NS_PER_S)

MODEL_FN struct apps *apps_of(struct model *m)
{
	return &side_store(m)->apps;
}

MODEL_FN struct presenter *presenter_at(struct model *m, u32 number)
{
	return in_register(&STORE_TABLE(m, apps.presenters)[bounded(number, MAX_PRESENTERS)]);
}

MODEL_FN struct surface *surface_at(struct presenter *presenter, u32 number)
{
	return in_register(&presenter->surfaces[bounded(number, MAX_SURFACES)]);
}

MODEL_FN struct followed_thread *thread_at(struct model *m, u32 tid)
{
	return in_register(&STORE_TABLE(m, apps.threads)[bounded(tid, MAX_THREADS)]);
}

MODEL_FN u8 *presenter_number(struct model *m, u32 owner)
{
	return &STORE_TABLE(m, apps.of_process)[bounded(owner, PROCESS_INDEXES)];
}

MODEL_FN struct presenter *presenter_find(struct model *m, u32 owner)
{
	struct presenter *presenter = presenter_at(m, *presenter_number(m, owner));

	return owner && presenter->owner == owner ? presenter : NULL;
}

MODEL_FN bool presenter_is_gone(struct model *m, const struct presenter *presenter)
{
	return !presenter->owner || process_at(m, presenter->owner)->owner != presenter->owner;
}

MODEL_FN int presenter_is_free(struct model *m, u32 number, u64 idle_since_ns)
{
	const struct presenter *presenter = presenter_at(m, number);

	return presenter_is_gone(m, presenter) ||
	       (!presenter->serves && presenter->heard_ns < idle_since_ns);
}
VERIFIED_ONCE(presenter_is_free, (u32 number, u64 idle_since_ns), number, idle_since_ns)

MODEL_FN int presenter_find_free(struct model *m, u64 idle_since_ns)
{
	for (int number = 0; number < MAX_PRESENTERS; number++)
		if (ONCE(m, presenter_is_free, number, idle_since_ns))
			return number;
	return -1;
}
VERIFIED_ONCE(presenter_find_free, (u64 idle_since_ns), idle_since_ns)

/* A surface's `place` counts the surfaces of all presenters. */
MODEL_FN struct surface *surface_in(struct model *m, u32 place)
{
	return surface_at(presenter_at(m, place / MAX_SURFACES), place);
}

MODEL_FN int surface_renew(struct model *m, u32 place, u64 id)
{
	struct surface *surface = surface_in(m, place);

	__builtin_memset(surface, 0, sizeof(*surface));
	surface->id = id;
	surface->credit_ns = apps_of(m)->target_ns / 2;
	return (int)place;
}
VERIFIED_ONCE(surface_renew, (u32 place, u64 id), place, id)

/* Gives a process a free entry, or else one that is long idle. A race costs the loser a frame. */
MODEL_FN int presenter_open(struct model *m, u32 owner, u64 now_ns)
{
	u64 announcement[2] = { DRIVER_RECORD(NEW_PRESENTER_TAG), owner };
	int number = ONCE(m, presenter_find_free, 0);
	struct presenter *presenter;

	if (number < 0)
		number = ONCE(m, presenter_find_free, excess_of(now_ns, PRESENTER_IDLE_NS));
	if (number < 0) {
		atomic_add(&side_store(m)->refused, 1);
		return number;
	}
	for (u32 i = 0; i < MAX_SURFACES; i++)
		ONCE(m, surface_renew, number * MAX_SURFACES + i, 0);
	presenter = presenter_at(m, number);
	__builtin_memset(presenter, 0, offsetof(struct presenter, surfaces));
	presenter->owner = owner;
	presenter->heard_ns = now_ns;
	*presenter_number(m, owner) = number;
	apps_of(m)->used = later_of(apps_of(m)->used, number + 1);
	side_store(m)->span_outputs |= SPANS_TO_HISTORY;
	side_emit(m, announcement, sizeof(announcement));
	return number;
}
VERIFIED_ONCE(presenter_open, (u32 owner, u64 now_ns), owner, now_ns)

/* Negative where a process can have none. */
MODEL_FN int presenter_number_of(struct model *m, u32 pid, u64 now_ns)
{
	u32 owner = owner_of(m, pid);

	if (owner % OWNER_GENERATION < PROCESS_FIRST)
		return -1;
	return likely(presenter_find(m, owner)) ? *presenter_number(m, owner) :
						  ONCE(m, presenter_open, owner, now_ns);
}
VERIFIED_ONCE(presenter_number_of, (u32 pid, u64 now_ns), pid, now_ns)

MODEL_FN struct presenter *presenter_of(struct model *m, u32 pid, u64 now_ns)
{
	int number = ONCE(m, presenter_number_of, pid, now_ns);

	return number < 0 ? NULL : presenter_at(m, number);
}

MODEL_FN u64 presenter_key(const struct presenter *presenter, u32 metric, u32 detail)
{
	return series_key(metric, 0, presenter->owner, detail);
}

/* The better of two sources sees a frame first, so a change of source loses and doubles none. */
MODEL_FN int presenter_hears(struct model *m, u32 number, u32 rank, u64 id, u64 site, u64 now_ns)
{
	struct presenter *presenter = presenter_at(m, number);

	if (rank < presenter->rank) {
		if (presenter->unheard < LAPSE_FRAMES)
			presenter->unheard++;
		else if (now_ns > presenter->heard_ns + LAPSE_NS)
			presenter->rank = RANK_NONE;
	}
	if (unlikely(rank != presenter->rank)) {
		struct surface *surface = surface_at(presenter, presenter->current);

		if (!rank_prevails(&presenter->rank, rank))
			return false;
		/* The new source has its own name for the surface. */
		surface->id = id;
		surface->site = site;
	}
	presenter->unheard = 0;
	presenter->heard_ns = now_ns;
	return true;
}
VERIFIED_ONCE(presenter_hears, (u32 number, u32 rank, u64 id, u64 site, u64 now_ns), number, rank,
	      id, site, now_ns)

/* A new surface takes the place of the stalest. */
MODEL_FN int surface_find(struct model *m, u32 number, u64 id)
{
	struct presenter *presenter = presenter_at(m, number);
	u32 stalest = 0;

	if (likely(surface_at(presenter, presenter->current)->id == id))
		return (int)(number * MAX_SURFACES + presenter->current);
	for (u32 i = 0; i < MAX_SURFACES; i++) {
		if (presenter->surfaces[i].id == id) {
			presenter->current = i;
			return (int)(number * MAX_SURFACES + i);
		}
		if (presenter->surfaces[i].last.at_ns < surface_at(presenter, stalest)->last.at_ns)
			stalest = i;
	}
	presenter->current = stalest;
	return ONCE(m, surface_renew, number * MAX_SURFACES + stalest, id);
}
VERIFIED_ONCE(surface_find, (u32 number, u64 id), number, id)

/* The surface's last frame now waits for a screen update. */
MODEL_FN int surface_hand_over(struct model *m, u32 place, u64 now_ns)
{
	struct surface *surface = surface_in(m, place);

	if (surface->waiting_present_ns != surface->last.at_ns)
		surface->handed++;
	else if (surface->handed == surface->taken)
		return false;
	surface->waiting_present_ns = surface->last.at_ns;
	surface->waiting_ns = now_ns;
	return true;
}
VERIFIED_ONCE(surface_hand_over, (u32 place, u64 now_ns), place, now_ns)

/* Counts a frame, which becomes the surface's `last`. false if it is the last one again. */
MODEL_FN int surface_count(struct model *m, u32 place, u64 site, u64 now_ns)
{
	struct presenter *presenter = presenter_at(m, place / MAX_SURFACES);
	u64 key = presenter_key(presenter, METRIC_APP_FRAMES, 0);
	struct surface *surface = surface_at(presenter, place);
	struct late_present *frame = &surface->last;

	if (site != surface->site && frame->at_ns && now_ns < frame->at_ns + NESTED_CALL_NS)
		return false;
	surface->site = site;
	frame->owner = presenter->owner;
	frame->previous_ns = earlier_of(frame->at_ns, now_ns);
	frame->at_ns = now_ns;
	frame->late_ns = frame->split = frame->is_pause = 0;
	if (unlikely(!presenter->frames_cell))
		presenter->frames_cell = cell_number(m, key);
	atomic_add(&cell_at(m, presenter->frames_cell)->value, 1);
	span_stream(m, key, frame->previous_ns ?: now_ns, now_ns, place % MAX_SURFACES);
	return true;
}
VERIFIED_ONCE(surface_count, (u32 place, u64 site, u64 now_ns), place, site, now_ns)

#ifndef __bpf__
static inline bool apps_have_compositor(struct model *m)
{
	for (u32 number = 0; number < apps_of(m)->used; number++)
		if (presenter_at(m, number)->serves &&
		    !presenter_is_gone(m, presenter_at(m, number)))
			return true;
	return false;
}

/* Frames went unseen, or time restarted: no interval reaches across that. */
static inline void apps_forget(struct model *m)
{
	for (u32 place = 0; place < apps_of(m)->used * MAX_SURFACES; place++)
		surface_renew(m, place, 0);
}
#endif
