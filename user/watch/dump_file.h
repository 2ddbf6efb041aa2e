/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Dumps from a file or a pipe, one at a time. Every function reports its own failure. */
#pragma once

#include "snapshots/dump_stream.h"

struct input;

/* Start from { .input = ... }, which it takes over. */
struct dump_file {
	struct input *input;
	struct dump_stream stream;
	size_t at, length;
	char buffer[16 << 10];
};

/* Replaces `snapshot` and returns 1, or returns 0 at the end. Without `wait` it may be -EAGAIN. */
int dump_file_next(struct dump_file *file, bool wait, struct snapshot *snapshot);
void dump_file_close(struct dump_file *file);

/* Adds every dump in the file at `path` to `sum`, and notes what had to be left out. */
int dump_file_merge(const char *path, struct snapshot *sum);
