/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A folder that one agent has to itself, in which a file appears whole or not at all. */
#pragma once

#include <stdio.h>

#include "model/types.h"

/* What a file takes of a cap. */
static inline u64 folder_room_for(u64 bytes)
{
	return (bytes + 4095) / 4096 * 4096;
}

/*
 * Makes the folder at need, locks it, and removes what a crash left unfinished. With `inner`, it is
 * the folder of that name inside. Returns a descriptor, and reports a failure under `flag`.
 */
int folder_open(const char *flag, const char *path, const char *inner);

/* Visits the regular files. */
void folder_each(int folder, void (*visit)(void *context, const char *name, u64 bytes),
		 void *context);

/* The file gets its name once it is on the disk. Returns an error silently. */
int folder_write(int folder, const char *name, const void *head, size_t head_length,
		 const void *body, size_t body_length);

/* Follows no link. NULL sets errno. */
FILE *folder_read(int folder, const char *name);
