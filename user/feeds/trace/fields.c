// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The hottest part of reading a trace. The CR or LF behind the text stops every scan. */
#include "feeds/trace/fields.h"

#include <string.h>

void trace_fields_init(struct trace_fields *fields, const struct event_def *def)
{
	unsigned int strings = 0;

	*fields = (struct trace_fields){ def };
	for (unsigned int i = 0; i < EVENT_FIELDS; i++) {
		const struct event_field *field = &def->fields[i];
		bool has_string = field->type == FIELD_STRING && strings < EVENT_STRINGS;
		struct trace_marker marker = { .field = i,
					       .type = field->type,
					       .string = has_string ? strings++ : EVENT_STRINGS };

		if (!field->text)
			continue;
		marker.length = strlen(field->text);
		memcpy(&marker.word, field->text, strnlen(field->text, sizeof(marker.word)));
		memset(&marker.mask, 0xff, strnlen(field->text, sizeof(marker.mask)));
		fields->markers[fields->count++] = marker;
		fields->printed |= 1U << i;
		fields->numbers |= (field->type == FIELD_NUMBER) << i;
	}
}

/* Returns what follows the first marker, or NULL. It is nearly always within a byte or two. */
static inline const char *find_marker(const char *at, const char *end,
				      const struct trace_marker *marker,
				      const struct event_def *def)
{
	for (; end - at >= marker->length; at++) {
		u64 word;

		memcpy(&word, at, sizeof(word));
		if ((word & marker->mask) == marker->word &&
		    (likely(marker->length <= sizeof(word)) ||
		     !memcmp(at, def->fields[marker->field].text, marker->length)))
			return at + marker->length;
	}
	return NULL;
}

static inline const char *read_hex(const char *at, u64 *number)
{
	const char *first;
	u64 value = 0;

	if (at[0] == '0' && (at[1] | 0x20) == 'x')
		at += 2;
	for (first = at;; at++) {
		unsigned int letter = (unsigned char)(*at | 0x20) - 'a';

		if (!is_digit(*at) && letter >= 6)
			break;
		value = value << 4 | (is_digit(*at) ? (unsigned int)*at - '0' : letter + 10);
	}
	*number = value;
	return at == first || at - first > 16 ? NULL : at;
}

static inline const char *read_number(const char *at, u64 *number)
{
	bool negative = *at == '-';
	const char *first = at + negative;
	u64 value = 0;

	if (at[0] == '0' && (at[1] | 0x20) == 'x')
		return read_hex(at, number);
	for (at = first; is_digit(*at); at++)
		value = value * 10 + (*at - '0');
	*number = negative ? -value : value;
	return at == first || at - first > 20 ? NULL : at;
}

/* Nearly every field is a few decimal digits. NULL for anything else. */
static inline const char *read_plain(const char *first, u64 *number)
{
	const char *at = first;
	u64 value = (u8)*at - (u64)'0', digit;

	if (unlikely(value > 9))
		return NULL;
	for (at++; (digit = (u8)at[0] - (u64)'0') <= 9; at++)
		value = value * 10 + digit;
	*number = value;
	return likely((*at | 0x20) != 'x' && at - first <= 20) ? at : NULL;
}

static const char *read_string(const char *at, const char *end, char *out)
{
	size_t length = 0;

	for (; at < end && *at != ',' && *at != ' '; at++)
		if (out && length < EVENT_STRING_SIZE - 1)
			out[length++] = *at;
	return at;
}

/* Returns what follows the value, or NULL if it is none. */
static __attribute__((noinline)) const char *
read_value(const char *at, const char *end, const struct trace_marker *marker, struct event *event)
{
	u64 *value = &event->value[marker->field];

	if (marker->type == FIELD_STRING) {
		at = read_string(at, end,
				 marker->string < EVENT_STRINGS ? event->string[marker->string] :
								  NULL);
	} else {
		at = skip_blanks(at);
		/* A pointer that the kernel hides: (____ptrval____), (ptrval), (null). */
		if (marker->type == FIELD_HEX && *at == '(')
			return at;
		at = marker->type == FIELD_HEX ? read_hex(at, value) : read_number(at, value);
	}
	event->present |= 1U << marker->field;
	return at;
}

bool trace_fields_read(const struct trace_fields *fields, struct slice body, struct event *event)
{
	const struct trace_marker *marker = fields->markers, *last = marker + fields->count;
	const char *at = body.text, *end = at + body.length;
	bool found = !fields->count;

	for (; marker < last; marker++) {
		const char *value = find_marker(at, end, marker, fields->def);

		if (unlikely(!value))
			continue;
		found = true;
		if (likely(marker->type == FIELD_NUMBER &&
			   (at = read_plain(value, &event->value[marker->field]))))
			event->present |= 1U << marker->field;
		else if (!(at = read_value(value, end, marker, event)))
			return false;
	}
	return fields->def->parse_text ? fields->def->parse_text(body.text, body.length, event) :
					 found;
}
