// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "util/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/text.h"

static void (*diverted)(void *context, const char *message);
static void *diverted_context;

static void log_message(const char *format, va_list arguments)
{
	char raw[2048], safe[4096];

	vsnprintf(raw, sizeof(raw), format, arguments);
	text_printable(safe, sizeof(safe), raw, false);
	if (diverted)
		diverted(diverted_context, safe);
	else
		fprintf(stderr, "gpu-top: %s\n", safe);
}

int log_error(int error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	log_message(format, arguments);
	va_end(arguments);
	return error;
}

void log_note(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	log_message(format, arguments);
	va_end(arguments);
}

void log_divert(void (*sink)(void *context, const char *message), void *context)
{
	diverted = sink;
	diverted_context = context;
}
