// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The usage text of a DRM file, in the forms that drivers print. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "drivers/fdinfo/usage.h"

static struct usage parse(const char *lines)
{
	struct usage usage;
	char text[1024];

	snprintf(text, sizeof(text), "pos:\t0\nflags:\t02400002\ndrm-client-id:\t14\n%s", lines);
	assert_true(usage_parse(text, &usage));
	assert_int_equal(usage.client_id, 14);
	return usage;
}

static void engines_are_read_without_their_other_keys(void **state)
{
	struct usage usage = parse("drm-engine-fragment:\t5000000001 ns\n"
				   "drm-cycles-fragment:\t77\n"
				   "drm-engine-capacity-fragment:\t2\n"
				   "drm-engine-vertex-tiler: \t9 ns\n");

	assert_int_equal(usage.engine_count, 2);
	assert_string_equal(usage.engines[0].name, "fragment");
	assert_int_equal(usage.engines[0].busy_ns, 5000000001);
	assert_string_equal(usage.engines[1].name, "vertex-tiler");
	assert_int_equal(usage.engines[1].busy_ns, 9);
	assert_false(usage.has_bytes);
}

static void resident_memory_is_preferred_and_regions_add_up(void **state)
{
	assert_int_equal(parse("drm-total-vram:\t9 MiB\ndrm-resident-vram:\t2 MiB\n"
			       "drm-memory-vram:\t7 KiB\ndrm-resident-gtt:\t12\n"
			       "drm-shared-gtt:\t1 MiB\n")
				 .bytes,
			 (2 << 20) + 12);
	assert_int_equal(parse("drm-memory-vram:\t7 KiB\ndrm-memory-gtt:\t1 KiB").bytes, 8 << 10);
}

static void cycles_are_no_region_of_memory(void **state)
{
	assert_int_equal(parse("drm-total-cycles-rcs:\t999\ndrm-total-system:\t4 KiB\n").bytes,
			 4096);
}

static void panthors_internal_buffers_count(void **state)
{
	assert_int_equal(parse("panthor-resident-memory:\t3 KiB\npanthor-active-memory:\t3 KiB\n"
			       "drm-resident-memory:\t5 KiB\n")
				 .bytes,
			 8 << 10);
}

static void engines_past_the_limit_are_left_out(void **state)
{
	char lines[512] = "";

	for (int i = 0; i < USAGE_ENGINES + 3; i++)
		snprintf(lines + strlen(lines), sizeof(lines) - strlen(lines),
			 "drm-engine-e%d:\t1 ns\n", i);
	assert_int_equal(parse(lines).engine_count, USAGE_ENGINES);
}

static void a_file_without_statistics_is_no_client(void **state)
{
	char text[] = "pos:\t0\nflags:\t02\nno colon\n";
	struct usage usage;

	assert_false(usage_parse(text, &usage));
}

static void purgeable_memory_is_left_out(void **state)
{
	assert_int_equal(
		parse("drm-resident-memory:\t60 MiB\ndrm-purgeable-memory:\t32 MiB\n").bytes,
		28 << 20);
}

static void panthors_time_wraps_and_a_step_back_is_nothing(void **state)
{
	const u64 wrap_at_24_mhz = 768614336404;

	assert_int_equal(usage_gain_ns(wrap_at_24_mhz - 100, 25), 125);
	assert_int_equal(usage_gain_ns(500 * NS_PER_S, 25), 25);
	assert_int_equal(usage_gain_ns(500 * NS_PER_S, 499 * NS_PER_S), 0);
	assert_int_equal(usage_gain_ns(1000, 10), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(engines_are_read_without_their_other_keys),
		cmocka_unit_test(resident_memory_is_preferred_and_regions_add_up),
		cmocka_unit_test(cycles_are_no_region_of_memory),
		cmocka_unit_test(panthors_internal_buffers_count),
		cmocka_unit_test(engines_past_the_limit_are_left_out),
		cmocka_unit_test(a_file_without_statistics_is_no_client),
		cmocka_unit_test(purgeable_memory_is_left_out),
		cmocka_unit_test(panthors_time_wraps_and_a_step_back_is_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
