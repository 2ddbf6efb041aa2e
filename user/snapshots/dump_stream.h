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
};

/*
 * Takes bytes up to the end of a dump, and returns how many. If that completed one, `dumps` has
 * grown and `snapshot` has been replaced.
 */
ssize_t dump_stream_push(struct dump_stream *stream, const char *bytes, size_t length,
			 struct snapshot *snapshot);

/* At the end of the text: it is a fault if a dump is unfinished, or if there was none. */
int dump_stream_end(struct dump_stream *stream);
void dump_stream_free(struct dump_stream *stream);

/* snapshot_merge(), but it refuses a sum that would not fit. */
int dump_stream_merge(const struct dump_stream *stream, struct snapshot *into,
		      const struct snapshot *from);

/*
 * Fills an empty snapshot from one parsed dump. A number with more digits than a double holds
 * comes as a string: a NUL, then its text.
 */
int dump_read(struct dump_stream *stream, json_t *dump, struct snapshot *snapshot);
