/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the GPUs did in a short stretch of time, from the spans of any driver. */
#pragma once

#include "ledger/history.h"

/* What a span of a process says about it, from best to worst. */
enum basis {
	BASIS_RUNNING,
	BASIS_IN_FLIGHT, /* submitted and not done */
	BASIS_RESIDENT,
	BASIS_NONE,
};

struct stretch {
	u64 from_ns;
	u64 to_ns;
};

static inline u64 stretch_ns(struct stretch stretch)
{
	return excess_of(stretch.to_ns, stretch.from_ns);
}

struct activity {
	struct ledger *ledger;
	struct span *spans; /* by their starts */
	size_t count;
	size_t room;
	bool complete;
	enum basis basis;
	u64 work_metrics; /* a bit for each metric whose spans have that basis */
};

#define ALL_PLACES (~0ULL)

struct span_choice {
	u64 metrics;
	u64 places;  /* a bit for each */
	u32 process; /* PROCESS_NONE for all */
};

/* A process, or a user id, and its time. */
struct share {
	u32 who;
	u64 ns;
};

void activity_gather(struct activity *activity, struct ledger *ledger, struct stretch stretch);
void activity_free(struct activity *activity);

/* The time within `stretch` that chosen spans cover: a union. */
u64 activity_covered_ns(const struct activity *activity, struct span_choice choice,
			struct stretch stretch);

/* The processes with most work in `places`, most first. Returns how many there are, up to `room`. */
size_t activity_rank(const struct activity *activity, u64 places, struct stretch stretch,
		     struct share *top, size_t room);

/* Adds to a ranking, most first, that keeps `room` entries. Returns the new count. */
size_t shares_insert(struct share *top, size_t count, size_t room, struct share share);

u64 span_overlap_ns(const struct span *span, struct stretch stretch);

/* The work that ended last within `stretch`, of one process or of any. NULL if none did. */
const struct span *activity_last_finished(const struct activity *activity, u32 process,
					  struct stretch stretch);

/* The time in which any process had work on a GPU, or one was powering up. 0 if that is unknown. */
u64 activity_busy_ns(const struct activity *activity, struct stretch stretch);
