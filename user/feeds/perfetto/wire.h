/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Walks the fields of a protobuf message in place. A generated parser would not do: most of a trace
 * is skipped, and the fields of dense events are only known from the trace itself.
 */
#pragma once

#include <endian.h>
#include <string.h>

#include "model/types.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_BYTES = 2,
	WIRE_FIXED32 = 5,
};

/* Messages are read a word at a time, so this much behind the end of one must be readable. */
#define WIRE_PADDING 32

/* Bytes, or what is left of a message. */
struct wire {
	const u8 *at, *end;
};

/* `bytes` is empty for a number, and `value` is 0 for bytes. */
struct wire_field {
	u32 number;
	enum wire_type type;
	u64 value;
	struct wire bytes;
};

#define wire_for_each(field, message) \
	for (struct wire field##_rest = (message); wire_next(&field##_rest, &(field));)

#define WIRE_FN static inline __attribute__((always_inline))

static inline struct wire wire_of(const char *text, size_t length)
{
	return (struct wire){ (const u8 *)text, (const u8 *)text + length };
}

WIRE_FN size_t wire_length(struct wire wire)
{
	return (size_t)(wire.end - wire.at);
}

WIRE_FN u64 wire_word(const u8 *at)
{
	u64 word;

	memcpy(&word, at, sizeof(word));
	return le64toh(word);
}

WIRE_FN bool wire_varint(struct wire *wire, u64 *value)
{
	const u8 *at = wire->at;
	u64 sum = 0;

	if (likely(at < wire->end && *at < 0x80)) {
		*value = *wire->at++;
		return true;
	}
	if (wire->end - at >= 2 && at[1] < 0x80) {
		*value = (at[0] & 0x7f) | at[1] << 7;
		wire->at += 2;
		return true;
	}
	/* A timestamp has six bytes or more, so these are gathered a word at a time. */
	if (likely(at < wire->end)) {
		u64 word = wire_word(at), ends = ~word & 0x8080808080808080;

		if (likely(ends)) {
			at += __builtin_ctzll(ends) / 8 + 1;
			if (unlikely(at > wire->end))
				return false;
			word &= (ends ^ (ends - 1)) & 0x7f7f7f7f7f7f7f7f;
			word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
			word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
			*value = (word & 0xfffffff) | (word >> 32) << 28;
			wire->at = at;
			return true;
		}
	}
	for (unsigned int shift = 0; at < wire->end && shift < 64; shift += 7) {
		sum |= (u64)(*at & 0x7f) << shift;
		if (*at++ < 0x80) {
			wire->at = at;
			*value = sum;
			return true;
		}
	}
	return false;
}

/* false at the end, and at damage, which leaves `wire` as it was. */
WIRE_FN bool wire_next(struct wire *wire, struct wire_field *field)
{
	struct wire rest = *wire;
	u64 tag, value = 0, length = 0;

	if (rest.at == rest.end || !wire_varint(&rest, &tag))
		return false;
	if (likely(!(tag & 5))) {
		if (!wire_varint(&rest, &value))
			return false;
		if (tag & WIRE_BYTES) {
			length = value;
			value = 0;
		}
		if (length > wire_length(rest))
			return false;
	} else {
		size_t size = (tag & 7) == WIRE_FIXED64 ? 8 : 4;

		if ((tag & 3) != 1 || size > wire_length(rest))
			return false;
		memcpy(&value, rest.at, size);
		value = le64toh(value);
		rest.at += size;
	}
	*field = (struct wire_field){
		(u32)(tag >> 3), tag & 7, value, { rest.at, rest.at + length }
	};
	wire->at = rest.at + length;
	return true;
}

/*
 * For the usual order of a hot message: each takes the next field only if it has this number, which
 * is below 16, and this type. `wire` is never NULL.
 */
WIRE_FN bool wire_take_number(struct wire *wire, u32 number, u64 *value)
{
	struct wire rest = { wire->at + 1, wire->end };

	if (*wire->at != number << 3 || unlikely(!wire_varint(&rest, value)))
		return false;
	wire->at = rest.at;
	return true;
}

WIRE_FN bool wire_take_bytes(struct wire *wire, u32 number, struct wire *bytes)
{
	struct wire rest = { wire->at + 2, wire->end };
	u64 length = wire->at[1];

	if (*wire->at != (number << 3 | WIRE_BYTES))
		return false;
	if (unlikely(length >= 0x80)) {
		rest.at--;
		if (!wire_varint(&rest, &length) || length > wire_length(rest))
			return false;
	}
	if (unlikely(rest.at + length > rest.end))
		return false;
	*bytes = (struct wire){ rest.at, rest.at + length };
	wire->at = bytes->end;
	return true;
}

/* The first field of that number, or all zeros. */
static inline struct wire_field wire_find(struct wire message, u32 number)
{
	struct wire_field field;

	wire_for_each(field, message)
		if (field.number == number)
			return field;
	return (struct wire_field){ 0 };
}

static inline bool wire_equals(struct wire bytes, const char *text)
{
	return wire_length(bytes) == strlen(text) && !memcmp(bytes.at, text, strlen(text));
}

/* Copies what fits, and ends it. */
static inline char *wire_text(struct wire bytes, char *out, size_t size)
{
	size_t length = wire_length(bytes) < size ? wire_length(bytes) : size - 1;

	if (length)
		memcpy(out, bytes.at, length);
	out[length] = '\0';
	return out;
}
