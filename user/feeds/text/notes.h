/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The comment lines in which a recording keeps what ftrace text has no place for. */
#pragma once

#include <stdio.h>

#include "observer/observer.h"
#include "input/trace_line.h"

/* docs/traces.md defines what follows. Readers skip a kind of note that they do not know. */
#define NOTE_PREFIX "# gpu-top: "
#define RECORDING_FORMAT "gpu-top-recording/1"

enum note_kind {
	NOTE_TAKEN,
	NOTE_TIME, /* no event is earlier than `time_ns` from here on */
	NOTE_UNREADABLE,
};

/* `note` is what follows the prefix, with the line's CR or LF behind it. */
enum note_kind trace_note_read(struct observer *observer, struct slice note, u64 *time_ns);

void trace_note_write(FILE *file, const char *kind, const json_t *object);
void trace_note_write_time(FILE *file, u64 time_ns);
