// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The drivers' tables fit the arrays that the observer and the feeds keep for them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "feeds/bpf/attach.h"
#include "feeds/trace/events.h"
#include "observer/state.h"
#include "observer/subscribers.h"

static void drivers_sources_and_probes_fit(void **state)
{
	assert_in_range(driver_count, 1, MAX_DRIVERS);
	for (size_t i = 0; i < driver_count; i++) {
		const struct driver *driver = drivers[i];
		size_t probes = 0;

		assert_in_range(driver->source_count, 1, MAX_DRIVER_SOURCES);
		assert_in_range(driver->object_count, 0, MAX_OBJECTS);
		for (size_t j = 0; j < driver->object_count; j++)
			probes += driver->objects[j].probe_count;
		assert_in_range(probes, 0, MAX_PROBES - 1);
		if (probes)
			assert_in_range(driver->event_count, 0, MAX_RECORD_EVENTS);
	}
}

static size_t subscribers_of(const char *name)
{
	size_t count = 0;

	for (size_t i = 0; i < driver_count; i++)
		for (size_t j = 0; j < drivers[i]->event_count; j++)
			count += subscriber_takes(drivers[i], &drivers[i]->events[j], name);
	return count;
}

static void every_event_has_room_for_its_subscribers(void **state)
{
	for (size_t i = 0; i < driver_count; i++)
		for (size_t j = 0; j < drivers[i]->event_count; j++)
			assert_in_range(subscribers_of(drivers[i]->events[j].name), 0,
					MAX_SUBSCRIBERS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(drivers_sources_and_probes_fit),
		cmocka_unit_test(every_event_has_room_for_its_subscribers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
