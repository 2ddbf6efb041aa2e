/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Puts the global trace buffer's settings back, from a process that outlives a SIGKILL of ours. */
#pragma once

#include <sys/types.h>

#define UNDO_FILE_SIZE 192

struct tracefs_instance;

struct tracefs_undo {
	pid_t keeper; /* 0 for none */
	int fd;
};

int tracefs_undo_start(struct tracefs_undo *undo, struct tracefs_instance *global);

/* Call this before a file is written. */
int tracefs_undo_remember(struct tracefs_undo *undo, struct tracefs_instance *global,
			  const char *file);

/* Returns once all is put back. Harmless on a zeroed struct. */
void tracefs_undo_finish(struct tracefs_undo *undo);
