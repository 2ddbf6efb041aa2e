// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Any bytes as a trace, through the decoders, the parser, every driver and the ledger to a dump. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/input.h"
#include "ledger/history.h"
#include "snapshots/dump.h"
#include "watch/watch.h"

#define INTERVALS 3

static void check_span(void *context, struct ledger *ledger, const struct span *span)
{
	struct label_text text;
	struct labels labels;

	span_history_labels(ledger, span, &labels, &text);
	if (span->end_ns < span->start_ns)
		abort();
}

static void observe(struct watch *watch)
{
	struct snapshot snapshot = { 0 };
	u64 elapsed_ns = 0;

	for (u64 i = 1; i <= INTERVALS; i++) {
		int progress = watch_run(watch, i < INTERVALS ? i * 5 * NS_PER_MS : FOREVER_NS, -1);

		if (watch_elapsed_ns(watch) < elapsed_ns)
			abort();
		elapsed_ns = watch_elapsed_ns(watch);
		if (progress != PROGRESS_REACHED)
			break;
		watch_take(watch, &snapshot);
	}
	watch_stop(watch);
	if (!watch_total(watch, &snapshot))
		dump_write(stdout, &snapshot);
	snapshot_clear(&snapshot);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct watch_options options = { .from = "input",
					 .observer.on_span = size % 2 ? check_span : NULL };
	int fd = memfd_create("trace", MFD_CLOEXEC);
	struct input *input;
	struct watch *watch;

	/* trace-cmd is not ours to fuzz. */
	setenv("PATH", "/dev/null", 1);
	if (fd < 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	if (input_open_fd(fd, options.from, &input) || watch_open_observer(input, &options, &watch))
		return 0;
	observe(watch);
	watch_close(watch);
	return 0;
}
