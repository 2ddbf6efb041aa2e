// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/source.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/text.h"

const char *source_state_name(enum source_state state)
{
	static const char *const names[] = { "missing", "silent", "active" };

	return names[state];
}

static void append_sentence(char *out, const char *text)
{
	size_t used = strlen(out);

	if (!text || !*text || strstr(out, text) || used + 3 >= SOURCE_TEXT_SIZE)
		return;
	if (used) {
		memcpy(out + used, "; ", 3);
		used += 2;
	}
	text_to_utf8(out + used, SOURCE_TEXT_SIZE - used, text, SOURCE_TEXT_SIZE);
}

static void explain(struct source *source, const char *code, const char *remedy, const char *why,
		    va_list arguments)
{
	char text[SOURCE_TEXT_SIZE];

	vsnprintf(text, sizeof(text), why, arguments);
	if (!source->code[0])
		text_copy(source->code, sizeof(source->code), code);
	append_sentence(source->why, text);
	append_sentence(source->remedy, remedy);
}

void source_explain(struct source *source, const char *code, const char *remedy, const char *why,
		    ...)
{
	/* The arguments may be the source's own texts. */
	struct source fresh = *source;
	va_list arguments;

	fresh.code[0] = fresh.why[0] = fresh.remedy[0] = '\0';
	va_start(arguments, why);
	explain(&fresh, code, remedy, why, arguments);
	va_end(arguments);
	*source = fresh;
}

void source_explain_more(struct source *source, const char *code, const char *remedy,
			 const char *why, ...)
{
	va_list arguments;

	va_start(arguments, why);
	explain(source, code, remedy, why, arguments);
	va_end(arguments);
}
