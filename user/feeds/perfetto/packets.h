/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Cuts an input into Perfetto's packets, and unpacks those that hold more of them. */
#pragma once

#include "feeds/perfetto/wire.h"
#include "input/input.h"

/* docs/android.md states these. */
#define PACKET_MAX_BYTES (32 << 20) /* also of what one unpacks to */
#define PACKET_MAX_NESTING 2
#define PACKET_MAX_EXPANSION 200 /* of the whole trace, after its first 2 * PACKET_MAX_BYTES */

struct packet_buffer {
	u8 *bytes;
	size_t size;
	struct wire rest; /* what has not been given out */
};

/* Start from { .input = ... }, which it takes over. */
struct packets {
	struct input *input;
	struct packet_buffer levels[1 + PACKET_MAX_NESTING];
	unsigned int depth;
	u64 read_bytes, unpacked_bytes;
	u64 packet_offset; /* in the file, of the latest */
	u64 unreadable;	   /* packets that were left out */
	bool ended;
	bool damaged; /* where it ended, as opposed to cut short */
};

/*
 * Gives a packet that lasts until the next call, and returns 1. Returns 0 at the end, -EAGAIN where
 * packets_fill() may bring more, or an error that it has reported.
 */
int packets_next(struct packets *packets, struct wire *packet);

/* The packets in `packed` come next. */
int packets_unpack(struct packets *packets, struct wire packed, bool is_zstd);

/* Reads once. Without `wait` it may return -EAGAIN. */
int packets_fill(struct packets *packets, bool wait);

/* Says what was wrong with the file, if anything was. */
void packets_report(const struct packets *packets);
void packets_close(struct packets *packets);
