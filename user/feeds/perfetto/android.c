// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Packets that are no kernel events: FrameTimeline, GPU counters, and what Perfetto polls. */
#include "feeds/perfetto/reader.h"

enum {
	FRAME_SURFACE = 4,
	SURFACE_PID = 4,
	SURFACE_LAYER = 5,
	SURFACE_IS_BUFFER = 11,
};

enum {
	COUNTERS_DESCRIPTOR = 1,
	COUNTERS_SAMPLE = 2,
	COUNTERS_GPU = 3,
	INTERNED_COUNTERS = 47,
	INTERNED_DESCRIPTOR = 2,
	DESCRIPTOR_SPEC = 1,
};

enum {
	SPEC_ID = 1,
	SPEC_NAME = 2,
	SPEC_UNIT = 7,
	SPEC_PER_UNIT = 8,
	SPEC_DIRECTION = 11,
	SAMPLE_ID = 1,
	SAMPLE_WHOLE = 2,
	SAMPLE_REAL = 3,
};

enum {
	POLLED_DEVFREQ = 10,
	POLLED_THERMAL = 15,
	POLLED_GPU_MEGAHERTZ = 17,
};

enum made_event {
	EXPECTED_DISPLAY_FRAME = 1, /* these five are in the order of FrameTimeline's fields */
	DISPLAY_FRAME,
	EXPECTED_SURFACE_FRAME,
	SURFACE_FRAME,
	FRAME_END,
	COUNTER_NAMED,
	COUNTER_SAMPLED,
	MEMORY,
	DEVFREQ,
	TEMPERATURE,
	GPU_FREQUENCY,
};

static void record(struct perfetto_reader *reader, enum made_event event, u64 time_ns)
{
	static const char *const events[][2] = {
		[EXPECTED_DISPLAY_FRAME] = { "expected_display_frame", "cookie token pid" },
		[DISPLAY_FRAME] = { "actual_display_frame",
				    "cookie token pid present_type - - jank_type" },
		[EXPECTED_SURFACE_FRAME] = { "expected_surface_frame",
					     "cookie token display_token pid" },
		[SURFACE_FRAME] = { "actual_surface_frame",
				    "cookie token display_token pid layer present_type - - jank_type - is_buffer" },
		[FRAME_END] = { "frame_end", "cookie" },
		[COUNTER_NAMED] = { "gpu_counter_named", "id offset text unit per_unit direction" },
		[COUNTER_SAMPLED] = { "gpu_counter_sampled", "id value gpu_id" },
		[MEMORY] = { "gpu_mem_total", "gpu_id pid size" },
		[DEVFREQ] = { "devfreq_frequency", "dev_name freq" },
		[TEMPERATURE] = { "thermal_temperature", "- temp thermal_zone" },
		[GPU_FREQUENCY] = { "gpu_frequency", "gpu_id state" },
	};

	if (time_ns)
		capture_saw_data(&reader->capture, time_ns);
	layouts_record(&reader->layouts,
		       layouts_typed(&reader->layouts, KEY_OF_PACKET(event), events[event][0],
				     events[event][1]),
		       &reader->columns, time_ns, 0);
}

void reader_take_frame(struct perfetto_reader *reader, struct wire frame, u64 time_ns)
{
	struct columns *columns = &reader->columns;
	struct wire_field field;

	if (!wire_next(&frame, &field) || !field.number || field.number > FRAME_END)
		return;
	if (!time_ns || !columns_read(columns, field.bytes)) {
		reader->unreadable_events++;
		return;
	}
	if (field.number == FRAME_SURFACE) {
		struct wire layer = columns_get(columns, SURFACE_LAYER).bytes;

		/* Android 12 has no such field, and there a frame may well be a buffer. */
		if (!(columns->present >> SURFACE_IS_BUFFER & 1))
			columns_put_number(columns, SURFACE_IS_BUFFER, true);
		if (columns->values[SURFACE_IS_BUFFER])
			tasks_read_layer(&reader->tasks, columns_get(columns, SURFACE_PID).value,
					 layer);
		columns_put_number(columns, SURFACE_LAYER, (u32)(wire_hash(layer) % UINT32_MAX));
	}
	record(reader, field.number, time_ns);
}

/* The first of a field that may be repeated, packed or not. */
static u64 first_number(struct wire message, u32 number)
{
	struct wire_field field = wire_find(message, number);

	wire_varint(&field.bytes, &field.value);
	return field.value;
}

/* A name may be longer than an event's string, so it goes in pieces. It holds from the start. */
static void read_descriptor(struct perfetto_reader *reader, struct wire descriptor)
{
	enum {
		PIECE = EVENT_STRING_SIZE - 1,
		MAX_NAME = 4 * PIECE
	};
	struct columns *columns = &reader->columns;
	struct wire_field spec;

	wire_for_each(spec, descriptor) {
		struct wire name = wire_find(spec.bytes, SPEC_NAME).bytes;

		if (spec.number != DESCRIPTOR_SPEC)
			continue;
		columns->present = columns->are_bytes = 0;
		columns_put_number(columns, 1, wire_find(spec.bytes, SPEC_ID).value);
		columns_put_number(columns, 4, first_number(spec.bytes, SPEC_UNIT));
		columns_put_number(columns, 5, first_number(spec.bytes, SPEC_PER_UNIT));
		columns_put_number(columns, 6, wire_find(spec.bytes, SPEC_DIRECTION).value);
		for (size_t at = 0; at < wire_length(name) && at < MAX_NAME; at += PIECE) {
			columns_put_number(columns, 2, at);
			columns_put(columns, 3,
				    &(struct wire_field){ .type = WIRE_BYTES,
							  .bytes = { name.at + at, name.end } });
			record(reader, COUNTER_NAMED, 0);
		}
	}
}

void reader_take_interned(struct perfetto_reader *reader, struct wire interned)
{
	struct wire_field field;

	wire_for_each(field, interned)
		if (field.number == INTERNED_COUNTERS)
			read_descriptor(reader, wire_find(field.bytes, INTERNED_DESCRIPTOR).bytes);
}

void reader_take_counters(struct perfetto_reader *reader, struct wire counters, u64 time_ns)
{
	u64 gpu = wire_find(counters, COUNTERS_GPU).value;
	struct columns *columns = &reader->columns;
	struct wire_field field;

	read_descriptor(reader, wire_find(counters, COUNTERS_DESCRIPTOR).bytes);
	wire_for_each(field, counters) {
		double whole;
		u64 bits;

		if (field.number != COUNTERS_SAMPLE || !time_ns ||
		    !columns_read(columns, field.bytes))
			continue;
		whole = (double)(s64)columns_get(columns, SAMPLE_WHOLE).value;
		memcpy(&bits, &whole, sizeof(bits));
		columns_put_number(columns, 2, columns_get(columns, SAMPLE_REAL).value ?: bits);
		columns_put_number(columns, 3, gpu);
		record(reader, COUNTER_SAMPLED, time_ns);
	}
}

void reader_take_memory(struct perfetto_reader *reader, struct wire memory, u64 time_ns)
{
	if (columns_read(&reader->columns, memory))
		record(reader, MEMORY, time_ns);
}

void reader_take_polled(struct perfetto_reader *reader, struct wire polled, u64 time_ns)
{
	struct columns *columns = &reader->columns;
	struct wire_field field;

	/* Even with nothing in it, it shows that time passes on an idle phone. */
	if (time_ns)
		capture_saw_data(&reader->capture, time_ns);
	wire_for_each(field, polled) {
		if (field.number == POLLED_DEVFREQ && columns_read(columns, field.bytes)) {
			record(reader, DEVFREQ, time_ns);
		} else if (field.number == POLLED_THERMAL && columns_read(columns, field.bytes)) {
			columns_put_number(columns, 2, columns_get(columns, 2).value * 1000);
			record(reader, TEMPERATURE, time_ns);
		} else if (field.number == POLLED_GPU_MEGAHERTZ && field.value &&
			   !reader->has_gpu_frequency) {
			columns_put_number(columns, 1, 0);
			columns_put_number(columns, 2, field.value * 1000);
			record(reader, GPU_FREQUENCY, time_ns);
		}
	}
}
