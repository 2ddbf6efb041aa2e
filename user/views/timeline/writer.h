/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Writes marks to a file, in one of the timeline's formats. */
#pragma once

#include <stdio.h>

#include "views/timeline/mark.h"

struct timeline_writer {
	const struct timeline_format *format;
	FILE *file;  /* the caller checks the stream */
	u64 dropped; /* marks that the format had no room for */
	void *state; /* the format's */
};

struct timeline_format {
	const char *ending; /* of a file's name */
	size_t state_size;  /* it starts zeroed */
	void (*write)(struct timeline_writer *writer, const struct mark *mark);
	/* Ends the file, with `about` as its metadata. */
	void (*finish)(struct timeline_writer *writer, const json_t *about);
	void (*close)(struct timeline_writer *writer);
};

/* The format goes by the ending of `path`, which may be NULL. Any other name gets the first. */
int timeline_writer_open(struct timeline_writer *writer, FILE *file, const char *path);

/* Takes one that is all zeros too. */
void timeline_writer_close(struct timeline_writer *writer);

static inline void timeline_write(struct timeline_writer *writer, const struct mark *mark)
{
	writer->format->write(writer, mark);
}
