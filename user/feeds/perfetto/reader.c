// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/perfetto/reader.h"

#include <errno.h>
#include <stdlib.h>

#include "feeds/trace/clock.h"

enum packet_field {
	PACKET_FTRACE = 1,
	PACKET_PROCESS_TREE = 2,
	PACKET_CLOCKS = 6,
	PACKET_POLLED = 7,
	PACKET_TIME = 8,
	PACKET_SEQUENCE = 10,
	PACKET_INTERNED = 12,
	PACKET_CONFIG = 33,
	PACKET_FTRACE_STATS = 34,
	PACKET_SERVICE_STATS = 35,
	PACKET_AFTER_LOSS = 42,
	PACKET_SYSTEM = 45,
	PACKET_PACKAGES = 47,
	PACKET_ZLIB = 50,
	PACKET_GPU_COUNTERS = 52,
	PACKET_CLOCK = 58,
	PACKET_MARK = 69,
	PACKET_GPU_MEMORY = 71,
	PACKET_FRAME = 76,
	PACKET_MACHINE = 98,
	PACKET_ZSTD = 133,
	PACKET_DUMP = 26480, /* as views/timeline/pftrace.proto has it */
};

struct heading {
	u64 time_ns;
	u32 clock;
	u32 sequence;
	bool after_loss;
	bool elsewhere; /* it is of another machine, such as a guest */
};

void reader_add_gap(struct perfetto_reader *reader, u64 time_ns)
{
	struct record *record = order_reserve(&reader->order, time_ns);

	record->kind = KIND_GAP;
	order_commit(&reader->order, record, 0);
}

static int keep_dump(struct perfetto_reader *reader, struct wire dump)
{
	size_t size = reader->dump_bytes + wire_length(dump);
	char *dumps;

	if (size > PACKET_MAX_BYTES)
		return log_error(
			-EINVAL,
			"%s holds over %d MiB of gpu-top's dumps: read the files that it was joined from",
			reader->capture.name, PACKET_MAX_BYTES >> 20);
	dumps = realloc(reader->dumps, size + 1);
	if (!dumps)
		return -ENOMEM;
	memcpy(dumps + reader->dump_bytes, dump.at, wire_length(dump));
	reader->dumps = dumps;
	reader->dump_bytes = size;
	return PACKET_READ;
}

static void take_timed(struct perfetto_reader *reader, const struct heading *heading,
		       const struct wire_field *field)
{
	u64 time_ns = heading->time_ns;

	if (time_ns &&
	    !capture_boot_time(&reader->capture, heading->clock, heading->sequence, &time_ns)) {
		reader->capture.unknown_clocks++;
		observer_anomaly(reader->capture.observer, "unknown-clock", 1);
		return;
	}
	if (time_ns >= TRACE_MAX_CLOCK_NS) {
		reader->unreadable_events++;
		return;
	}
	if (field->number == PACKET_PROCESS_TREE)
		tasks_read_tree(&reader->tasks, field->bytes, time_ns);
	else if (field->number == PACKET_MARK)
		capture_read_mark(&reader->capture, field->bytes, time_ns);
	else if (field->number == PACKET_FRAME)
		reader_take_frame(reader, field->bytes, time_ns);
	else if (field->number == PACKET_GPU_COUNTERS)
		reader_take_counters(reader, field->bytes, time_ns);
	else if (field->number == PACKET_GPU_MEMORY)
		reader_take_memory(reader, field->bytes, time_ns);
	else
		reader_take_polled(reader, field->bytes, time_ns);
}

static int take_field(struct perfetto_reader *reader, const struct heading *heading,
		      const struct wire_field *field)
{
	struct capture *capture = &reader->capture;

	switch (field->number) {
	case PACKET_FTRACE:
		reader_take_bundle(reader, field->bytes, heading->after_loss);
		break;
	case PACKET_CLOCKS:
		return capture_read_clocks(capture, field->bytes, heading->sequence);
	case PACKET_CONFIG:
		return capture_read_config(capture, field->bytes);
	case PACKET_SYSTEM:
		capture_read_system(capture, field->bytes);
		break;
	case PACKET_FTRACE_STATS:
		capture_read_ftrace_stats(capture, field->bytes);
		break;
	case PACKET_SERVICE_STATS:
		capture_read_service_stats(capture, field->bytes);
		break;
	case PACKET_PACKAGES:
		tasks_read_packages(&reader->tasks, field->bytes);
		break;
	case PACKET_INTERNED:
		reader_take_interned(reader, field->bytes);
		break;
	case PACKET_ZLIB:
	case PACKET_ZSTD:
		return packets_unpack(&reader->packets, field->bytes, field->number == PACKET_ZSTD);
	case PACKET_DUMP:
		return keep_dump(reader, field->bytes);
	case PACKET_PROCESS_TREE:
	case PACKET_MARK:
	case PACKET_FRAME:
	case PACKET_GPU_COUNTERS:
	case PACKET_GPU_MEMORY:
	case PACKET_POLLED:
		take_timed(reader, heading, field);
		break;
	default:
		break;
	}
	return PACKET_READ;
}

static bool read_heading(struct wire packet, struct heading *heading)
{
	struct wire_field field;

	while (wire_next(&packet, &field)) {
		if (field.number == PACKET_TIME)
			heading->time_ns = field.value;
		else if (field.number == PACKET_CLOCK)
			heading->clock = field.value;
		else if (field.number == PACKET_SEQUENCE)
			heading->sequence = field.value;
		else if (field.number == PACKET_AFTER_LOSS)
			heading->after_loss = field.value;
		else if (field.number == PACKET_MACHINE)
			heading->elsewhere = field.value;
	}
	return packet.at == packet.end;
}

int reader_take_packet(struct perfetto_reader *reader, struct wire packet)
{
	struct heading heading = { 0 };
	struct wire_field field;
	int outcome = PACKET_READ;

	if (!read_heading(packet, &heading)) {
		reader->packets.unreadable++;
		return PACKET_READ;
	}
	/* The first packet of every sequence claims a loss. */
	heading.after_loss &= capture_has_heard(&reader->capture, heading.sequence);
	if (heading.after_loss) {
		reader->capture.dropped++;
		observer_anomaly(reader->capture.observer, "lost", 1);
	}
	while (!outcome && !heading.elsewhere && wire_next(&packet, &field))
		if (field.type == WIRE_BYTES)
			outcome = take_field(reader, &heading, &field);
	if (outcome >= 0 && reader->order.failed)
		return log_error(
			-EINVAL,
			"%s, at byte %llu: a packet holds more events than fit in %d MiB: the file is damaged",
			reader->capture.name, reader->packets.packet_offset,
			(ORDER_MAX_BYTES - ORDER_FULL_BYTES) >> 20);
	return outcome;
}
