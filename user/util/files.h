/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Small reads from /proc and /sys. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "util/log.h"

/*
 * Paths are printf formats. They are taken under $GPU_TOP_ROOT where that is set, which lets a
 * test, or a container with the host mounted, stand in for the machine.
 */
char *files_path(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3);
bool files_exist(const char *format, ...) PRINTF_LIKE(1);

/* Reads up to `size` - 1 bytes, less a final newline. Returns the length or a negative errno. */
ssize_t files_read(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* The last part of a symbolic link's target. */
int files_link_name(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* Calls `visit` for each name in a folder, sorted, until it returns other than 0. */
int files_each(int (*visit)(void *context, const char *name), void *context, const char *format,
	       ...) PRINTF_LIKE(3);

/* Whether a name in a folder fits a shell pattern. */
bool files_match(const char *pattern, const char *format, ...) PRINTF_LIKE(2);
