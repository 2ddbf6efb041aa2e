/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Protobuf messages in memory. Those that follow each other read as one, so each is packed alone. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdio.h>

#include "model/types.h"

/* Start from all zeros. */
struct packed {
	u8 *bytes;
	size_t length;
	size_t size;
	bool failed; /* memory ran out */
};

void packed_add(struct packed *packed, const ProtobufCMessage *message);

/* Writes the bytes, and empties it. */
void packed_flush(struct packed *packed, FILE *out);

/* Returns -ENOMEM if it has failed. */
int packed_free(struct packed *packed);
