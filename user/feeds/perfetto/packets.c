// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/perfetto/packets.h"

#include <errno.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "util/log.h"

#define PACKET_TAG (1 << 3 | WIRE_BYTES)
#define MAX_HEADER_BYTES 11
#define READ_BYTES (128 << 10)
#define ZSTD_WINDOW_LOG 25

enum framing {
	FRAMING_WHOLE,
	FRAMING_SHORT,
	FRAMING_DAMAGED,
	FRAMING_TOO_LARGE,
};

static enum framing take_packet(struct wire *rest, struct wire *packet)
{
	struct wire body = *rest;
	u64 length;

	if (body.at == body.end)
		return FRAMING_SHORT;
	if (*body.at++ != PACKET_TAG)
		return FRAMING_DAMAGED;
	if (!wire_varint(&body, &length))
		return wire_length(*rest) < MAX_HEADER_BYTES ? FRAMING_SHORT : FRAMING_DAMAGED;
	if (length > PACKET_MAX_BYTES)
		return FRAMING_TOO_LARGE;
	if (length > wire_length(body))
		return FRAMING_SHORT;
	*packet = (struct wire){ body.at, body.at + length };
	rest->at = packet->end;
	return FRAMING_WHOLE;
}

static u64 offset_bytes(const struct packets *packets)
{
	return packets->read_bytes - wire_length(packets->levels[0].rest);
}

static int refuse(const struct packets *packets, const char *fault, int limit, const char *unit)
{
	return log_error(
		-EINVAL,
		"%s, at byte %llu: %s the limit of %d%s; if the file is damaged, `head -c %llu` keeps what is before",
		input_name(packets->input), offset_bytes(packets), fault, limit, unit,
		packets->packet_offset);
}

int packets_next(struct packets *packets, struct wire *packet)
{
	for (; !packets->damaged; packets->depth--) {
		struct wire *rest = &packets->levels[packets->depth].rest;
		enum framing found;

		if (!packets->depth)
			packets->packet_offset = offset_bytes(packets);
		found = take_packet(rest, packet);
		if (found == FRAMING_WHOLE)
			return 1;
		if (found == FRAMING_TOO_LARGE)
			return refuse(packets, "a packet is larger than", PACKET_MAX_BYTES >> 20,
				      " MiB");
		if (!packets->depth) {
			packets->damaged = found == FRAMING_DAMAGED;
			return packets->damaged || packets->ended ? 0 : -EAGAIN;
		}
		packets->unreadable += rest->at != rest->end;
	}
	return 0;
}

/* Makes room behind what the buffer still holds, and returns how much there is: 0 for no memory. */
static size_t make_room(struct packet_buffer *buffer)
{
	size_t held = wire_length(buffer->rest), size = buffer->size;
	u8 *bytes = buffer->bytes;

	if (held && buffer->rest.at != bytes)
		memmove(bytes, buffer->rest.at, held);
	if (size - held < READ_BYTES / 2) {
		size += size / 4 + READ_BYTES;
		bytes = realloc(bytes, size + WIRE_PADDING);
		if (!bytes)
			return 0;
	}
	*buffer = (struct packet_buffer){ bytes, size, { bytes, bytes + held } };
	return size - held;
}

int packets_fill(struct packets *packets, bool wait)
{
	struct packet_buffer *buffer = packets->levels;
	size_t room = make_room(buffer);
	ssize_t got;

	if (!room)
		return -ENOMEM;
	got = (wait ? input_read : input_read_now)(packets->input, (u8 *)buffer->rest.end, room);
	if (got < 0)
		return (int)got;
	buffer->rest.end += got;
	packets->read_bytes += got;
	packets->ended = !got;
	return 0;
}

/* Each returns 1 while there is more, 0 at the end, and -1 at damage. */
static int step_zlib(z_stream *stream, struct wire *packed, struct wire *out, size_t room)
{
	int status;

	stream->next_in = (u8 *)packed->at;
	stream->avail_in = wire_length(*packed);
	stream->next_out = (u8 *)out->end;
	stream->avail_out = room;
	status = inflate(stream, Z_NO_FLUSH);
	packed->at = stream->next_in;
	out->end = stream->next_out;
	return status == Z_STREAM_END ? 0 : status == Z_OK ? 1 : -1;
}

static int step_zstd(ZSTD_DCtx *stream, struct wire *packed, struct wire *out, size_t room)
{
	ZSTD_inBuffer from = { packed->at, wire_length(*packed) };
	ZSTD_outBuffer to = { (u8 *)out->end, room };
	size_t wanted = ZSTD_decompressStream(stream, &to, &from);

	packed->at += from.pos;
	out->end += to.pos;
	if (ZSTD_isError(wanted) || (!from.pos && !to.pos))
		return -1;
	return wanted || packed->at != packed->end;
}

static int expand(struct packets *packets, struct wire packed, z_stream *zlib, ZSTD_DCtx *zstd)
{
	struct packet_buffer *buffer = &packets->levels[++packets->depth];
	int more = 1;

	buffer->rest.at = buffer->rest.end;
	while (more > 0) {
		size_t room = make_room(buffer);

		if (!room)
			return -ENOMEM;
		more = zstd ? step_zstd(zstd, &packed, &buffer->rest, room) :
			      step_zlib(zlib, &packed, &buffer->rest, room);
		if (wire_length(buffer->rest) > PACKET_MAX_BYTES)
			return refuse(packets, "a compressed packet unpacks to more than",
				      PACKET_MAX_BYTES >> 20, " MiB");
	}
	packets->unpacked_bytes += wire_length(buffer->rest);
	if (packets->unpacked_bytes >
	    2ULL * PACKET_MAX_BYTES + PACKET_MAX_EXPANSION * offset_bytes(packets))
		return refuse(packets, "the trace unpacks to more than", PACKET_MAX_EXPANSION,
			      " times its size");
	/* A checksum covers all of it, so none of it can be trusted. */
	if (more < 0) {
		buffer->rest.at = buffer->rest.end;
		packets->unreadable++;
	}
	return 0;
}

int packets_unpack(struct packets *packets, struct wire packed, bool is_zstd)
{
	ZSTD_DCtx *zstd = NULL;
	z_stream zlib = { 0 };
	int error;

	if (packets->depth == PACKET_MAX_NESTING)
		return refuse(packets, "compressed packets are nested deeper than",
			      PACKET_MAX_NESTING, "");
	if (is_zstd ? !(zstd = ZSTD_createDCtx()) : inflateInit(&zlib) != Z_OK)
		return -ENOMEM;
	if (zstd)
		ZSTD_DCtx_setParameter(zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG);
	error = expand(packets, packed, &zlib, zstd);
	ZSTD_freeDCtx(zstd);
	inflateEnd(&zlib);
	return error;
}

void packets_report(const struct packets *packets)
{
	const char *name = input_name(packets->input);

	if (packets->damaged)
		log_note(
			"%s is damaged at byte %llu, and the rest was left out: copy it again as binary, with `adb pull`",
			name, offset_bytes(packets));
	else if (packets->ended && wire_length(packets->levels[0].rest))
		log_note("%s: the last packet, at byte %llu, is cut short and was left out", name,
			 offset_bytes(packets));
	if (packets->unreadable)
		log_note("%s: %llu packet%s could not be read", name, packets->unreadable,
			 packets->unreadable == 1 ? "" : "s");
}

void packets_close(struct packets *packets)
{
	for (size_t i = 0; i < ARRAY_SIZE(packets->levels); i++)
		free(packets->levels[i].bytes);
	input_close(packets->input);
}
