/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Messages for the person at the terminal. They go to stderr, with control characters escaped. */
#pragma once

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Prints "gpu-top: ..." and returns `error`, a negative errno. Name the cause and the remedy. */
int log_error(int error, const char *format, ...) PRINTF_LIKE(2);

void log_note(const char *format, ...) PRINTF_LIKE(1);

/* Sends messages elsewhere, while a full-screen view owns the terminal. NULL restores stderr. */
void log_divert(void (*sink)(void *context, const char *message), void *context);
