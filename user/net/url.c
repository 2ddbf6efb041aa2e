// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "net/url.h"

#include <errno.h>
#include <event2/http.h>
#include <string.h>

#include "util/text.h"
#include "util/log.h"

static bool take_parts(const struct evhttp_uri *uri, struct url *url)
{
	const char *scheme = evhttp_uri_get_scheme(uri), *host = evhttp_uri_get_host(uri);
	const char *path = evhttp_uri_get_path(uri), *query = evhttp_uri_get_query(uri);
	int port = evhttp_uri_get_port(uri);

	if (!scheme || (strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0) || !host ||
	    !*host || strlen(host) >= sizeof(url->host) || !port)
		return false;
	*url = (struct url){ .tls = !strcmp(scheme, "https"), .port = port };
	if (port < 0) {
		url->port = url->tls ? 443 : 80;
		text_copy(url->authority, sizeof(url->authority), host);
	} else {
		snprintf(url->authority, sizeof(url->authority), "%s:%d", host, port);
	}
	text_copy(url->host, sizeof(url->host), host + (*host == '['));
	url->host[strcspn(url->host, "]")] = '\0';
	text_copy(url->path, sizeof(url->path), path && *path ? path : "/");
	if (query)
		snprintf(url->query, sizeof(url->query), "?%s", query);
	return true;
}

int url_parse(const char *text, struct url *url)
{
	struct evhttp_uri *uri = strlen(text) < URL_MAX_BYTES ? evhttp_uri_parse(text) : NULL;
	int error = 0;

	if (uri && evhttp_uri_get_userinfo(uri))
		error = log_error(
			-EINVAL, "the URL holds a password, which every user can read on a command "
				 "line; a push takes an Authorization header from --push-headers");
	else if (!uri || !take_parts(uri, url))
		error = log_error(
			-EINVAL, "'%.80s' is no URL: expected http://HOST:PORT/PATH or https://...",
			text);
	if (uri)
		evhttp_uri_free(uri);
	return error;
}
