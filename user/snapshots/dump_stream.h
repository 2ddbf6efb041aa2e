/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Reads dumps from text that arrives in pieces, holding one dump at a time. */
#pragma once

#include <sys/types.h>

#include "snapshots/snapshot.h"

#define DUMP_MAX_BYTES (256 << 20)

/* Start from { .name = ... }. Every function reports its own failure. */
struct dump_stream {
	const char *name;
	size_t dumps;	       /* read so far */
	size_t unknown_series; /* left out, because a later release added their metric */

	char *text; /* of the dump under way */
	size_t length, room;
	size_t lines, first_line; /* newlines so far, and before this dump */
	size_t token;		  /* where the last string or number began */
	unsigned int depth;
	bool in_string, escaped, in_number;
	bool verbatim; /* inside a field that is passed through */

	/* A long list of series is read in batches, and a 0 in the text stands for those read. */
	size_t batch; /* where the next batch begins in the text; 0 outside that list */
	size_t batched_series;
	size_t batched_bytes, batched_lines;
	struct snapshot early; /* has their series */
};

/*
 * Takes bytes up to the end of a dump, and returns how many. If that completed one, `dumps` has
 * grown and `snapshot` has been replaced.
 */
ssize_t dump_stream_push(struct dump_stream *stream, const char *bytes, size_t length,
			 struct snapshot *snapshot);

/* At the end of the text: it is a fault if no dump was whole. A later one that is cut is left out. */
int dump_stream_end(struct dump_stream *stream);
void dump_stream_free(struct dump_stream *stream);

/* snapshot_absorb(), but it refuses a sum that would not fit. `name` is for the message. */
int dump_merge(const char *name, struct snapshot *into, struct snapshot *from);

/*
 * Fills a snapshot, empty but for batched series, from one parsed dump. A number with more digits than a double holds
 * comes as a string: a NUL, then its text.
 */
int dump_read(struct dump_stream *stream, json_t *dump, struct snapshot *snapshot);

/* Adds only the series of a dump that is parsed as far as it has come. */
int dump_read_batch(struct dump_stream *stream, json_t *dump, struct snapshot *snapshot);
