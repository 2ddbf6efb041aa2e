/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The feed of a trace as text. */
#pragma once

#include "observer/observer.h"

struct input;

/* Takes over `input`, on failure too. Reports its own errors. */
int text_feed_open(struct observer *observer, struct input *input, struct feed **feed);
