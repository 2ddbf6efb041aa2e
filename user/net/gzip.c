// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "net/gzip.h"

#include <event2/buffer.h>
#include <stdbool.h>
#include <zlib.h>

/* Metrics repeat so much that higher levels gain little for their time. */
#define LEVEL 3
#define WITH_GZIP_HEADER 16
#define MEMORY_LEVEL 8

static bool pack(z_stream *stream, const struct evbuffer_iovec *part, int flush,
		 struct evbuffer *packed)
{
	unsigned char out[16 << 10];

	stream->next_in = part->iov_base;
	stream->avail_in = (uInt)part->iov_len;
	do {
		stream->next_out = out;
		stream->avail_out = sizeof(out);
		deflate(stream, flush);
		if (evbuffer_add(packed, out, sizeof(out) - stream->avail_out))
			return false;
	} while (!stream->avail_out);
	return true;
}

struct evbuffer *gzip_pack(struct evbuffer *plain)
{
	struct evbuffer *packed = evbuffer_new();
	struct evbuffer_iovec part;
	struct evbuffer_ptr at;
	z_stream stream = { 0 };
	bool good = packed && deflateInit2(&stream, LEVEL, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
					   MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;

	evbuffer_ptr_set(plain, &at, 0, EVBUFFER_PTR_SET);
	while (good && (size_t)at.pos < evbuffer_get_length(plain)) {
		evbuffer_peek(plain, -1, &at, &part, 1);
		good = pack(&stream, &part, Z_NO_FLUSH, packed) &&
		       !evbuffer_ptr_set(plain, &at, part.iov_len, EVBUFFER_PTR_ADD);
	}
	good = good && pack(&stream, &(struct evbuffer_iovec){ 0 }, Z_FINISH, packed);
	deflateEnd(&stream);
	if (!good && packed)
		evbuffer_free(packed);
	return good ? packed : NULL;
}
