// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "util/units.h"

#include <errno.h>
#include <stdio.h>
#include <math.h>
#include <string.h>

char *units_put_decimal(char *out, double value, int decimals)
{
	static const double scales[] = { 1, 10, 100, 1000 };
	u64 rest = value > 0 ? (u64)fmin(nearbyint(value * scales[decimals]), 1e15) : 0;
	char text[20], *at = text + sizeof(text);

	*--at = '\0';
	for (int digit = 0; rest || digit <= decimals; digit++, rest /= 10) {
		if (digit && digit == decimals)
			*--at = '.';
		*--at = (char)('0' + rest % 10);
	}
	return stpcpy(out, at);
}

static struct quantity scaled(u64 number, double step, const char *const *units, size_t count)
{
	struct quantity quantity;
	double value = (double)number;
	size_t unit = 0;
	int decimals;

	for (; value >= 999.5 && unit + 1 < count; unit++)
		value /= step;
	decimals = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
	stpcpy(stpcpy(units_put_decimal(quantity.text, value, decimals), " "), units[unit]);
	return quantity;
}

struct quantity units_time(u64 ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };

	return ns ? scaled(ns, 1000, units, ARRAY_SIZE(units)) : (struct quantity){ "0 s" };
}

struct quantity units_bytes(u64 bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };

	return scaled(bytes, 1024, units, ARRAY_SIZE(units));
}

struct quantity units_hertz(u64 hertz)
{
	static const char *const units[] = { "Hz", "kHz", "MHz", "GHz" };

	return scaled(hertz, 1000, units, ARRAY_SIZE(units));
}

static u64 unit_ns(const char *suffix)
{
	static const struct {
		const char *suffix;
		u64 ns;
	} units[] = {
		{ "", NS_PER_S },	{ "s", NS_PER_S },	    { "ms", NS_PER_MS },
		{ "us", NS_PER_US },	{ "\xc2\xb5s", NS_PER_US }, { "ns", 1 },
		{ "m", 60 * NS_PER_S }, { "h", 3600 * NS_PER_S },   { "d", 86400 * NS_PER_S },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(suffix, units[i].suffix))
			return units[i].ns;
	return 0;
}

/* Not strtod(): it follows the locale, and takes "nan", "1e9" and "0x10". */
int units_parse_duration(const char *text, u64 *ns)
{
	static const double longest_ns = 1e18;
	double digits = 0, divisor = 1, value;
	bool point = false, any = false;
	u64 unit;

	for (; (*text >= '0' && *text <= '9') || (*text == '.' && !point); text++) {
		if (*text == '.') {
			point = true;
		} else if (!point || divisor < 1e15) {
			digits = digits * 10 + (*text - '0');
			divisor *= point ? 10 : 1;
			any = true;
		}
	}
	unit = unit_ns(text);
	if (!any || !unit)
		return -EINVAL;
	value = digits * (double)unit / divisor;
	if (value > longest_ns)
		return -ERANGE;
	*ns = (u64)(value + 0.5);
	return 0;
}

struct quantity units_count(double count)
{
	const char *prefix = " kMGTPE";
	struct quantity out;

	if (count < 99999.5) {
		snprintf(out.text, sizeof(out.text), "%.*f", count < 10 && count > 0 ? 2 : 0,
			 count);
		return out;
	}
	for (; count >= 999.5 && prefix[1]; prefix++)
		count /= 1000;
	snprintf(out.text, sizeof(out.text), "%.*f %c", count < 9.995 ? 2 : count < 99.95, count,
		 *prefix);
	return out;
}
