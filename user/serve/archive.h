/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The folder of --hitches. A record is one Perfetto file, whose first packet is its summary. Past
 * the cap, the latest stay, and the worst of each trigger.
 */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "frames/triggers.h"

#define ARCHIVE_FORMAT "gpu-top-hitch/1"
#define ARCHIVE_MAX_RECORDS 1000

struct archived {
	u64 id;
	u64 bytes;
	enum trigger trigger; /* TRIGGERS if its summary cannot be read */
	double seconds;	      /* how bad it was */
};

struct archive {
	int folder;
	u64 cap_bytes;
	u64 used_bytes;
	u64 next_id;
	struct archived *records; /* oldest first */
	size_t count;
};

/* Reports its own failure. Close it either way. */
int archive_open(struct archive *archive, const char *path, u64 cap_bytes);
void archive_close(struct archive *archive);

/* Stores `summary` and `timeline` as the record `next_id`. Returns an error silently. */
int archive_add(struct archive *archive, const json_t *summary, const char *timeline,
		size_t length);

/* The summaries as JSON, newest first. The caller checks the stream. */
int archive_write_list(const struct archive *archive, FILE *out);

/* -ENOENT if no record has that id. */
int archive_write_record(const struct archive *archive, u64 id, FILE *out);
