/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What differs between Prometheus remote write 1.0 and OTLP over HTTP. */
#pragma once

#include "snapshots/labels.h"
#include "model/types.h"

struct evbuffer;

struct protocol {
	const char *flag;
	struct labels headers;
	int (*load)(void); /* optional; reports its own failure */
	/* A new block, or NULL when memory runs out. */
	char *(*compress)(struct evbuffer *plain, size_t *length);
	bool (*may_pass)(int status);
	/* Optional. As otlp_read_reply(). */
	bool (*read_reply)(bool accepted, const void *body, size_t length, char *words,
			   size_t size);
	const char *not_found; /* the remedy */
};

extern const struct protocol protocol_remote_write, protocol_otlp;
