// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/collector.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "serve/channel.h"
#include "serve/textfile.h"
#include "snapshots/hardware.h"
#include "util/log.h"
#include "util/memory.h"
#include "util/signals.h"

/* Between scrapes too, where an input must be drained or a hitch needs the seconds around it. */
#define TAKE_PERIOD_NS (2 * NS_PER_S)
/* Exited processes that keep their own series in /dump.json. */
#define KEEP_EXITED 64

struct collector {
	const struct serve_options *options;
	struct network *network;
	struct documents documents;
	int wake_fd; /* readable when one of the others, the channel or a signal is */
	int take_timer;
	int export_timer;
	int signal_fd; /* for SIGUSR1 */
	bool textfile_failed;
	struct snapshot unsampled; /* since the hardware counters were last shown */
};

/* `shown`: a scrape, a textfile or a push follows. Only that is worth a sample of the counters. */
static int take(struct collector *collector, bool shown)
{
	struct documents *documents = &collector->documents;
	bool counts = collector->options->watch.observer.counters;
	struct snapshot interval = { 0 };
	int error;

	if (documents->ended)
		return 0;
	if (counts && !shown)
		watch_use_counters(documents->watch, COUNTERS_LATER);
	error = watch_take(documents->watch, &interval);
	if (counts)
		watch_use_counters(documents->watch, COUNTERS_ON_REQUEST);
	if (!error && (counts || collector->options->watch.from))
		error = hardware_carry(&collector->unsampled, &interval, shown);
	/* A pipe or a remote device may have sent nothing since. */
	if (!error && (interval.source_count || interval.series_count))
		error = totals_add(&documents->totals, &interval);
	if (!error && documents->hitches && interval.duration_ns)
		hitches_add_interval(documents->hitches, &interval);
	snapshot_clear(&interval);
	return error;
}

static int write_wanted(void *documents, FILE *out)
{
	return documents_write(documents, out);
}

static int network_failed(void)
{
	return log_error(-EIO, "the network process has ended or hangs; start gpu-top again");
}

static int send_document(struct collector *collector, enum document document)
{
	collector->documents.wanted = document;
	if (channel_send(collector->network->channel, document, write_wanted,
			 &collector->documents))
		return network_failed();
	return 0;
}

/* With `at_once`, it does not wait for the seconds after the trigger. */
static int finish_hitch(struct collector *collector, bool at_once)
{
	struct documents *documents = &collector->documents;
	u64 due_ns = documents->hitches ? hitches_due_ns(documents->hitches) : FOREVER_NS;
	int error;

	if (due_ns == FOREVER_NS || (!at_once && watch_elapsed_ns(documents->watch) < due_ns))
		return 0;
	error = take(collector, true);
	if (error)
		return error;
	documents->wanted_event =
		hitches_finish(documents->hitches, watch_elapsed_ns(documents->watch));
	return documents->wanted_event && collector->options->push.otlp_url ?
		       send_document(collector, DOCUMENT_OTLP_HITCH) :
		       0;
}

static int take_signal(struct collector *collector)
{
	struct documents *documents = &collector->documents;
	struct signalfd_siginfo info;

	if (collector->signal_fd < 0 || read(collector->signal_fd, &info, sizeof(info)) <= 0)
		return 0;
	hitches_signal(documents->hitches, watch_elapsed_ns(documents->watch));
	/* The time of an input may stand still. */
	return finish_hitch(collector, collector->options->watch.from);
}

/* As watch_run() with no end, but it returns whenever the recorder has been served. */
static int run(struct collector *collector, int wake_fd)
{
	struct documents *documents = &collector->documents;
	struct watch *watch = documents->watch;
	u64 until_ns = FOREVER_NS;
	int progress, error = 0;

	if (documents->hitches)
		until_ns = watch->recorded ? hitches_next_stop_ns(documents->hitches,
								  watch_elapsed_ns(watch)) :
					     hitches_due_ns(documents->hitches);
	progress = watch_run(watch, until_ns, wake_fd);
	if (progress == PROGRESS_REACHED && watch->recorded)
		error = take(collector, true);
	return error ?: finish_hitch(collector, false) ?: progress;
}

static int end_watch(struct collector *collector)
{
	int error;

	if (!collector->documents.ended)
		watch_stop(collector->documents.watch);
	error = take(collector, true);
	collector->documents.ended = true;
	return error ?: finish_hitch(collector, true);
}

static int answer(struct collector *collector)
{
	int asked = collector->network->pid ? channel_asked(collector->network->channel,
							    &collector->documents.wanted_id) :
					      0;
	int error = asked < 0 ? network_failed() : 0;

	if (!error && asked & (1 << DOCUMENT_TEXT | 1 << DOCUMENT_PROTOBUF))
		error = take(collector, true);
	for (enum document document = 0; !error && document < DOCUMENTS; document++)
		if (asked & 1 << document)
			error = send_document(collector, document);
	if (asked)
		memory_give_back();
	return error;
}

static int push(struct collector *collector, bool ended)
{
	const struct push_options *options = &collector->options->push;
	int error = 0;

	if (options->url)
		error = send_document(collector, ended ? DOCUMENT_PUSH_END : DOCUMENT_PUSH);
	if (options->otlp_url && !error)
		error = send_document(collector, ended ? DOCUMENT_OTLP_END : DOCUMENT_OTLP);
	return error;
}

static int export(struct collector *collector)
{
	if (collector->options->textfile)
		textfile_renew(&collector->documents, &collector->textfile_failed);
	return push(collector, false);
}

static bool has_fired(int timer)
{
	u64 count;

	return timer >= 0 && read(timer, &count, sizeof(count)) > 0;
}

static int step(struct collector *collector)
{
	struct documents *documents = &collector->documents;
	int progress = PROGRESS_WOKEN, error = 0;
	bool take_due, export_due;

	if (documents->ended)
		poll(&(struct pollfd){ collector->wake_fd, POLLIN }, 1, -1);
	else
		progress = run(collector, collector->wake_fd);
	signals_drain();
	if (progress < 0 || signals_stop_requested())
		return progress < 0 ? progress : 0;
	if (progress == PROGRESS_ENDED)
		error = end_watch(collector);
	error = error ?: take_signal(collector);
	export_due = has_fired(collector->export_timer);
	take_due = has_fired(collector->take_timer) || progress == PROGRESS_CROWDED;
	if ((take_due || export_due) && !error)
		error = take(collector, export_due);
	if (export_due && !error)
		error = export(collector);
	if (take_due || export_due)
		memory_give_back();
	return error ? error : answer(collector);
}

static bool wake_on(struct collector *collector, int fd)
{
	return !epoll_ctl(collector->wake_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN });
}

static bool start_timer(struct collector *collector, int *timer, u64 period_ns)
{
	struct timespec period = { (time_t)(period_ns / NS_PER_S), (long)(period_ns % NS_PER_S) };

	*timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	return *timer >= 0 &&
	       !timerfd_settime(*timer, 0, &(struct itimerspec){ period, period }, NULL) &&
	       wake_on(collector, *timer);
}

static int prepare_to_wait(struct collector *collector)
{
	const struct serve_options *options = collector->options;
	const struct hitches *hitches = collector->documents.hitches;

	collector->wake_fd = epoll_create1(EPOLL_CLOEXEC);
	if (collector->wake_fd >= 0 && wake_on(collector, signals_fd()) &&
	    (!hitches || (wake_on(collector, collector->signal_fd) &&
			  wake_on(collector, hitches_fd(hitches)))) &&
	    (!collector->network->pid || wake_on(collector, collector->network->channel)) &&
	    (collector->documents.ended || (!hitches && !options->watch.from) ||
	     start_timer(collector, &collector->take_timer, TAKE_PERIOD_NS)) &&
	    ((!options->textfile && !push_is_wanted(&options->push)) ||
	     start_timer(collector, &collector->export_timer, options->interval_ns)))
		return 0;
	return log_error(-EIO, "cannot set up a timer: %s", strerror(errno));
}

static bool is_a_file(const char *from)
{
	struct stat status;

	return from && !(strcmp(from, "-") ? stat(from, &status) : fstat(STDIN_FILENO, &status)) &&
	       S_ISREG(status.st_mode);
}

/* So that no scrape sees half of it. */
static int read_whole_file(struct collector *collector)
{
	int progress;

	do {
		signals_drain();
		progress = run(collector, signals_fd());
	} while (progress >= 0 && progress != PROGRESS_ENDED && !signals_stop_requested());
	return progress < 0 ? progress : end_watch(collector);
}

static int arm_recorder(struct collector *collector, struct observer_options *options)
{
	sigset_t asked;

	sigemptyset(&asked);
	sigaddset(&asked, SIGUSR1);
	sigprocmask(SIG_BLOCK, &asked, NULL);
	collector->signal_fd = signalfd(-1, &asked, SFD_CLOEXEC | SFD_NONBLOCK);
	if (collector->signal_fd < 0)
		return log_error(-EIO, "cannot wait for SIGUSR1: %s", strerror(errno));
	return hitches_open(collector->options, options, &collector->documents.hitches);
}

static int open_watch(struct collector *collector)
{
	struct watch_options options = collector->options->watch;
	bool whole = is_a_file(options.from);
	int error;

	options.observer.wait_for_driver = true;
	options.observer.wakes_to_take = true;
	options.observer.counters = options.observer.counters ? COUNTERS_ON_REQUEST : COUNTERS_OFF;
	options.observer.with_cgroup = collector->options->by & TOTALS_BY_CGROUP;
	options.observer.unsorted = true;
	options.observer.keep_exited = whole ? 0 : KEEP_EXITED;
	/* Attaching is left to finish, and is then undone. A wait for input is not. */
	error = options.from ? 0 : signals_catch();
	if (!error && collector->options->hitches.path)
		error = arm_recorder(collector, &options.observer);
	error = error ? error : watch_open(&options, &collector->documents.watch);
	error = error ? error : signals_catch();
	if (error)
		return error;
	if (collector->documents.hitches && !hitches_are_armed(collector->documents.hitches))
		return log_error(-EINVAL,
				 "--hitches needs single events, and %s has only totals; "
				 "leave out one of them",
				 options.from);
	return whole ? read_whole_file(collector) : take(collector, false);
}

static void announce(const struct collector *collector)
{
	const struct serve_options *options = collector->options;
	const struct snapshot *sum = &collector->documents.totals.sum;
	bool attached = options->watch.from;

	for (size_t i = 0; i < sum->source_count; i++)
		attached |= !sum->sources[i].auxiliary && sum->sources[i].state != SOURCE_MISSING;
	if (!attached)
		log_note("nothing to observe yet; waiting for a GPU driver (see gpu-top doctor)");
	if (options->textfile)
		log_note("writing %s", options->textfile);
	if (push_is_wanted(&options->push))
		log_note("pushing as instance %s",
			 labels_get(&collector->documents.push_labels, "instance"));
	if (options->hitches.path)
		log_note("recording hitches in %s", options->hitches.path);
	if (options->listen)
		log_note("serving http://%s/metrics", collector->network->address);
}

static int collect(struct collector *collector)
{
	int error = open_watch(collector);

	if (error || signals_stop_requested())
		return error;
	error = prepare_to_wait(collector);
	if (!error && collector->options->textfile)
		error = textfile_write(&collector->documents);
	error = error ? error : push(collector, false);
	if (error)
		return error;
	announce(collector);
	memory_give_back();
	while (!error && !signals_stop_requested())
		error = step(collector);
	error = error ? error : end_watch(collector);
	error = error ? error : export(collector);
	return error ? error : push(collector, true);
}

int collector_run(const struct serve_options *options, struct network *network)
{
	struct collector collector = {
		options,	network, .wake_fd = -1, .take_timer = -1, .export_timer = -1,
		.signal_fd = -1
	};
	int *const fds[] = { &collector.wake_fd, &collector.take_timer, &collector.export_timer,
			     &collector.signal_fd };
	int error;

	documents_init(&collector.documents, options, network);
	error = collect(&collector);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		if (*fds[i] >= 0)
			close(*fds[i]);
	documents_free(&collector.documents);
	snapshot_clear(&collector.unsampled);
	return error;
}
