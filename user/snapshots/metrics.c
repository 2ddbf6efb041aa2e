// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/metrics.h"

#include <string.h>

#define KIND_CLOCK KIND_COUNTER
#define KIND_AGE KIND_GAUGE
#define OWNER_IS_PROCESS true
#define OWNER_IS_SHARED false

const struct metric metrics[METRIC_COUNT] = {
#define X(id, name, kind, unit, place, owner, detail, topic, help)                                 \
	[METRIC_##                                                                                 \
		id] = { name,	       METRIC_##id,	 KIND_##kind, STORAGE_##kind, UNIT_##unit, \
			PLACE_##place, OWNER_IS_##owner, detail,      topic,	      help },
	METRIC_TABLE(X)
#undef X
};

const struct metric *metric_find(const char *name)
{
	for (int id = METRIC_NONE + 1; id < METRIC_COUNT; id++)
		if (!strcmp(metrics[id].name, name))
			return &metrics[id];
	return NULL;
}

const char *metric_kind_name(enum metric_kind kind)
{
	static const char *const names[] = { "counter", "gauge", "histogram" };

	return names[kind];
}
