// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "net/snappy.h"

#include <snappy-c.h>

#include "model/types.h"
#include "net/library.h"

static struct {
	LIBRARY_MEMBER(snappy_compress)
	LIBRARY_MEMBER(snappy_max_compressed_length)
} snappy;

int snappy_load(void)
{
#ifdef GPU_TOP_STATIC
	snappy.snappy_compress = snappy_compress;
	snappy.snappy_max_compressed_length = snappy_max_compressed_length;
	return 0;
#else
	const struct library_function functions[] = {
		{ "snappy_compress", &snappy.snappy_compress },
		{ "snappy_max_compressed_length", &snappy.snappy_max_compressed_length },
	};

	return library_load("libsnappy.so.1", functions, ARRAY_SIZE(functions), "--push",
			    "libsnappy1v5");
#endif
}

size_t snappy_room_for(size_t length)
{
	return snappy.snappy_max_compressed_length(length);
}

size_t snappy_pack(const void *bytes, size_t length, char *out, size_t room)
{
	/* It fails only for lack of room. */
	snappy.snappy_compress(bytes, length, out, &room);
	return room;
}
