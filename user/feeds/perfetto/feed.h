/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The feed of Perfetto's protobuf, from a file, a pipe or a phone. */
#pragma once

#include "input/input.h"
#include "observer/observer.h"

#define PERFETTO_HOLDS_DUMP 1

/*
 * Takes over `input`, on failure too. A timeline of gpu-top's holds no events to read, and gives
 * PERFETTO_HOLDS_DUMP and `dump` in place of a feed.
 */
int perfetto_feed_open(struct observer *observer, struct input *input, struct feed **feed,
		       struct input **dump);
