/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Where a result goes. Every function reports its own failure. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct output {
	FILE *file;
	const char *path; /* NULL for stdout */
	char *target;	  /* what `path` resolves to */
	char *temporary;  /* where a whole result is written first */
};

/* NULL and "-" stand for stdout. */
bool output_is_named(const char *path);

/* The file at `path`, or behind "-", is to be read: no output may be that file, by any name. */
void output_protect(const char *path);

/* A whole result: the file at `path` stays as it is until output_finish(). NULL or "-": stdout. */
int output_open(struct output *output, const char *path);

/* A stream: the file starts empty, and keeps whatever has been flushed. */
int output_open_stream(struct output *output, const char *path);

/* -EPIPE, without a message, when the reader has gone. */
int output_flush(struct output *output);
int output_finish(struct output *output);

/* Drops an unfinished whole result. Harmless after output_finish(). */
void output_abandon(struct output *output);
