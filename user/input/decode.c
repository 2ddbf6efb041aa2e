// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The stages that decode in this process: gzip and zlib, UTF-16, and a terminal's line ends. */
#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "input/stage.h"
#include "util/log.h"

#define GZIP_OR_ZLIB (MAX_WBITS + 32)
#define GZIP_FIRST_BYTE 0x1f
#define MAX_PROMPT_BYTES 64
#define MAX_RETURNS 4

struct inflater {
	struct stage stage;
	z_stream stream;
	bool between_members;
	bool plain_follows;
	bool ended;
};

static bool is_text(const u8 *bytes, size_t length)
{
	for (size_t i = 0; i < length && i < 4 * MAX_PROMPT_BYTES; i++)
		if (bytes[i] < '\t')
			return false;
	return true;
}

/* Text behind the last member is read as it is, unless it is padding or a shell's prompt. */
static ssize_t produce_rest(struct inflater *inflater, u8 *out, size_t size)
{
	struct stage *below = inflater->stage.below;

	for (;;) {
		const u8 *rest;
		ssize_t got;

		while (!inflater->plain_follows && stage_held(below) &&
		       (!below->held[below->start] || strchr("\r\n", below->held[below->start])))
			below->start++;
		rest = below->held + below->start;
		if (!inflater->plain_follows && !is_text(rest, stage_held(below))) {
			log_note(
				"%s: what follows the compressed data is no text, and was left out",
				inflater->stage.input->name);
			return 0;
		}
		inflater->plain_follows |= stage_held(below) > MAX_PROMPT_BYTES ||
					   memchr(rest, '\n', stage_held(below));
		if (inflater->plain_follows && stage_held(below))
			return (ssize_t)stage_take_held(below, out, size);
		got = stage_hold_more(below);
		if (got <= 0)
			return got;
	}
}

static ssize_t inflate_produce(struct stage *stage, u8 *out, size_t size)
{
	struct inflater *inflater = (struct inflater *)stage;
	z_stream *stream = &inflater->stream;
	struct stage *below = stage->below;

	while (!inflater->ended) {
		ssize_t got;
		int status;

		if (inflater->between_members && stage_held(below)) {
			inflater->ended = below->held[below->start] != GZIP_FIRST_BYTE;
			inflater->between_members = false;
			inflateReset(stream);
			continue;
		}
		stream->next_in = below->held + below->start;
		stream->avail_in = stage_held(below);
		stream->next_out = out;
		stream->avail_out = size;
		status = inflate(stream, Z_NO_FLUSH);
		below->start = below->end - stream->avail_in;
		if (status == Z_STREAM_END)
			inflater->between_members = true;
		else if (status != Z_OK && status != Z_BUF_ERROR)
			return log_error(
				-EINVAL,
				"%s: the compressed data is damaged (%s): copy it again as binary, with `adb exec-out` or `adb pull`",
				stage->input->name, stream->msg ?: "unknown fault");
		if (stream->avail_out < size)
			return (ssize_t)(size - stream->avail_out);
		if (stage_held(below))
			continue;
		got = stage_hold_more(below);
		if (got < 0)
			return got;
		inflater->ended = !got;
		if (!got && !inflater->between_members)
			log_note("%s: the compressed data is cut short; reading what there is",
				 stage->input->name);
		if (!got)
			return 0;
	}
	return produce_rest(inflater, out, size);
}

static void inflate_close(struct stage *stage)
{
	inflateEnd(&((struct inflater *)stage)->stream);
}

int input_push_inflate(struct input *input)
{
	struct inflater *inflater = stage_push(input, sizeof(*inflater), inflate_produce);

	if (!inflater)
		return -ENOMEM;
	if (inflateInit2(&inflater->stream, GZIP_OR_ZLIB) != Z_OK)
		return -ENOMEM;
	inflater->stage.close = inflate_close;
	input->packed = true;
	return 0;
}

/* iconv would do, but a static program cannot load its UTF-16 module. */
struct utf16 {
	struct stage stage;
	bool big_endian;
};

static u32 utf16_unit(const struct utf16 *utf16, const u8 *bytes)
{
	return utf16->big_endian ? bytes[0] << 8 | bytes[1] : bytes[1] << 8 | bytes[0];
}

size_t utf8_put(u8 *out, u32 code)
{
	size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

	for (size_t i = length - 1; i; i--, code >>= 6)
		out[i] = 0x80 | (code & 0x3f);
	out[0] = length == 1 ? code : (0xff00 >> length) | code;
	return length;
}

static ssize_t utf16_produce(struct stage *stage, u8 *out, size_t size)
{
	const struct utf16 *utf16 = (struct utf16 *)stage;
	struct stage *below = stage->below;
	size_t length = 0;

	for (;;) {
		ssize_t got;

		while (stage_held(below) >= 2 && length + UTF8_MAX_BYTES <= size) {
			u32 code = utf16_unit(utf16, below->held + below->start);

			if ((code & 0xfc00) == 0xd800) {
				u32 low;

				if (stage_held(below) < 4)
					break;
				low = utf16_unit(utf16, below->held + below->start + 2);
				if ((low & 0xfc00) == 0xdc00) {
					code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
					below->start += 2;
				}
			}
			below->start += 2;
			length +=
				utf8_put(out + length, code >> 11 == 0xd800 >> 11 ? 0xfffd : code);
		}
		if (length)
			return (ssize_t)length;
		got = stage_hold_more(below);
		if (got <= 0)
			return got;
	}
}

int input_push_utf16(struct input *input, bool big_endian)
{
	struct utf16 *utf16 = stage_push(input, sizeof(*utf16), utf16_produce);

	if (!utf16)
		return -ENOMEM;
	utf16->big_endian = big_endian;
	return 0;
}

struct uncooker {
	struct stage stage;
	unsigned int returns;
};

static ssize_t uncook_produce(struct stage *stage, u8 *out, size_t size)
{
	static const char longest[MAX_RETURNS + 2] = "\r\r\r\r\n";
	unsigned int returns = ((struct uncooker *)stage)->returns;
	struct stage *below = stage->below;
	bool ended = false;
	size_t length = 0;

	while (!ended && stage_held(below) <= returns) {
		ssize_t got = stage_hold_more(below);

		if (got < 0)
			return got;
		ended = !got;
	}
	while (length < size && stage_held(below) > (ended ? 0 : returns)) {
		if (!ended && !memcmp(below->held + below->start, longest + MAX_RETURNS - returns,
				      returns + 1))
			below->start += returns;
		out[length++] = below->held[below->start++];
	}
	return (ssize_t)length;
}

int input_push_uncook(struct input *input, unsigned int count)
{
	struct uncooker *uncooker = stage_push(input, sizeof(*uncooker), uncook_produce);

	if (!uncooker)
		return -ENOMEM;
	uncooker->returns = count < MAX_RETURNS ? count : MAX_RETURNS;
	return 0;
}
