/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The lines of a recording: put in time order, with a note before each new process. */
#pragma once

#include <stdio.h>

#include "ledger/task_names.h"

#define RECORDER_TASK_SLOTS 4096

struct held_line {
	char *text; /* with its newline */
	u64 time_ns;
};

struct noted_task {
	u32 tid;
	u32 comm_hash; /* of its task column; 0 before it has been in one */
};

struct recording_text {
	FILE *file;	 /* while NULL, lines are dropped */
	u64 line_count;	 /* read */
	u64 event_count; /* written, but for those about tasks */
	u64 read_ns;	 /* the time of the line read last */
	u64 written_ns;
	bool saw_loss;
	struct task_names names;
	struct noted_task noted[RECORDER_TASK_SLOTS];
	struct held_line *lines; /* in time order */
	size_t held, capacity;
	size_t raw_length;
	char raw[16384];
};

void recording_text_init(struct recording_text *text, bool use_proc);
void recording_text_free(struct recording_text *text);

/* Reads trace_pipe, and writes the lines that are not later than `horizon_ns`. */
int recording_text_copy(struct recording_text *text, int pipe_fd, u64 horizon_ns);
