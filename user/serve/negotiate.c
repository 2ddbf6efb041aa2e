// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/negotiate.h"

#include <stdlib.h>
#include <string.h>

/* Whether the field at `at`, up to its separator and without blanks, is `word`. */
static bool field_is(const char *at, const char *word)
{
	at += strspn(at, " \t");
	if (strncasecmp(at, word, strlen(word)) != 0)
		return false;
	at += strlen(word);
	return strchr(",;", at[strspn(at, " \t")]);
}

/* The weight of one item of a list, or -1 if it lacks one of the parameters, which end with NULL. */
static double item_weight(const char *item, const char *const *parameters)
{
	unsigned int found = 0, count = 0;
	double weight = 1;

	while (parameters && parameters[count])
		count++;
	while (*(item += strcspn(item, ",;")) == ';') {
		item += 1 + strspn(item + 1, " \t");
		if (!strncasecmp(item, "q=", 2))
			weight = strtod(item + 2, NULL);
		for (unsigned int i = 0; i < count; i++)
			found |= (unsigned int)field_is(item, parameters[i]) << i;
	}
	return found == (1U << count) - 1 ? weight : -1;
}

/* The greatest weight that a list gives to `name`, or -1 if it does not name it. */
static double weight_of(const char *list, const char *name, const char *const *parameters)
{
	double best = -1;

	for (const char *item = list; item; item = strchr(item, ',')) {
		double weight;

		item += *item == ',';
		weight = field_is(item, name) ? item_weight(item, parameters) : -1;
		best = weight > best ? weight : best;
	}
	return best;
}

bool negotiate_protobuf(const char *accept)
{
	static const char *const parameters[] = { "proto=io.prometheus.client.MetricFamily",
						  "encoding=delimited", NULL };
	double weight = weight_of(accept, "application/vnd.google.protobuf", parameters);

	return weight > 0 && weight >= weight_of(accept, "text/plain", NULL);
}

bool negotiate_names(const char *accept, const char *media_type)
{
	return weight_of(accept, media_type, NULL) > 0;
}

bool negotiate_gzip(const char *accept_encoding)
{
	double weight = weight_of(accept_encoding, "gzip", NULL);

	return (weight < 0 ? weight_of(accept_encoding, "*", NULL) : weight) > 0;
}
