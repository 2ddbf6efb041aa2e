// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "util/text.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "model/types.h"

void text_copy(char *out, size_t size, const char *text)
{
	size_t length = strnlen(text, size - 1);

	memcpy(out, text, length);
	out[length] = '\0';
}

/*
 * The length of the character at `text`, or 0 if it is not UTF-8. The C library decodes only in a
 * UTF-8 locale, which a static binary on a phone does not have.
 */
static size_t decode(const char *text, size_t available, u32 *code)
{
	static const u32 smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	u8 lead = (u8)text[0];
	size_t length = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;

	if (!length || length > available || lead > 0xf4)
		return 0;
	*code = length == 1 ? lead : lead & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

/* Appends a whole piece or nothing. */
static bool append(char *out, size_t size, size_t *used, const char *piece, size_t length)
{
	if (*used + length >= size)
		return false;
	memcpy(out + *used, piece, length);
	*used += length;
	return true;
}

void text_to_utf8(char *out, size_t size, const char *bytes, size_t length)
{
	const char *end = bytes + strnlen(bytes, length);
	size_t used = 0;

	/* Nearly all text is ASCII, which is copied a word at a time. */
	for (u64 word; end - bytes >= 8 && used + 8 < size; bytes += 8, used += 8) {
		memcpy(&word, bytes, 8);
		if (word & 0x8080808080808080ULL)
			break;
		memcpy(out + used, &word, 8);
	}
	while (bytes < end && (u8)*bytes < 0x80 && used + 1 < size)
		out[used++] = *bytes++;
	while (bytes < end) {
		u32 code;
		size_t step = decode(bytes, (size_t)(end - bytes), &code);

		if (!append(out, size, &used, step ? bytes : "\xef\xbf\xbd", step ? step : 3))
			break;
		bytes += step ? step : 1;
	}
	out[used] = '\0';
}

json_t *text_to_json(const char *bytes, size_t length)
{
	char valid[4096];

	text_to_utf8(valid, sizeof(valid), bytes, length);
	return json_string(valid);
}

int text_set_json(json_t *object, const char *key, const char *text)
{
	if (*text && json_object_set_new(object, key, text_to_json(text, strlen(text))))
		return -ENOMEM;
	return 0;
}

static bool is_unsafe(u32 code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0xad || code == 0x61c ||
	       (code >= 0x200b && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2060 && code <= 0x206f) || code == 0xfeff;
}

char *text_printable(char *out, size_t size, const char *text, bool ascii)
{
	const char *end = text + strlen(text);
	size_t used = 0;

	while (text < end) {
		char escape[12];
		u32 code = 0;
		size_t step = decode(text, (size_t)(end - text), &code), length = step;
		const char *piece = text;

		if (!step || is_unsafe(code) || (ascii && code >= 0x80)) {
			if (step <= 1)
				snprintf(escape, sizeof(escape), "\\x%02x", (u8)*text);
			else
				snprintf(escape, sizeof(escape),
					 code > 0xffff ? "\\U%08x" : "\\u%04x", code);
			piece = escape;
			length = strlen(escape);
		}
		if (!append(out, size, &used, piece, length))
			break;
		text += step ? step : 1;
	}
	out[used] = '\0';
	return out;
}

bool text_locale_is_utf8(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *value = getenv(variables[i]);

		if (value && *value)
			return strcasestr(value, "UTF-8") || strcasestr(value, "UTF8");
	}
	return false;
}

static int code_width(u32 code)
{
	static locale_t utf8;
	static bool tried;
	locale_t before;
	int width;

	if (code < 0x80)
		return 1;
	if (!tried) {
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
		tried = true;
	}
	/* With no locale files, the large blocks of wide characters are most of what matters. */
	if (!utf8)
		return 1 + ((code >= 0x2e80 && code <= 0xd7a3) ||
			    (code >= 0xff01 && code <= 0xff60) || code >= 0x1f300);
	before = uselocale(utf8);
	width = wcwidth((wchar_t)code);
	uselocale(before);
	return width < 0 ? 1 : width;
}

/* How many bytes fit into `columns`, and how many columns they take. */
static size_t measure(const char *text, int columns, size_t most_bytes, int *width)
{
	size_t length = strlen(text), at = 0;

	*width = 0;
	while (at < length) {
		u32 code = '?';
		size_t step = decode(text + at, length - at, &code);
		int more = step ? code_width(code) : 1;

		step = step ? step : 1;
		if (*width + more > columns || at + step > most_bytes)
			break;
		*width += more;
		at += step;
	}
	return at;
}

int text_width(const char *printable)
{
	int width;

	measure(printable, 1 << 30, (size_t)-1, &width);
	return width;
}

char *text_fit(char *out, size_t size, const char *printable, int columns)
{
	int width;
	size_t used = measure(printable, columns, size - 1, &width);

	memmove(out, printable, used);
	for (; width < columns && used < size - 1; width++)
		out[used++] = ' ';
	out[used] = '\0';
	return out;
}

void text_write_wrapped(FILE *file, const char *printable, int column, int indent)
{
	while (*(printable += strspn(printable, " "))) {
		int length = (int)strcspn(printable, " "), width, gap;

		measure(printable, 1 << 30, (size_t)length, &width);
		if (column > indent && column + 1 + width > PAGE_COLUMNS) {
			fputc('\n', file);
			column = 0;
		}
		gap = column < indent ? indent - column : !!column;
		fprintf(file, "%*s%.*s", gap, "", length, printable);
		column += gap + width;
		printable += length;
	}
	fputc('\n', file);
}
