/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * What passes between the collector, which holds the privileges, and the network process. The
 * collector reads nothing but the numbers of a document and of a hitch, and sends documents in pieces.
 */
#pragma once

#include <stdio.h>

#include "model/types.h"

enum document {
	DOCUMENT_TEXT,
	DOCUMENT_PROTOBUF,
	DOCUMENT_DUMP,
	DOCUMENT_LIVE_DUMP, /* with what --from URL needs to follow it */
	DOCUMENT_HEALTH,
	DOCUMENT_HITCHES,
	DOCUMENT_HITCH,
	DOCUMENT_PUSH, /* this and the rest come unasked */
	DOCUMENT_PUSH_END,
	DOCUMENT_OTLP,
	DOCUMENT_OTLP_END,
	DOCUMENT_OTLP_HITCH,
	DOCUMENTS,
};

#define CHANNEL_PIECE_BYTES (32 << 10)

enum piece_kind {
	PIECE_MORE,
	PIECE_END,
	PIECE_FAILED,
};

/* One message. Only a PIECE_MORE has bytes. */
struct piece {
	u8 document;
	u8 kind;
	char bytes[CHANNEL_PIECE_BYTES];
};

#define PIECE_HEAD_BYTES offsetof(struct piece, bytes)

/* The first descriptor is the collector's. */
int channel_open(int ends[2]);

/*
 * Sends what `write` writes, or that it failed. An error means that the network process has gone,
 * or has not read for seconds.
 */
int channel_send(int fd, enum document document, int (*write)(void *context, FILE *out),
		 void *context);

/* `id` is for DOCUMENT_HITCH, of which one is asked for at a time. */
int channel_ask(int fd, enum document document, u64 id);

/* A bit for each document that has been asked for. -EPIPE if the network process has gone. */
int channel_asked(int fd, u64 *id);
