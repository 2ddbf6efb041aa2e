/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Numbers as people read and type them. */
#pragma once

#include "model/types.h"

/* Returned by value, so that a call can be a printf argument: units_time(ns).text. */
struct quantity {
	char text[24];
};

/* "%.*f" with up to three decimals, for 0 to 1e15, at a tenth of the cost. Returns the end. */
char *units_put_decimal(char *out, double value, int decimals);

/* Three significant digits and a unit, in ASCII: "850 us", "16.7 ms", "12.0 MiB", "800 MHz". */
struct quantity units_time(u64 ns);
struct quantity units_bytes(u64 bytes);
struct quantity units_hertz(u64 hertz);

/* "0.25", "7200", "1.25 M". */
struct quantity units_count(double count);

/* Reads "10", "1.5s", "200ms", "2m", and ns, us, h and d likewise. -EINVAL or -ERANGE, silently. */
int units_parse_duration(const char *text, u64 *ns);
