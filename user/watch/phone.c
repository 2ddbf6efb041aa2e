// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "watch/phone.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "input/input.h"
#include "util/clock.h"
#include "util/signals.h"
#include "watch/adb.h"

/* Perfetto writes four times a second, so this much silence is a connection that has hung. */
#define PATIENCE_NS (10 * NS_PER_S)

struct phone {
	struct watch watch;
	struct adb adb;
	bool stopping;
	bool ended;

	struct watch *trace; /* to observe */

	struct output *output; /* to record */
	int fd;
	u64 zero_ns, heard_ns;
};

static struct phone *phone_of(struct watch *watch)
{
	return (struct phone *)watch;
}

static int reach_end(struct phone *phone)
{
	if (!phone->ended && !phone->stopping)
		log_note("%s has gone, or has stopped tracing; what was gathered is kept",
			 phone->adb.name);
	phone->ended = true;
	return PROGRESS_ENDED;
}

/* Has Perfetto end, and takes all that it still held. */
static int drain(struct watch *watch)
{
	struct phone *phone = phone_of(watch);
	u64 until_ns = watch_elapsed_ns(watch) + PATIENCE_NS;
	int progress = PROGRESS_WOKEN;

	phone->stopping = true;
	adb_ask_to_stop(&phone->adb);
	while (progress == PROGRESS_WOKEN) {
		signals_drain();
		progress = watch_run(watch, until_ns, -1);
	}
	return progress < 0 ? progress : 0;
}

static void phone_close(struct watch *watch)
{
	struct phone *phone = phone_of(watch);
	struct pollfd rest = { phone->fd, POLLIN };
	char unwanted[4096];

	/* Perfetto's service waits for whoever reads its pipe, so the rest is read. */
	adb_ask_to_stop(&phone->adb);
	for (u64 until_ns = clock_monotonic_ns() + PATIENCE_NS / 2;
	     phone->fd >= 0 && !phone->ended && clock_monotonic_ns() < until_ns;)
		phone->ended =
			poll(&rest, 1, 100) > 0 && read(phone->fd, unwanted, sizeof(unwanted)) <= 0;
	adb_close(&phone->adb);
	watch_close(phone->trace);
	if (phone->fd >= 0)
		close(phone->fd);
	free(phone);
}

/* NULL, with `error`, unless the phone is there and can record. */
static struct phone *create(const struct watch_options *options, const struct watch_ops *ops,
			    int *error)
{
	struct phone *phone = malloc(sizeof(*phone));

	if (!phone) {
		*error = -ENOMEM;
		return NULL;
	}
	*phone = (struct phone){ { ops }, .fd = -1 };
	*error = adb_find(&phone->adb, options->from + strlen(ADB_PREFIX));
	if (!*error)
		return phone;
	phone_close(&phone->watch);
	return NULL;
}

static int observed_run(struct watch *watch, u64 until_ns, int wake_fd)
{
	int progress = watch_run(phone_of(watch)->trace, until_ns, wake_fd);

	return progress == PROGRESS_ENDED ? reach_end(phone_of(watch)) : progress;
}

static u64 observed_elapsed_ns(struct watch *watch)
{
	return watch_elapsed_ns(phone_of(watch)->trace);
}

static int name_phone(const struct phone *phone, struct snapshot *snapshot)
{
	snapshot->start_unix_ns = phone->zero_ns + snapshot->offset_ns;
	return phone->adb.model[0] ?
		       snapshot_set_context(snapshot, "host", json_string(phone->adb.model)) :
		       0;
}

static int observed_take(struct watch *watch, struct snapshot *interval)
{
	return watch_take(phone_of(watch)->trace, interval) ?:
							      name_phone(phone_of(watch), interval);
}

static int observed_total(struct watch *watch, struct snapshot *total)
{
	return watch_total(phone_of(watch)->trace, total) ?: name_phone(phone_of(watch), total);
}

static int observed_reset(struct watch *watch)
{
	return watch_reset(phone_of(watch)->trace);
}

static void observed_stop(struct watch *watch)
{
	phone_of(watch)->stopping = true;
	watch_stop(phone_of(watch)->trace);
}

static int read_trace(struct phone *phone, const struct watch_options *options)
{
	struct watch_options reading = *options;
	struct input *input;
	int error;

	phone->fd = adb_start(&phone->adb);
	if (phone->fd < 0)
		return phone->fd;
	phone->zero_ns = clock_unix_ns();
	error = input_open_fd(fcntl(phone->fd, F_DUPFD_CLOEXEC, 0), phone->adb.name, &input);
	if (error)
		return error;
	if (!input_is_perfetto(input)) {
		input_close(input);
		return log_error(
			-ENODEV,
			"%s sent something other than a Perfetto trace; does its shell print a greeting?",
			phone->adb.name);
	}
	/* An idle phone sends no GPU event, and that is no fault. */
	reading.observer.wait_for_driver = true;
	reading.observer.patience_ns = PATIENCE_NS;
	return watch_open_observer(input, &reading, &phone->trace);
}

int phone_open(const struct watch_options *options, struct watch **watch)
{
	static const struct watch_ops ops = { observed_run,   observed_elapsed_ns, observed_take,
					      observed_total, observed_reset,	   observed_stop,
					      phone_close,    .catch_up = drain };
	int error;
	struct phone *phone = create(options, &ops, &error);

	if (!phone)
		return error;
	error = read_trace(phone, options);
	if (error)
		phone_close(&phone->watch);
	else
		*watch = &phone->watch;
	return error;
}

static u64 recording_elapsed_ns(struct watch *watch)
{
	return clock_monotonic_ns() - phone_of(watch)->zero_ns;
}

static int copy_some(struct phone *phone)
{
	char bytes[65536];
	ssize_t got = read(phone->fd, bytes, sizeof(bytes));

	if (got <= 0)
		return got < 0 && errno == EINTR ? 0 : reach_end(phone);
	fwrite(bytes, 1, got, phone->output->file);
	phone->heard_ns = clock_monotonic_ns();
	return output_flush(phone->output);
}

static int recording_run(struct watch *watch, u64 until_ns, int wake_fd)
{
	struct phone *phone = phone_of(watch);
	int outcome = phone->ended ? PROGRESS_ENDED : 0;

	while (!outcome && recording_elapsed_ns(watch) < until_ns) {
		struct wakeup wakeup = signals_wait(phone->fd, wake_fd, 50 * NS_PER_MS);

		if (wakeup.woken)
			return PROGRESS_WOKEN;
		if (wakeup.readable)
			outcome = copy_some(phone);
		else if (phone->fd >= 0 && clock_monotonic_ns() > phone->heard_ns + PATIENCE_NS)
			outcome = reach_end(phone);
	}
	return outcome ?: PROGRESS_REACHED;
}

/* The time that Perfetto takes to start is not the recording's. */
static int recording_reset(struct watch *watch)
{
	struct phone *phone = phone_of(watch);
	u64 elapsed_ns = recording_elapsed_ns(watch);

	phone->fd = adb_start(&phone->adb);
	phone->heard_ns = clock_monotonic_ns();
	phone->zero_ns = phone->heard_ns - elapsed_ns;
	return phone->fd < 0 ? phone->fd : 0;
}

static void recording_stop(struct watch *watch)
{
	if (phone_of(watch)->fd >= 0)
		drain(watch);
}

int phone_open_recording(const struct watch_options *options, struct output *output,
			 struct watch **watch)
{
	static const struct watch_ops ops = { recording_run, recording_elapsed_ns,
					      .reset = recording_reset, .stop = recording_stop,
					      .close = phone_close };
	int error;
	struct phone *phone = create(options, &ops, &error);

	if (!phone)
		return error;
	phone->output = output;
	phone->zero_ns = clock_monotonic_ns();
	*watch = &phone->watch;
	return 0;
}
