/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A kernel trace buffer of our own: an instance, or on request the one that an old kernel has. */
#pragma once

#include "kernel/kernel.h"

/* Every instance with this beginning that nobody holds open is removed at the next start. */
#define INSTANCE_PREFIX "gpu-top-"

struct tracefs_buffer;

/* It has no event turned on. Says why not in `obstacle`, silently. */
int tracefs_buffer_open(const struct kernel *kernel, bool may_use_global, struct source *obstacle,
			struct tracefs_buffer **buffer);

/* Close its files first. Takes NULL too. */
void tracefs_buffer_close(struct tracefs_buffer *buffer);

/* Removes the instances that a killed gpu-top left. */
void tracefs_buffer_reap(const struct kernel *kernel);

/* Writes one of its files. The global buffer gets the old value back at the end. */
int tracefs_buffer_set(struct tracefs_buffer *buffer, const char *file, const char *value);

/* `filter` may be NULL, and a kernel that refuses it does without. */
int tracefs_buffer_enable(struct tracefs_buffer *buffer, const char *system, const char *name,
			  const char *filter);

/* Starts all events at one moment, so that none is seen without its partner. */
int tracefs_buffer_start(struct tracefs_buffer *buffer);

/* A descriptor that never blocks, or a negative errno. */
int tracefs_buffer_open_file(struct tracefs_buffer *buffer, const char *file);

/* A whole file, to be freed, or NULL. */
char *tracefs_buffer_read(struct tracefs_buffer *buffer, const char *file);

/* The time on the clock that stamps its events. */
u64 tracefs_buffer_now_ns(struct tracefs_buffer *buffer);
bool tracefs_buffer_is_monotonic(const struct tracefs_buffer *buffer);

/* How many of a CPU's events have been overwritten unread. */
u64 tracefs_buffer_overruns(struct tracefs_buffer *buffer, unsigned int cpu);

/* Tells the user, the first time. */
void tracefs_buffer_note_overrun(struct tracefs_buffer *buffer);

/* Sleeps until it is time to read again. true if a signal or `wake_fd` ended the sleep. */
bool tracefs_buffer_pause(u64 at_most_ns, u64 events_read, int wake_fd);

/* Puts a failure to use the buffer in words. Returns -ENODEV. */
int tracefs_buffer_explain(const struct kernel *kernel, int error, struct source *obstacle);
