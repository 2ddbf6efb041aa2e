// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "net/snappy.h"

#include <event2/buffer.h>
#include <snappy-c.h>

#include "model/types.h"
#include "net/library.h"

static struct {
	LIBRARY_MEMBER(snappy_compress)
	LIBRARY_MEMBER(snappy_max_compressed_length)
} snappy;

int snappy_load(void)
{
	const struct library_function functions[] = {
		LIBRARY_FUNCTION(snappy, snappy_compress),
		LIBRARY_FUNCTION(snappy, snappy_max_compressed_length),
	};

	return library_load("libsnappy.so.1", functions, ARRAY_SIZE(functions), "--push",
			    "libsnappy1v5");
}

struct evbuffer *snappy_pack(struct evbuffer *plain)
{
	size_t length = evbuffer_get_length(plain);
	const char *bytes = (const char *)evbuffer_pullup(plain, -1);
	struct evbuffer *packed = bytes ? evbuffer_new() : NULL;
	struct evbuffer_iovec room;

	if (!packed)
		return NULL;
	if (evbuffer_reserve_space(packed, (ev_ssize_t)snappy.snappy_max_compressed_length(length),
				   &room, 1) != 1) {
		evbuffer_free(packed);
		return NULL;
	}
	/* It fails only for lack of room. */
	snappy.snappy_compress(bytes, length, room.iov_base, &room.iov_len);
	evbuffer_commit_space(packed, &room, 1);
	return packed;
}
