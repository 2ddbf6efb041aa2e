// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Hostile text, units and the hash table. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "util/map.h"
#include "util/text.h"
#include "util/units.h"

static void controls_and_reordering_marks_are_shown_as_escapes(void **state)
{
	char out[64];

	assert_string_equal(text_printable(out, sizeof(out), "a\033[2Jb\n", false),
			    "a\\x1b[2Jb\\x0a");
	assert_string_equal(text_printable(out, sizeof(out), "\xc2\x9b \xe2\x80\x8f \xff", false),
			    "\\u009b \\u200f \\xff");
	assert_string_equal(text_printable(out, sizeof(out), "é😀", false), "é😀");
	assert_string_equal(text_printable(out, sizeof(out), "é😀", true), "\\u00e9\\U0001f600");
	assert_string_equal(text_printable(out, 5, "ab\033", false), "ab");
}

static void a_name_cut_inside_a_character_becomes_utf8(void **state)
{
	char out[32];

	text_to_utf8(out, sizeof(out), "游戏", 4);
	assert_string_equal(out, "游\xef\xbf\xbd");
	text_to_utf8(out, sizeof(out), "\xc0\xaf", 2);
	assert_string_equal(out, "\xef\xbf\xbd\xef\xbf\xbd");
}

static void wide_characters_fill_their_columns(void **state)
{
	char out[32];

	assert_int_equal(text_width("a游戏"), 5);
	assert_string_equal(text_fit(out, sizeof(out), "a游戏", 4), "a游 ");
}

static void quantities_have_three_digits(void **state)
{
	assert_string_equal(units_time(16666667).text, "16.7 ms");
	assert_string_equal(units_time(999600).text, "1.00 ms");
	assert_string_equal(units_time(850).text, "850 ns");
	assert_string_equal(units_bytes(12 << 20).text, "12.0 MiB");
	assert_string_equal(units_hertz(800000000).text, "800 MHz");
}

static void durations_are_read_strictly(void **state)
{
	static const char *const bad[] = { "", "s", "-1", "1e3", "nan", "0x10", "1.5.2", "2 m" };
	u64 ns;

	assert_int_equal(units_parse_duration("1.5s", &ns), 0);
	assert_int_equal(ns, 1500000000);
	assert_int_equal(units_parse_duration("2m", &ns), 0);
	assert_int_equal(ns, 120000000000);
	assert_int_equal(units_parse_duration("99999999999999d", &ns), -ERANGE);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(units_parse_duration(bad[i], &ns), -EINVAL);
}

static void the_map_agrees_with_an_array(void **state)
{
	struct map map = { .value_size = sizeof(u32) };
	unsigned int seed = 1;
	u32 plain[500] = { 0 };

	for (u32 step = 1; step < 100000; step++) {
		u32 at = (u32)rand_r(&seed) % ARRAY_SIZE(plain);
		u64 key = (u64)(at + 1) << 16;
		const u32 *found = map_find(&map, key);

		assert_int_equal(found ? *found : 0, plain[at]);
		plain[at] = rand_r(&seed) % 2 ? step : 0;
		if (plain[at])
			memcpy(map_put(&map, key), &step, sizeof(step));
		else
			map_delete(&map, key);
	}
	map_for_each(const u32, value, &map) {
		u32 *expected = &plain[(map_key_of(&map, value) >> 16) - 1];

		assert_int_equal(*value, *expected);
		*expected = 0;
	}
	for (size_t at = 0; at < ARRAY_SIZE(plain); at++)
		assert_int_equal(plain[at], 0);
	map_clear(&map);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(controls_and_reordering_marks_are_shown_as_escapes),
		cmocka_unit_test(a_name_cut_inside_a_character_becomes_utf8),
		cmocka_unit_test(wide_characters_fill_their_columns),
		cmocka_unit_test(quantities_have_three_digits),
		cmocka_unit_test(durations_are_read_strictly),
		cmocka_unit_test(the_map_agrees_with_an_array),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
