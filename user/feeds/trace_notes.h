/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The comment lines in which a recording keeps what ftrace text has no place for. */
#pragma once

#include "feeds/observer.h"
#include "feeds/trace_line.h"

/* docs/traces.md defines what follows. Readers skip a kind of note that they do not know. */
#define NOTE_PREFIX "# gpu-top: "

enum note_kind {
	NOTE_TAKEN,
	NOTE_TIME, /* no event is earlier than `time_ns` from here on */
	NOTE_UNREADABLE,
};

/* `note` is what follows the prefix, with the line's CR or LF behind it. */
enum note_kind trace_note_read(struct observer *observer, struct slice note, u64 *time_ns);
