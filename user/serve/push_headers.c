// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/push_headers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/queue.h>

#include "model/types.h"
#include "util/log.h"

static bool is_reserved(const char *name)
{
	static const char *const transport[] = {
		"Connection",	  "Content-Encoding",
		"Content-Length", "Content-Type",
		"Expect",	  "Transfer-Encoding",
		"User-Agent",	  "X-Prometheus-Remote-Write-Version"
	};

	for (size_t i = 0; i < ARRAY_SIZE(transport); i++)
		if (!strcasecmp(name, transport[i]))
			return true;
	return false;
}

/* Returns NULL, or what is wrong with the line. */
static const char *add_line(char *line, struct evkeyvalq *headers)
{
	static const char token[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789!#$%&'*+-.^_`|~";
	char *end = line + strlen(line), *value = line + strspn(line, token);

	while (end > line && strchr(" \t\r", end[-1]))
		*--end = '\0';
	if (!*line || *line == '#')
		return NULL;
	if (value == line || *value != ':')
		return "expected 'Name: value', as in 'Authorization: Bearer TOKEN'";
	*value++ = '\0';
	value += strspn(value, " \t");
	for (const char *at = value; *at; at++)
		if (((u8)*at < ' ' && *at != '\t') || *at == 0x7f)
			return "the value has a control character; remove it";
	if (is_reserved(line))
		return "the protocol sets this header; remove the line";
	return evhttp_add_header(headers, line, value) ? "out of memory" : NULL;
}

static int read_text(const char *path, char text[PUSH_HEADERS_MAX_BYTES + 1])
{
	FILE *file = fopen(path, "re");
	size_t length = file ? fread(text, 1, PUSH_HEADERS_MAX_BYTES + 1, file) : 0;
	int error = !file || ferror(file) ? errno : 0;

	if (file)
		fclose(file);
	if (error)
		return log_error(-EINVAL, "cannot read %s: %s; check the path and its permissions",
				 path, strerror(error));
	if (length > PUSH_HEADERS_MAX_BYTES || memchr(text, '\0', length))
		return log_error(-EINVAL,
				 "%s is not a list of headers: expected at most %d bytes of text",
				 path, PUSH_HEADERS_MAX_BYTES);
	text[length] = '\0';
	return 0;
}

int push_headers_read(const char *path, struct evkeyvalq *headers)
{
	char text[PUSH_HEADERS_MAX_BYTES + 1] = "", *rest = text;
	int error;

	TAILQ_INIT(headers);
	error = path ? read_text(path, text) : 0;
	for (int number = 1; !error && rest; number++) {
		const char *fault = add_line(strsep(&rest, "\n"), headers);

		if (fault)
			error = log_error(-EINVAL, "%s, line %d: %s", path, number, fault);
	}
	return error;
}
