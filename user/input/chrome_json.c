// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * Chrome's JSON trace, as systrace and Perfetto write it, keeps ftrace text in one string. The file
 * may have gigabytes, so this follows just its strings and brackets, in constant memory.
 */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "input/stage.h"
#include "util/log.h"

#define TEXT_KEY "systemTraceEvents"
#define REPLACEMENT_CHARACTER 0xfffd

struct chrome_json {
	struct stage stage;
	int depth;
	bool in_string;
	bool in_text; /* the string is the one that is read */
	bool found;
	u8 before;			   /* the last byte outside strings that is no space */
	char string[sizeof(TEXT_KEY) + 1]; /* the start of the last one */
	size_t string_length;
	char escape[sizeof("\\u0000")];
	size_t escape_length;
	u32 high_surrogate;
};

bool chrome_json_begins(const struct stage *stage)
{
	static const char *const keys[] = {
		"traceEvents",
		TEXT_KEY,
		"displayTimeUnit",
		"metadata",
		"otherData",
		"stackFrames",
		"samples",
		"controllerTraceDataKey",
		"androidProcessDump",
		"cgroupDump",
		"powerTraceAsString",
	};
	const u8 *start = stage->held + stage->start, *end = stage->held + stage->end;
	const u8 *quote = memchr(start, '"', end - start);

	for (size_t i = 0; quote && i < ARRAY_SIZE(keys); i++)
		if ((size_t)(end - quote) > strlen(keys[i]) + 1 &&
		    !memcmp(quote + 1, keys[i], strlen(keys[i])) &&
		    quote[1 + strlen(keys[i])] == '"')
			return true;
	return false;
}

static void follow_structure(struct chrome_json *json, u8 byte)
{
	if (byte == '"') {
		json->in_string = true;
		json->in_text =
			json->depth == 1 && json->before == ':' && !strcmp(json->string, TEXT_KEY);
		json->found |= json->in_text;
		memset(json->string, 0, sizeof(json->string));
		json->string_length = 0;
	}
	json->depth += (byte == '{') - (byte == '}' && json->depth);
	if (!isspace(byte))
		json->before = byte;
}

/* Returns how many bytes the escape stands for, once it is whole. */
static size_t follow_escape(struct chrome_json *json, u8 byte, u8 *out)
{
	static const char letters[] = "nrtbf", controls[] = "\n\r\t\b\f";
	const char *letter = byte ? strchr(letters, byte) : NULL;
	u32 code, high = json->high_surrogate;

	json->escape[json->escape_length++] = (char)byte;
	if (json->escape_length == 2 && byte != 'u') {
		json->escape_length = 0;
		*out = letter ? controls[letter - letters] : byte;
		return 1;
	}
	if (json->escape_length < sizeof(json->escape) - 1)
		return 0;
	json->escape_length = 0;
	code = (u16)strtoul(json->escape + 2, NULL, 16);
	json->high_surrogate = (code & 0xfc00) == 0xd800 ? code : 0;
	if (json->high_surrogate)
		return 0;
	if ((code & 0xfc00) == 0xdc00)
		code = high ? 0x10000 + ((high & 0x3ff) << 10 | (code & 0x3ff)) :
			      REPLACEMENT_CHARACTER;
	return utf8_put(out, code);
}

/* Returns how many bytes of the string's text it has put in `out`. */
static size_t follow_string(struct chrome_json *json, u8 byte, u8 *out)
{
	if (json->escape_length || byte == '\\')
		return follow_escape(json, byte, out);
	json->in_string = byte != '"';
	if (json->in_string && json->string_length < sizeof(json->string) - 1)
		json->string[json->string_length++] = (char)byte;
	*out = json->in_string ? byte : '\n';
	return 1;
}

static ssize_t chrome_json_produce(struct stage *stage, u8 *out, size_t size)
{
	struct chrome_json *json = (struct chrome_json *)stage;
	struct stage *below = stage->below;
	size_t length = 0;

	for (;;) {
		ssize_t got;

		while (stage_held(below) && length + UTF8_MAX_BYTES <= size) {
			u8 byte = below->held[below->start++];

			if (!json->in_string)
				follow_structure(json, byte);
			else if (json->in_text)
				length += follow_string(json, byte, out + length);
			else
				follow_string(json, byte, out + length);
		}
		if (length)
			return (ssize_t)length;
		got = stage_hold_more(below);
		if (!got && !json->found)
			return log_error(
				-EINVAL,
				"%s is a JSON trace with no ftrace text (" TEXT_KEY
				") in it, and not a gpu-top dump: give the trace that it was made from",
				stage->input->name);
		if (got <= 0)
			return got;
	}
}

int input_push_chrome_json(struct input *input)
{
	input->packed = true;
	return stage_push(input, sizeof(struct chrome_json), chrome_json_produce) ? 0 : -ENOMEM;
}
