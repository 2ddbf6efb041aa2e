// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/perfetto/ahead.h"

#include <errno.h>

#include "util/clock.h"
#include "util/signals.h"

#define QUIET_NS (20 * NS_PER_MS)
#define PULSE_NS NS_PER_S

/* A ring buffer may have lost its beginning, which only the end of the file tells. */
static u64 part_start_ns(const struct perfetto_feed *trace)
{
	const struct capture_part *part = &trace->reader.capture.part;
	bool is_whole = part->lag_ns || (trace->part_is_read && !part->overwritten);

	if (part->started_ns && !part->keeps_earlier &&
	    (is_whole || part->earliest_ns < part->started_ns))
		return part->started_ns;
	return part->has_data ? part->earliest_ns : part->latest_ns;
}

/*
 * A file is read ahead as far as memory allows. A live stream cannot be: once it falls quiet, all is
 * taken that is older than the longest that Perfetto holds an event back.
 */
static int await_bytes(struct perfetto_feed *trace, int wake_fd)
{
	const struct capture_part *part = &trace->reader.capture.part;
	u64 patience_ns = observer_options(trace->clock.observer)->patience_ns;
	u64 horizon_ns = later_of(excess_of(part->latest_ns, part->lag_ns), part_start_ns(trace));
	/* A command that is to be watched starts with the watch, and so must not before the sources. */
	bool is_starting = !part->all_started && part->latest_ns < part->started_ns + part->lag_ns;
	bool has_news = part->lag_ns && !is_starting && horizon_ns > trace->horizon_ns;
	u64 timeout_ns = has_news ? QUIET_NS : patience_ns ? PULSE_NS : FOREVER_NS;
	struct wakeup wakeup =
		signals_wait(input_fd(trace->reader.packets.input), wake_fd, timeout_ns);

	if (has_news && !wakeup.woken && !wakeup.readable)
		trace->horizon_ns = horizon_ns;
	else if (patience_ns && !wakeup.readable &&
		 clock_monotonic_ns() > trace->heard_ns + patience_ns)
		trace->reader.packets.ended = true;
	return wakeup.woken ? PROGRESS_WOKEN : KEEP_GOING;
}

/* Reads one packet, or more bytes. */
static int read_on(struct perfetto_feed *trace, int wake_fd)
{
	struct perfetto_reader *reader = &trace->reader;
	struct wire packet = trace->next_part;
	int found = packet.at ? 1 : packets_next(&reader->packets, &packet);

	trace->next_part.at = NULL;
	if (found == -EAGAIN) {
		found = packets_fill(&reader->packets, false);
		if (found == -EAGAIN)
			return await_bytes(trace, wake_fd);
		trace->heard_ns = clock_monotonic_ns();
		return found ?: signals_sleep(wake_fd, 0) ? PROGRESS_WOKEN : KEEP_GOING;
	}
	trace->part_is_read = !found;
	found = found > 0 ? reader_take_packet(reader, packet) : found;
	if (found == PACKET_BEGINS_PART) {
		trace->next_part = packet;
		trace->part_is_read = true;
	}
	if (trace->part_is_read)
		trace->horizon_ns = reader->capture.part.latest_ns;
	return found < 0 ? found : KEEP_GOING;
}

int ahead_gather(struct perfetto_feed *trace, int wake_fd)
{
	u64 horizon_ns = trace->horizon_ns;
	struct order *order = &trace->reader.order;
	int outcome;

	do
		outcome = read_on(trace, wake_fd);
	while (outcome == KEEP_GOING && !trace->part_is_read &&
	       order->held_bytes < ORDER_FULL_BYTES && trace->horizon_ns == horizon_ns);
	order_seal(order);
	if (outcome < 0 || trace->has_begun || (outcome != KEEP_GOING && !trace->horizon_ns))
		return outcome;
	trace->has_begun = true;
	trace->part_start_ns = part_start_ns(trace);
	if (!trace->clock.start_ns) {
		trace_clock_start(&trace->clock, trace->part_start_ns);
		return KEEP_GOING;
	}
	trace->clock.new_part = true;
	return trace_clock_schedule(&trace->clock, trace->part_start_ns, TRACE_CPU_SLOTS, trace->part_offset) ?:
		       KEEP_GOING;
}
