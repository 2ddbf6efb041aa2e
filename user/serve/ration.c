// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/ration.h"

#define HOUR_NS (3600 * NS_PER_S)

bool ration_allows(const struct ration *ration, const struct incident *incident)
{
	unsigned int used = 0;
	bool news = true;

	for (const struct rationed *given = ration->given; given < ration->given + ration->per_hour;
	     given++) {
		if (given->until_ns <= incident->to_ns)
			continue;
		used++;
		if (given->trigger == incident->trigger && incident->trigger != TRIGGER_SIGNAL)
			news &= incident->size_ns > 2 * given->size_ns;
	}
	return used < ration->per_hour - (news ? 0 : ration->per_hour / 4);
}

void ration_use(struct ration *ration, const struct incident *incident)
{
	ration->given[ration->next] = (struct rationed){ incident->to_ns + HOUR_NS,
							 incident->size_ns, incident->trigger };
	ration->next = (ration->next + 1) % ration->per_hour;
}
