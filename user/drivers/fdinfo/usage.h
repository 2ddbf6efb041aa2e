/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What a DRM file's entry in /proc/PID/fdinfo says of its client. */
#pragma once

#include "model/store.h"

#define USAGE_ENGINES 8

struct usage {
	char driver[NAME_SIZE];
	u64 client_id;
	u64 bytes; /* without what is purgeable */
	bool has_bytes;
	unsigned int engine_count;
	struct engine_usage {
		char name[NAME_SIZE];
		u64 busy_ns;
	} engines[USAGE_ENGINES];
};

/* false if the text names no client. It cuts `text` into lines. */
bool usage_parse(char *text, struct usage *usage);

/* What an engine's time has gained. A small step back is nothing: the driver will catch up. */
u64 usage_gain_ns(u64 before_ns, u64 now_ns);
