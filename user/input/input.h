/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * A file or a pipe as UTF-8 text, whatever it was saved as: gzip, atrace -z, trace.dat, UTF-16,
 * Chrome's JSON. The kind is found by content. Every function reports its own failure.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* How many encodings may lie inside each other. */
#define INPUT_MAX_NESTING 4

struct input;

/* "-" is stdin. It waits for the first bytes. */
int input_open(const char *path, struct input **input);

/* Takes over `fd`, on failure too. `name` is for messages. */
int input_open_fd(int fd, const char *name, struct input **input);

/* Whether the text starts as JSON does, and is no trace of Chrome's. */
bool input_is_dump(struct input *input);

/* Whether it is Perfetto's protobuf, and so no text at all. */
bool input_is_perfetto(struct input *input);

/* Waits for at least one byte. 0 at the end; -EINTR, silently, once a signal has asked to stop. */
ssize_t input_read(struct input *input, void *buffer, size_t size);

/* The same, with a silent -EAGAIN in place of waiting. Only then is it right to poll input_fd(). */
ssize_t input_read_now(struct input *input, void *buffer, size_t size);
int input_fd(struct input *input);

/* The path, or "standard input". */
const char *input_name(struct input *input);

/* Whether this is a pipe of plain text, whose writer may be watching a kernel right now. */
bool input_may_be_live(struct input *input);

/* How much has been read, from 0 to 100, or -1 where the size is not known. */
int input_percent(struct input *input);

/* Takes NULL too. */
void input_close(struct input *input);
