/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Turns a trace's packets into records, in the order of the file. */
#pragma once

#include "feeds/perfetto/capture.h"
#include "feeds/perfetto/packets.h"
#include "feeds/perfetto/tasks.h"

/* Keys of layouts. An ftrace event's own number is one too. */
#define KEY_OF_PACKET(number) (1ULL << 32 | (number))

static inline u64 key_of_name(u64 hash)
{
	return 1ULL << 63 | (hash >> 48 ^ hash);
}

struct perfetto_reader {
	struct packets packets;
	struct capture capture;
	struct layouts layouts;
	struct tasks tasks;
	struct order order;
	struct columns columns;
	u64 unreadable_events;
	bool has_gpu_frequency; /* as an event, which is better than polling */
	char *dumps;		/* that gpu-top's own timelines carry */
	size_t dump_bytes;
};

enum packet_outcome {
	PACKET_READ,
	PACKET_BEGINS_PART, /* read it again after capture_begin_part() */
};

/* Returns an enum packet_outcome, or an error that it has reported. */
int reader_take_packet(struct perfetto_reader *reader, struct wire packet);

/* Events are missing before this time. */
void reader_add_gap(struct perfetto_reader *reader, u64 time_ns);

/* Its multiplications do not wait for each other, since every generic event waits for it. */
static inline u64 wire_hash(struct wire bytes)
{
	u64 hash = wire_length(bytes), factor = HASH_FACTOR;

	if (wire_length(bytes) < sizeof(u64))
		return hash ? (wire_word(bytes.at) << (64 - 8 * hash) >> (64 - 8 * hash)) * factor :
			      0;
	hash += wire_word(bytes.end - sizeof(u64)) * factor;
	for (; wire_length(bytes) > sizeof(u64); bytes.at += sizeof(u64))
		hash += wire_word(bytes.at) * (factor += 0x6a09e667f3bcc90aULL);
	return hash;
}

/* ftrace.c */
void reader_take_bundle(struct perfetto_reader *reader, struct wire bundle, bool after_loss);

/* android.c: what is no kernel event is given to the drivers as if it were one. */
void reader_take_frame(struct perfetto_reader *reader, struct wire frame, u64 time_ns);
void reader_take_counters(struct perfetto_reader *reader, struct wire counters, u64 time_ns);
void reader_take_interned(struct perfetto_reader *reader, struct wire interned);
void reader_take_memory(struct perfetto_reader *reader, struct wire memory, u64 time_ns);
void reader_take_polled(struct perfetto_reader *reader, struct wire polled, u64 time_ns);
