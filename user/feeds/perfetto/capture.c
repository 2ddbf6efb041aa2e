// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/perfetto/capture.h"

#include "util/text.h"

#define SERVICE_SEQUENCE 1
#define FIRST_SCOPED_CLOCK 64
#define FIRST_GLOBAL_CLOCK 128
#define MAX_REMEMBERED 4096
#define DEFAULT_PERIOD_MS 5000
#define FLUSH_SLACK_MS 500
#define FRAME_TIMELINE_SDK 31

enum {
	SNAPSHOT_CLOCK = 1,
	CLOCK_ID = 1,
	CLOCK_TIME = 2,
};

enum {
	CONFIG_SOURCE = 2,
	CONFIG_STREAMS = 8,
	CONFIG_WRITE_PERIOD = 9,
	CONFIG_FLUSH_PERIOD = 13,
	SOURCE_CONFIG = 1,
	SOURCE_NAME = 1,
	SOURCE_FTRACE = 100,
	FTRACE_EVENT = 1,
	FTRACE_PRESERVE = 23,
};

enum {
	SYSTEM_UNAME = 1,
	SYSTEM_FINGERPRINT = 2,
	SYSTEM_SDK = 5,
	UNAME_RELEASE = 3,
	UNAME_MACHINE = 4,
};

enum {
	MARK_SOURCES_STARTED = 1,
	MARK_STARTED = 2,
};

enum {
	STATS_PHASE = 1,
	PHASE_START = 1,
	STATS_CPU = 2,
	CPU_OVERRUN = 3,
	CPU_DROPPED = 8,
};

enum {
	STATS_BUFFER = 1,
	BUFFER_OVERWRITTEN = 3,
	BUFFER_DISCARDED = 18,
};

static u64 clock_key(u32 clock, u32 sequence)
{
	return clock >= FIRST_SCOPED_CLOCK && clock < FIRST_GLOBAL_CLOCK ?
		       (u64)sequence << 32 | clock :
		       clock;
}

bool capture_boot_time(const struct capture *capture, u32 clock, u32 sequence, u64 *time_ns)
{
	const u64 *offset_ns;

	if (!clock || clock == CLOCK_ID_BOOT)
		return true;
	offset_ns = map_find(&capture->clocks, clock_key(clock, sequence));
	if (offset_ns)
		*time_ns += *offset_ns;
	return offset_ns;
}

/* A producer may tie a clock of its own to any that is known. */
static u64 snapshot_boot_ns(const struct capture *capture, struct wire snapshot, u32 sequence)
{
	struct wire_field field;
	u64 boot_ns = 0;

	wire_for_each(field, snapshot) {
		u32 id = wire_find(field.bytes, CLOCK_ID).value;
		u64 time_ns = wire_find(field.bytes, CLOCK_TIME).value;

		if (field.number == SNAPSHOT_CLOCK && id && (id == CLOCK_ID_BOOT || !boot_ns) &&
		    capture_boot_time(capture, id, sequence, &time_ns))
			boot_ns = time_ns;
	}
	return boot_ns;
}

bool capture_read_clocks(struct capture *capture, struct wire snapshot, u32 sequence)
{
	u64 boot_ns = snapshot_boot_ns(capture, snapshot, sequence);
	struct wire_field field;

	if (boot_ns && sequence == SERVICE_SEQUENCE) {
		if (capture->part.has_data && boot_ns <= capture->part.snapshot_ns)
			return true;
		capture->part.snapshot_ns = boot_ns;
	}
	capture->clocks.value_size = sizeof(u64);
	wire_for_each(field, snapshot) {
		u64 key = clock_key(wire_find(field.bytes, CLOCK_ID).value, sequence), *offset_ns;

		if (field.number != SNAPSHOT_CLOCK || !boot_ns || !key)
			continue;
		offset_ns = map_put_within(&capture->clocks, key, MAX_REMEMBERED);
		if (offset_ns)
			*offset_ns = boot_ns - wire_find(field.bytes, CLOCK_TIME).value;
	}
	return false;
}

static void read_source(struct capture *capture, struct wire source)
{
	struct wire config = wire_find(source, SOURCE_CONFIG).bytes;
	struct wire_field field;

	capture->part.asks_for_frames |= wire_equals(wire_find(config, SOURCE_NAME).bytes,
						     "android.surfaceflinger.frametimeline");
	wire_for_each(field, wire_find(config, SOURCE_FTRACE).bytes) {
		if (field.number == FTRACE_EVENT)
			refusals_note_asked(&capture->refusals, field.bytes);
		capture->part.keeps_earlier |= field.number == FTRACE_PRESERVE && field.value;
	}
}

bool capture_read_config(struct capture *capture, struct wire config)
{
	u64 write_ms = (u32)wire_find(config, CONFIG_WRITE_PERIOD).value ?: DEFAULT_PERIOD_MS;
	u64 flush_ms = (u32)wire_find(config, CONFIG_FLUSH_PERIOD).value ?: DEFAULT_PERIOD_MS;
	struct wire_field field;

	if (capture->part.has_data && capture->part.has_config)
		return true;
	capture->part.has_config = true;
	if (wire_find(config, CONFIG_STREAMS).value)
		capture->part.lag_ns = (write_ms + flush_ms + FLUSH_SLACK_MS) * NS_PER_MS;
	wire_for_each(field, config)
		if (field.number == CONFIG_SOURCE)
			read_source(capture, field.bytes);
	return false;
}

static void set_context(struct capture *capture, const char *key, struct wire bytes)
{
	char text[256];

	if (!wire_length(bytes))
		return;
	text_to_utf8(text, sizeof(text), (const char *)bytes.at, wire_length(bytes));
	observer_context(capture->observer, key, json_string(text));
}

void capture_read_system(struct capture *capture, struct wire info)
{
	static const char frames[] = "perfetto/actual_surface_frame";
	struct wire uname = wire_find(info, SYSTEM_UNAME).bytes;
	struct wire build = wire_find(info, SYSTEM_FINGERPRINT).bytes;

	set_context(capture, "kernel", wire_find(uname, UNAME_RELEASE).bytes);
	set_context(capture, "machine", wire_find(uname, UNAME_MACHINE).bytes);
	set_context(capture, "android", build);
	if (capture->part.asks_for_frames &&
	    wire_find(info, SYSTEM_SDK).value >= FRAME_TIMELINE_SDK)
		refusals_note_asked(&capture->refusals, wire_of(frames, strlen(frames)));
	capture->refusals.is_user_build =
		build.at && memmem(build.at, wire_length(build), ":user/", 6);
}

void capture_read_mark(struct capture *capture, struct wire mark, u64 time_ns)
{
	struct capture_part *part = &capture->part;

	if (!part->started_ns &&
	    (wire_find(mark, MARK_STARTED).value || wire_find(mark, MARK_SOURCES_STARTED).value))
		part->started_ns = time_ns;
	if (wire_find(mark, MARK_SOURCES_STARTED).value) {
		part->all_started = true;
		capture_saw_ready(capture, time_ns);
	}
	part->latest_ns = later_of(part->latest_ns, time_ns);
}

void capture_read_ftrace_stats(struct capture *capture, struct wire stats)
{
	struct capture_part *part = &capture->part;
	struct wire_field field;
	u64 overruns = 0;

	wire_for_each(field, stats)
		if (field.number == STATS_CPU)
			overruns += (u32)wire_find(field.bytes, CPU_OVERRUN).value +
				    (u64)(u32)wire_find(field.bytes, CPU_DROPPED).value;
	refusals_read(&capture->refusals, capture->observer, stats);
	/* Each flush repeats the counts of the start, and then gives those of the moment. */
	if (wire_find(stats, STATS_PHASE).value == PHASE_START) {
		part->overruns = part->has_overruns ? part->overruns : overruns;
		part->has_overruns = true;
	} else if (overruns > part->overruns) {
		observer_anomaly(capture->observer, "lost", overruns - part->overruns);
		capture->lost_events += overruns - part->overruns;
		part->overruns = overruns;
	}
}

void capture_read_service_stats(struct capture *capture, struct wire stats)
{
	struct wire_field field;
	u64 chunks = 0;

	wire_for_each(field, stats) {
		u64 overwritten = (u32)wire_find(field.bytes, BUFFER_OVERWRITTEN).value;

		if (field.number != STATS_BUFFER)
			continue;
		capture->part.overwritten |= overwritten;
		chunks += overwritten + (u32)wire_find(field.bytes, BUFFER_DISCARDED).value;
	}
	capture->lost_chunks = later_of(capture->lost_chunks, chunks);
}

bool capture_has_heard(struct capture *capture, u32 sequence)
{
	u64 key = (u64)sequence + 1;

	capture->sequences.value_size = 1;
	if (map_find(&capture->sequences, key))
		return true;
	map_put_within(&capture->sequences, key, MAX_REMEMBERED);
	return false;
}

void capture_begin_part(struct capture *capture)
{
	capture->part = (struct capture_part){ 0 };
	map_clear(&capture->sequences);
}

void capture_report(const struct capture *capture)
{
	if (capture->lost_events || capture->gaps)
		log_note(
			"%s: the kernel lost %llu or more events; a larger buffer_size_kb in ftrace_config would keep them",
			capture->name, later_of(capture->lost_events, capture->gaps));
	if (capture->lost_chunks || capture->dropped)
		log_note(
			"%s: Perfetto's buffer was full, so parts of the trace are missing; a larger size_kb, or write_into_file, would keep them",
			capture->name);
	if (capture->unknown_clocks)
		log_note(
			"%s: %llu packets were left out, since the trace does not explain their clock",
			capture->name, capture->unknown_clocks);
	refusals_report(&capture->refusals, capture->name);
}

void capture_free(struct capture *capture)
{
	map_clear(&capture->clocks);
	map_clear(&capture->sequences);
	json_decref(capture->refusals.events);
}
