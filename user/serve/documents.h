/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Writes what `serve` hands out: metrics in each format, and the dump. */
#pragma once

#include <limits.h>

#include "serve/channel.h"
#include "serve/hitches.h"
#include "serve/network.h"

struct documents {
	const struct serve_options *options;
	struct watch *watch;
	bool ended; /* the totals are final */
	struct totals totals;
	struct agent agent;
	struct labels labels;
	struct labels
		push_labels; /* the same, and `instance` and `job`, which a scraper adds itself */
	char instance[HOST_NAME_MAX + 1];
	u64 pushed_unix_ms;
	json_t *pushed_gauges[2]; /* of the last push by remote write, and by OTLP */
	struct hitches *hitches;  /* or NULL */
	enum document wanted;
	u64 wanted_id;
	const struct otlp_event *wanted_event;
};

/* It must not move afterwards. */
void documents_init(struct documents *documents, const struct serve_options *options,
		    const struct network *network);

void documents_free(struct documents *documents);

/* Writes the `wanted` one. The caller checks the stream. */
int documents_write(struct documents *documents, FILE *out);
