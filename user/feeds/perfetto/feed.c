// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Takes a Perfetto trace's events to the model, in the order of their times. */
#include "feeds/perfetto/feed.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "feeds/perfetto/ahead.h"
#include "util/signals.h"

#define HARMLESS_DELAY_NS (100 * NS_PER_US)
#define LOOK_UP_EVERY 65536 /* records: for a signal or a key */

static void perfetto_account(struct feed *feed)
{
	struct perfetto_feed *trace = (struct perfetto_feed *)feed;
	const struct capture_part *part = &trace->reader.capture.part;
	u64 unreadable = trace->reader.packets.unreadable + trace->reader.unreadable_events;

	observer_anomaly(trace->clock.observer, "unreadable-packet",
			 unreadable - trace->noted_unreadable);
	trace->noted_unreadable = unreadable;
	if (part->all_started && !trace->part_offset)
		observer_lead_in(trace->clock.observer,
				 excess_of(part->ready_ns, trace->part_start_ns));
}

/* Ends the reading, and says once what was wrong with the trace. */
static int finish(struct perfetto_feed *trace, int outcome)
{
	const struct perfetto_reader *reader = &trace->reader;
	const char *name = trace->clock.name;

	packets_report(&reader->packets);
	capture_report(&reader->capture);
	trace_clock_report(&trace->clock);
	if (reader->unreadable_events)
		log_note("%s: %llu events could not be read", name, reader->unreadable_events);
	if (trace->late_events)
		log_note(
			"%s: %llu events came too long after their time, and were left out; a flush_period_ms of 1000 or less prevents that",
			name, trace->late_events);
	if (reader->dumps && reader->layouts.saw_gpu)
		log_note(
			"%s: its kernel events were read, and not the gpu-top timeline that is joined to them",
			name);
	trace->finished = true;
	trace->outcome = outcome;
	return outcome;
}

static int reach_end(struct perfetto_feed *trace)
{
	const struct perfetto_reader *reader = &trace->reader;
	const char *name = trace->clock.name, *refused = reader->capture.refusals.first;

	finish(trace, PROGRESS_ENDED);
	if (trace_events_saw_gpu(reader->layouts.events) ||
	    observer_has_figures(trace->clock.observer) ||
	    observer_options(trace->clock.observer)->wait_for_driver)
		return PROGRESS_ENDED;
	if (!reader->packets.packet_offset)
		trace->outcome = log_error(
			-EINVAL, "%s starts as a Perfetto trace, but has no whole packet", name);
	else if (*refused)
		trace->outcome = log_error(
			-ENODEV,
			"%s is a Perfetto trace with no GPU events that gpu-top knows: the kernel refused %s; `gpu-top doctor --from adb:` shows what a phone allows",
			name, refused);
	else
		trace->outcome = log_error(
			-ENODEV,
			"%s is a Perfetto trace with no GPU events that gpu-top knows: capture with `gpu-top record --from adb:`, which asks for them, while the GPU is at work",
			name);
	return trace->outcome;
}

static inline void take_event(struct perfetto_feed *trace, const struct record *record, u64 age_ns)
{
	static const struct event blank;
	struct layouts *layouts = &trace->reader.layouts;
	struct tap *tap = &layouts->taps[record->kind - KIND_FIRST_TAP];
	struct event event = blank;

	if (unlikely(tap->rank < layouts->claims[RANK_CONTEST(tap->rank)].rank) && tap->rank &&
	    observer_is_superseded(tap->subscriber.run, tap->subscriber.def->source))
		return;
	if (unlikely(age_ns > HARMLESS_DELAY_NS) && !tap->age_field &&
	    trace->clock.latest_ns > trace->part_start_ns) {
		trace->late_events++;
		observer_anomaly(trace->clock.observer, "late-event", 1);
		trace->clock.lost = true;
		return;
	}
	layouts_unpack(record, &event);
	if (unlikely(tap->age_field))
		event.value[tap->age_field - 1] = age_ns;
	event.tid = record->tid;
	event.tgid = tasks_tgid(&trace->reader.tasks, record->tid);
	trace_events_hand_over(layouts->events, &tap->subscriber, tap->name, &event,
			       trace->clock.now_ns);
}

/* Moves the clock to a time of the trace's, or to `until_ns`. It never goes back. */
static inline int pass_time(struct perfetto_feed *trace, u64 time_ns, u64 until_ns)
{
	struct trace_clock *clock = &trace->clock;
	int error = trace_clock_schedule(clock, later_of(time_ns, clock->latest_ns),
					 TRACE_CPU_SLOTS, trace->reader.packets.packet_offset);

	if (unlikely(error))
		return error;
	return trace_clock_reach(clock, until_ns) ? KEEP_GOING : PROGRESS_REACHED;
}

static int take_records(struct perfetto_feed *trace, u64 until_ns, int wake_fd)
{
	struct order *order = &trace->reader.order;
	const struct record *record;

	while ((record = order_first(order)) &&
	       (record->time_ns <= trace->horizon_ns || order->held_bytes >= ORDER_FULL_BYTES ||
		trace->part_is_read)) {
		/* A list of processes may be dated after the last event, and must not lengthen the trace. */
		u64 time_ns = record->kind == KIND_TASK ? 0 : record->time_ns;
		int outcome = pass_time(trace, time_ns, until_ns);

		if (unlikely(outcome != KEEP_GOING))
			return outcome;
		if (likely(record->kind >= KIND_FIRST_TAP))
			take_event(trace, record, trace->clock.latest_ns - time_ns);
		else if (record->kind == KIND_TASK)
			tasks_take(&trace->reader.tasks, record);
		else
			observer_gap(trace->clock.observer, trace->clock.now_ns);
		order_pop(order);
		if (unlikely(++trace->taken % LOOK_UP_EVERY == 0) && signals_sleep(wake_fd, 0))
			return PROGRESS_WOKEN;
	}
	return pass_time(trace, trace->horizon_ns, until_ns);
}

static int perfetto_run(struct feed *feed, u64 until_ns, int wake_fd)
{
	struct perfetto_feed *trace = (struct perfetto_feed *)feed;
	int outcome = trace->finished ? trace->outcome : KEEP_GOING;

	while (outcome == KEEP_GOING) {
		outcome = trace->has_begun ? take_records(trace, until_ns, wake_fd) : KEEP_GOING;
		if (outcome != KEEP_GOING)
			break;
		if (trace->part_is_read) {
			if (!trace->next_part.at)
				return reach_end(trace);
			capture_begin_part(&trace->reader.capture);
			trace->part_offset = trace->reader.packets.packet_offset;
			trace->part_is_read = trace->has_begun = false;
			trace->horizon_ns = 0;
		}
		outcome = ahead_gather(trace, wake_fd);
	}
	return outcome < 0 && !trace->finished ? finish(trace, outcome) : outcome;
}

static u64 perfetto_now_ns(struct feed *feed)
{
	return ((struct perfetto_feed *)feed)->clock.now_ns;
}

static void perfetto_stop(struct feed *feed)
{
	struct perfetto_feed *trace = (struct perfetto_feed *)feed;

	if (!trace->finished)
		finish(trace, PROGRESS_ENDED);
}

static void perfetto_close(struct feed *feed)
{
	struct perfetto_reader *reader = &((struct perfetto_feed *)feed)->reader;

	trace_events_close(reader->layouts.events);
	layouts_free(&reader->layouts);
	order_free(&reader->order);
	capture_free(&reader->capture);
	packets_close(&reader->packets);
	free(reader->dumps);
	free(feed);
}

static int open_dumps(const struct perfetto_reader *reader, struct input **dump)
{
	int fd = memfd_create("dump", MFD_CLOEXEC);

	if (fd < 0 ||
	    pwrite(fd, reader->dumps, reader->dump_bytes, 0) != (ssize_t)reader->dump_bytes) {
		if (fd >= 0)
			close(fd);
		return -ENOMEM;
	}
	packets_report(&reader->packets);
	return input_open_fd(fd, reader->capture.name, dump) ?: PERFETTO_HOLDS_DUMP;
}

static int find_start(struct perfetto_feed *trace, struct input **dump)
{
	const struct perfetto_reader *reader = &trace->reader;
	int outcome;

	while ((outcome = ahead_gather(trace, -1)) == PROGRESS_WOKEN) {
		if (signals_stop_requested())
			return -EINTR;
		signals_drain();
	}
	if (outcome < 0)
		return outcome;
	if (!trace->part_is_read || trace->next_part.at || reader->layouts.saw_gpu)
		return 0;
	if (reader->dump_bytes)
		return open_dumps(reader, dump);
	outcome = order_first(&reader->order) ? 0 : reach_end(trace);
	return outcome < 0 ? outcome : 0;
}

int perfetto_feed_open(struct observer *observer, struct input *input, struct feed **feed,
		       struct input **dump)
{
	static const struct feed_ops ops = {
		.run = perfetto_run,
		.now_ns = perfetto_now_ns,
		.stop = perfetto_stop,
		.close = perfetto_close,
		.account = perfetto_account,
	};
	struct perfetto_feed *trace = calloc(1, sizeof(*trace));
	struct perfetto_reader *reader;
	int error;

	if (!trace) {
		input_close(input);
		return -ENOMEM;
	}
	reader = &trace->reader;
	trace->feed = (struct feed){ .ops = &ops, .name = "perfetto" };
	trace->clock.observer = reader->capture.observer = reader->tasks.observer = observer;
	trace->clock.name = reader->capture.name = input_name(input);
	trace->clock.place = "byte";
	reader->layouts.order = reader->tasks.order = &reader->order;
	reader->packets.input = input;
	error = observer_start(observer, trace->feed.name, NULL);
	error = error ?: trace_events_open(observer, &reader->layouts.events);
	error = error ?: find_start(trace, dump);
	if (error)
		perfetto_close(&trace->feed);
	else
		*feed = &trace->feed;
	return error;
}
