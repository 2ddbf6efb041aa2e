// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Perfetto's protobuf. It has real pids and the boot clock, so it can be joined to a system trace. */
#include <stdlib.h>
#include <string.h>

#include "findings/findings.h"
#include "pftrace.pb-c.h"
#include "snapshots/dump.h"
#include "views/timeline/details.h"
#include "views/timeline/writer.h"

/* Perfetto's service counts its own sequences from 1. */
#define SEQUENCE 0x67707574
#define SEQUENCE_STARTS 1
#define MAX_DETAILS 64

enum id_kind {
	ID_GROUP,
	ID_ROW,
	ID_FLOW,
};

struct file_buffer {
	ProtobufCBuffer buffer;
	FILE *file;
};

static void append(ProtobufCBuffer *buffer, size_t length, const uint8_t *bytes)
{
	fwrite_unlocked(bytes, 1, length, ((struct file_buffer *)buffer)->file);
}

static void write_packet(struct timeline_writer *writer, Pftrace__Packet *packet)
{
	struct file_buffer out = { { append }, writer->file };
	Pftrace__File file = PFTRACE__FILE__INIT;

	packet->sequence = SEQUENCE;
	packet->sequence_flags = SEQUENCE_STARTS;
	packet->has_sequence_flags = !writer->written++;
	file.packet = packet;
	pftrace__file__pack_to_buffer(&file, &out.buffer);
}

/* Ids hold for a whole joined file, so those of two timelines must differ. */
static u64 id_of(const struct timeline_writer *writer, enum id_kind kind, u64 number)
{
	return (writer->id_base + (number << 2 | kind)) & INT64_MAX;
}

static void write_track(struct timeline_writer *writer, Pftrace__Track *track)
{
	Pftrace__Packet packet = PFTRACE__PACKET__INIT;

	packet.track = track;
	write_packet(writer, &packet);
}

/* What is one process's own goes beside its threads. Engines and displays are shared. */
static int owning_pid(const struct mark *mark)
{
	return mark->of_process ? (int)strtol(mark->pid, NULL, 10) : 0;
}

/* Older viewers ignore ranks and sort by name, so the names too put a GPU's engines first. */
static void name_group(const struct mark *mark, char *name, size_t size)
{
	static const char display[] = "Display";

	if (owning_pid(mark) > 0)
		snprintf(name, size, "%s", mark->pid);
	else if (!strncmp(mark->group, display, strlen(display)))
		snprintf(name, size, "Screen%s", mark->group + strlen(display));
	else
		snprintf(name, size, "%s%s", mark->group,
			 rows_rank(mark) < ENGINE_RANKS || strncmp(mark->group, "GPU", 3) != 0 ?
				 "" :
				 " state");
}

static void declare_group(struct timeline_writer *writer, const struct row *row,
			  const struct mark *mark, char *name)
{
	Pftrace__Process process = PFTRACE__PROCESS__INIT;
	Pftrace__Track track = PFTRACE__TRACK__INIT;

	track.id = id_of(writer, ID_GROUP, row->group);
	track.has_child_order = true;
	track.child_order = PFTRACE__TRACK__ORDER__BY_RANK;
	process.pid = owning_pid(mark);
	process.name = mark->process[0] ? (char *)mark->process : NULL;
	if (process.pid > 0)
		track.process = &process;
	else
		track.name = name;
	write_track(writer, &track);
}

static void declare_row(struct timeline_writer *writer, const struct row *row,
			const struct mark *mark)
{
	Pftrace__Counter counter = PFTRACE__COUNTER__INIT;
	Pftrace__Track track = PFTRACE__TRACK__INIT;
	char name[sizeof(mark->track) + 16];

	rows_title(row, mark, name, sizeof(name));
	track.id = id_of(writer, ID_ROW, row->number);
	track.name = name;
	track.has_parent = track.has_rank = true;
	track.parent = id_of(writer, ID_GROUP, row->group);
	track.rank = rows_rank(mark);
	track.counter = mark->shape == MARK_COUNTER ? &counter : NULL;
	write_track(writer, &track);
}

static void write_event(struct timeline_writer *writer, Pftrace__Event *event, u64 at_ns)
{
	Pftrace__Packet packet = PFTRACE__PACKET__INIT;

	packet.has_boot_ns = true;
	packet.boot_ns = writer->origin_ns + at_ns;
	packet.event = event;
	write_packet(writer, &packet);
}

static Pftrace__Detail detail_of(const char *name, const json_t *value)
{
	Pftrace__Detail detail = PFTRACE__DETAIL__INIT;

	detail.name = (char *)name;
	detail.text = (char *)json_string_value(value);
	detail.has_flag = detail.flag = json_is_true(value);
	detail.has_whole = json_is_integer(value);
	detail.whole = json_integer_value(value);
	detail.has_real = json_is_real(value);
	detail.real = json_real_value(value);
	return detail;
}

static void write_start(struct timeline_writer *writer, Pftrace__Event event,
			const struct mark *mark)
{
	Pftrace__Detail details[MAX_DETAILS], *listed[MAX_DETAILS];
	json_t *all = mark_details(mark), *value;
	uint64_t flows[MARK_FLOWS];
	const char *name;

	json_object_foreach(all, name, value) {
		if (event.n_details == MAX_DETAILS)
			break;
		details[event.n_details] = detail_of(name, value);
		listed[event.n_details] = &details[event.n_details];
		event.n_details++;
	}
	for (unsigned int i = 0; i < mark->flow_count; i++)
		flows[i] = id_of(writer, ID_FLOW, mark->flows[i]);
	event.details = listed;
	event.flows = event.ending_flows = flows;
	*(mark->step == FLOW_FLIP ? &event.n_ending_flows : &event.n_flows) = mark->flow_count;
	event.kind = mark->shape == MARK_SLICE ? PFTRACE__EVENT__KIND__BEGIN :
						 PFTRACE__EVENT__KIND__INSTANT;
	event.category = (char *)mark->category;
	event.name = (char *)mark->name;
	write_event(writer, &event, mark->start_ns);
	json_decref(all);
}

static void perfetto_write(struct timeline_writer *writer, const struct mark *mark)
{
	Pftrace__Event event = PFTRACE__EVENT__INIT;
	char group[sizeof(mark->group) + 8];
	struct row row;

	name_group(mark, group, sizeof(group));
	if (!rows_place(&writer->rows, group, mark, &row)) {
		writer->dropped++;
		return;
	}
	if (!writer->written)
		writer->id_base = (writer->origin_ns + mark->start_ns + 1) * HASH_FACTOR;
	if (row.new_group)
		declare_group(writer, &row, mark, group);
	if (row.is_new)
		declare_row(writer, &row, mark);
	event.track = id_of(writer, ID_ROW, row.number);
	if (mark->shape != MARK_COUNTER)
		write_start(writer, event, mark);
	if (mark->shape == MARK_INSTANT)
		return;
	event.has_value = mark->shape == MARK_COUNTER;
	event.value = mark->value;
	event.kind = event.has_value ? PFTRACE__EVENT__KIND__COUNTER : PFTRACE__EVENT__KIND__END;
	write_event(writer, &event, event.has_value ? mark->start_ns : mark->end_ns);
}

static void perfetto_finish(struct timeline_writer *writer, const json_t *about,
			    const struct snapshot *total)
{
	Pftrace__Packet packet = PFTRACE__PACKET__INIT;
	char *text = NULL;
	FILE *memory = total ? open_memstream(&text, &packet.dump.len) : NULL;

	if (memory) {
		struct findings findings = { 0 };

		packet.has_dump =
			!findings_make(&findings, total, NULL) &&
			!dump_write_findings(memory, total, false, findings_json(&findings));
		findings_clear(&findings);
		packet.has_dump &= !fclose(memory);
		packet.dump.data = (uint8_t *)text;
	}
	write_packet(writer, &packet);
	free(text);
}

const struct timeline_format perfetto_format = { perfetto_write, perfetto_finish };
