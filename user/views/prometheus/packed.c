// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/prometheus/packed.h"

#include <errno.h>
#include <stdlib.h>

void packed_add(struct packed *packed, const ProtobufCMessage *message)
{
	size_t needed = packed->length + protobuf_c_message_get_packed_size(message);

	if (needed > packed->size) {
		u8 *grown = realloc(packed->bytes, 2 * needed);

		if (!grown) {
			packed->failed = true;
			return;
		}
		packed->bytes = grown;
		packed->size = 2 * needed;
	}
	protobuf_c_message_pack(message, packed->bytes + packed->length);
	packed->length = needed;
}

void packed_flush(struct packed *packed, FILE *out)
{
	if (packed->length)
		fwrite_unlocked(packed->bytes, 1, packed->length, out);
	packed->length = 0;
}

int packed_free(struct packed *packed)
{
	int error = packed->failed ? -ENOMEM : 0;

	free(packed->bytes);
	*packed = (struct packed){ 0 };
	return error;
}
