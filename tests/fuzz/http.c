// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What we parse of HTTP ourselves: a client's Accept headers, and a URL. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "net/url.h"
#include "serve/negotiate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct url url;

	if (negotiate_protobuf(text) && !strcasestr(text, "encoding=delimited"))
		abort();
	if (negotiate_gzip(text) && !strcasestr(text, "gzip") && !strchr(text, '*'))
		abort();
	/* These go into a request as they are. */
	if (!url_parse(text, &url) &&
	    (*url.path != '/' || strpbrk(url.path, " \r\n") || strpbrk(url.query, " \r\n") ||
	     strpbrk(url.authority, " \r\n@") || url.port < 1 || url.port > UINT16_MAX))
		abort();
	free(text);
	return 0;
}
