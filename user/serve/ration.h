/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* How many records an hour may have. A quarter of them is kept for news. */
#pragma once

#include "frames/triggers.h"

#define RATION_DEFAULT 20
#define RATION_MAX 3600

/* Start with `given` all zeros. */
struct ration {
	unsigned int per_hour;
	unsigned int next;
	struct rationed {
		u64 until_ns; /* when it stops counting */
		u64 size_ns;
		enum trigger trigger;
	} * given; /* a ring of `per_hour` */
};

/* News is a signal, the hour's first of its trigger, or twice as bad as the worst of those. */
bool ration_allows(const struct ration *ration, const struct incident *incident);
void ration_use(struct ration *ration, const struct incident *incident);
