/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A watch that gathers nothing, and writes the kernel's own text of the GPU events instead. */
#pragma once

#include "watch/watch.h"
#include "util/output.h"

/*
 * On return the events are on. Nothing is written, and `output` need not be open, before
 * watch_reset(), which starts the recording. It has no watch_take() or watch_total().
 */
int recording_open(const struct watch_options *options, struct output *output,
		   struct watch **watch);

/* Adds to the context that --from will show. */
void recording_note_context(struct watch *watch, const json_t *context);

/* How many GPU events have been written. */
u64 recording_event_count(struct watch *watch);
