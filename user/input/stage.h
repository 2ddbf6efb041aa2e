/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The inside of an input: a stack of stages, each of which decodes the one below. */
#pragma once

#include "input/input.h"
#include "model/types.h"

#define STAGE_BUFFER_SIZE 65536

struct stage {
	/* As read() does, with a negative errno. Only the lowest stage ever waits. */
	ssize_t (*produce)(struct stage *stage, u8 *out, size_t size);
	void (*close)(struct stage *stage); /* optional */
	struct input *input;
	struct stage *below;
	size_t start, end; /* of what has been produced and not yet taken */
	u8 held[STAGE_BUFFER_SIZE];
};

struct input {
	struct stage *top;
	char *name;
	int fd;		/* what the lowest stage reads */
	u64 size_bytes; /* of `fd`, if it is a regular file */
	u64 read_bytes;
	bool regular;
	bool waits;
	bool packed; /* compressed, or converted by another program */
	bool is_dump;
	bool is_perfetto;
};

static inline size_t stage_held(const struct stage *stage)
{
	return stage->end - stage->start;
}

/* Puts a zeroed stage on top. `size` is that of the struct which starts with it. */
void *stage_push(struct input *input, size_t size,
		 ssize_t (*produce)(struct stage *stage, u8 *out, size_t size));

/* Adds to what is held, and returns how much that was: 0 at the end. */
ssize_t stage_hold_more(struct stage *stage);

/* Moves up to `size` of the held bytes to `out`. */
size_t stage_take_held(struct stage *stage, u8 *out, size_t size);

/* The lowest stage's `produce`. */
ssize_t stage_read_fd(struct stage *stage, u8 *out, size_t size);

#define UTF8_MAX_BYTES 4

size_t utf8_put(u8 *out, u32 code);

int input_push_inflate(struct input *input);
int input_push_utf16(struct input *input, bool big_endian);

/* Takes out the `count` CRs that a terminal put before each LF of binary data. */
int input_push_uncook(struct input *input, unsigned int count);

/* Whether the JSON object that is held starts with a key of Chrome's trace format. */
bool chrome_json_begins(const struct stage *stage);

/* Reads the ftrace text in its "systemTraceEvents" from here on. */
int input_push_chrome_json(struct input *input);

/* Hands all of the input to `trace-cmd report`, and reads that from here on. */
int input_push_trace_cmd(struct input *input);
