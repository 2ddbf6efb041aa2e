// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Perfetto's text export, `trace-cmd report -R` and the kernel's `fields` option print fields so. */
#include "feeds/trace/named.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NUMBER_LENGTH 23

/* `names` is "new|old". */
static const struct named_field *find(const char *names, const struct named_field *fields,
				      size_t count)
{
	do {
		size_t length = strcspn(names, "|");

		for (size_t i = 0; i < count; i++)
			if (fields[i].name.length == length &&
			    !memcmp(fields[i].name.text, names, length))
				return &fields[i];
		names += length;
	} while (*names++);
	return NULL;
}

/* A number is decimal unless it cannot be. The kernel repeats it in brackets: "0x1f (31)". */
static bool read_number(struct slice text, enum field_type type, u64 *number)
{
	const char *repeat = memmem(text.text, text.length, " (", 2);
	size_t length = repeat ? (size_t)(repeat - text.text) : text.length;
	char digits[MAX_NUMBER_LENGTH + 1] = "", *end;
	bool hex;

	if (!length || length > MAX_NUMBER_LENGTH)
		return false;
	memcpy(digits, text.text, length);
	hex = !strncmp(digits, "0x", 2) ||
	      (type == FIELD_HEX && (digits[0] == '0' || strpbrk(digits, "abcdef")));
	errno = 0;
	*number = strtoull(digits, &end, hex ? 16 : 10);
	return end == digits + length && !errno;
}

bool named_fields_read(const struct event_def *def, const struct named_field *fields, size_t count,
		       struct event *event)
{
	unsigned int strings = 0;
	bool wants_any = false;

	for (unsigned int i = 0; i < EVENT_FIELDS; i++) {
		const struct event_field *wanted = &def->fields[i];
		const struct named_field *field =
			wanted->name ? find(wanted->name, fields, count) : NULL;
		unsigned int string = wanted->type == FIELD_STRING ? strings++ : EVENT_STRINGS;

		wants_any |= !!wanted->name;
		if (!field || (wanted->type >= FIELD_STRING && !field->text.text))
			continue;
		event->present |= 1U << i;
		if (string < EVENT_STRINGS)
			memcpy(event->string[string], field->text.text,
			       field->text.length < EVENT_STRING_SIZE ? field->text.length :
									EVENT_STRING_SIZE - 1);
		else if (wanted->type == FIELD_MESSAGE)
			memcpy(event->message, field->text.text,
			       field->text.length < EVENT_MESSAGE_SIZE ? field->text.length :
									 EVENT_MESSAGE_SIZE - 1);
		else if (!field->text.text)
			event->value[i] = field->number;
		else if (wanted->type != FIELD_STRING &&
			 !read_number(field->text, wanted->type, &event->value[i]))
			return false;
	}
	return event->present || !wants_any;
}

/* The length of the name in a "NAME=" at `at`, or 0. */
static size_t name_length(const char *at, const char *end)
{
	const char *first = at;

	while (at < end && (isalnum((u8)*at) || *at == '_'))
		at++;
	return at < end && *at == '=' ? (size_t)(at - first) : 0;
}

size_t named_fields_split(struct slice body, struct named_field fields[MAX_NAMED_FIELDS])
{
	/* What perf and trace-cmd put before the fields when they cannot follow a print format. */
	static const char excuse[] = "[FAILED TO PARSE] ";
	const char *at = body.text, *end = at + body.length;
	size_t count = 0, length;

	if (body.length >= strlen(excuse) && !memcmp(at, excuse, strlen(excuse)))
		at += strlen(excuse);
	for (; count < MAX_NAMED_FIELDS && (length = name_length(at, end)); count++) {
		const char *value = at + length + 1, *last;

		fields[count] = (struct named_field){ .name = { at, length } };
		for (at = value; at < end && !(is_blank(at[-1]) && name_length(at, end)); at++)
			;
		for (last = at; last > value && is_blank(last[-1]); last--)
			;
		fields[count].text = (struct slice){ value, last - value };
	}
	return count;
}
