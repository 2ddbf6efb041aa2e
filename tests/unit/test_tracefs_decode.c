// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The decoder on records made by hand, and the text parser on the same events. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "observer/subscribers.h"
#include "feeds/trace/fields.h"
#include "feeds/tracefs/decode.h"

static const struct record {
	u16 id, flags;
	u32 tid;
	signed char small;
	u8 padding;
	u16 medium;
	u32 location;
	u64 large;
	char array[4];
	char behind[44];
} record = { 9,
	     0,
	     437,
	     -2,
	     0,
	     0xfffe,
	     44 << 16 | offsetof(struct record, behind),
	     1ULL << 40,
	     { 'f', 'u', 'l', 'l' },
	     "a string of more than thirty-one bytes" };

#define FIELD(name, storage)                                                \
	{                                                                   \
		offsetof(struct record, name), sizeof(record.name), storage \
	}

static const struct event_layout layout = { { FIELD(small, STORED_SIGNED),
					      FIELD(medium, STORED_UNSIGNED),
					      { 0 },
					      FIELD(large, STORED_UNSIGNED),
					      FIELD(array, STORED_ARRAY),
					      FIELD(location, STORED_DATA_LOC) },
					    .tag = 5 };

static void every_storage_is_decoded(void **state)
{
	struct event event;

	assert_int_equal(tracefs_record_id(&record), 9);
	assert_true(tracefs_decode(&layout, &record, sizeof(record), &event));
	assert_int_equal(event.tid, 437);
	assert_int_equal(event.tag, 5);
	assert_int_equal(event.present, 0x3b);
	assert_int_equal(event.value[0], -2LL);
	assert_int_equal(event.value[1], 0xfffe);
	assert_int_equal(event.value[3], 1ULL << 40);
	assert_string_equal(event.string[0], "full");
	assert_string_equal(event.string[1], "a string of more than thirty-on");
}

static void nothing_is_read_past_a_record(void **state)
{
	struct event event;

	for (size_t size = 0; size < offsetof(struct record, behind); size++)
		assert_false(tracefs_decode(&layout, &record, size, &event));
	assert_true(tracefs_decode(&layout, &record, offsetof(struct record, behind) + 3, &event));
	assert_string_equal(event.string[1], "a s");
}

static void a_string_behind_a_pointer_is_absent_and_keeps_its_place(void **state)
{
	struct event_layout pointing = { { FIELD(large, STORED_POINTER),
					   FIELD(array, STORED_ARRAY) } };
	struct event event;

	assert_true(tracefs_decode(&pointing, &record, sizeof(record), &event));
	assert_int_equal(event.present, 2);
	assert_string_equal(event.string[1], "full");
}

static void text_gives_numbers_hex_and_strings(void **state)
{
	static const struct event_def def = { .fields = { { "a", "a=" },
							  { "new", "new=" },
							  { "b", "b=" },
							  { "p", "p=", FIELD_HEX },
							  { "q", "q=", FIELD_HEX },
							  { "s", "s=", FIELD_STRING } } };
	static const char
		other[32] = "z=1\n",
		text[96] = "a=-3 b=0x1F p=(____ptrval____), q=ffff8800a88d1400, s=gfx, n=1\n";
	struct event event = { 0 };
	struct trace_fields fields;

	trace_fields_init(&fields, &def);
	assert_true(trace_fields_read(&fields, (struct slice){ text, strlen(text) - 1 }, &event));
	assert_int_equal(event.present, 0x35);
	assert_int_equal(event.value[0], -3LL);
	assert_int_equal(event.value[2], 31);
	assert_int_equal(event.value[4], 0xffff8800a88d1400);
	assert_string_equal(event.string[0], "gfx");
	assert_false(trace_fields_read(&fields, (struct slice){ other, 3 }, &event));
}

static void a_pattern_leaves_whole_names_alone(void **state)
{
	static const struct event_def events[] = { { .name = "hwc_*" }, { .name = "hwc_total" } };
	static const struct driver driver = { .events = LIST(events) };
	struct event event = { 0 };

	assert_true(subscriber_takes(&driver, &events[0], "hwc_cycles"));
	assert_false(subscriber_takes(&driver, &events[0], "hwc_total"));
	assert_false(subscriber_takes(&driver, &events[1], "hwc_totals"));
	subscriber_pass_ending(&events[0], "hwc_cycles", &event);
	assert_string_equal(event.string[EVENT_STRINGS - 1], "cycles");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_storage_is_decoded),
		cmocka_unit_test(nothing_is_read_past_a_record),
		cmocka_unit_test(a_string_behind_a_pointer_is_absent_and_keeps_its_place),
		cmocka_unit_test(text_gives_numbers_hex_and_strings),
		cmocka_unit_test(a_pattern_leaves_whole_names_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
