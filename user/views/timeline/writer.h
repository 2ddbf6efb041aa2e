/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Writes marks to a file, in one of the timeline's formats. */
#pragma once

#include <stdio.h>

#include "views/timeline/flows.h"
#include "views/timeline/rows.h"

struct timeline_writer {
	const struct timeline_format *format;
	FILE *file;    /* the caller checks the stream */
	u64 origin_ns; /* the time of the boot clock, or of a trace's, that marks count from */
	u64 dropped;   /* marks that there was no room for */
	u64 written;   /* the format's count of what is in the file */
	u64 id_base;   /* the format's too */
	struct rows rows;
	struct flows flows;
};

struct timeline_format {
	void (*write)(struct timeline_writer *writer, const struct mark *mark);
	void (*finish)(struct timeline_writer *writer, const json_t *about,
		       const struct snapshot *total);
};

/* The format goes by the ending of `path`, which may be NULL. Any other name gets the first. */
void timeline_writer_open(struct timeline_writer *writer, FILE *file, const char *path);

void timeline_write(struct timeline_writer *writer, struct mark *mark);

/*
 * Ends the file, with `about` as its metadata. Perfetto's format also takes `total`, which may be
 * NULL, as a dump that --from reads.
 */
static inline void timeline_finish(struct timeline_writer *writer, const json_t *about,
				   const struct snapshot *total)
{
	writer->format->finish(writer, about, total);
}

/* Takes one that is all zeros too. */
void timeline_writer_close(struct timeline_writer *writer);
