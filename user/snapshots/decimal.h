/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Numbers and times as files spell them. No double comes between, so no nanosecond is lost. */
#pragma once

#include "snapshots/metrics.h"

/* Returned by value, so that a call can be a printf argument. */
struct decimal {
	char text[40];
};

/* "0.0167", "10.0". */
struct decimal decimal_seconds(u64 ns);

/* A series' value: seconds and degrees as above, and all else as a whole number. */
struct decimal decimal_value(enum metric_unit unit, u64 value);

/* RFC 3339, in UTC. */
struct decimal decimal_time(u64 unix_ns, bool with_milliseconds);

/*
 * Reads an unsigned JSON number, times 10 to the `scale`, to the nearest whole number.
 * -EINVAL or -ERANGE, silently.
 */
int decimal_parse(const char *text, int scale, u64 *value);

/* Reads RFC 3339, with any fraction and any zone. -EINVAL, silently. */
int decimal_parse_time(const char *text, u64 *unix_ns);
