// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "net/retry_after.h"

#include <stdlib.h>
#include <time.h>

#include "model/types.h"

/* HTTP has one form of date, and two old ones that a client must take too. */
static bool parse_date(const char *text, time_t *when)
{
	static const char *const forms[] = { "%a, %d-%b-%y %T GMT", "%a, %d %b %Y %T GMT",
					     "%a %b %e %T %Y" };

	for (size_t i = 0; text && i < ARRAY_SIZE(forms); i++) {
		struct tm parts = { 0 };

		if (strptime(text, forms[i], &parts)) {
			*when = timegm(&parts);
			return true;
		}
	}
	return false;
}

double retry_after_seconds(const char *retry_after, const char *date)
{
	time_t then, now = time(NULL);

	if (retry_after && *retry_after >= '0' && *retry_after <= '9')
		return (double)strtoul(retry_after, NULL, 10);
	if (!parse_date(retry_after, &then))
		return 0;
	parse_date(date, &now);
	return then > now ? difftime(then, now) : 0;
}
