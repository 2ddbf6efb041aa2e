/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* `serve --hitches`: makes a record of each of the recorder's episodes, in the collector. */
#pragma once

#include "serve/archive.h"
#include "serve/options.h"
#include "views/otlp/otlp.h"

struct hitches;

/* Makes `watch` arm the recorder. Reports its own failure. */
int hitches_open(const struct serve_options *options, struct observer_options *watch,
		 struct hitches **hitches);

/* Takes NULL too. */
void hitches_close(struct hitches *hitches);

/* false for a watch that has begun, and holds no single events. */
bool hitches_are_armed(const struct hitches *hitches);

/* Takes over each interval, for the dumps. */
void hitches_add_interval(struct hitches *hitches, struct snapshot *interval);

void hitches_signal(struct hitches *hitches, u64 now_ns);

/* Readable from the start of an episode until hitches_due_ns(). */
int hitches_fd(const struct hitches *hitches);

/* By the watch's time: when a record is to be finished, or FOREVER_NS. */
u64 hitches_due_ns(const struct hitches *hitches);

/* The same for a file, which must be taken in intervals by its own time. */
u64 hitches_next_stop_ns(struct hitches *hitches, u64 now_ns);

/* After a take. Returns the episode's summary, which lasts until the next, or NULL if skipped. */
const struct otlp_event *hitches_finish(struct hitches *hitches, u64 now_ns);

const struct archive *hitches_archive(const struct hitches *hitches);
void hitches_encode(const struct hitches *hitches, struct encoder *encoder);
