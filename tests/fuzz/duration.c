// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Any text is a duration or an error, and what is accepted agrees with the C library's reading. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/units.h"

static long double unit_ns(const char *unit)
{
	static const struct {
		const char *name;
		long double ns;
	} units[] = { { "", 1e9L },  { "ns", 1 },    { "us", 1e3L },   { "ms", 1e6L },
		      { "s", 1e9L }, { "m", 60e9L }, { "h", 3600e9L }, { "d", 86400e9L } };

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(unit, units[i].name))
			return units[i].ns;
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size), *unit;
	u64 ns = 0;
	int error = units_parse_duration(text, &ns);
	long double expected_ns = strtold(text, &unit);

	if (error && error != -EINVAL && error != -ERANGE)
		abort();
	expected_ns *= unit_ns(unit);
	if (!error && unit_ns(unit) && fabsl(expected_ns - ns) > 1 + expected_ns * 1e-12L)
		abort();
	/* Whatever is accepted can be shown. */
	if (!error && !units_time(ns).text[0])
		abort();
	free(text);
	return 0;
}
