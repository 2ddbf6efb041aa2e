/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* An http or https URL, in the parts that a request needs. */
#pragma once

#include <stdbool.h>

#define URL_MAX_BYTES 2048

struct url {
	bool tls;
	int port;
	char host[256];	     /* without brackets */
	char authority[272]; /* for the Host header, and for messages: it holds no secret */
	char path[URL_MAX_BYTES + 16];
	char query[URL_MAX_BYTES]; /* with its "?", or empty */
};

/* Reports its own failure. */
int url_parse(const char *text, struct url *url);
