// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/protocols.h"

#include <event2/buffer.h>
#include <stdlib.h>

#include "net/gzip.h"
#include "net/snappy.h"
#include "views/otlp/otlp.h"

/* A block of the exact size: a shrunken one would pin the heap around it while it waits. */
static char *take_block(struct evbuffer *packed, size_t *length)
{
	char *block;

	if (!packed)
		return NULL;
	*length = evbuffer_get_length(packed);
	block = malloc(*length);
	if (block)
		evbuffer_remove(packed, block, *length);
	evbuffer_free(packed);
	return block;
}

static char *with_snappy(struct evbuffer *plain, size_t *length)
{
	return take_block(snappy_pack(plain), length);
}

static char *with_gzip(struct evbuffer *plain, size_t *length)
{
	return take_block(gzip_pack(plain), length);
}

static bool remote_write_may_pass(int status)
{
	return status == 429 || status >= 500;
}

static bool otlp_may_pass(int status)
{
	return status == 429 || (status >= 502 && status <= 504);
}

const struct protocol protocol_remote_write = {
	.flag = "--push",
	.headers = { 3,
		     { { "Content-Encoding", "snappy" },
		       { "Content-Type", "application/x-protobuf" },
		       { "X-Prometheus-Remote-Write-Version", "0.1.0" } } },
	.load = snappy_load,
	.compress = with_snappy,
	.may_pass = remote_write_may_pass,
	.not_found = "check the path, often /api/v1/write; Prometheus needs "
		     "--web.enable-remote-write-receiver",
};

const struct protocol protocol_otlp = {
	.flag = "--push-otlp",
	.headers = { 2,
		     { { "Content-Encoding", "gzip" },
		       { "Content-Type", "application/x-protobuf" } } },
	.compress = with_gzip,
	.may_pass = otlp_may_pass,
	.read_reply = otlp_read_reply,
	.not_found = "check the path; Prometheus has /api/v1/otlp, with "
		     "--web.enable-otlp-receiver, and takes no logs",
};
