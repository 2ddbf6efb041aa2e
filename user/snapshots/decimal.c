// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/decimal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DIGITS "0123456789"

struct decimal decimal_value(enum metric_unit unit, u64 value)
{
	u64 scale = unit_scale(unit);
	struct decimal out;
	int length = snprintf(out.text, sizeof(out.text), "%llu", value / scale);

	if (scale == 1)
		return out;
	length += snprintf(out.text + length, sizeof(out.text) - (size_t)length, ".%0*llu",
			   unit_decimals(unit), value % scale);
	while (out.text[length - 1] == '0' && out.text[length - 2] != '.')
		out.text[--length] = '\0';
	return out;
}

struct decimal decimal_seconds(u64 ns)
{
	return decimal_value(UNIT_SECONDS, ns);
}

struct decimal decimal_time(u64 unix_ns, bool with_milliseconds)
{
	time_t seconds = (time_t)(unix_ns / NS_PER_S);
	struct tm parts = { 0 };
	struct decimal out;
	size_t length;

	gmtime_r(&seconds, &parts);
	length = strftime(out.text, sizeof(out.text), "%Y-%m-%dT%H:%M:%SZ", &parts);
	if (with_milliseconds && length)
		snprintf(out.text + length - 1, sizeof(out.text) - length, ".%03lluZ",
			 unix_ns % NS_PER_S / NS_PER_MS);
	return out;
}

static bool append_digit(u64 *value, int digit)
{
	return !__builtin_mul_overflow(*value, 10, value) &&
	       !__builtin_add_overflow(*value, digit, value);
}

int decimal_parse(const char *text, int scale, u64 *value)
{
	long whole = (long)strspn(text, DIGITS), decimals = 0, exponent = 0, kept;
	const char *fraction = text + whole + (text[whole] == '.'), *end;

	decimals = (long)strspn(fraction, DIGITS);
	end = fraction + decimals;
	if (*end == 'e' || *end == 'E')
		exponent = strtol(end + 1, (char **)&end, 10);
	if (!whole || *end)
		return -EINVAL;
	if (exponent > 400 || exponent < -400)
		return -ERANGE;
	kept = whole + exponent + scale;
	*value = 0;
	for (long i = 0; i <= kept; i++) {
		int digit = i < whole		 ? text[i] - '0' :
			    i < whole + decimals ? fraction[i - whole] - '0' :
						   0;

		if (i < kept ? !append_digit(value, digit) :
			       __builtin_add_overflow(*value, digit >= 5, value))
			return -ERANGE;
	}
	return 0;
}

int decimal_parse_time(const char *text, u64 *unix_ns)
{
	struct tm parts = { 0 }, zone = { 0 };
	u64 fraction_ns = 0;
	s64 seconds;

	text = strptime(text, "%Y-%m-%d", &parts);
	text = text && (*text == 'T' || *text == ' ') ? strptime(text + 1, "%H:%M:%S", &parts) :
							NULL;
	if (!text)
		return -EINVAL;
	if (*text == '.')
		for (u64 worth_ns = NS_PER_S / 10; *++text >= '0' && *text <= '9'; worth_ns /= 10)
			fraction_ns += (u64)(*text - '0') * worth_ns;
	text = strptime(text, "%z", &zone);
	if (!text || *text)
		return -EINVAL;
	seconds = (s64)timegm(&parts) - zone.tm_gmtoff;
	if (seconds < 0 || (u64)seconds >= ~0ULL / NS_PER_S)
		return -EINVAL;
	*unix_ns = (u64)seconds * NS_PER_S + fraction_ns;
	return 0;
}
